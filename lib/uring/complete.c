// SPDX-License-Identifier: MIT
/*
 * Completions and releases. A completion leaves its queue before any callback runs,
 * so that a callback may loop again or detach the ring.
 */
#include <stdlib.h>

#include "ring.h"

/* Completions in one turn, so that a busy ring starves no message. */
#define SHARE 128

struct completion {
	struct msgq_op *op; /* with a reference */
	int result;
	unsigned int flags;
};

static void put_op(void *arg)
{
	struct msgq_op *op = arg;
	struct msgq_op last;

	if (--op->refs)
		return;
	/* A release may end the thread. */
	last = *op;
	free(op);
	msgq_ring_send_end(&last.send);
	if (last.release)
		last.release(last.data);
}

static struct msgq_op *take_first(struct msgq_ops *ops)
{
	struct msgq_op *op = TAILQ_FIRST(ops);

	if (op)
		TAILQ_REMOVE(ops, op, link);
	return op;
}

/* Peeking also fetches what the kernel has kept back from a full completion queue. */
static bool take_completion(struct msgq_uring *ring, struct completion *completion)
{
	struct msgq_op *op = take_first(&ring->refused);
	struct io_uring_cqe *cqe;

	if (op) {
		*completion = (struct completion){ .op = op, .result = op->refusal };
		return true;
	}
	if (io_uring_peek_cqe(&ring->raw, &cqe))
		return false;
	op = io_uring_cqe_get_data(cqe);
	*completion = (struct completion){
		.op = op,
		.result = msgq_ring_send_completed(&op->send, cqe->res),
		.flags = cqe->flags,
	};
	io_uring_cqe_seen(&ring->raw, cqe);
	if (completion->flags & IORING_CQE_F_MORE)
		op->refs++;
	else
		TAILQ_REMOVE(&ring->in_flight, op, link);
	return true;
}

static void deliver(const struct completion *completion)
{
	const struct msgq_op *op = completion->op;

	pthread_cleanup_push(put_op, completion->op);
	if (op->complete)
		op->complete(op->data, completion->result, completion->flags);
	pthread_cleanup_pop(1);
}

static void deliver_share(struct msgq_uring *ring)
{
	struct completion completion;

	for (int i = 0; i < SHARE && take_completion(ring, &completion); i++) {
		deliver(&completion);
		if (msgq_ring_check_open(ring))
			return;
	}
	msgq_ring_flush(ring);
	/* A looper that is quitting refuses to replace the watch, but heeds our result. */
	if (TAILQ_EMPTY(&ring->refused))
		ring->events = MSGQ_FD_INPUT;
}

unsigned int msgq_ring_ready(int fd, unsigned int events, void *arg)
{
	struct msgq_uring *ring = arg;
	volatile unsigned int next_events;

	ring->refs++;
	pthread_cleanup_push(msgq_ring_put, ring);
	deliver_share(ring);
	next_events = ring->events;
	pthread_cleanup_pop(1);
	return next_events;
}

int msgq_ring_drain(struct msgq_uring *ring)
{
	struct completion completion;
	struct io_uring_cqe *cqe;
	struct msgq_op *op;
	int err;

	while ((op = take_first(&ring->queued)))
		put_op(op);
	for (;;) {
		/* Cancelling a request can start the next in its chain, so keep at it. */
		struct __kernel_timespec again = { .tv_nsec = MSGQ_MS(10) };

		msgq_ring_cancel_op(ring, NULL);
		while (take_completion(ring, &completion))
			put_op(completion.op);
		if (TAILQ_EMPTY(&ring->in_flight))
			return 0;
		err = io_uring_wait_cqe_timeout(&ring->raw, &cqe, &again);
		if (err && err != -ETIME && err != -EINTR)
			return err;
	}
}
