// SPDX-License-Identifier: GPL-2.0
/* A port with its default quota, received by an ordinary looper. */
#include <msgq/port.h>

#include "peer.h"

static packet_fn *receiver;

static void handle(void *context, const struct msgq_msg *msg)
{
	const struct msgq_parcel *parcel = msg->data;

	(void)context;
	if (msg->flags & MSGQ_HANGUP)
		return;
	verify(parcel->size == sizeof(struct packet), "a parcel of %u bytes", parcel->size);
	receiver(msgq_parcel_bytes(parcel));
}

static int open_channel(void)
{
	const struct msgq_handler_opts opts = MSGQ_HANDLER_OPTS(.handle = handle);
	struct msgq_handler *handler;
	struct msgq_looper *looper;

	must(msgq_looper_prepare(NULL, &looper));
	must(msgq_handler_create(looper, &opts, &handler));
	return must(msgq_port_open(handler, NULL));
}

static void serve(packet_fn *receive)
{
	receiver = receive;
	must(msgq_looper_loop(msgq_looper_current()));
}

static int send_packets(int port, struct packet *packets, int count)
{
	struct msgq_letter letters[PACKET_BATCH];

	for (int i = 0; i < count; i++)
		letters[i] = (struct msgq_letter){ .size = sizeof(*packets), .bytes = &packets[i] };
	return must(msgq_port_send_batch(port, letters, count));
}

const struct channel_ops port_channel = { open_channel, serve, send_packets };
