// SPDX-License-Identifier: MIT
/* The loop: waiting, and running what is ready. */
#include <poll.h>
#include <stdlib.h>

#include "dispatch.h"
#include "fetch.h"
#include "journal.h"
#include "observe.h"

/* The share of messages between two looks at the descriptors. */
#define SHARE_MESSAGES 128
#define SHARE_TIME MSGQ_MS(5)
/* With this many descriptors ready at once, more are likely to be by the time they are served. */
#define BUSY_WATCHES 4

enum mode {
	LOOP,
	POLL_ONCE,
	ADVANCE
};

/* One call of a loop function. They nest when a callback makes another. */
struct level {
	struct msgq_dispatch dispatch;
	struct msgq_looper *looper;
	enum mode mode;
	s64 duration; /* the timeout, or how far to advance */

	int events; /* MSGQ_POLL_* */
	int err;
	bool interrupted;
	u64 messages;
	u32 watches_run; /* when they were last polled */
	s64 next_due; /* when NEXT last had nothing */

	/* The outer level's. */
	void *parcels;
	u32 at;
	struct msgqueue_run run;
};

static bool may_go_on(struct level *level)
{
	/* A callback may have forked. */
	if (msgq_looper_is_inherited(level->looper))
		level->err = -ECHILD;
	return !level->err;
}

static bool has_listeners(const struct msgq_looper *looper)
{
	return looper->hooks[MSGQ_HOOK_OBSERVER].count || looper->hooks[MSGQ_HOOK_ROOM].count ||
	       looper->nr_room_waiters;
}

static noinline void run_with_listeners(struct msgq_looper *looper, struct msgq_dispatch *dispatch)
{
	const struct msgq_msg msg = msgq_message_decode(&dispatch->record);
	struct msgq_observation observation = {
		.looper = looper,
		.event = {
			.when = dispatch->record.when,
			.kind = MSGQ_EVENT_MESSAGE,
			.fd = -1,
			.handler = dispatch->frame.handler,
			.msg = &msg,
			.function = (void (*)(void))(uintptr_t)msgq_dispatch_function(dispatch),
		},
	};

	msgq_room_changed(looper);
	if (msgq_observe_begin(&observation))
		msgq_dispatch_run(dispatch);
	msgq_observe_end(&observation);
}

static __always_inline void end_message(struct msgq_looper *looper, struct msgq_dispatch *dispatch)
{
	msgq_dispatch_end(dispatch);
	msgq_end_running(looper, &dispatch->frame);
}

static __always_inline void run_message(struct msgq_looper *looper, struct msgq_dispatch *dispatch)
{
	const struct msgqueue_msg *msg = &dispatch->record;
	struct msgqueue_run run;

	dispatch->frame.handler = msgq_handler_entry(looper, msg->target)->handler;
	msgq_dispatch_begin(dispatch);
	run = (struct msgqueue_run){
		.when = msg->when,
		.function = msgq_dispatch_function(dispatch),
		.target = msg->target,
		.what = msg->what,
		.kind = MSGQUEUE_RUN_MESSAGE,
	};
	msgq_journal_add_now(looper, run);
	if (msgq_looper_needs_attention(looper) && has_listeners(looper))
		run_with_listeners(looper, dispatch);
	else
		msgq_dispatch_run(dispatch);
	end_message(looper, dispatch);
}

static bool paces_itself(const struct level *level)
{
	return level->mode == LOOP && !(level->looper->flags & MSGQ_LOOPER_MANUAL_CLOCK);
}

/* Idle and flush callbacks are due as soon as the messages run out. */
static bool should_spin(const struct level *level)
{
	const struct msgq_looper *looper = level->looper;

	return looper->grant.valid && looper->pace.spinning_pays && paces_itself(level) &&
	       !(looper->flags & MSGQ_LOOPER_NO_SPIN) && !looper->hooks[MSGQ_HOOK_IDLE].count &&
	       !looper->hooks[MSGQ_HOOK_FLUSH].count;
}

/* False if there is no message for now. */
static noinline bool fetch_slowly(struct level *level)
{
	struct msgq_looper *looper = level->looper;
	struct msgqueue_msg *record = &level->dispatch.record;
	bool expect_sleep = paces_itself(level) && msgq_pace_is_sparse(&looper->pace);
	int got;

	msgq_journal_at(looper, MSGQUEUE_AT_LOOP);
	if (should_spin(level) ? msgq_fetch_spin(looper, record) : msgq_fetch_scan(looper, record))
		return true;
	while ((got = msgq_fetch_next(looper, record, expect_sleep)) == MSGQUEUE_GOT_IDLE) {
		if (msgq_run_idle(looper))
			level->events |= MSGQ_POLL_RAN;
		if (!may_go_on(level))
			return false;
	}
	level->next_due = record->when;
	if (got < 0)
		level->err = got;
	return got == MSGQUEUE_GOT_MESSAGE;
}

