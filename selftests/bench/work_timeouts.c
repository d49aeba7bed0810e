// SPDX-License-Identifier: GPL-2.0
/* Timeouts that are moved again and again, and never expire. */
#include "workloads.h"

#define FIXED_DELAY MSGQ_US(1234567891)
#define EXPIRY_SAMPLE 7

static struct {
	void **jobs;
	long count;
	uint64_t random;
	sem_t expired;
} timeouts OWN_CACHE_LINE;

static struct fence fence;

static void on_expiry(void *unused)
{
	(void)unused;
	sem_post(&timeouts.expired);
}

static int64_t next_delay(void)
{
	return trial.shape.random_delays ? random_long_delay(&timeouts.random) : FIXED_DELAY;
}

static void start_timeouts(void *loop)
{
	const long wanted = irregular(trial.shape.timeouts);
	struct pace pace = pace_until(now() + trial.limit);

	timeouts.jobs = allocate(wanted, sizeof(*timeouts.jobs));
	timeouts.random = trial.seed;
	do {
		timeouts.jobs[timeouts.count] = trial.ops->job(loop, on_expiry, NULL);
		trial.ops->schedule(timeouts.jobs[timeouts.count], next_delay());
	} while (++timeouts.count < wanted && in_time(&pace));
	trial.outcome.cut_short |= timeouts.count < wanted;
}

void *start_loop_with_timeouts(void)
{
	const bool fixed = trial.shape.timeouts && !trial.shape.random_delays;
	const struct loop_hints hints = { .common_delay = fixed ? FIXED_DELAY : 0 };
	void *loop = start_loop(&hints);

	sem_init(&timeouts.expired, 0, 0);
	if (trial.shape.timeouts)
		run_on_loop(loop, start_timeouts, loop);
	return loop;
}

void move_random_timeout(void)
{
	void *job = timeouts.jobs[random_below(&timeouts.random, timeouts.count)];

	trial.ops->schedule(job, next_delay());
}

static long sample_size(void)
{
	return timeouts.count < EXPIRY_SAMPLE ? timeouts.count : EXPIRY_SAMPLE;
}

static void expire_sample(void *unused)
{
	(void)unused;
	for (long i = 0; i < sample_size(); i++)
		trial.ops->schedule(timeouts.jobs[i], 0);
}

/* None has expired or multiplied, and a move to the present does take effect. */
void verify_timeouts(void *loop)
{
	verify(sem_trywait(&timeouts.expired), "a timeout expired early");
	run_on_loop(loop, expire_sample, NULL);
	for (long i = 0; i < sample_size(); i++)
		await(&timeouts.expired);
	if (trial.ops->pending) {
		const long pending = trial.ops->pending(loop);
		const long expected = timeouts.count - sample_size();

		verify(pending == expected, "%ld timeouts are pending, not %ld", pending, expected);
	}
}

static long move_step(int64_t deadline)
{
	struct pace pace = pace_until(deadline);
	long moves = 0;

	do {
		move_random_timeout();
		moves++;
	} while (in_time(&pace));
	fence_pass(&fence);
	return moves;
}

void move_workload(void)
{
	void *loop = start_loop_with_timeouts();

	fence_init(&fence, loop);
	measure(move_step);
	verify_timeouts(loop);
}
