// SPDX-License-Identifier: GPL-2.0
#include "trial.h"

#define HUGE_BURST 500000
#define LOOK_INTERVAL MSGQ_US(100)

struct trial trial;

static long measure_for(step_fn *step, int64_t duration)
{
	double *figures = trial.outcome.figures;
	struct counts before = { 0 }, after = { 0 };
	int64_t wall, cpu;
	double operations;

	if (trial.counters)
		before = counters_read(trial.counters);
	cpu = read_clock(CLOCK_PROCESS_CPUTIME_ID);
	wall = now();
	operations = step(wall + duration);
	wall = now() - wall;
	cpu = read_clock(CLOCK_PROCESS_CPUTIME_ID) - cpu;
	if (trial.counters)
		after = counters_read(trial.counters);

	figures[WALL] = wall / operations;
	figures[CPU] = cpu / operations;
	figures[SYSCALLS] = (after.syscalls - before.syscalls) / operations;
	figures[SWITCHES] = (after.switches - before.switches) / operations;
	trial.outcome.overran = wall > 2 * trial.slice;
	return (long)operations;
}

/* A warm-up that was a long piece of work, and not just a stall, is the measurement. */
void measure(step_fn *step)
{
	const bool huge = measure_for(step, trial.slice / 5) >= HUGE_BURST;

	if (!trial.outcome.overran || !(huge || trial.outcome.cut_short))
		measure_for(step, trial.slice);
}

long irregular(long size)
{
	return size + random_below(&trial.seed, size / 25 + 1);
}

struct pace pace_until(int64_t deadline)
{
	return (struct pace){ .deadline = deadline, .last_look = now(), .stride = 1, .left = 1 };
}

bool pace_look(struct pace *pace)
{
	const int64_t time = now();

	if (time >= pace->deadline)
		return false;
	if (time - pace->last_look < LOOK_INTERVAL)
		pace->stride *= 2;
	else
		pace->stride = (pace->stride + 1) / 2;
	pace->left = pace->stride;
	pace->last_look = time;
	return true;
}

void await(sem_t *event)
{
	must(sem_wait(event));
}

void start_thread(void *(*function)(void *), void *argument)
{
	pthread_t thread;

	must(-pthread_create(&thread, NULL, function, argument));
}

static struct {
	const struct loop_hints *hints;
	void *loop;
	sem_t created;
} starting;

static void *loop_thread(void *unused)
{
	void *loop = trial.ops->create(starting.hints);

	(void)unused;
	starting.loop = loop;
	sem_post(&starting.created);
	trial.ops->run(loop);
	errx(EXIT_FAILURE, "the loop ended");
}

/* Threads are not pinned: where they run is part of how a loop wakes them. */
void *start_loop(const struct loop_hints *hints)
{
	static const struct loop_hints no_hints;

	starting.hints = hints ? hints : &no_hints;
	sem_init(&starting.created, 0, 0);
	start_thread(loop_thread, NULL);
	await(&starting.created);
	return starting.loop;
}

void run_on_loop(void *loop, msgq_fn *callback, void *data)
{
	static struct fence fence;

	fence_init(&fence, loop);
	trial.ops->post(trial.ops->job(loop, callback, data));
	fence_pass(&fence);
}

static void signal_event(void *event)
{
	sem_post(event);
}

void fence_init(struct fence *fence, void *loop)
{
	sem_init(&fence->passed, 0, 0);
	fence->job = trial.ops->job(loop, signal_event, &fence->passed);
}

void fence_pass(struct fence *fence)
{
	trial.ops->post(fence->job);
	await(&fence->passed);
}
