/* SPDX-License-Identifier: MIT */
/* Writing the journal, which tells msgqctl what the looper's thread is doing. */
#ifndef MSGQ_JOURNAL_H
#define MSGQ_JOURNAL_H

#include "looper.h"

/*
 * Even the coarse clock is felt in a stream. So once many callbacks have begun within
 * one tick, most share the start of an earlier one, until the loop next waits or asks.
 */
#define MSGQ_FAST_STREAK 32
#define MSGQ_RUNS_PER_CLOCK 32

/* For any place but a callback. */
static inline void msgq_journal_at(struct msgq_looper *looper, u32 at)
{
	looper->journal_clock.shared_until = 0;
	WRITE_ONCE(looper->journal.at, at);
}

static inline struct msgqueue_run *msgq_journal_latest(struct msgq_looper *looper)
{
	return &looper->journal.runs[(looper->journal.count - 1) % MSGQUEUE_JOURNAL_RUNS];
}

/* A precise clock would cost as much as the rest of a dispatch. */
static inline s64 msgq_journal_clock(const struct msgq_looper *looper)
{
	return looper->backend.inspectable ? msgq_read_clock(CLOCK_MONOTONIC_COARSE) : 0;
}

/* The count goes last, so that a process stopped in here shows no half-written entry. */
static __always_inline void msgq_journal_append(struct msgqueue_journal *journal,
						struct msgqueue_run run)
{
	u64 count = journal->count;
	struct msgqueue_run *entry = &journal->runs[count % MSGQUEUE_JOURNAL_RUNS];

	/* By field, or the compiler builds the entry on the stack and stalls on copying it. */
	WRITE_ONCE(entry->start, run.start);
	WRITE_ONCE(entry->when, run.when);
	WRITE_ONCE(entry->function, run.function);
	WRITE_ONCE(entry->target, run.target);
	WRITE_ONCE(entry->what, run.what);
	WRITE_ONCE(entry->kind, run.kind);
	atomic_signal_fence(memory_order_release);
	WRITE_ONCE(journal->count, count + 1);
}

static __always_inline void msgq_journal_add(struct msgq_looper *looper, struct msgqueue_run run)
{
	msgq_journal_append(&looper->journal, run);
	atomic_signal_fence(memory_order_release);
	WRITE_ONCE(looper->journal.at, MSGQUEUE_AT_CALLBACK);
}

/* For a callback that may be one of a stream. It sets the start itself. */
static __always_inline void msgq_journal_add_now(struct msgq_looper *looper,
						 struct msgqueue_run run)
{
	struct msgq_journal_clock *clock = &looper->journal_clock;

	/* Then the journal is still at the callback before this one. */
	if (likely(looper->journal.count < clock->shared_until)) {
		run.start = clock->time;
		msgq_journal_append(&looper->journal, run);
		return;
	}
	run.start = msgq_journal_clock(looper);
	clock->streak = run.start == clock->time ? clock->streak + 1 : 0;
	clock->time = run.start;
	if (clock->streak >= MSGQ_FAST_STREAK)
		clock->shared_until = looper->journal.count + MSGQ_RUNS_PER_CLOCK;
	msgq_journal_add(looper, run);
}

#endif
