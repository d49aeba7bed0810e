// SPDX-License-Identifier: GPL-2.0
/*
 * GLib. A post is an idle source at the default priority, which is what
 * g_main_context_invoke() makes for another thread. A timeout is one lasting source
 * whose ready time is set: that allocates nothing, and is finer than g_timeout_add().
 */
#include <glib-unix.h>

#include "peer.h"

struct job {
	GMainContext *context;
	msgq_fn *callback;
	void *data;
	GSource *timeout;
};

static void *create(const struct loop_hints *hints)
{
	(void)hints;
	return g_main_context_new();
}

static void run(void *context)
{
	g_main_loop_run(g_main_loop_new(context, FALSE));
}

static void *new_job(void *context, msgq_fn *callback, void *data)
{
	struct job *job = allocate(1, sizeof(*job));

	*job = (struct job){ context, callback, data, NULL };
	return job;
}

static void attach(GSource *source, GSourceFunc function, struct job *job)
{
	g_source_set_priority(source, G_PRIORITY_DEFAULT);
	g_source_set_callback(source, function, job, NULL);
	g_source_attach(source, job->context);
	g_source_unref(source);
}

static gboolean run_once(void *opaque)
{
	const struct job *job = opaque;

	job->callback(job->data);
	return G_SOURCE_REMOVE;
}

static void post(void *job)
{
	attach(g_idle_source_new(), run_once, job);
}

static gboolean on_timeout(GSource *source, GSourceFunc function, void *job)
{
	g_source_set_ready_time(source, -1);
	function(job);
	return G_SOURCE_CONTINUE;
}

static void schedule(void *opaque, int64_t delay)
{
	static GSourceFuncs timeout_funcs = { .dispatch = on_timeout };
	struct job *job = opaque;

	if (!job->timeout) {
		job->timeout = g_source_new(&timeout_funcs, sizeof(GSource));
		attach(job->timeout, run_once, job);
	}
	g_source_set_ready_time(job->timeout, g_get_monotonic_time() + delay / 1000);
}

static gboolean on_readable(int fd, GIOCondition condition, void *job)
{
	(void)fd;
	(void)condition;
	run_once(job);
	return G_SOURCE_CONTINUE;
}

static void watch(void *job, int fd)
{
	attach(g_unix_fd_source_new(fd, G_IO_IN), G_SOURCE_FUNC(on_readable), job);
}

const struct loop_ops glib_loop = { create, run, new_job, post, schedule, watch, NULL };
