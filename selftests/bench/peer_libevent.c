// SPDX-License-Identifier: GPL-2.0
/*
 * libevent. A post is event_base_once() with no timeout, which skips the heap;
 * event_active() would merge posts. event_add() moves a lasting event in place,
 * in constant time if its delay is a declared common timeout. The base keeps its
 * cheap coarse clock except where lateness is measured.
 */
#include <event2/event.h>
#include <event2/event_struct.h>
#include <event2/thread.h>

#include "peer.h"

struct loop {
	struct event_base *base;
	int64_t common_delay;
	const struct timeval *common_timeout;
};

struct job {
	const struct loop *loop;
	msgq_fn *callback;
	void *data;
	struct event event;
};

static struct timeval to_timeval(int64_t delay)
{
	return (struct timeval){ delay / MSGQ_SEC(1), delay % MSGQ_SEC(1) / 1000 };
}

static void *create(const struct loop_hints *hints)
{
	const struct timeval common = to_timeval(hints->common_delay);
	struct loop *loop = allocate(1, sizeof(*loop));
	struct event_config *config;

	must(evthread_use_pthreads());
	config = event_config_new();
	if (hints->precise_timers)
		must(event_config_set_flag(config, EVENT_BASE_FLAG_PRECISE_TIMER));
	loop->base = event_base_new_with_config(config);
	verify(loop->base, "libevent: no event base");
	event_config_free(config);
	loop->common_delay = hints->common_delay;
	if (hints->common_delay)
		loop->common_timeout = event_base_init_common_timeout(loop->base, &common);
	return loop;
}

static void run(void *opaque)
{
	const struct loop *loop = opaque;

	must(event_base_loop(loop->base, EVLOOP_NO_EXIT_ON_EMPTY));
}

static void on_event(evutil_socket_t fd, short events, void *opaque)
{
	const struct job *job = opaque;

	(void)fd;
	(void)events;
	job->callback(job->data);
}

static void *new_job(void *loop, msgq_fn *callback, void *data)
{
	struct job *job = allocate(1, sizeof(*job));

	*job = (struct job){ .loop = loop, .callback = callback, .data = data };
	must(evtimer_assign(&job->event, job->loop->base, on_event, job));
	return job;
}

static void post(void *opaque)
{
	struct job *job = opaque;

	must(event_base_once(job->loop->base, -1, EV_TIMEOUT, on_event, job, NULL));
}

static void schedule(void *opaque, int64_t delay)
{
	struct job *job = opaque;
	struct timeval timeout;

	if (job->loop->common_timeout && delay == job->loop->common_delay)
		timeout = *job->loop->common_timeout;
	else
		timeout = to_timeval(delay);
	must(event_add(&job->event, &timeout));
}

static void watch(void *opaque, int fd)
{
	struct job *job = opaque;

	must(event_assign(&job->event, job->loop->base, fd, EV_READ | EV_PERSIST, on_event, job));
	must(event_add(&job->event, NULL));
}

const struct loop_ops libevent_loop = { create, run, new_job, post, schedule, watch, NULL };
