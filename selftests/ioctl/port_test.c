// SPDX-License-Identifier: GPL-2.0
/* Ports within one process. The kernel suite takes them across processes. */
#include <sys/resource.h>
#include <sys/uio.h>

#include "fixture.h"

#define LARGEST MSGQUEUE_PORT_MAX_SIZE
#define TRY_SEND(port, what, size) raw_port_send(port, what, size, MSGQUEUE_SEND_DONTWAIT)

MANUAL_FIXTURE(port)

TEST_F(port, letter_becomes_a_message_and_a_parcel)
{
	const struct msgqueue_letter letter = { address_of("hello"), 6, -1, -2, -3 };
	const struct msgqueue_parcel parcel = { .size = 6, .uid = getuid(), .pid = getpid() };
	struct msgqueue_msg expected = {
		.when = EPOCH,
		.target = 1,
		.flags = MSGQUEUE_MSG_REMOTE,
		.what = -1,
		.arg1 = -2,
		.arg2 = -3,
		.token = 1ULL << 40,
	};
	int port = PORT_OPEN(self->fd, .target = 1, .token = expected.token);
	struct msgqueue_next next;
	struct snapshot seen;

	ASSERT_EQ(1, raw_port_batch(port, &letter, 1, 0));
	ASSERT_EQ(POLLIN, raw_poll(self->fd, POLLIN, 0));
	ASSERT_EQ(0, take_snapshot(self->fd, &seen));
	expected.source = seen.entries[0].msg.source;
	ASSERT_SAME_BYTES(expected, seen.entries[0].msg);
	ASSERT_EQ(MSGQUEUE_GOT_MESSAGE, raw_next(self->fd, 0, &next));
	expected.data = next.parcels;
	ASSERT_SAME_BYTES(expected, next.msg);
	ASSERT_SAME_BYTES(parcel, *parcel_of(&next));
	ASSERT_STREQ("hello", (const char *)(parcel_of(&next) + 1));
}

TEST_F(port, descriptor_flags)
{
	int plain = PORT_OPEN(self->fd, .flags = 0);
	int nonblocking = PORT_OPEN(self->fd, .flags = MSGQUEUE_PORT_NONBLOCK);
	char byte;

	ASSERT_EQ(FD_CLOEXEC, fcntl(plain, F_GETFD));
	ASSERT_EQ(0, fcntl(plain, F_GETFL) & O_NONBLOCK);
	ASSERT_EQ(O_NONBLOCK, fcntl(nonblocking, F_GETFL) & O_NONBLOCK);
	ASSERT_EQ(1, write(plain, "a", 1));
	ASSERT_EQ(-1, read(plain, &byte, 1));
	ASSERT_EQ(MAP_FAILED, mmap(NULL, 1, PROT_READ, MAP_SHARED, plain, 0));
	ASSERT_EQ(POLLOUT, raw_poll(plain, POLLIN | POLLOUT, 0));
}

TEST_F(port, each_write_is_one_message)
{
	const struct iovec parts[] = { { "ab", 2 }, { "c", 2 } };
	int port = PORT_OPEN(self->fd, .write_what = 'w');
	static char too_many[LARGEST + 1];
	struct msgqueue_next next;

	ASSERT_REFUSED(EMSGSIZE, or_errno(write(port, too_many, sizeof(too_many))));
	ASSERT_EQ(4, writev(port, parts, 2));
	ASSERT_EQ(LARGEST, write(port, too_many, LARGEST));
	ASSERT_EQ(MSGQUEUE_GOT_MESSAGE, raw_next(self->fd, 0, &next));
	ASSERT_STREQ("abc", (const char *)(parcel_of(&next) + 1));
	ASSERT_DRAINS("w");
}

TEST_F(port, small_buffer_keeps_the_message)
{
	__u64 buffer[3] __attribute__((aligned(8))) = {};
	struct msgqueue_next next = { .parcels = address_of(buffer) };

	ASSERT_EQ(1, TRY_SEND(PORT_OPEN(self->fd, .target = 0), 'a', 8));
	ASSERT_REFUSED(EMSGSIZE, raw_ioctl(self->fd, MSGQUEUE_IOC_NEXT, &next));
	next.parcels_size = sizeof(buffer) - 1;
	ASSERT_REFUSED(EMSGSIZE, raw_ioctl(self->fd, MSGQUEUE_IOC_NEXT, &next));
	next.parcels_size = sizeof(buffer);
	next.flags = MSGQUEUE_NEXT_PEEK;
	ASSERT_EQ(MSGQUEUE_GOT_MESSAGE, raw_ioctl(self->fd, MSGQUEUE_IOC_NEXT, &next));
	ASSERT_EQ(0, buffer[0] | buffer[1]);
	next.flags = 0;
	ASSERT_EQ(MSGQUEUE_GOT_MESSAGE, raw_ioctl(self->fd, MSGQUEUE_IOC_NEXT, &next));
	ASSERT_EQ(8, parcel_of(&next)->size);
}

