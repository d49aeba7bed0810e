// SPDX-License-Identifier: GPL-2.0
/*
 * Android's native Looper. Each job is a lasting MessageHandler, so that a send
 * allocates no object. It has no replace: a timeout moves by a remove and a send.
 */
#include <utils/Looper.h>

#include "peer.h"

using android::Looper;
using android::Message;

struct looper_job : android::MessageHandler {
	Looper *looper = nullptr;
	msgq_fn *callback = nullptr;
	void *data = nullptr;
	/* Keeps the job alive, and saves each send a temporary reference. */
	android::sp<MessageHandler> self;

	void handleMessage(const Message &) override
	{
		callback(data);
	}
};

static void *create(const loop_hints *)
{
	return Looper::prepare(0).get();
}

static void run(void *looper)
{
	while (static_cast<Looper *>(looper)->pollOnce(-1) != Looper::POLL_ERROR)
		;
}

static void *new_job(void *looper, msgq_fn *callback, void *data)
{
	auto *job = new looper_job;

	job->looper = static_cast<Looper *>(looper);
	job->callback = callback;
	job->data = data;
	job->self = job;
	return job;
}

static void post(void *opaque)
{
	const auto *job = static_cast<looper_job *>(opaque);

	job->looper->sendMessage(job->self, Message());
}

static void schedule(void *opaque, int64_t delay)
{
	const auto *job = static_cast<looper_job *>(opaque);

	job->looper->removeMessages(job->self);
	job->looper->sendMessageDelayed(delay, job->self, Message());
}

static int on_readable(int, int, void *opaque)
{
	const auto *job = static_cast<looper_job *>(opaque);

	job->callback(job->data);
	return 1;
}

static void watch(void *opaque, int fd)
{
	auto *job = static_cast<looper_job *>(opaque);

	must(job->looper->addFd(fd, 0, Looper::EVENT_INPUT, on_readable, job));
}

const loop_ops libutils_loop = { create, run, new_job, post, schedule, watch, nullptr };
