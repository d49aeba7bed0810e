// SPDX-License-Identifier: GPL-2.0
/* The device without the library: one ioctl to send a message, and one to take it. */
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>

#include <linux/msgqueue.h>

#include "peer.h"

struct job {
	int fd;
	struct msgqueue_enqueue enqueue;
};

static void *create(const struct loop_hints *hints)
{
	struct pollfd *queue = allocate(1, sizeof(*queue));
	struct msgqueue_setup setup = { .name = "bench" };
	const struct msgqueue_target target = { .id = 0 };

	(void)hints;
	queue->fd = must(open(MSGQUEUE_DEVICE, O_RDWR | O_CLOEXEC));
	queue->events = POLLIN;
	must(ioctl(queue->fd, MSGQUEUE_IOC_SETUP, &setup));
	must(ioctl(queue->fd, MSGQUEUE_IOC_TARGET_ADD, &target));
	return queue;
}

static void run(void *loop)
{
	struct pollfd *queue = loop;

	for (;;) {
		struct msgqueue_next next = { .flags = MSGQUEUE_NEXT_STAY_AWAKE };

		if (must(ioctl(queue->fd, MSGQUEUE_IOC_NEXT, &next)) == MSGQUEUE_GOT_MESSAGE)
			((msgq_fn *)(uintptr_t)next.msg.callback)((void *)(uintptr_t)next.msg.data);
		else
			must(poll(queue, 1, -1));
	}
}

static void *new_job(void *loop, msgq_fn *callback, void *data)
{
	const struct pollfd *queue = loop;
	struct job *job = allocate(1, sizeof(*job));

	job->fd = queue->fd;
	job->enqueue.msg.callback = (uintptr_t)callback;
	job->enqueue.msg.data = (uintptr_t)data;
	return job;
}

static void post(void *opaque)
{
	const struct job *job = opaque;

	must(ioctl(job->fd, MSGQUEUE_IOC_ENQUEUE, &job->enqueue));
}

const struct loop_ops ioctl_loop = { .create = create, .run = run, .job = new_job, .post = post };
