// SPDX-License-Identifier: GPL-2.0
#include <glob.h>
#include <malloc.h>

#include "footprint.h"

long memory_in_use(void)
{
	const struct mallinfo2 heap = mallinfo2();
	long bytes = heap.uordblks + heap.hblkhd;
	glob_t files;

	verify(!glob("/proc/self/fdinfo/*", 0, NULL, &files), "cannot list /proc/self/fdinfo");
	for (size_t i = 0; i < files.gl_pathc; i++) {
		const long queue = read_number(files.gl_pathv[i], "memory:");

		if (queue > 0)
			bytes += queue;
	}
	globfree(&files);
	return bytes;
}

static void count_message(void *count)
{
	++*(long *)count;
}

static void run_until_at_rest(struct msgq_looper *looper)
{
	while (must(msgq_looper_poll_once(looper, MSGQ_MS(10))))
		;
}

static void send_indexed(struct msgq_handler *handler, long count)
{
	static const unsigned int keys[] = { MSGQ_BY_WHAT, MSGQ_BY_CALLBACK, MSGQ_BY_TOKEN };
	const struct msgq_msg absent = { .what = -1, .callback = free, .token = &absent };
	uint64_t random = count;

	for (long i = 0; i < count; i++) {
		const struct msgq_msg msg = {
			.what = random_below(&random, INT32_MAX),
			.callback = i % 2 ? count_message : NULL,
			.token = random_pointer(&random),
		};

		must(msgq_send_delayed(handler, &msg, random_long_delay(&random)));
	}
	for (size_t i = 0; i < ARRAY_LENGTH(keys); i++)
		verify(!must(msgq_has(handler, &absent, keys[i])), "found what was never sent");
}

struct footprint measure_footprint(const struct msgq_looper_opts *opts, long count,
				   long (*gauge)(void))
{
	struct footprint footprint;
	struct msgq_handler *handler;
	struct msgq_looper *looper;
	long base, ran = 0;

	/* The gauge's first use leaves blocks in malloc's caches. */
	gauge();
	base = gauge();
	must(msgq_looper_prepare(opts, &looper));
	must(msgq_handler_create(looper, NULL, &handler));
	run_until_at_rest(looper);
	footprint.fresh = gauge() - base;

	for (long i = 0; i < count; i++)
		must(msgq_post(handler, count_message, &ran));
	footprint.per_plain = (gauge() - base - footprint.fresh) / count;
	run_until_at_rest(looper);
	verify(ran == count, "%ld of %ld messages ran", ran, count);
	footprint.after_plain = gauge() - base;

	send_indexed(handler, count);
	footprint.per_indexed = (gauge() - base - footprint.fresh) / count;
	verify(msgq_remove(handler, NULL, 0) == count, "delayed messages were lost");
	run_until_at_rest(looper);
	footprint.after_indexed = gauge() - base;

	must(msgq_handler_destroy(handler));
	must(msgq_looper_destroy(looper));
	return footprint;
}
