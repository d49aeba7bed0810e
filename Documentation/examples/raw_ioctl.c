// SPDX-License-Identifier: MIT
/* A loop on /dev/msgqueue with no library: two messages, the later one sent first. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/msgqueue.h>
#include <poll.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

static int command(int queue, unsigned int number, void *arg)
{
	int ret = ioctl(queue, number, arg);

	if (ret < 0)
		err(1, "ioctl %#x", number);
	return ret;
}

/* The manual quotes from here. */
static int run(int queue)
{
	struct msgqueue_setup setup = { .name = "raw" };
	struct msgqueue_target target = { .name = "main", .id = 0 };
	struct msgqueue_enqueue later = { .msg = { .what = 2, .when = 10000000 } };
	struct msgqueue_enqueue front = { .msg = { .what = 1, .flags = MSGQUEUE_MSG_ABSOLUTE } };
	struct msgqueue_quit quit = { 0 };
	int seen = 0;

	command(queue, MSGQUEUE_IOC_SETUP, &setup);
	command(queue, MSGQUEUE_IOC_TARGET_ADD, &target);
	command(queue, MSGQUEUE_IOC_ENQUEUE, &later);
	command(queue, MSGQUEUE_IOC_ENQUEUE, &front);

	for (;;) {
		struct pollfd ready = { .fd = queue, .events = POLLIN };
		struct msgqueue_next next = { 0 };

		switch (command(queue, MSGQUEUE_IOC_NEXT, &next)) {
		case MSGQUEUE_GOT_MESSAGE:
			if (next.msg.what != ++seen)
				errx(1, "out of order");
			if (seen == 2)
				command(queue, MSGQUEUE_IOC_QUIT, &quit);
			break;
		case MSGQUEUE_GOT_FINISHED:
			return seen;
		default:
			poll(&ready, 1, -1);
		}
	}
}

int main(void)
{
	int queue = open(MSGQUEUE_DEVICE, O_RDWR | O_CLOEXEC);

	if (queue < 0 && errno == ENOENT) {
		puts("Load the msgqueue module to run this.");
		return 0;
	}
	if (queue < 0)
		err(1, MSGQUEUE_DEVICE);
	printf("%d messages, in order\n", run(queue));
	return close(queue);
}
