// SPDX-License-Identifier: MIT
/* Ports, and other ways into the device than the library's own sends. */
#include <sys/ioctl.h>

#include "message.h"
#include "opts.h"

#define MAX_BATCH 256

MSGQ_ASSERT_SAME(sizeof(struct msgq_parcel), sizeof(struct msgqueue_parcel));
MSGQ_ASSERT_SAME(MSGQ_ASYNC, MSGQUEUE_PORT_ASYNC);
MSGQ_ASSERT_SAME(MSGQ_PORT_NONBLOCK, MSGQUEUE_PORT_NONBLOCK);
MSGQ_ASSERT_SAME(MSGQ_PORT_MAX_SIZE, MSGQUEUE_PORT_MAX_SIZE);

static int check_feature(const struct msgq_handler *handler, u32 feature)
{
	return handler->looper->backend.features & feature ? 0 : -EOPNOTSUPP;
}

int msgq_port_open(struct msgq_handler *handler, const struct msgq_port_opts *user_opts)
{
	struct msgq_port_opts opts;
	struct msgqueue_port port;
	int err = msgq_opts_read(&opts, sizeof(opts), sizeof(opts), user_opts);

	err = err ?: msgq_handler_check(handler) ?: check_feature(handler, MSGQUEUE_FEATURE_PORTS);
	if (err)
		return err;
	if (opts.reserved)
		return -EINVAL;

	port = (struct msgqueue_port){
		.token = msgq_to_u64(opts.token),
		.target = handler->id,
		.flags = opts.flags | handler->flags,
		.max_messages = opts.max_messages,
		.max_bytes = opts.max_bytes,
		.write_what = opts.write_what,
		.hangup_what = opts.hangup_what,
	};
	return msgq_handler_command(handler, MSGQUEUE_IOC_PORT_OPEN, &port);
}

int msgq_port_send_batch(int port, const struct msgq_letter *letters, size_t count)
{
	struct msgqueue_letter encoded[MAX_BATCH];
	struct msgqueue_port_send send = {
		.letters = msgq_to_u64(encoded),
		.count = min_t(size_t, count, MAX_BATCH),
	};
	u32 i;

	if (!letters)
		return -EINVAL;
	for (i = 0; i < send.count; i++) {
		encoded[i] = (struct msgqueue_letter){
			.bytes = msgq_to_u64(letters[i].bytes),
			.size = letters[i].size,
			.what = letters[i].what,
			.arg1 = letters[i].arg1,
			.arg2 = letters[i].arg2,
		};
	}
	return msgq_result(ioctl(port, MSGQUEUE_IOC_PORT_SEND, &send));
}

int msgq_port_send(int port, const struct msgq_letter *letter)
{
	int ret = msgq_port_send_batch(port, letter, 1);

	return min_t(int, ret, 0);
}

int msgq_raw_enqueue(struct msgq_handler *handler, const struct msgq_msg *msg, int64_t delay,
		     void *arg)
{
	int err = msgq_message_check(handler, msg) ?:
						     check_feature(handler, MSGQUEUE_FEATURE_URING);
	struct msgqueue_enqueue *enqueue = arg;

	if (err)
		return err;
	if (!enqueue || (msg->flags & MSGQ_REPLACE))
		return -EINVAL;
	*enqueue = (struct msgqueue_enqueue){};
	msgq_message_encode(&enqueue->msg, handler, msg, delay, 0);
	msgq_note_release(handler, msg);
	return handler->looper->backend.fds[0];
}
