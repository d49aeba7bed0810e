// SPDX-License-Identifier: GPL-2.0
#include "guest.h"
#include "port_receiver.h"

const void *port_pattern(int32_t what)
{
	static unsigned char bytes[MSGQ_PORT_MAX_SIZE + 256];

	if (!bytes[1]) {
		for (size_t i = 0; i < sizeof(bytes); i++)
			bytes[i] = i % 251;
	}
	return bytes + (what & 0xff);
}

int port_send_pattern(int port, int32_t what, uint32_t size)
{
	const struct msgq_letter letter = { .what = what,
					    .size = size,
					    .bytes = port_pattern(what) };

	return msgq_port_send(port, &letter);
}

static void remember(void *context, const struct msgq_msg *msg)
{
	struct receiver *receiver = context;
	const struct msgq_parcel *parcel = msg->data;

	if (receiver->hook)
		receiver->hook(receiver, msg);
	if (receiver->count < (int)sizeof(receiver->letters) - 1)
		receiver->letters[receiver->count] = msg->what;
	receiver->count++;
	receiver->msg = *msg;
	if (msg->flags & MSGQ_HANGUP) {
		receiver->hangups++;
	} else if (msg->flags & MSGQ_REMOTE) {
		receiver->parcel = *parcel;
		if ((uintptr_t)msgq_parcel_bytes(parcel) % 8 ||
		    memcmp(msgq_parcel_bytes(parcel), port_pattern(msg->what), parcel->size) != 0)
			receiver->damaged++;
	}
}

int receiver_open(struct receiver *receiver)
{
	struct msgq_handler_opts opts = MSGQ_HANDLER_OPTS(.context = receiver, .handle = remember);

	*receiver = (struct receiver){};
	return msgq_looper_prepare(NULL, &receiver->looper) ?:
		       msgq_handler_create(receiver->looper, &opts, &receiver->handler);
}

int receiver_port(struct receiver *receiver, struct msgq_port_opts opts)
{
	opts.write_what = 'w';
	opts.hangup_what = 'h';
	return msgq_port_open(receiver->handler, &opts);
}

const char *receiver_drain(struct receiver *receiver)
{
	while (msgq_looper_poll_once(receiver->looper, 0) == MSGQ_POLL_RAN)
		continue;
	return receiver->letters;
}

bool receiver_await(struct receiver *receiver, const int *counter, int goal)
{
	while (*counter < goal) {
		if (msgq_looper_poll_once(receiver->looper, HANG_MS * MSEC) != MSGQ_POLL_RAN)
			return false;
	}
	return true;
}

void receiver_expect_counting(struct receiver *in, const struct msgq_msg *msg)
{
	in->damaged += !(msg->flags & MSGQ_HANGUP) && msg->what != in->count;
}
