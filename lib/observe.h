/* SPDX-License-Identifier: MIT */
/* Making the loop's callbacks visible: to observers, and in the journal to msgqctl. */
#ifndef MSGQ_OBSERVE_H
#define MSGQ_OBSERVE_H

#include "looper.h"

static inline void msgq_journal_at(struct msgq_looper *looper, u32 at)
{
	WRITE_ONCE(looper->journal.at, at);
}

static inline struct msgqueue_run *msgq_journal_latest(struct msgq_looper *looper)
{
	return &looper->journal.runs[(looper->journal.count - 1) % MSGQUEUE_JOURNAL_RUNS];
}

/* The count goes last, so that a process stopped in here shows no half-written entry. */
static inline void msgq_journal_add(struct msgq_looper *looper, struct msgqueue_run run)
{
	struct msgqueue_journal *journal = &looper->journal;
	struct msgqueue_run *entry = &journal->runs[journal->count % MSGQUEUE_JOURNAL_RUNS];

	/* By field, or the compiler builds the entry on the stack and stalls on copying it. */
	entry->start = run.start;
	entry->when = run.when;
	entry->function = run.function;
	entry->target = run.target;
	entry->what = run.what;
	entry->kind = run.kind;
	atomic_signal_fence(memory_order_release);
	journal->count++;
	atomic_signal_fence(memory_order_release);
	msgq_journal_at(looper, MSGQUEUE_AT_CALLBACK);
}

/* A precise clock would cost as much as the rest of a dispatch. */
static inline s64 msgq_journal_clock(const struct msgq_looper *looper)
{
	return looper->backend.inspectable ? msgq_read_clock(CLOCK_MONOTONIC_COARSE) : 0;
}

/*
 * Even the coarse clock is felt in a stream. So once many callbacks have begun within
 * one tick, most take the time of an earlier one, until the loop next waits or asks.
 */
#define MSGQ_FAST_STREAK 32
#define MSGQ_UNCLOCKED_RUNS 31

static inline s64 msgq_journal_stream_clock(struct msgq_looper *looper)
{
	struct msgq_journal_clock *clock = &looper->journal_clock;
	s64 now;

	if (clock->unclocked_runs) {
		clock->unclocked_runs--;
		return clock->time;
	}
	now = msgq_journal_clock(looper);
	clock->streak = now == clock->time ? clock->streak + 1 : 0;
	clock->time = now;
	if (clock->streak >= MSGQ_FAST_STREAK)
		clock->unclocked_runs = MSGQ_UNCLOCKED_RUNS;
	return now;
}

/* One callback of the loop. */
struct msgq_observation {
	struct msgq_hook_pass pass;
	struct msgq_looper *looper;
	struct msgq_event event;
};

/*
 * The caller has filled in the event but for its times. False if the callback must
 * not run, since its handler has been destroyed meanwhile. Either way, end follows.
 */
bool msgq_observe_begin(struct msgq_observation *observation);
void msgq_observe_end(struct msgq_observation *observation);

#endif
