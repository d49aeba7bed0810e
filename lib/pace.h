/* SPDX-License-Identifier: MIT */
/*
 * Guesses, from the last few sleeps, whether the next message is close enough to
 * spin for, or so far off that the loop may as well prepare to sleep at once.
 * A wrong guess costs time and nothing else.
 */
#ifndef MSGQ_PACE_H
#define MSGQ_PACE_H

#include "os.h"

struct msgq_pace {
	bool spinning_pays;
	bool has_other_cpus;
	s64 cpus_checked_at;
	s64 wake_cost; /* from a message's due time to its fetch, when that woke the thread */
	s64 slept_at; /* 0 once a message has followed the sleep */
	u64 runs_at_sleep;
	u32 lone_wakes; /* in a row, that ended a long sleep and ran one callback */
	u32 penalty; /* short sleeps to sit out after a spin in vain */
	u32 short_sleeps;
};

/* @runs counts the callbacks run so far. */
void msgq_pace_sleeping(struct msgq_pace *pace, u64 runs);
void msgq_pace_woke(struct msgq_pace *pace, s64 due, s64 now);
void msgq_pace_spun(struct msgq_pace *pace, bool paid);

/* What a sleep and a wake cost together. */
static inline s64 msgq_pace_spin_time(const struct msgq_pace *pace)
{
	return 2 * pace->wake_cost;
}

/* A small part of that, so that it is not felt as latency. */
static inline s64 msgq_pace_gather_time(const struct msgq_pace *pace)
{
	return pace->wake_cost / 24;
}

static inline bool msgq_pace_is_sparse(const struct msgq_pace *pace)
{
	return pace->lone_wakes >= 2;
}

#endif
