// SPDX-License-Identifier: MIT
#include "wait.h"
#include "handler.h"

static struct msgq_wait *wait_at(struct msgq_list *link)
{
	return container_of(link, struct msgq_wait, link);
}

static bool waits_for(const struct msgq_wait *wait, const struct msgq_wait *other)
{
	const struct msgq_handler *handler = wait->handler;
	const struct msgq_frame *frame;

	if (wait->joined)
		return other->thread == wait->joined;
	if (wait->looper)
		return other->waiter.looper == wait->looper && *wait->word == wait->seen;
	if (other->thread == wait->thread)
		return false;
	for (frame = other->waiter.frame; frame; frame = frame->outer) {
		if (frame->handler == handler &&
		    msgq_quiet_spells(handler->state) == wait->quiet_spells)
			return true;
		if (frame->quitting == handler->looper && handler->release_keys)
			return true;
	}
	return false;
}

static bool closes_cycle(struct msgq_wait *start)
{
	struct msgq_list *waits = &msgq_process->waits, *link;
	struct msgq_wait *wait, *last = start;

	for (link = waits->next; link != waits; link = link->next)
		wait_at(link)->reached = false;
	start->next_reached = NULL;

	for (wait = start; wait; wait = wait->next_reached) {
		if (waits_for(wait, start))
			return true;
		for (link = waits->next; link != waits; link = link->next) {
			struct msgq_wait *other = wait_at(link);

			if (other->reached || !waits_for(wait, other))
				continue;
			other->reached = true;
			other->next_reached = NULL;
			last->next_reached = other;
			last = other;
		}
	}
	return false;
}

int msgq_wait_begin(struct msgq_wait *wait)
{
	bool deadlock;

	/* Nobody can be waiting for such a thread. */
	wait->thread = NULL;
	if (!msgq_self.looper && !msgq_self.frame)
		return 0;

	msgq_pin_running();
	wait->thread = &msgq_self;
	wait->waiter = msgq_self;
	pthread_mutex_lock(&msgq_process->waits_lock);
	deadlock = closes_cycle(wait);
	if (!deadlock)
		msgq_list_append(&wait->link, &msgq_process->waits);
	pthread_mutex_unlock(&msgq_process->waits_lock);
	return deadlock ? -EDEADLK : 0;
}

void msgq_wait_end(struct msgq_wait *wait)
{
	if (!wait->thread)
		return;
	pthread_mutex_lock(&msgq_process->waits_lock);
	msgq_list_del(&wait->link);
	pthread_mutex_unlock(&msgq_process->waits_lock);
}
