// SPDX-License-Identifier: GPL-2.0
/* One message at a time, each posted by the one before: to another loop, or to its own. */
#include "workloads.h"

/* Whichever runner holds the message owns all of this. */
struct runner {
	void *job OWN_CACHE_LINE;
	const struct runner *next;
	struct pace pace OWN_CACHE_LINE;
	long hops;
};

static struct runner runners[2];
static sem_t finished;

static void hop(void *opaque)
{
	struct runner *runner = opaque;

	runner->hops++;
	if (in_time(&runner->pace))
		trial.ops->post(runner->next->job);
	else
		sem_post(&finished);
}

static long relay_step(int64_t deadline)
{
	for (int i = 0; i < 2; i++) {
		runners[i].pace = pace_until(deadline);
		runners[i].hops = 0;
	}
	trial.ops->post(runners[0].job);
	await(&finished);
	if (runners[0].next == &runners[1]) {
		const long lead = runners[0].hops - runners[1].hops;

		verify(lead == 0 || lead == 1, "one side ran %ld messages more", lead);
	}
	return runners[0].hops + runners[1].hops;
}

static void relay_between(int loops)
{
	sem_init(&finished, 0, 0);
	for (int i = 0; i < loops; i++) {
		runners[i].job = trial.ops->job(start_loop(NULL), hop, &runners[i]);
		runners[i].next = &runners[(i + 1) % loops];
	}
	measure(relay_step);
}

void ping_pong_workload(void)
{
	relay_between(2);
}

void self_workload(void)
{
	relay_between(1);
}
