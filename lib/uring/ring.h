/* SPDX-License-Identifier: MIT */
/*
 * A ring has no lock. Only the looper's thread touches it, until the handler has
 * been destroyed and its callbacks waited for; then only the one that detaches.
 */
#ifndef MSGQ_URING_RING_H
#define MSGQ_URING_RING_H

#include <sys/queue.h>

#include "send.h"

/* The ring's copy of a request. Its address is the user_data that the kernel sees. */
struct msgq_op {
	TAILQ_ENTRY(msgq_op) link;
	/* One for being on a list, and one for each callback: loops may nest. */
	unsigned int refs;
	unsigned int chain_length; /* in the first of a chain */
	int refusal;
	msgq_uring_fn *complete;
	void *data;
	msgq_fn *release;
	struct msgq_ring_send send;
	struct io_uring_sqe sqe;
};

TAILQ_HEAD(msgq_ops, msgq_op);

struct msgq_uring {
	struct io_uring raw;
	struct msgq_handler *handler;
	struct msgq_ops queued;
	struct msgq_ops in_flight;
	struct msgq_ops refused; /* by io_uring_enter(), so no completion will come */
	unsigned int events; /* that the looper watches the ring for */
	unsigned int refs; /* one until detach, and one for each delivery under way */
	bool detached;
};

/* ring.c */

/* -ESHUTDOWN once the ring is detached or its handler destroyed. */
int msgq_ring_check_open(const struct msgq_uring *ring);
/* The same, after -EINVAL for NULL and -EPERM on another thread. */
int msgq_ring_check(const struct msgq_uring *ring);
/* Makes the looper attend to the ring before it next sleeps, or else ends that. */
int msgq_ring_want_turn(struct msgq_uring *ring, bool wanted);
void msgq_ring_put(void *arg);

/* submit.c */

/* Empties the list of queued requests. It has the type of a flush callback. */
void msgq_ring_flush(void *arg);
/* NULL means every request. */
void msgq_ring_cancel_op(struct msgq_uring *ring, const struct msgq_op *op);

/* complete.c */

unsigned int msgq_ring_ready(int fd, unsigned int events, void *arg);
/* Releases every request of a detached ring. */
int msgq_ring_drain(struct msgq_uring *ring);

#endif
