/* SPDX-License-Identifier: GPL-2.0 */
/* A trial is one workload on one contender, in a process of its own. */
#ifndef BENCH_TRIAL_H
#define BENCH_TRIAL_H

#include <semaphore.h>

#include "counters.h"
#include "peer.h"

/* Times are in nanoseconds. All but the two of lateness are per operation. */
enum metric {
	WALL,
	CPU,
	LATE_MEDIAN,
	LATE_P99,
	SYSCALLS,
	SWITCHES,
	METRICS
};

struct shape {
	long size; /* nominal: the real one is drawn from the seed */
	int senders;
	long timeouts;
	bool random_delays;
};

struct outcome {
	double figures[METRICS];
	bool overran; /* it took more than twice its slice */
	bool cut_short; /* the limit came before the workload had its full size */
};

struct trial {
	const struct loop_ops *ops;
	const struct channel_ops *channel;
	const struct counters *counters; /* NULL except in the counting pass */
	struct shape shape;
	uint64_t seed; /* the same for every contender in a round */
	int64_t slice; /* how long to measure for */
	int64_t limit; /* how long it may take to build one burst, or the timeouts */
	struct outcome outcome;
};

extern struct trial trial;

/* Works until the deadline and then until all is done. Returns the number of operations. */
typedef long step_fn(int64_t deadline);

void measure(step_fn *step);

/* Up to 4% more than @size, which keeps a million under the default cap. */
long irregular(long size);

/* Watches a deadline, reading the clock too seldom to add to an operation's cost. */
struct pace {
	int64_t deadline, last_look;
	long stride, left;
};

struct pace pace_until(int64_t deadline);
bool pace_look(struct pace *pace);

static inline bool in_time(struct pace *pace)
{
	return --pace->left > 0 || pace_look(pace);
}

void start_thread(void *(*function)(void *), void *argument);
void *start_loop(const struct loop_hints *hints);
void run_on_loop(void *loop, msgq_fn *callback, void *data);

/* A job that tells its sender that everything posted before it has run. */
struct fence {
	sem_t passed OWN_CACHE_LINE;
	void *job;
};

void fence_init(struct fence *fence, void *loop);
void fence_pass(struct fence *fence);
void await(sem_t *event);

#endif
