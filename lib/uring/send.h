/* SPDX-License-Identifier: MIT */
/* What the ring does for a request that is a send. Each is a no-op for any other. */
#ifndef MSGQ_URING_SEND_H
#define MSGQ_URING_SEND_H

#include <linux/msgqueue.h>
#include <msgq/uring.h>

enum msgq_ring_send_kind {
	MSGQ_SEND_NONE,
	MSGQ_SEND_TO_HANDLER,
	MSGQ_SEND_TO_PORT
};

struct msgq_ring_send {
	enum msgq_ring_send_kind kind;
	union {
		struct {
			struct msgqueue_enqueue enqueue;
			struct msgq_handler *handler;
			msgq_fn *release; /* while the message is not the target's */
			void *data;
		};
		struct {
			struct msgqueue_port_send port_send;
			struct msgqueue_letter letter;
		};
	};
};

/* Fills in the zeroed @send, which must not move again, and points @sqe at it. */
void msgq_ring_send_begin(struct msgq_ring_send *send, struct io_uring_sqe *sqe,
			  const struct msgq_uring_request *request, bool follows_link);
/* Takes the kernel's result, and returns the library's. */
int msgq_ring_send_completed(struct msgq_ring_send *send, int result);
void msgq_ring_send_end(struct msgq_ring_send *send);

#endif
