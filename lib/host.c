// SPDX-License-Identifier: MIT
/* What another event loop, or a signal handler, needs to drive a looper. */
#include <sys/epoll.h>

#include "fetch.h"

static int add_readable(int epoll_fd, int fd)
{
	struct epoll_event event = { .events = EPOLLIN };

	if (epoll_fd < 0 || fd < 0)
		return 0;
	return msgq_result(epoll_ctl(epoll_fd, EPOLL_CTL_ADD, fd, &event));
}

int msgq_host_add(struct msgq_looper *looper, int fd)
{
	return add_readable(looper->host_fd, fd);
}

static int open_host_fd(struct msgq_looper *looper)
{
	const int sources[] = { looper->backend.fds[0], looper->backend.fds[1], looper->wake_fd,
				looper->watches.epoll_fd };
	int fd = msgq_result(epoll_create1(EPOLL_CLOEXEC));
	int err = min_t(int, fd, 0);
	size_t i;

	for (i = 0; i < ARRAY_SIZE(sources) && !err; i++)
		err = add_readable(fd, sources[i]);
	if (err) {
		msgq_close(fd);
		return err;
	}
	/* Either the loop sees this as it returns, or its last NEXT precedes our peek. */
	looper->host_fd = fd;
	msgq_fetch_arm(looper);
	return fd;
}

int msgq_looper_fd(struct msgq_looper *looper)
{
	int fd = msgq_looper_check(looper);

	if (fd)
		return fd;
	pthread_mutex_lock(&looper->lock);
	fd = looper->host_fd >= 0 ? looper->host_fd : open_host_fd(looper);
	pthread_mutex_unlock(&looper->lock);
	return fd;
}

int msgq_looper_wake(struct msgq_looper *looper)
{
	return msgq_looper_check(looper) ?: msgq_event_signal(looper->wake_fd, MSGQ_EVENT_WAKE);
}
