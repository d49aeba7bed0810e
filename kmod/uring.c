// SPDX-License-Identifier: GPL-2.0
/*
 * Every request completes at once. One that was parked could not be cancelled on
 * all of the supported kernels, and would stall the teardown of its ring.
 */
#include "engine.h"
#include "port.h"
#include "uring.h"

static int read_argument(const struct io_uring_cmd *request, unsigned int op, u64 *arg)
{
	/* This may be memory that userspace can still write. */
	const struct msgqueue_uring_cmd *cmd = msgq_uring_cmd_area(request);

	if (request->cmd_op != op)
		return -ENOTTY;
	*arg = READ_ONCE(cmd->arg);
	return READ_ONCE(cmd->reserved) ? -EINVAL : 0;
}

/* Linux 6.1 takes any returned value but 0 for a failure, and cancels the linked requests. */
static int finish(struct io_uring_cmd *request, int result, unsigned int issue_flags)
{
	if (result <= 0)
		return result;
	io_uring_cmd_done(request, result, 0, issue_flags);
	return -EIOCBQUEUED;
}

int msgq_uring_cmd(struct io_uring_cmd *request, unsigned int issue_flags)
{
	u64 arg;
	int ret = read_argument(request, MSGQUEUE_IOC_ENQUEUE, &arg) ?:
		  msgq_ioctl(request->file, MSGQUEUE_IOC_ENQUEUE, arg);

	return finish(request, ret, issue_flags);
}

int msgq_port_uring_cmd(struct io_uring_cmd *request, unsigned int issue_flags)
{
	u64 arg;
	int ret = read_argument(request, MSGQUEUE_IOC_PORT_SEND, &arg) ?:
		  msgq_port_send(request->file->private_data, u64_to_user_ptr(arg), false);

	/* io_uring would take EAGAIN as a request to retry from a thread that may block. */
	return finish(request, ret == -EAGAIN ? -ENOBUFS : ret, issue_flags);
}
