// SPDX-License-Identifier: GPL-2.0
/* libmsgq, on the engine that $MSGQ_ENGINE names and with its default options. */
#include "peer.h"

struct job {
	struct msgq_handler *handler;
	msgq_fn *callback;
	void *data;
	int32_t what;
};

static void *create_with(uint32_t flags)
{
	const struct msgq_looper_opts opts = MSGQ_LOOPER_OPTS(.name = "bench", .flags = flags);
	struct msgq_handler *handler;
	struct msgq_looper *looper;

	must(msgq_looper_prepare(&opts, &looper));
	must(msgq_handler_create(looper, NULL, &handler));
	return handler;
}

static void *create_mapped(const struct loop_hints *hints)
{
	(void)hints;
	return create_with(0);
}

static void *create_direct(const struct loop_hints *hints)
{
	(void)hints;
	return create_with(MSGQ_LOOPER_DIRECT);
}

static void run(void *handler)
{
	must(msgq_looper_loop(msgq_handler_looper(handler)));
}

/* A timeout's key is a random number and its address, so that keys have no pattern. */
static void *new_job(void *handler, msgq_fn *callback, void *data)
{
	static __thread uint64_t keys;
	struct job *job = allocate(1, sizeof(*job));

	*job = (struct job){ handler, callback, data, random_below(&keys, INT32_MAX) };
	return job;
}

static void post(void *opaque)
{
	const struct job *job = opaque;

	must(msgq_post(job->handler, job->callback, job->data));
}

static void schedule(void *opaque, int64_t delay)
{
	const struct job *job = opaque;
	const struct msgq_msg msg = {
		.what = job->what,
		.flags = MSGQ_REPLACE,
		.callback = job->callback,
		.data = job->data,
		.token = job,
	};

	must(msgq_send_delayed(job->handler, &msg, delay));
}

static unsigned int on_readable(int fd, unsigned int events, void *opaque)
{
	const struct job *job = opaque;

	(void)fd;
	(void)events;
	job->callback(job->data);
	return MSGQ_FD_INPUT;
}

static void watch(void *opaque, int fd)
{
	struct job *job = opaque;

	must(msgq_fd_add(job->handler, fd, MSGQ_FD_INPUT, on_readable, job));
}

static long pending(void *handler)
{
	return must(msgq_looper_pending(msgq_handler_looper(handler)));
}

const struct loop_ops mapped_loop = { create_mapped, run, new_job, post, schedule, watch, pending };
const struct loop_ops direct_loop = { create_direct, run, new_job, post, schedule, watch, pending };
