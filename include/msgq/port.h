/* SPDX-License-Identifier: MIT */
#ifndef MSGQ_PORT_H
#define MSGQ_PORT_H

#include <msgq.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/**
 * DOC: Ports
 *
 * A port is a send-only descriptor for one handler, to pass to other processes
 * by inheritance or SCM_RIGHTS. What its holders send, with msgq_port_send() or
 * a plain write(2), reaches the handler's functions as an ordinary message, in
 * order with the local ones. Such a message has MSGQ_REMOTE in its flags, the
 * port's token, no callback, and in data a &struct msgq_parcel that is valid until
 * the dispatch ends. A holder cannot jump the queue, remove or look inside.
 *
 * poll(2) on a port reports POLLOUT while a message of the largest size would
 * fit, and POLLHUP once the handler is destroyed, its looper has quit or its
 * process has died. When the last holder closes the port or dies, the handler gets
 * one message with MSGQ_REMOTE and MSGQ_HANGUP, and NULL in data. A message gives its
 * quota back as its dispatch begins, which a sender that sleeps or polls may learn
 * two clock ticks later.
 */

/* In the flags of a received message; a send refuses them. */
#define MSGQ_REMOTE (1u << 5)
#define MSGQ_HANGUP (1u << 6)

#define MSGQ_PORT_NONBLOCK (1u << 1)
#define MSGQ_PORT_MAX_SIZE 65536

#define MSGQ_PORT_OPTS(...) MSGQ_OPTS(msgq_port_opts, __VA_ARGS__)

/**
 * struct msgq_port_opts - how to make a port
 * @size: sizeof(struct msgq_port_opts).
 * @token: The token of every message from this port, to tell ports apart.
 * @flags: MSGQ_ASYNC lets its messages pass barriers, as an asynchronous handler
 *	does too. MSGQ_PORT_NONBLOCK sets O_NONBLOCK.
 * @max_messages: The quota of pending messages; by default 1,024.
 * @max_bytes: The quota of pending bytes; by default 1 MiB.
 * @write_what: The what of a message sent with write(2).
 * @hangup_what: The what of the MSGQ_HANGUP message.
 * @reserved: Zero.
 */
struct msgq_port_opts {
	size_t size;
	const void *token;
	uint32_t flags;
	uint32_t max_messages;
	uint32_t max_bytes;
	int32_t write_what;
	int32_t hangup_what;
	uint32_t reserved;
};

/**
 * struct msgq_parcel - who sent a message through a port, and its bytes
 * @size: The number of bytes, which msgq_parcel_bytes() finds.
 * @uid: The sender's real user id, stamped by the kernel, in the receiver's namespace.
 *	A privileged program can be tricked into a write(2), as when a port is made
 *	its stderr, so grant nothing to a message whose what is the port's write_what.
 * @pid: The sender's process id likewise, or 0 if it has none there.
 * @reserved: Zero.
 */
struct msgq_parcel {
	uint32_t size;
	uint32_t uid;
	int32_t pid;
	uint32_t reserved;
};

/**
 * msgq_parcel_bytes() - the bytes of a message from a port
 * @parcel: The message's data.
 *
 * Return: Their address, which is a multiple of 8.
 */
static inline const void *msgq_parcel_bytes(const struct msgq_parcel *parcel)
{
	return parcel + 1;
}

/**
 * struct msgq_letter - a message to send through a port
 * @what: Delivered unchanged.
 * @arg1: Delivered unchanged.
 * @arg2: Delivered unchanged.
 * @size: The number of bytes, at most MSGQ_PORT_MAX_SIZE.
 * @bytes: The bytes, which are copied.
 */
struct msgq_letter {
	int32_t what;
	int32_t arg1;
	int32_t arg2;
	uint32_t size;
	const void *bytes;
};

/**
 * msgq_port_open() - let other processes send to a handler
 * @handler: The receiver.
 * @opts: Options, or NULL.
 *
 * The descriptor is the caller's to close, and is close-on-exec. Close it once it
 * has been passed on, or the last holder is never gone. The port takes one place
 * under the looper's cap, for its MSGQ_HANGUP message.
 *
 * Return: The descriptor; -EOPNOTSUPP on the embedded engine; -EMFILE; or an error
 * of msgq_send().
 */
MSGQ_MUST_CHECK int msgq_port_open(struct msgq_handler *handler, const struct msgq_port_opts *opts);

/**
 * msgq_port_send() - send one message through a port
 * @port: The port. The caller needs no looper.
 * @letter: The message.
 *
 * Waits while the port is at its quota or the queue is full, unless the port has
 * O_NONBLOCK.
 *
 * Return: 0; -EAGAIN instead of waiting; -EINTR; -EPIPE, with no signal, if the
 * receiver is gone; -EMSGSIZE if the message is above MSGQ_PORT_MAX_SIZE or the
 * whole quota; -ENOTTY if @port is no port; -EDQUOT or -ENOMEM at the receiver's
 * memory limits.
 */
int msgq_port_send(int port, const struct msgq_letter *letter);

/**
 * msgq_port_send_batch() - send several messages through a port
 * @port: The port.
 * @letters: The messages.
 * @count: How many; at least 1.
 *
 * Waits for room for the first only, and sends at most 256 in one call.
 *
 * Return: How many were sent, from the start of @letters; if none, an error of
 * msgq_port_send().
 */
MSGQ_MUST_CHECK int msgq_port_send_batch(int port, const struct msgq_letter *letters, size_t count);

/**
 * msgq_raw_enqueue() - describe a send as a command to the device
 * @handler: The target.
 * @msg: The message. MSGQ_REPLACE is -EINVAL, since nobody would release its victims.
 * @delay: Counted from when the command is issued.
 * @arg: Receives a struct msgqueue_enqueue of <linux/msgqueue.h>.
 *
 * For libraries that deliver MSGQUEUE_IOC_ENQUEUE by another route, such as
 * io_uring. Hold a reference to @handler until the command has completed. It fails
 * with ENXIO if the handler has been destroyed by then.
 *
 * Return: The descriptor to issue it on, which must not be closed; -EOPNOTSUPP on
 * the embedded engine; -ESHUTDOWN.
 */
int msgq_raw_enqueue(struct msgq_handler *handler, const struct msgq_msg *msg, int64_t delay,
		     void *arg);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
#endif /* MSGQ_PORT_H */
