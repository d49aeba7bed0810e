// SPDX-License-Identifier: GPL-2.0
/*
 * libuv has no queue, so this is the one that its users write: senders append to an
 * array under a mutex, and the loop swaps it for an empty one and runs it unlocked.
 * Only the first post of a batch signals, and the arrays never shrink. Its timers
 * work on the loop's thread alone.
 */
#include <uv.h>

#include "peer.h"

struct call {
	msgq_fn *callback;
	void *data;
};

struct batch {
	struct call *calls;
	size_t count, capacity;
};

struct loop {
	uv_loop_t uv;
	uv_async_t async;
	struct batch running;
	pthread_mutex_t lock OWN_CACHE_LINE;
	struct batch filling; /* under lock */
};

struct job {
	struct loop *loop;
	struct call call;
	union {
		uv_timer_t timer;
		uv_poll_t poll;
	};
};

static void drain(uv_async_t *async)
{
	struct loop *loop = async->data;
	struct batch batch;

	pthread_mutex_lock(&loop->lock);
	batch = loop->filling;
	loop->filling = loop->running;
	pthread_mutex_unlock(&loop->lock);

	for (size_t i = 0; i < batch.count; i++)
		batch.calls[i].callback(batch.calls[i].data);
	batch.count = 0;
	loop->running = batch;
}

static void *create(const struct loop_hints *hints)
{
	static __thread struct loop loop = { .lock = PTHREAD_MUTEX_INITIALIZER };

	(void)hints;
	must(uv_loop_init(&loop.uv));
	must(uv_async_init(&loop.uv, &loop.async, drain));
	loop.async.data = &loop;
	return &loop;
}

static void run(void *opaque)
{
	struct loop *loop = opaque;

	uv_run(&loop->uv, UV_RUN_DEFAULT);
}

static void *new_job(void *loop, msgq_fn *callback, void *data)
{
	struct job *job = allocate(1, sizeof(*job));

	job->loop = loop;
	job->call = (struct call){ callback, data };
	return job;
}

static void post(void *opaque)
{
	const struct job *job = opaque;
	struct loop *loop = job->loop;
	struct batch *batch = &loop->filling;
	bool first;

	pthread_mutex_lock(&loop->lock);
	if (batch->count == batch->capacity) {
		batch->capacity = 2 * batch->capacity + 1024;
		batch->calls = reallocarray(batch->calls, batch->capacity, sizeof(*batch->calls));
		verify(batch->calls, "out of memory");
	}
	first = !batch->count;
	batch->calls[batch->count++] = job->call;
	pthread_mutex_unlock(&loop->lock);
	if (first)
		must(uv_async_send(&loop->async));
}

static void on_timeout(uv_timer_t *timer)
{
	const struct call *call = timer->data;

	call->callback(call->data);
}

static void schedule(void *opaque, int64_t delay)
{
	struct job *job = opaque;

	if (!job->timer.data) {
		must(uv_timer_init(&job->loop->uv, &job->timer));
		job->timer.data = &job->call;
	}
	must(uv_timer_start(&job->timer, on_timeout, delay / MSGQ_MS(1), 0));
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
	const struct call *call = poll->data;

	(void)events;
	must(status);
	call->callback(call->data);
}

static void watch(void *opaque, int fd)
{
	struct job *job = opaque;

	must(uv_poll_init(&job->loop->uv, &job->poll, fd));
	job->poll.data = &job->call;
	must(uv_poll_start(&job->poll, UV_READABLE, on_readable));
}

const struct loop_ops libuv_loop = { create, run, new_job, post, schedule, watch, NULL };
