// SPDX-License-Identifier: GPL-2.0
/*
 * A SOCK_SEQPACKET pair with a large buffer and batch calls on both sides. The
 * receiver blocks in recvmmsg(), which saves it a poll().
 */
#include <sys/socket.h>

#include "peer.h"

struct batch {
	struct mmsghdr headers[PACKET_BATCH];
	struct iovec vectors[PACKET_BATCH];
};

static int receiving_end;

static void describe(struct batch *batch, struct packet *packets, int count)
{
	for (int i = 0; i < count; i++) {
		batch->vectors[i] = (struct iovec){ &packets[i], sizeof(*packets) };
		batch->headers[i].msg_hdr = (struct msghdr){ .msg_iov = &batch->vectors[i],
							     .msg_iovlen = 1 };
	}
}

static int open_channel(void)
{
	const int buffer = 1 << 20;
	int ends[2];

	must(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends));
	must(setsockopt(ends[1], SOL_SOCKET, SO_SNDBUF, &buffer, sizeof(buffer)));
	receiving_end = ends[0];
	return ends[1];
}

static void serve(packet_fn *receive)
{
	struct packet packets[PACKET_BATCH];
	struct batch batch;

	describe(&batch, packets, PACKET_BATCH);
	for (;;) {
		const int count = must(
			recvmmsg(receiving_end, batch.headers, PACKET_BATCH, MSG_WAITFORONE, NULL));

		for (int i = 0; i < count; i++)
			receive(&packets[i]);
	}
}

static int send_packets(int fd, struct packet *packets, int count)
{
	struct batch batch;

	describe(&batch, packets, count);
	return must(sendmmsg(fd, batch.headers, count, 0));
}

const struct channel_ops seqpacket_channel = { open_channel, serve, send_packets };
