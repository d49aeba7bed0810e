/* SPDX-License-Identifier: MIT */
/* Watched descriptors, in an epoll set that is made with the first of them. */
#ifndef MSGQ_WATCH_H
#define MSGQ_WATCH_H

#include <sys/epoll.h>

#include "frame.h"

#define MSGQ_FD_EVENTS (MSGQ_FD_INPUT | MSGQ_FD_OUTPUT | MSGQ_FD_ERROR | MSGQ_FD_HANGUP)

struct msgq_watch;

/* What the loop copies from a watch, since the callback may remove it. */
struct msgq_fd_call {
	struct msgq_handler *handler;
	msgq_fd_fn *callback;
	void *data;
	u32 target; /* the handler's id, for when it may be gone */
	int fd;
	u32 version; /* of the add that gave it its callback */
	u16 events;
	u16 ready; /* only in a copy */
};

/* Under the looper's lock. The atomic fields may be read without it. */
struct msgq_watches {
	struct msgq_watch **by_fd;
	u32 nr_slots;
	atomic_uint count;
	atomic_int epoll_fd; /* once made, its number never changes */
	atomic_uint changes; /* also the source of serial numbers */
	u32 polls; /* the looper thread's */
};

void msgq_watches_free(struct msgq_watches *watches);
/* Under the looper's lock. */
void msgq_watches_drop(struct msgq_handler *handler);
/* Under the looper's lock. A stale event gets a call in which nothing is ready. */
void msgq_watches_look_up(struct msgq_looper *looper, const struct epoll_event *events,
			  struct msgq_fd_call *calls, u32 count, u32 changes_at_poll);
/* Applies the callback's result, unless the watch has been changed meanwhile. */
void msgq_watch_update(struct msgq_looper *looper, const struct msgq_fd_call *call,
		       unsigned int events);

/* watch_run.c. Runs the callbacks of the descriptors that are ready now, and counts them. */
u32 msgq_watches_run(struct msgq_looper *looper);

/* host.c. Under the looper's lock: lets a host loop see @fd, if there is such a loop. */
int msgq_host_add(struct msgq_looper *looper, int fd);

#endif
