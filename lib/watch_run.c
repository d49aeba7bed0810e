// SPDX-License-Identifier: MIT
/*
 * Running the callbacks of ready descriptors. Their watches are copied a group at a
 * time, under the looper's lock. Before each later callback of a group, the loop marks
 * it as running and then checks that no watch has changed. Whoever removes a watch
 * counts the change and then looks for that mark, so one of the two sees the other.
 */
#include "handler.h"
#include "journal.h"
#include "observe.h"

#define EVENT_BATCH 128
#define GROUP 16

struct turn {
	struct msgq_frame frame;
	struct msgq_looper *looper;
	u32 poll; /* the value of watches.polls until a nested loop polls */
	u32 changes_at_poll;
	u32 nr_events;
	u32 nr_callbacks;
	struct epoll_event events[EVENT_BATCH];
};

static noinline unsigned int call_observed(struct msgq_looper *looper,
					   const struct msgq_fd_call *call)
{
	struct msgq_observation observation = {
		.looper = looper,
		.event = {
			.kind = MSGQ_EVENT_FD,
			.fd = call->fd,
			.handler = call->handler,
			.function = (void (*)(void))call->callback,
		},
	};
	unsigned int events = 0;

	if (msgq_observe_begin(&observation))
		events = call->callback(call->fd, call->ready, call->data);
	msgq_observe_end(&observation);
	return events;
}

static __always_inline void end_call(struct turn *turn)
{
	msgq_end_running(turn->looper, &turn->frame);
	msgq_announce_end(turn->looper);
}

/* It has been marked as running. */
static void run_call(struct turn *turn, const struct msgq_fd_call *call)
{
	struct msgq_looper *looper = turn->looper;
	const struct msgqueue_run run = {
		.function = (uintptr_t)call->callback,
		.target = call->target,
		.what = call->fd,
		.kind = MSGQUEUE_RUN_FD,
	};
	unsigned int events;

	turn->frame.handler = call->handler;
	turn->nr_callbacks++;
	msgq_journal_add_now(looper, run);
	if (unlikely(looper->hooks[MSGQ_HOOK_OBSERVER].count))
		events = call_observed(looper, call);
	else
		events = call->callback(call->fd, call->ready, call->data);
	end_call(turn);

	events &= MSGQ_FD_EVENTS;
	if (events != call->events && !msgq_looper_is_inherited(looper))
		msgq_watch_update(looper, call, events);
}

/* After a nested loop has polled, the rest may no longer be ready. */
static bool is_current(const struct turn *turn)
{
	return turn->looper->watches.polls == turn->poll && !msgq_looper_is_inherited(turn->looper);
}

/* Returns how many of @events it has dealt with, which is at least one. */
static u32 run_group(struct turn *turn, const struct epoll_event *events, u32 count)
{
	struct msgq_looper *looper = turn->looper;
	struct msgq_fd_call calls[GROUP];
	u32 changes, i;

	pthread_mutex_lock(&looper->lock);
	msgq_watches_look_up(looper, events, calls, count, turn->changes_at_poll);
	changes = looper->watches.changes;
	if (calls[0].ready)
		msgq_set_running(looper, calls[0].target);
	pthread_mutex_unlock(&looper->lock);

	for (i = 0; i < count && is_current(turn); i++) {
		if (!calls[i].ready)
			continue;
		/* The first was marked under the lock. */
		if (i) {
			looper->running = msgq_running_word(looper, calls[i].target);
			if (looper->watches.changes != changes) {
				msgq_announce_end(looper);
				break;
			}
		}
		run_call(turn, &calls[i]);
	}
	return i;
}

static void run_events(struct msgq_frame *frame)
{
	struct turn *turn = container_of(frame, struct turn, frame);
	u32 done = 0;

	while (done < turn->nr_events && is_current(turn))
		done += run_group(turn, turn->events + done,
				  min_t(u32, turn->nr_events - done, GROUP));
}

static void finish_events(struct msgq_frame *frame)
{
	/* Only if the thread is exiting. */
	if (frame->handler)
		end_call(container_of(frame, struct turn, frame));
}

u32 msgq_watches_run(struct msgq_looper *looper)
{
	struct msgq_watches *watches = &looper->watches;
	struct turn turn;
	u32 total = 0;

	/* By field, since the events need no clearing. */
	turn.frame = (struct msgq_frame){ .finish = finish_events };
	turn.looper = looper;
	turn.poll = ++watches->polls;
	turn.nr_callbacks = 0;
	do {
		int count;

		turn.changes_at_poll = watches->changes;
		count = epoll_wait(watches->epoll_fd, turn.events, EVENT_BATCH, 0);
		if (count <= 0)
			break;
		turn.nr_events = count;
		msgq_frame_run(&turn.frame, run_events);
		total += count;
	} while (turn.nr_events == EVENT_BATCH && total < watches->count && is_current(&turn));
	msgq_journal_at(looper, MSGQUEUE_AT_LOOP);
	return turn.nr_callbacks;
}
