// SPDX-License-Identifier: MIT
#include <sched.h>
#include <unistd.h>

#include "pace.h"

#define MIN_WAKE_COST 2000
#define MAX_WAKE_COST 100000
#define MAX_PENALTY 255

void msgq_pace_sleeping(struct msgq_pace *pace, u64 runs)
{
	if (runs - pace->runs_at_sleep > 1)
		pace->lone_wakes = 0;
	pace->runs_at_sleep = runs;
	pace->slept_at = msgq_monotonic();
}

/* A looper that is pinned can still be sent to from the rest of the process's CPUs. */
static bool has_other_cpus(struct msgq_pace *pace, s64 now)
{
	cpu_set_t own, main;

	if (pace->cpus_checked_at && now - pace->cpus_checked_at < NSEC_PER_SEC)
		return pace->has_other_cpus;
	pace->cpus_checked_at = now;
	/* These fail only on a machine with more CPUs than the set has bits. */
	pace->has_other_cpus = true;
	if (!sched_getaffinity(0, sizeof(own), &own) &&
	    !sched_getaffinity(getpid(), sizeof(main), &main)) {
		CPU_OR(&own, &own, &main);
		pace->has_other_cpus = CPU_COUNT(&own) > 1;
	}
	return pace->has_other_cpus;
}

/* It falls fast and rises slowly, so that waiting for a busy CPU does not count as cost. */
static void learn_wake_cost(struct msgq_pace *pace, s64 sample)
{
	s64 cost = pace->wake_cost ?: sample;

	cost += sample < cost ? (sample - cost) / 4 : cost / 16;
	pace->wake_cost = min_t(s64, max_t(s64, cost, MIN_WAKE_COST), MAX_WAKE_COST);
}

void msgq_pace_woke(struct msgq_pace *pace, s64 due, s64 now)
{
	s64 gap = due - pace->slept_at;

	pace->slept_at = 0;
	if (gap > 0 || !pace->wake_cost)
		learn_wake_cost(pace, now - due);
	if (gap >= msgq_pace_spin_time(pace)) {
		pace->lone_wakes = min_t(u32, pace->lone_wakes + 1, UINT16_MAX);
		return;
	}
	pace->lone_wakes = 0;
	if (pace->short_sleeps++ >= pace->penalty)
		pace->spinning_pays = has_other_cpus(pace, now);
}

/* Sleeps also look short when the sender can only run once we sleep, hence the penalty. */
void msgq_pace_spun(struct msgq_pace *pace, bool paid)
{
	pace->spinning_pays = paid;
	pace->short_sleeps = 0;
	pace->penalty = paid ? pace->penalty / 2 : min_t(u32, 2 * pace->penalty + 1, MAX_PENALTY);
}
