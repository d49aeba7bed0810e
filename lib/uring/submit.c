// SPDX-License-Identifier: MIT
/*
 * Queueing, submitting and cancelling. Requests wait on a list, and the kernel's
 * submission queue is empty but for the length of a flush, so it is never full.
 */
#include <stdlib.h>

#include "ring.h"

static bool links_to_next(const struct io_uring_sqe *sqe)
{
	return sqe->flags & (IOSQE_IO_LINK | IOSQE_IO_HARDLINK);
}

static int check_requests(const struct msgq_uring *ring, const struct msgq_uring_request *requests,
			  size_t count)
{
	size_t links = 0;

	if (!requests || !count)
		return -EINVAL;
	for (size_t i = 0; i < count; i++) {
		/* Only a completion tells when to release. */
		if (requests[i].sqe.flags & IOSQE_CQE_SKIP_SUCCESS)
			return -EINVAL;
		links = links_to_next(&requests[i].sqe) ? links + 1 : 0;
		if (links == ring->raw.sq.ring_entries)
			return -E2BIG;
	}
	return links ? -EINVAL : 0;
}

static int allocate(struct msgq_ops *ops, size_t count)
{
	while (count--) {
		struct msgq_op *op = calloc(1, sizeof(*op));

		if (!op)
			return -ENOMEM;
		TAILQ_INSERT_TAIL(ops, op, link);
	}
	return 0;
}

static void copy_requests(struct msgq_ops *ops, const struct msgq_uring_request *request)
{
	struct msgq_op *head = NULL;

	for (struct msgq_op *op = TAILQ_FIRST(ops); op; op = TAILQ_NEXT(op, link), request++) {
		head = head ?: op;
		head->chain_length++;
		op->refs = 1;
		op->complete = request->complete;
		op->data = request->data;
		op->release = request->release;
		op->sqe = request->sqe;
		io_uring_sqe_set_data(&op->sqe, op);
		msgq_ring_send_begin(&op->send, &op->sqe, request, op != head);
		if (!links_to_next(&op->sqe))
			head = NULL;
	}
}

int msgq_uring_queue(struct msgq_uring *ring, const struct msgq_uring_request *requests,
		     size_t count)
{
	struct msgq_ops ops = TAILQ_HEAD_INITIALIZER(ops);
	int err = msgq_ring_check(ring) ?: check_requests(ring, requests, count);

	if (err)
		return err;
	if (msgq_looper_is_quitting(msgq_handler_looper(ring->handler)))
		return -ESHUTDOWN;
	err = allocate(&ops, count);
	/* A delivery that is under way ends with a flush. */
	if (!err && ring->refs == 1)
		err = msgq_ring_want_turn(ring, true);
	if (err) {
		for (struct msgq_op *op = TAILQ_FIRST(&ops), *next; op; op = next) {
			next = TAILQ_NEXT(op, link);
			free(op);
		}
		return err;
	}
	copy_requests(&ops, requests);
	TAILQ_CONCAT(&ring->queued, &ops, link);
	return 0;
}

/* Fills the submission queue with as many whole chains as fit, and returns its length. */
static unsigned int fill(struct msgq_uring *ring)
{
	const struct msgq_op *op = TAILQ_FIRST(&ring->queued);

	for (; op && op->chain_length <= io_uring_sq_space_left(&ring->raw);
	     op = TAILQ_NEXT(op, link))
		*io_uring_get_sqe(&ring->raw) = op->sqe;
	return io_uring_sq_ready(&ring->raw);
}

/* liburing has no call for this. It is safe since the kernel looks only when entered. */
static void withdraw_unsubmitted(struct io_uring_sq *sq)
{
	sq->sqe_head = sq->sqe_tail = *sq->ktail = *sq->khead;
}

static void move_first(struct msgq_uring *ring, struct msgq_ops *to, int refusal)
{
	struct msgq_op *op = TAILQ_FIRST(&ring->queued);

	op->refusal = refusal;
	TAILQ_REMOVE(&ring->queued, op, link);
	TAILQ_INSERT_TAIL(to, op, link);
}

/* Every call takes at least one request off the list, and ends at the start of a chain. */
static void submit_batch(struct msgq_uring *ring)
{
	unsigned int filled = fill(ring);
	int ret = io_uring_submit(&ring->raw);
	unsigned int taken = filled - io_uring_sq_ready(&ring->raw);
	const struct msgq_op *op;

	withdraw_unsubmitted(&ring->raw.sq);
	for (unsigned int i = 0; i < taken; i++)
		move_first(ring, &ring->in_flight, 0);
	if (!taken)
		move_first(ring, &ring->refused, ret < 0 ? ret : -EAGAIN);
	/* The rest of a chain that was cut must not run as if it stood alone. */
	while ((op = TAILQ_FIRST(&ring->queued)) && !op->chain_length)
		move_first(ring, &ring->refused, -ECANCELED);
}

void msgq_ring_flush(void *arg)
{
	struct msgq_uring *ring = arg;

	while (!TAILQ_EMPTY(&ring->queued))
		submit_batch(ring);
	msgq_ring_want_turn(ring, !TAILQ_EMPTY(&ring->refused));
}

int msgq_uring_submit(struct msgq_uring *ring)
{
	int err = msgq_ring_check(ring);

	if (!err)
		msgq_ring_flush(ring);
	return err;
}

/* The timeout of zero keeps the call from waiting for a request that is running. */
void msgq_ring_cancel_op(struct msgq_uring *ring, const struct msgq_op *op)
{
	struct io_uring_sync_cancel_reg cancel = {
		.addr = (uintptr_t)op,
		.fd = -1,
		.flags = op ? 0 : IORING_ASYNC_CANCEL_ANY,
	};

	io_uring_register_sync_cancel(&ring->raw, &cancel);
}

int msgq_uring_cancel(struct msgq_uring *ring, const void *data)
{
	int count = msgq_uring_submit(ring);
	const struct msgq_op *op;

	if (count)
		return count;
	for (op = TAILQ_FIRST(&ring->in_flight); op; op = TAILQ_NEXT(op, link)) {
		if (op->data == data) {
			msgq_ring_cancel_op(ring, op);
			count++;
		}
	}
	for (op = TAILQ_FIRST(&ring->refused); op; op = TAILQ_NEXT(op, link))
		count += op->data == data;
	return count;
}
