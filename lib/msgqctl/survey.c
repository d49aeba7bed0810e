// SPDX-License-Identifier: MIT
#include <err.h>
#include <string.h>

#include "survey.h"
#include "verdict.h"

/* Long enough to measure a share of the CPU in /proc's ticks of 10 ms. */
#define WATCH_TIME (250 * MSEC)

/* Copying this many entries holds a queue up for well under a millisecond. */
#define SHORT_QUEUE 4096

static void look(struct looper *looper, bool with_entries)
{
	int err = looper_look(looper, with_entries);

	if (err)
		errx(EXIT_TROUBLE, "cannot read a queue of process %d: %s", looper->pid,
		     strerror(-err));
}

static void look_again(struct looper *looper)
{
	const struct msgqueue_status before = looper->queue.status, *now = &looper->queue.status;
	const struct thread thread = looper->thread;

	look(looper, false);
	looper->watched.time = now->clock - before.clock;
	looper->watched.cpu_time = since(thread.cpu_time, looper->thread.cpu_time);
	looper->watched.enqueued = now->enqueued - before.enqueued;
	looper->watched.dispatched = now->dispatched - before.dispatched;
	looper->watched.always_runnable = now->tid == before.tid && thread.state == 'R' &&
					  looper->thread.state == 'R' &&
					  thread.sleeps == looper->thread.sleeps;
}

static bool needs_entries(const struct looper *looper, enum detail detail, int64_t threshold)
{
	enum state state = judge(looper, threshold).state;

	if (detail == DETAIL_ALL || looper->queue.status.pending <= SHORT_QUEUE)
		return true;
	return detail == DETAIL_CULPRITS && (state == STATE_HELD || state == STATE_BACKLOG ||
					     state == STATE_FULL || !looper->queue.status.oldest);
}

struct loopers survey(const struct options *options, enum detail detail)
{
	struct loopers loopers = discover(options->pid);
	bool suspect = false;
	size_t i;

	for (i = 0; i < loopers.count; i++)
		suspect |= judge(&loopers.items[i], options->threshold).stalled;
	/* This weeds out passing states, and shows whether threads get any CPU. */
	if (suspect) {
		sleep_for(WATCH_TIME);
		for (i = 0; i < loopers.count; i++)
			look_again(&loopers.items[i]);
	}
	for (i = 0; i < loopers.count; i++) {
		if (needs_entries(&loopers.items[i], detail, options->threshold))
			look(&loopers.items[i], true);
	}
	return loopers;
}
