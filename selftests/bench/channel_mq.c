// SPDX-License-Identifier: GPL-2.0
/*
 * A POSIX message queue as deep as a port. It has no batch call. The receiver blocks
 * in mq_receive() rather than in poll(), so that a sender hands a message straight over.
 */
#include <errno.h>
#include <fcntl.h>
#include <mqueue.h>
#include <unistd.h>

#include <linux/msgqueue.h>

#include "peer.h"

#define UNPRIVILEGED_DEPTH 10

static mqd_t queue;

static mqd_t create_queue(const char *name, long depth)
{
	struct mq_attr attr = { .mq_maxmsg = depth, .mq_msgsize = sizeof(struct packet) };

	return mq_open(name, O_RDWR | O_CREAT | O_EXCL, 0600, &attr);
}

static int open_channel(void)
{
	char name[32];

	snprintf(name, sizeof(name), "/msgq-bench-%d", getpid());
	queue = create_queue(name, MSGQUEUE_PORT_DEFAULT_MESSAGES);
	if (queue < 0 && errno == EINVAL) {
		warnx("fs.mqueue.msg_max holds mq back: its depth is %d", UNPRIVILEGED_DEPTH);
		queue = create_queue(name, UNPRIVILEGED_DEPTH);
	}
	must(queue);
	must(mq_unlink(name));
	return queue;
}

static void serve(packet_fn *receive)
{
	struct packet packet;

	while (must(mq_receive(queue, (char *)&packet, sizeof(packet), NULL)) == sizeof(packet))
		receive(&packet);
}

static int send_packets(int fd, struct packet *packets, int count)
{
	for (int i = 0; i < count; i++)
		must(mq_send(fd, (const char *)&packets[i], sizeof(*packets), 0));
	return count;
}

const struct channel_ops mq_channel = { open_channel, serve, send_packets };