TEST_F(port, batch_sends_what_fits_in_order)
{
	static struct msgqueue_letter letters[MSGQUEUE_SEND_MAX];
	int port = PORT_OPEN(self->fd, .flags = 0);
	struct msgqueue_next next;

	for (int i = 0; i < MSGQUEUE_SEND_MAX; i++)
		letters[i].what = i;
	ASSERT_EQ(1, TRY_SEND(port, -1, 0));
	ASSERT_EQ(MSGQUEUE_PORT_DEFAULT_MESSAGES - 1,
		  raw_port_batch(port, letters, MSGQUEUE_SEND_MAX, 0));
	for (int i = -1; i < MSGQUEUE_PORT_DEFAULT_MESSAGES - 1; i++) {
		ASSERT_EQ(MSGQUEUE_GOT_MESSAGE, raw_next(self->fd, 0, &next));
		ASSERT_EQ(i, next.msg.what);
	}
	ASSERT_GOT(NOTHING);
}

TEST_F(port, batch_stops_at_a_bad_letter)
{
	const struct msgqueue_letter letters[] = {
		{ .what = 'a' },
		{ .what = 'x', .size = UINT32_MAX },
		{ .what = 'y' },
	};

	ASSERT_EQ(1, raw_port_batch(PORT_OPEN(self->fd, .flags = 0), letters, 3, 0));
	ASSERT_DRAINS("a");
}

TEST_F(port, byte_quota_is_exact)
{
	int port = PORT_OPEN(self->fd, .max_bytes = 101);

	ASSERT_REFUSED(EMSGSIZE, raw_port_send(port, 'x', 102, 0));
	ASSERT_EQ(1, TRY_SEND(port, 'a', 60));
	ASSERT_REFUSED(EAGAIN, TRY_SEND(port, 'x', 42));
	ASSERT_EQ(1, TRY_SEND(port, 'b', 41));
	ASSERT_EQ(1, TRY_SEND(port, 'c', 0));
	ASSERT_DRAINS("abc");
	ASSERT_EQ(POLLOUT, raw_poll(port, POLLOUT, 0));
	ASSERT_EQ(1, TRY_SEND(port, 'd', 101));
}

TEST_F(port, writable_while_the_largest_message_fits)
{
	int port = PORT_OPEN(self->fd, .flags = 0);

	for (__u32 bytes = LARGEST; bytes < MSGQUEUE_PORT_DEFAULT_BYTES; bytes += LARGEST) {
		ASSERT_EQ(1, TRY_SEND(port, 'a', LARGEST));
		ASSERT_EQ(POLLOUT, raw_poll(port, POLLOUT, 0));
	}
	ASSERT_EQ(1, TRY_SEND(port, 'b', 1));
	ASSERT_EQ(0, raw_poll(port, POLLOUT, 0));
	ASSERT_EQ(-EAGAIN, TRY_SEND(port, 'x', LARGEST));
	ASSERT_GOT(MESSAGE);
	ASSERT_EQ(POLLOUT, raw_poll(port, POLLOUT, 0));
}

TEST_F(port, barrier_holds_all_but_an_async_port)
{
	ASSERT_LT(0, raw_barrier(self->fd, 0));
	ASSERT_EQ(1, TRY_SEND(PORT_OPEN(self->fd, .flags = 0), 'x', 0));
	ASSERT_EQ(1, TRY_SEND(PORT_OPEN(self->fd, .flags = MSGQUEUE_PORT_ASYNC), 'a', 0));
	ASSERT_DRAINS("a");
}

