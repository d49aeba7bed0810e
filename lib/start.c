// SPDX-License-Identifier: MIT
/* Loopers with a thread of their own. */
#include <signal.h>

#include "looper.h"
#include "wait.h"

#define THREAD_NAME_SIZE 16

/* On the starter's stack, until done is set. */
struct launch {
	struct msgq_looper_opts opts;
	struct msgq_looper *looper;
	int err;
	atomic_uint done;
};

struct looper_thread {
	struct msgq_frame frame;
	struct msgq_looper_opts opts;
	struct msgq_looper *looper;
};

static void run_looper(struct msgq_frame *frame)
{
	const struct looper_thread *thread = container_of(frame, struct looper_thread, frame);

	if (thread->opts.on_start)
		thread->opts.on_start(thread->opts.context);
	msgq_looper_loop(thread->looper);
}

static void end_looper(struct msgq_frame *frame)
{
	const struct looper_thread *thread = container_of(frame, struct looper_thread, frame);

	msgq_looper_unref(thread->looper);
	if (thread->opts.on_exit)
		thread->opts.on_exit(thread->opts.context);
}

static void *thread_main(void *arg)
{
	struct launch *launch = arg;
	struct looper_thread thread = { .frame.finish = end_looper, .opts = launch->opts };
	char name[THREAD_NAME_SIZE];

	if (thread.opts.name) {
		strscpy_pad(name, thread.opts.name, sizeof(name));
		pthread_setname_np(pthread_self(), name);
	}
	launch->err = msgq_looper_create(&thread.opts, &thread.looper);
	if (thread.looper) {
		thread.looper->started = &msgq_self;
		thread.looper->started_thread = pthread_self();
		/* The start hook may destroy the looper. */
		launch->looper = msgq_looper_ref(thread.looper);
	}
	launch->done = 1;
	msgq_futex_wake(&launch->done);

	if (thread.looper)
		msgq_frame_run(&thread.frame, run_looper);
	return NULL;
}

static int create_thread(pthread_t *thread, struct launch *launch)
{
	/* Blocking these would only keep a crash from reaching its handler. */
	static const int faults[] = { SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP };
	sigset_t blocked, old;
	size_t i;
	int err;

	sigfillset(&blocked);
	for (i = 0; i < ARRAY_SIZE(faults); i++)
		sigdelset(&blocked, faults[i]);
	pthread_sigmask(SIG_SETMASK, &blocked, &old);
	err = pthread_create(thread, launch->opts.attr, thread_main, launch);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	return -err;
}

static void join_uncancelled(pthread_t thread)
{
	int old;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &old);
	pthread_join(thread, NULL);
	pthread_setcancelstate(old, NULL);
}

int msgq_looper_start(const struct msgq_looper_opts *opts, struct msgq_looper **out)
{
	int detach_state = PTHREAD_CREATE_JOINABLE;
	struct launch launch = {};
	pthread_t thread;
	int err = msgq_looper_read_opts(&launch.opts, opts);

	if (err)
		return err;
	if (launch.opts.attr)
		pthread_attr_getdetachstate(launch.opts.attr, &detach_state);
	if (!out || (launch.opts.flags & MSGQ_LOOPER_MAIN) ||
	    detach_state != PTHREAD_CREATE_JOINABLE)
		return -EINVAL;

	err = create_thread(&thread, &launch);
	if (err)
		return err;
	while (!launch.done)
		msgq_futex_wait(&launch.done, 0, MSGQ_FOREVER);
	if (launch.err)
		join_uncancelled(thread);
	else
		*out = launch.looper;
	return launch.err;
}

int msgq_looper_join(struct msgq_looper *looper)
{
	struct msgq_wait wait = { .joined = looper->started };
	int err = 0;

	if (!pthread_equal(looper->started_thread, pthread_self())) {
		err = msgq_wait_begin(&wait);
		if (!err) {
			join_uncancelled(looper->started_thread);
			msgq_wait_end(&wait);
			return 0;
		}
	}
	pthread_detach(looper->started_thread);
	return err;
}
