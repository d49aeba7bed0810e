/* SPDX-License-Identifier: MIT */
#ifndef MSGQ_URING_H
#define MSGQ_URING_H

#include <liburing.h>
#include <msgq/port.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/**
 * DOC: io_uring
 *
 * libmsgq-uring (pkg-config name msgq-uring) gives a handler an io_uring, so that
 * file I/O never blocks its looper. Requests are prepared with liburing's
 * io_uring_prep_*() functions and queued on the looper's thread. They are submitted
 * in one batch before the looper sleeps, and their completions run on that thread
 * as fd callbacks of the handler do: barrier or not, and never after
 * msgq_handler_destroy() has returned.
 *
 * It works on either engine, but for sends, which need the kernel engine.
 */

struct msgq_uring;

/**
 * typedef msgq_uring_fn - a completion callback
 * @data: The request's data.
 * @result: The result of the operation, or -errno.
 * @flags: IORING_CQE_F_* bits. With IORING_CQE_F_MORE, another call will follow.
 *
 * It may queue, cancel, detach the ring, destroy the handler and loop again.
 */
typedef void msgq_uring_fn(void *data, int result, unsigned int flags);

/* g++ objects to embedding an SQE, which ends in an array of no length. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpedantic"

/**
 * struct msgq_uring_request - a request: a plain value, copied when it is queued
 * @complete: If set, runs for each completion.
 * @data: For the two functions, and an identity to cancel by.
 * @release: If set, release(data) runs exactly once for a queued request, when
 *	the kernel has finished with it: after the last completion, or else in
 *	msgq_uring_detach(). Whatever @sqe points to must stay valid until then.
 * @send: Private to msgq_uring_prep_send() and msgq_uring_prep_port_send().
 * @sqe: The operation. Its user_data is ignored. Set its flags after preparing it.
 *
 * This structure never grows.
 */
struct msgq_uring_request {
	msgq_uring_fn *complete;
	void *data;
	msgq_fn *release;
	uint64_t send[16];
	struct io_uring_sqe sqe;
};

#pragma GCC diagnostic pop

/**
 * msgq_uring_attach() - give a handler a new ring
 * @handler: The handler that the completions belong to. It may have several rings.
 * @entries: The size of the submission queue, which is rounded up to a power of
 *	two; 0 means 256. It bounds a chain of linked requests, but not how many
 *	requests are queued or in flight.
 * @out: Receives the ring, to be closed with msgq_uring_detach().
 *
 * The ring holds a reference to @handler.
 *
 * Return: 0; -ENOSYS if the kernel has no io_uring, or is older than 6.0; -EPERM if
 * kernel.io_uring_disabled or a seccomp filter forbids it; -EINVAL if @entries is
 * above 32,768; -ESHUTDOWN; -EMFILE or -ENOMEM.
 */
MSGQ_MUST_CHECK int msgq_uring_attach(struct msgq_handler *handler, unsigned int entries,
				      struct msgq_uring **out);

/**
 * msgq_uring_detach() - close a ring
 * @ring: The ring; NULL does nothing.
 *
 * Looper thread, or any thread once the handler has been destroyed, as in the
 * handler's release. Drops what is not yet submitted, cancels the rest, and waits
 * until the kernel has let go of every buffer, which for disk I/O means until it is
 * done. No further completion callback runs. The releases run inside this call,
 * except that of a request whose callback is running, which follows that callback.
 *
 * Return: 0; -EPERM, -ECHILD or an error of msgq_handler_wait(), and nothing has
 * changed; or an error of io_uring_enter(2), after which the ring is closed but the
 * requests in flight are never released.
 */
int msgq_uring_detach(struct msgq_uring *ring);

/**
 * msgq_uring_queue() - queue requests for the next submission
 * @ring: The ring.
 * @requests: The requests. Those that IOSQE_IO_LINK or IOSQE_IO_HARDLINK chains
 *	together must be queued in one call, and are submitted together.
 * @count: How many; at least 1.
 *
 * Looper thread. Queues all or none, and never waits. If the kernel refuses a
 * request, the error is the result of its completion.
 *
 * Return: 0; -EINVAL for IOSQE_CQE_SKIP_SUCCESS, or if the last request is linked to
 * a next; -E2BIG for a chain that is longer than the submission queue; -ESHUTDOWN
 * after a quit or msgq_handler_destroy(); -ENOMEM.
 */
int msgq_uring_queue(struct msgq_uring *ring, const struct msgq_uring_request *requests,
		     size_t count);

/**
 * msgq_uring_submit() - submit what is queued without waiting for the looper
 * @ring: The ring.
 *
 * Looper thread. For a callback that starts I/O and then works for long. It runs no
 * completion callback.
 *
 * Return: 0; -ESHUTDOWN after msgq_handler_destroy().
 */
int msgq_uring_submit(struct msgq_uring *ring);

/**
 * msgq_uring_cancel() - ask the kernel to end requests early
 * @ring: The ring.
 * @data: The data of the requests.
 *
 * Looper thread. Submits what is queued, and does not wait. Each request still
 * completes: with -ECANCELED, -EINTR or, if it was too late, its own result. A chain
 * is cancelled through the request that is under way. The time taken grows with the
 * number of requests in flight.
 *
 * Return: How many requests with this data have yet to complete; -ESHUTDOWN after
 * msgq_handler_destroy().
 */
int msgq_uring_cancel(struct msgq_uring *ring, const void *data);

/**
 * msgq_uring_raw() - liburing's ring, for registering files and buffers
 * @ring: The ring.
 *
 * Pass it to io_uring_register_*() only. Every completion must come from
 * msgq_uring_queue(), so it must not be the target of IORING_OP_MSG_RING either.
 *
 * Return: The ring, valid until msgq_uring_detach(); NULL for NULL.
 */
struct io_uring *msgq_uring_raw(struct msgq_uring *ring);

/**
 * msgq_uring_prep_send() - prepare a request that sends a message to a handler
 * @request: Its operation is set, and its functions and data are left alone.
 * @handler: The target, on any looper. It must stay valid until the request is
 *	queued, and the ring holds a reference from then on.
 * @msg: The message, which is copied. MSGQ_REPLACE is -EINVAL.
 * @delay: Counted from when the kernel reaches the request.
 *
 * The request's result is that of msgq_send(), or -ECANCELED. Once the request is
 * queued, the message's release runs exactly once: if the send fails or is dropped,
 * just before the request's own.
 *
 * Return: 0; -EOPNOTSUPP if @handler is on the embedded engine; -ESHUTDOWN.
 */
MSGQ_MUST_CHECK int msgq_uring_prep_send(struct msgq_uring_request *request,
					 struct msgq_handler *handler, const struct msgq_msg *msg,
					 int64_t delay);

/**
 * msgq_uring_prep_port_send() - prepare a request that sends a message through a port
 * @request: Its operation is set, and its functions and data are left alone.
 * @port: The port, which must stay open until the request is released.
 * @letter: The message, which is copied. Its bytes are read when the kernel reaches
 *	the request, so that a linked read can fill them.
 *
 * The request's result is that of msgq_port_send(), or -ECANCELED, except that it never
 * waits: a full port gives -ENOBUFS. A descriptor that is no port gives -EOPNOTSUPP or
 * -ENOTTY.
 *
 * Return: 0; -EBADF if @port is negative.
 */
MSGQ_MUST_CHECK int msgq_uring_prep_port_send(struct msgq_uring_request *request, int port,
					      const struct msgq_letter *letter);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
#endif /* MSGQ_URING_H */