TEST_F(port, hangup_follows_the_last_close)
{
	int port = PORT_OPEN(self->fd, .target = 1, .token = 5, .hangup_what = 'h');
	int copy = dup(port);
	struct msgqueue_next next;

	close(port);
	ASSERT_GOT(NOTHING);
	ASSERT_EQ(1, TRY_SEND(copy, 'a', 100));
	close(copy);
	ASSERT_EQ(MSGQUEUE_GOT_MESSAGE, raw_next(self->fd, 0, &next));
	ASSERT_EQ(100, parcel_of(&next)->size);
	ASSERT_EQ(MSGQUEUE_GOT_MESSAGE, raw_next(self->fd, 0, &next));
	ASSERT_EQ('h', next.msg.what);
	ASSERT_EQ(MSGQUEUE_MSG_REMOTE | MSGQUEUE_MSG_HANGUP, next.msg.flags);
	ASSERT_EQ(1, next.msg.target);
	ASSERT_EQ(5, next.msg.token);
	ASSERT_EQ(0, next.msg.data | next.msg.callback | next.msg.release);
	ASSERT_GOT(NOTHING);
}

TEST_F(port, does_not_outlive_its_target)
{
	int port = PORT_OPEN(self->fd, .target = 1);
	int other = PORT_OPEN(self->fd, .target = 0);

	ASSERT_EQ(1, TRY_SEND(port, 'x', 8));
	ASSERT_EQ(1, raw_target_del(self->fd, 1));
	ASSERT_EQ(0, COMMAND(self->fd, TARGET_ADD, target, .id = 1));
	ASSERT_EQ(POLLHUP, raw_poll(port, 0, 0) & POLLHUP);
	ASSERT_REFUSED(EPIPE, raw_port_send(port, 'x', 0, 0));
	ASSERT_REFUSED(EPIPE, or_errno(write(port, "x", 1)));
	close(port);
	ASSERT_EQ(1, TRY_SEND(other, 'a', 0));
	ASSERT_DRAINS("a");
}

TEST_F(port, safe_quit_delivers_what_was_sent)
{
	int port = PORT_OPEN(self->fd, .hangup_what = 'h');

	ASSERT_EQ(1, TRY_SEND(port, 'a', 8));
	ASSERT_EQ(0, raw_quit(self->fd, MSGQUEUE_QUIT_SAFELY));
	ASSERT_REFUSED(EPIPE, raw_port_send(port, 'x', 0, 0));
	close(port);
	ASSERT_DRAINS("a");
}

TEST_F(port, does_not_keep_its_queue_open)
{
	int fd = raw_queue(0, 0);
	int port = PORT_OPEN(fd, .flags = 0);

	ASSERT_EQ(1, TRY_SEND(port, 'x', 8));
	close(fd);
	ASSERT_EQ(POLLHUP, raw_poll(port, 0, 0) & POLLHUP);
	ASSERT_EQ(-EPIPE, raw_port_send(port, 'x', 0, 0));
}

TEST_F(port, no_descriptor_means_no_port)
{
	struct rlimit limit;

	ASSERT_EQ(0, getrlimit(RLIMIT_NOFILE, &limit));
	limit.rlim_cur = 0;
	ASSERT_EQ(0, setrlimit(RLIMIT_NOFILE, &limit));
	ASSERT_REFUSED(EMFILE, PORT_OPEN(self->fd, .flags = 0));
}

QUEUE_FIXTURE(full, MSGQUEUE_SETUP_MANUAL_CLOCK, 3)

TEST_F(full, queue_stops_a_port_but_not_its_hangup)
{
	int port = PORT_OPEN(self->fd, .hangup_what = 'h');

	ASSERT_EQ(2, raw_status(self->fd).room);
	ASSERT_SENT("ab");
	ASSERT_REFUSED(ENOBUFS, SEND(self->fd, .what = 'x'));
	ASSERT_REFUSED(EAGAIN, TRY_SEND(port, 'x', 0));
	ASSERT_EQ(0, raw_poll(port, POLLOUT, 0));
	close(port);
	ASSERT_DRAINS("abh");
	ASSERT_EQ(3, raw_status(self->fd).room);
}

TEST_F(full, dead_port_gives_its_place_back)
{
	int port = PORT_OPEN(self->fd, .target = 1);

	ASSERT_EQ(0, raw_target_del(self->fd, 1));
	ASSERT_EQ(3, raw_status(self->fd).room);
	close(port);
	ASSERT_EQ(3, raw_status(self->fd).room);
}

TEST_HARNESS_MAIN
