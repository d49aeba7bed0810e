// SPDX-License-Identifier: MIT
/* Tracking a handler's running callbacks, and waiting for them; see handler.h. */
#include "handler.h"
#include "wait.h"

static u32 nr_entries(u64 state)
{
	return state % MSGQ_HANDLER_HELD;
}

void msgq_callback_ended(void)
{
	if (!msgq_process->nr_sleepers)
		return;
	msgq_process->callbacks_ended++;
	msgq_futex_wake(&msgq_process->callbacks_ended);
}

bool msgq_handler_enter(struct msgq_handler *handler, struct msgq_frame *frame)
{
	u64 state = handler->state;

	do {
		if (state & MSGQ_HANDLER_DEAD)
			return false;
	} while (!atomic_compare_exchange_weak(&handler->state, &state, state + 1));
	frame->handler = handler;
	frame->entered = true;
	return true;
}

void msgq_handler_reenter(struct msgq_handler *handler, struct msgq_frame *frame)
{
	handler->state++;
	frame->handler = handler;
	frame->entered = true;
}

static void let_go(struct msgq_handler *handler)
{
	if (!nr_entries(atomic_fetch_and(&handler->state, ~MSGQ_HANDLER_HELD)))
		msgq_handler_finalize(handler);
}

void msgq_handler_leave(struct msgq_handler *handler)
{
	u64 state = handler->state, next;

	do {
		next = state - 1;
		if (!nr_entries(next) && !(next & MSGQ_HANDLER_DEAD))
			next += MSGQ_HANDLER_QUIET;
	} while (!atomic_compare_exchange_weak(&handler->state, &state, next));

	msgq_callback_ended();
	if (!nr_entries(next) && !(next & MSGQ_HANDLER_HELD))
		msgq_handler_finalize(handler);
}

void msgq_pin_running(void)
{
	struct msgq_frame *frame;

	for (frame = msgq_self.frame; frame; frame = frame->outer) {
		if (frame->handler && !frame->entered) {
			msgq_handler_reenter(frame->handler, frame);
			frame->handler->looper->running = 0;
			msgq_callback_ended();
		}
	}
}

void msgq_releasing_begin(struct msgq_looper *looper)
{
	msgq_looper_ref(looper)->releasing++;
}

static struct msgq_handler *take_deferred(struct msgq_looper *looper)
{
	struct msgq_handler *handler = NULL;

	pthread_mutex_lock(&looper->lock);
	if (!looper->releasing && !msgq_list_empty(&looper->deferred)) {
		handler = container_of(looper->deferred.next, struct msgq_handler, deferred);
		msgq_list_del(&handler->deferred);
	}
	pthread_mutex_unlock(&looper->lock);
	return handler;
}

void msgq_releasing_end(struct msgq_looper *looper)
{
	struct msgq_handler *handler;

	looper->releasing--;
	msgq_callback_ended();
	while (!msgq_looper_is_inherited(looper) && (handler = take_deferred(looper)))
		let_go(handler);
	msgq_looper_unref(looper);
}

/* What a wait began with. */
struct awaited {
	struct msgq_handler *handler;
	u64 running;
	u32 quiet_spells;
	u32 own_entries;
	u32 own_quits;
	bool has_releases;
};

static bool running_has_ended(const struct awaited *awaited)
{
	return awaited->handler->looper->running != awaited->running;
}

static bool entries_have_left(const struct awaited *awaited)
{
	const struct msgq_handler *handler = awaited->handler;
	u64 state = handler->state;

	if (awaited->has_releases && handler->looper->releasing > awaited->own_quits)
		return false;
	/* Having been quiet once is enough, or back-to-back callbacks would starve the wait. */
	return nr_entries(state) <= awaited->own_entries ||
	       msgq_quiet_spells(state) != awaited->quiet_spells;
}

static int sleep_until(bool (*done)(const struct awaited *awaited), const struct awaited *awaited,
		       s64 deadline)
{
	bool in_time = true, is_done;

	msgq_process->nr_sleepers++;
	for (;;) {
		unsigned int seen = msgq_process->callbacks_ended;

		is_done = done(awaited);
		if (is_done || !in_time)
			break;
		in_time = msgq_futex_wait(&msgq_process->callbacks_ended, seen, deadline);
	}
	msgq_process->nr_sleepers--;
	return is_done ? 0 : -ETIMEDOUT;
}

/* This cannot deadlock: the looper's thread pins its callback before it blocks. */
static int wait_for_running(struct awaited *awaited, s64 deadline)
{
	struct msgq_looper *looper = awaited->handler->looper;
	struct msgqueue_status status;
	int err;

	pthread_mutex_lock(&looper->lock);
	awaited->running = looper->running;
	pthread_mutex_unlock(&looper->lock);
	if ((u32)awaited->running != awaited->handler->id + 1)
		return 0;

	looper->attention++;
	err = msgq_looper_status(looper, &status) ?:
						    sleep_until(running_has_ended, awaited, deadline);
	looper->attention--;
	return err;
}

static int wait_for_entries(struct awaited *awaited, s64 deadline)
{
	struct msgq_wait wait = { .handler = awaited->handler };
	const struct msgq_frame *frame;
	int err;

	for (frame = msgq_self.frame; frame; frame = frame->outer) {
		awaited->own_entries += frame->handler == awaited->handler;
		awaited->own_quits += frame->quitting == awaited->handler->looper;
	}
	awaited->has_releases = awaited->handler->release_keys;
	awaited->quiet_spells = msgq_quiet_spells(awaited->handler->state);
	wait.quiet_spells = awaited->quiet_spells;
	if (entries_have_left(awaited))
		return 0;

	err = msgq_wait_begin(&wait);
	if (!err) {
		err = sleep_until(entries_have_left, awaited, deadline);
		msgq_wait_end(&wait);
	}
	return err;
}

static int wait_for_callbacks(struct awaited *awaited, s64 deadline)
{
	msgq_pin_running();
	return wait_for_running(awaited, deadline) ?: wait_for_entries(awaited, deadline);
}

int msgq_handler_wait(struct msgq_handler *handler, int64_t timeout)
{
	struct awaited awaited = { .handler = handler };
	struct msgqueue_status status;
	int err = msgq_looper_check(msgq_handler_looper(handler));

	if (err)
		return err;
	/* The callback that is waited for may destroy the handler. */
	msgq_handler_ref(handler);
	/* A replacement through the inbox is no command, and its victim may be about to start. */
	err = msgq_looper_status(handler->looper, &status) ?:
		      wait_for_callbacks(&awaited, msgq_deadline(timeout));
	msgq_handler_unref(handler);
	return err;
}

int msgq_handler_let_go(struct msgq_handler *handler)
{
	struct awaited awaited = { .handler = handler };
	struct msgq_looper *looper = handler->looper;
	int err = wait_for_callbacks(&awaited, MSGQ_FOREVER);
	bool deferred;

	pthread_mutex_lock(&looper->lock);
	deferred = (err || awaited.own_quits) && awaited.has_releases && looper->releasing;
	if (deferred)
		msgq_list_append(&handler->deferred, &looper->deferred);
	pthread_mutex_unlock(&looper->lock);
	if (!deferred)
		let_go(handler);
	return err;
}