static bool has_others_to_serve(const struct level *level)
{
	const struct msgq_looper *looper = level->looper;

	if (level->mode != LOOP)
		return level->mode == POLL_ONCE;
	return looper->watches.count || looper->hooks[MSGQ_HOOK_FLUSH].count;
}

/* Runs messages until there are none, or they have had their share. */
static void run_messages(struct level *level)
{
	struct msgq_looper *looper = level->looper;
	s64 share_end = has_others_to_serve(level) ? msgq_deadline(SHARE_TIME) : 0;
	u64 count = 0;

	while (msgq_fetch_claim(looper, &level->dispatch.record) || fetch_slowly(level)) {
		run_message(looper, &level->dispatch);
		count++;
		if (!may_go_on(level) || unlikely(looper->armed))
			break;
		if (likely(level->mode == LOOP) && !msgq_looper_needs_attention(looper))
			continue;
		msgq_callback_ended();
		if (has_others_to_serve(level) &&
		    (count >= SHARE_MESSAGES || msgq_monotonic() >= share_end))
			break;
	}
	msgq_announce_end(looper);
	msgq_journal_at(looper, MSGQUEUE_AT_LOOP);
	level->messages += count;
	if (count)
		level->events |= MSGQ_POLL_RAN;
}

static void run_watches(struct level *level)
{
	level->watches_run = msgq_watches_run(level->looper);
	if (level->watches_run)
		level->events |= MSGQ_POLL_RAN;
}

static void poll_descriptors(struct level *level, s64 timeout)
{
	struct msgq_looper *looper = level->looper;
	enum {
		ENGINE_A,
		ENGINE_B,
		WAKE,
		WATCHES
	};
	struct pollfd fds[] = {
		[ENGINE_A] = { .fd = looper->backend.fds[0], .events = POLLIN },
		[ENGINE_B] = { .fd = looper->backend.fds[1], .events = POLLIN },
		[WAKE] = { .fd = looper->wake_fd, .events = POLLIN },
		[WATCHES] = { .fd = -1, .events = POLLIN },
	};
	struct timespec limit = msgq_timespec(timeout);
	int ready;

	/* See open_epoll() for the order. */
	if (timeout)
		__atomic_store_n(&looper->journal.at, MSGQUEUE_AT_POLL, __ATOMIC_SEQ_CST);
	if (!looper->finished)
		fds[WATCHES].fd = looper->watches.epoll_fd;
	ready = msgq_result(
		ppoll(fds, ARRAY_SIZE(fds), timeout == MSGQ_FOREVER ? NULL : &limit, NULL));
	msgq_journal_at(looper, MSGQUEUE_AT_LOOP);

	if (ready == -EINTR)
		level->interrupted = true;
	else if (ready < 0)
		level->err = ready;
	else if ((fds[WAKE].revents | fds[WATCHES].revents) & POLLNVAL)
		level->err = -EBADF;
	if (fds[ENGINE_A].revents || fds[ENGINE_B].revents)
		looper->armed = false;
	if (fds[WAKE].revents && msgq_event_drain(looper->wake_fd) >= MSGQ_EVENT_WAKE)
		level->events |= MSGQ_POLL_WOKEN;
	if (fds[WATCHES].revents)
		run_watches(level);
}

/* Then the loop can go straight back to them, for as long as it has no message. */
static bool watches_are_busy(const struct level *level)
{
	return level->watches_run >= BUSY_WATCHES && paces_itself(level) &&
	       msgq_fetch_has_nothing(level->looper);
}

/* Waits for up to @timeout if there is nothing to do, and does one share of the work. */
static void take_turn(struct level *level, s64 timeout)
{
	struct msgq_looper *looper = level->looper;

	msgq_run_flush(looper);
	if (looper->armed_early && looper->idle_disturbed)
		looper->armed = false;
	else
		looper->armed_early = false;
	if (!may_go_on(level))
		return;

	if (looper->armed && watches_are_busy(level)) {
		run_watches(level);
		return;
	}
	if (looper->armed && paces_itself(level))
		msgq_pace_sleeping(&looper->pace, looper->journal.count);
	if (looper->armed || level->mode != LOOP)
		poll_descriptors(level, looper->armed ? timeout : 0);
	else if (looper->watches.count)
		run_watches(level);

	if (may_go_on(level) && !looper->armed && !looper->finished)
		run_messages(level);
}

