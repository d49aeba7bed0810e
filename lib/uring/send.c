// SPDX-License-Identifier: MIT
/*
 * Sends as IORING_OP_URING_CMD. A prepared request carries the command's argument
 * by value, and has no address for it until the ring has made its own copy.
 */
#include <string.h>

#include "send.h"

#define COMMAND_OFFSET offsetof(struct io_uring_sqe, cmd)

_Static_assert(sizeof(struct msgq_ring_send) <= sizeof(((struct msgq_uring_request *)0)->send),
	       "a request holds a send");

static void set_argument(struct io_uring_sqe *sqe, const void *argument)
{
	const struct msgqueue_uring_cmd command = { .arg = (uintptr_t)argument };

	memcpy((char *)sqe + COMMAND_OFFSET, &command, sizeof(command));
}

static void prepare(struct msgq_uring_request *request, int fd, unsigned int op,
		    const struct msgq_ring_send *send)
{
	request->sqe = (struct io_uring_sqe){ .opcode = IORING_OP_URING_CMD, .fd = fd };
	request->sqe.cmd_op = op;
	memcpy(request->send, send, sizeof(*send));
}

/* The operation decides, since a request may have been prepared again as something else. */
static bool is_prepared_send(const struct io_uring_sqe *sqe)
{
	struct msgqueue_uring_cmd command;

	memcpy(&command, (const char *)sqe + COMMAND_OFFSET, sizeof(command));
	return sqe->opcode == IORING_OP_URING_CMD && !command.arg &&
	       (sqe->cmd_op == MSGQUEUE_IOC_ENQUEUE || sqe->cmd_op == MSGQUEUE_IOC_PORT_SEND);
}

int msgq_uring_prep_send(struct msgq_uring_request *request, struct msgq_handler *handler,
			 const struct msgq_msg *msg, int64_t delay)
{
	struct msgq_ring_send send = { .kind = MSGQ_SEND_TO_HANDLER, .handler = handler };
	int fd = request ? msgq_raw_enqueue(handler, msg, delay, &send.enqueue) : -EINVAL;

	if (fd < 0)
		return fd;
	send.release = msg->release;
	send.data = msg->data;
	prepare(request, fd, MSGQUEUE_IOC_ENQUEUE, &send);
	return 0;
}

int msgq_uring_prep_port_send(struct msgq_uring_request *request, int port,
			      const struct msgq_letter *letter)
{
	struct msgq_ring_send send = { .kind = MSGQ_SEND_TO_PORT, .port_send.count = 1 };

	if (!request || !letter)
		return -EINVAL;
	if (port < 0)
		return -EBADF;
	send.letter.bytes = (uintptr_t)letter->bytes;
	send.letter.size = letter->size;
	send.letter.what = letter->what;
	send.letter.arg1 = letter->arg1;
	send.letter.arg2 = letter->arg2;
	prepare(request, port, MSGQUEUE_IOC_PORT_SEND, &send);
	return 0;
}

void msgq_ring_send_begin(struct msgq_ring_send *send, struct io_uring_sqe *sqe,
			  const struct msgq_uring_request *request, bool follows_link)
{
	if (!is_prepared_send(sqe))
		return;
	memcpy(send, request->send, sizeof(*send));
	if (send->kind == MSGQ_SEND_TO_HANDLER) {
		msgq_handler_ref(send->handler);
		set_argument(sqe, &send->enqueue);
	} else if (send->kind == MSGQ_SEND_TO_PORT) {
		send->port_send.letters = (uintptr_t)&send->letter;
		set_argument(sqe, &send->port_send);
	}
	/*
	 * Without this, Linux 6.12 leaves the command in the submission queue until its
	 * turn comes, by when the slot may hold another.
	 */
	if (follows_link)
		sqe->flags |= IOSQE_ASYNC;
}

int msgq_ring_send_completed(struct msgq_ring_send *send, int result)
{
	if (send->kind == MSGQ_SEND_NONE)
		return result;
	if (result < 0)
		return result == -ENXIO ? -ESHUTDOWN : result;
	if (send->kind == MSGQ_SEND_TO_HANDLER)
		send->release = NULL;
	return 0;
}

void msgq_ring_send_end(struct msgq_ring_send *send)
{
	if (send->kind != MSGQ_SEND_TO_HANDLER)
		return;
	msgq_handler_unref(send->handler);
	if (send->release)
		send->release(send->data);
}
