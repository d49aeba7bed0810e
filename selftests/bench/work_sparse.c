// SPDX-License-Identifier: GPL-2.0
/* A loop that sleeps nearly all the time, and another thread that gives it work. */
#include "stats.h"
#include "workloads.h"

#define DELAY MSGQ_US(1300)

static void *job;
static struct fence fence;
static int64_t ran_at;
static long received;

static void sleep_about(int64_t duration)
{
	const struct timespec time = {
		.tv_nsec = duration - duration / 4 + random_below(&trial.seed, duration / 2),
	};

	must(nanosleep(&time, NULL));
}

static void note_time(void *unused)
{
	(void)unused;
	ran_at = now();
	sem_post(&fence.passed);
}

static long lateness_step(int64_t deadline)
{
	const long capacity = trial.slice / DELAY + 1;
	double *samples = allocate(capacity, sizeof(*samples));
	long count = 0;

	do {
		int64_t due;

		/* Lets the loop fall asleep, so that it has no cached time to count from. */
		sleep_about(MSGQ_US(150));
		due = now() + DELAY;
		trial.ops->schedule(job, DELAY);
		await(&fence.passed);
		/* Being early earns nothing. */
		samples[count++] = llabs(ran_at - due);
	} while (count < capacity && now() < deadline);

	trial.outcome.figures[LATE_MEDIAN] = quantile(samples, count, 0.5);
	trial.outcome.figures[LATE_P99] = quantile(samples, count, 0.99);
	free(samples);
	return count;
}

void lateness_workload(void)
{
	const struct loop_hints hints = { .precise_timers = true };
	void *loop = start_loop(&hints);

	fence_init(&fence, loop);
	job = trial.ops->job(loop, note_time, NULL);
	measure(lateness_step);
}

static void count_message(void *unused)
{
	(void)unused;
	received++;
}

/* The figures include the sender's sleep, which is the same for every contender. */
static long trickle_step(int64_t deadline)
{
	long sent = 0;

	received = 0;
	do {
		trial.ops->post(job);
		sent++;
		sleep_about(MSGQ_MS(1));
	} while (now() < deadline);
	fence_pass(&fence);
	verify(received == sent, "%ld of %ld messages ran", received, sent);
	return sent + 1;
}

void trickle_workload(void)
{
	void *loop = start_loop(NULL);

	fence_init(&fence, loop);
	job = trial.ops->job(loop, count_message, NULL);
	measure(trickle_step);
}
