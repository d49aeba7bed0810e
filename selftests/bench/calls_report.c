// SPDX-License-Identifier: GPL-2.0
/* Times each call with few and with many messages pending, to show how its cost grows. */
#include <string.h>
#include <sys/eventfd.h>

#include "bench.h"
#include "calls.h"
#include "stats.h"
#include "table.h"

#define MAX_BATCH 2048
#define MAX_SAMPLES 64

static const struct {
	const char *name;
	long count;
} sizes[] = { { "10", 10 }, { "1M", 1000000 } };

static const struct mode *mode;
static long crowd_size;
static double costs[MAX_CALLS];

static void never_runs(void *data)
{
	errx(EXIT_FAILURE, "a message of the crowd ran, with %p", data);
}

static void set_scene(struct scene *scene, enum crowd crowd)
{
	const struct msgq_handler_opts async = MSGQ_HANDLER_OPTS(.flags = MSGQ_ASYNC);

	*scene = (struct scene){
		.opts = MSGQ_LOOPER_OPTS(.engine = mode->engine, .flags = mode->flags),
		.readable_never = must(eventfd(0, 0)),
	};
	must(msgq_looper_start(&scene->opts, &scene->looper));
	must(msgq_handler_create(scene->looper, NULL, &scene->handler));
	must(msgq_handler_create(scene->looper, &async, &scene->bystander));
	if (crowd == HELD)
		must(msgq_barrier_post(scene->handler));
	for (long i = 0; i < crowd_size; i++) {
		const int64_t delay = crowd == HELD ? 0 : random_long_delay(&scene->random);
		struct msgq_msg msg = { .callback = i % 2 ? never_runs : NULL };

		msg.what = random_below(&scene->random, INT32_MAX);
		msg.data = random_pointer(&scene->random);
		msg.token = random_pointer(&scene->random);
		must(msgq_send_delayed(scene->handler, &msg, delay));
	}
}

static void settle(struct scene *scene)
{
	must(msgq_run_sync(scene->bystander, free, NULL, MSGQ_FOREVER));
	verify(scene->ran == scene->sent, "%ld of %ld messages ran", scene->ran, scene->sent);
}

/* A batch that sent messages to be run lasts until they have. */
static int64_t time_batch(struct scene *scene, const struct call *call, long batch)
{
	const long sent = scene->sent;
	const int64_t start = now();

	for (long i = 0; i < batch; i++)
		call->run(scene, call->argument);
	if (scene->sent != sent)
		settle(scene);
	return now() - start;
}

/* Finding the batch's size is also the warm-up, in which any index gets built. */
static double time_call(struct scene *scene, const struct call *call)
{
	const int64_t budget = options.slice / 5;
	double samples[MAX_SAMPLES];
	long batch = 1, count = 0;
	int64_t deadline;

	settle(scene);
	verify(msgq_looper_pending(scene->looper) == crowd_size, "the crowd has changed");
	if (call->once)
		return time_batch(scene, call, 1);

	time_batch(scene, call, 1);
	while (batch < MAX_BATCH && time_batch(scene, call, batch) < budget / 8)
		batch *= 2;
	deadline = now() + budget;
	do
		samples[count++] = (double)time_batch(scene, call, batch) / batch;
	while (count < MAX_SAMPLES && now() < deadline);
	return quantile(samples, count, 0.5);
}

static void time_calls(void)
{
	static struct scene scenes[CROWDS];

	for (enum crowd crowd = 0; crowd < CROWDS; crowd++) {
		set_scene(&scenes[crowd], crowd);
		for (int i = 0; calls[i].name; i++)
			if (calls[i].crowd == crowd)
				costs[i] = time_call(&scenes[crowd], &calls[i]);
	}
}

bool report_calls(void)
{
	struct column {
		char heading[24];
		double costs[MAX_CALLS];
	} columns[MAX_MODES * ARRAY_LENGTH(sizes)];
	const char *headings[ARRAY_LENGTH(columns) + 2] = { "ns" };
	int count = 0;

	puts("Other calls, from another thread, with 10 and with 1,000,000 messages pending.\n"
	     "Those are delayed at random or, where it says so, held by a barrier:\n");
	for (mode = available_modes(); mode->name; mode++) {
		for (size_t i = 0; i < ARRAY_LENGTH(sizes); i++) {
			struct column *column = &columns[count++];

			snprintf(column->heading, sizeof(column->heading), "%s %s", mode->name,
				 sizes[i].name);
			headings[count] = column->heading;
			crowd_size = sizes[i].count;
			if (!run_isolated(time_calls, costs, sizeof(costs))) {
				warnx("calls failed in %s", column->heading);
				return false;
			}
			memcpy(column->costs, costs, sizeof(costs));
		}
	}
	table_begin(headings, 39, 13);
	for (int i = 0; calls[i].name; i++) {
		table_cell("%s", calls[i].name);
		for (int column = 0; column < count; column++)
			table_cell("%s", figure(columns[column].costs[i]));
	}
	table_end();
	return true;
}