static void loop(struct level *level)
{
	while (!level->looper->finished && !level->err)
		take_turn(level, MSGQ_FOREVER);
}

static void poll_once(struct level *level)
{
	s64 timeout = max_t(s64, level->duration, 0);
	s64 deadline = timeout ? msgq_deadline(timeout) : 0;

	for (;;) {
		take_turn(level, timeout);
		if (!timeout || level->events || level->err || level->interrupted ||
		    level->looper->finished)
			break;
		if (deadline != MSGQ_FOREVER)
			timeout = max_t(s64, deadline - msgq_monotonic(), 0);
	}
}

static void advance(struct level *level)
{
	struct msgq_looper *looper = level->looper;
	s64 end = min_t(s64, msgq_time_add(looper->manual_now, level->duration), MSGQ_FOREVER - 1);
	struct msgqueue_clock clock;

	for (;;) {
		/* A nested loop can leave it armed, before this level has asked for itself. */
		do {
			level->next_due = 0;
			looper->armed = false;
			run_messages(level);
		} while (!level->err && level->next_due <= looper->manual_now);
		if (level->err || looper->manual_now >= end)
			return;
		clock.now = min_t(s64, level->next_due, end);
		level->err = msgq_looper_command(looper, MSGQUEUE_IOC_SET_CLOCK, &clock);
		if (level->err)
			return;
		looper->manual_now = clock.now;
	}
}

static void run_level(struct msgq_frame *frame)
{
	struct level *level = container_of(frame, struct level, dispatch.frame);
	struct msgq_looper *looper = level->looper;

	if (level->mode == LOOP)
		loop(level);
	else if (level->mode == POLL_ONCE)
		poll_once(level);
	else
		advance(level);

	if (level->events & MSGQ_POLL_RAN)
		msgq_run_flush(looper);
	if (!may_go_on(level))
		return;
	if (looper->finished) {
		level->events |= MSGQ_POLL_QUIT;
	} else if (!looper->armed && looper->host_fd >= 0) {
		msgq_fetch_arm(looper);
		looper->armed = true;
	}
}

/* The outer message may be using the parcel buffer, and a window may point into it. */
static void begin_nested(struct level *level)
{
	struct msgq_looper *looper = level->looper;

	msgq_pin_running();
	level->at = looper->journal.at;
	level->run = *msgq_journal_latest(looper);
	level->parcels = looper->parcels;
	looper->parcels = NULL;
	looper->grant.valid = false;
}

static void end_nested(struct level *level)
{
	struct msgq_looper *looper = level->looper;

	free(looper->parcels);
	looper->parcels = level->parcels;
	looper->grant.valid = false;
	if (level->at == MSGQUEUE_AT_CALLBACK)
		msgq_journal_add(looper, level->run);
}

static void finish_level(struct msgq_frame *frame)
{
	struct level *level = container_of(frame, struct level, dispatch.frame);
	struct msgq_looper *looper = level->looper;

	/* Only if the thread is exiting. */
	if (frame->handler) {
		end_message(looper, &level->dispatch);
		msgq_announce_end(looper);
	}
	if (--looper->depth) {
		end_nested(level);
		return;
	}
	msgq_journal_at(looper, MSGQUEUE_AT_OUTSIDE);
	if (looper->destroyed && (looper->finished || looper->disowned) &&
	    !msgq_looper_is_inherited(looper))
		msgq_looper_unbind(looper);
}

static int enter_level(struct level *level)
{
	struct msgq_looper *looper = level->looper;
	int err = msgq_looper_check(looper);

	if (err)
		return err;
	if (msgq_self.looper != looper)
		return -EPERM;
	if (level->mode == ADVANCE && !(looper->flags & MSGQ_LOOPER_MANUAL_CLOCK))
		return -EOPNOTSUPP;

	if (looper->depth++)
		begin_nested(level);
	msgq_journal_at(looper, MSGQUEUE_AT_LOOP);
	level->dispatch.frame.finish = finish_level;
	msgq_frame_run(&level->dispatch.frame, run_level);
	return level->err;
}

int msgq_looper_loop(struct msgq_looper *looper)
{
	struct level level = { .looper = looper, .mode = LOOP };

	return enter_level(&level);
}

int msgq_looper_poll_once(struct msgq_looper *looper, int64_t timeout)
{
	struct level level = { .looper = looper, .mode = POLL_ONCE, .duration = timeout };

	return enter_level(&level) ?: level.events;
}

int msgq_looper_advance(struct msgq_looper *looper, int64_t by)
{
	struct level level = { .looper = looper, .mode = ADVANCE, .duration = by };

	return enter_level(&level) ?: (int)min_t(u64, level.messages, INT32_MAX);
}
