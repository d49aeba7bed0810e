/* SPDX-License-Identifier: GPL-2.0 */
/* Sends as IORING_OP_URING_CMD. */
#ifndef MSGQ_URING_H
#define MSGQ_URING_H

struct io_uring_cmd;

int msgq_uring_cmd(struct io_uring_cmd *request, unsigned int issue_flags);
int msgq_port_uring_cmd(struct io_uring_cmd *request, unsigned int issue_flags);

#endif
