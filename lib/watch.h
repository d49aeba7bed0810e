/* SPDX-License-Identifier: MIT */
/* Watched descriptors, in an epoll set that is made with the first of them. */
#ifndef MSGQ_WATCH_H
#define MSGQ_WATCH_H

#include "frame.h"

struct msgq_watch;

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
/* Runs the callbacks of the descriptors that are ready now. True if there were any. */
bool msgq_watches_run(struct msgq_looper *looper);

/* host.c. Under the looper's lock: lets a host loop see @fd, if there is such a loop. */
int msgq_host_add(struct msgq_looper *looper, int fd);

#endif
