// SPDX-License-Identifier: GPL-2.0
/* A bad address gives EFAULT and loses nothing, whether it fails a read or only a write. */
#include <sys/mman.h>

#include "fixture.h"

FIXTURE(fault)
{
	int fd;
	size_t page;
	/* The start of a page that the test spoils, just after a good one. */
	char *edge;
};

FIXTURE_VARIANT(fault)
{
	bool unmapped;
	/* How many bytes of the buffer lie in the good page. */
	size_t good;
};

FIXTURE_VARIANT_ADD(fault, unmapped){ .unmapped = true };
FIXTURE_VARIANT_ADD(fault, read_only){ .unmapped = false };
FIXTURE_VARIANT_ADD(fault, partly_read_only){ .good = 4 };

FIXTURE_SETUP(fault)
{
	char *pages;

	SKIP_WITHOUT_MODULE();
	self->fd = raw_queue(MSGQUEUE_SETUP_MANUAL_CLOCK, 8);
	ASSERT_LE(0, self->fd);
	self->page = getpagesize();
	/* The third page keeps larger mappings out of the hole. */
	pages = mmap(NULL, 3 * self->page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
		     0);
	ASSERT_NE(MAP_FAILED, pages);
	self->edge = pages + self->page;
	if (variant->unmapped) {
		ASSERT_EQ(0, munmap(self->edge, self->page));
	} else {
		ASSERT_EQ(0, mprotect(self->edge, self->page, PROT_READ));
	}
}

FIXTURE_TEARDOWN(fault)
{
	close(self->fd);
}

/* It reads as zeroes, if at all, which is a valid argument for the commands below. */
#define BAD_BUFFER ((void *)(self->edge - variant->good))

TEST_F(fault, setup_reply)
{
	int fd = raw_open();

	ASSERT_EQ(-EFAULT, raw_ioctl(fd, MSGQUEUE_IOC_SETUP, BAD_BUFFER));
	ASSERT_EQ(-EBADFD, raw_want_idle(fd, 1));
	ASSERT_EQ(0, COMMAND(fd, SETUP, setup, .name = "second try"));
}

TEST_F(fault, next_message)
{
	ASSERT_SENT("b");
	ASSERT_EQ(0, SEND_EVERY(self->fd, 10, .what = 'c'));
	ASSERT_SENT("d");
	ASSERT_EQ(0, SEND_AT(self->fd, 0, .what = 'a'));
	for (int what = 'a'; what <= 'd'; what++) {
		struct msgqueue_next next;

		ASSERT_REFUSED(EFAULT, raw_ioctl(self->fd, MSGQUEUE_IOC_NEXT, BAD_BUFFER));
		ASSERT_EQ(POLLIN, raw_poll(self->fd, POLLIN, 0));
		ASSERT_EQ(MSGQUEUE_GOT_MESSAGE, raw_next(self->fd, 0, &next));
		ASSERT_EQ(what, next.msg.what);
	}
}

TEST_F(fault, next_idle_pass)
{
	ASSERT_EQ(0, raw_want_idle(self->fd, 1));
	ASSERT_REFUSED(EFAULT, raw_ioctl(self->fd, MSGQUEUE_IOC_NEXT, BAD_BUFFER));
	ASSERT_GOT(IDLE);
}

TEST_F(fault, next_finish)
{
	ASSERT_LT(0, raw_barrier(self->fd, 0));
	ASSERT_SENT("x", .release = 1);
	ASSERT_EQ(0, raw_quit(self->fd, MSGQUEUE_QUIT_SAFELY));
	ASSERT_REFUSED(EFAULT, raw_ioctl(self->fd, MSGQUEUE_IOC_NEXT, BAD_BUFFER));
	ASSERT_GOT(FINISHED);
	ASSERT_REAPS("x");
}

TEST_F(fault, next_parcel)
{
	int port = PORT_OPEN(self->fd, .write_what = 'a');
	struct msgqueue_next next;

	ASSERT_EQ(32, write(port, "thirty-one bytes and then a NUL", 32));
	ASSERT_REFUSED(EFAULT, COMMAND(self->fd, NEXT, next, .parcels_size = self->page,
				       .parcels = address_of(self->edge - 8 * variant->good)));
	ASSERT_EQ(MSGQUEUE_GOT_MESSAGE, raw_next(self->fd, 0, &next));
	ASSERT_STREQ("thirty-one bytes and then a NUL", (const char *)(parcel_of(&next) + 1));
}

TEST_F(fault, reap)
{
	struct msgqueue_msg *last_good = (struct msgqueue_msg *)self->edge - 1;
	int reaped;

	ASSERT_SENT("aaa", .release = 1);
	ASSERT_EQ(3, REMOVE(self->fd, .by = 0));
	ASSERT_REFUSED(EFAULT, raw_reap(self->fd, TICKET, BAD_BUFFER, 3));

	/* A short count would claim that none are left. */
	reaped = raw_reap(self->fd, TICKET, last_good, 3);
	ASSERT_EQ(-EFAULT, reaped);
	ASSERT_REAPS("aaa");
}

TEST_F(fault, barrier_post)
{
	ASSERT_REFUSED(EFAULT, raw_ioctl(self->fd, MSGQUEUE_IOC_BARRIER_POST, BAD_BUFFER));
	ASSERT_SENT("a");
	ASSERT_DRAINS("a");
}

TEST_F(fault, dump)
{
	ASSERT_SENT("ab");
	ASSERT_REFUSED(EFAULT, raw_ioctl(self->fd, MSGQUEUE_IOC_DUMP, BAD_BUFFER));
	ASSERT_REFUSED(EFAULT, COMMAND(self->fd, DUMP, dump, .entries = address_of(BAD_BUFFER),
				       .max_entries = 2));
	ASSERT_REFUSED(EFAULT, COMMAND(self->fd, DUMP, dump, .targets = address_of(BAD_BUFFER),
				       .max_targets = 2));
	ASSERT_DRAINS("ab");
}

MANUAL_FIXTURE(unreadable)

TEST_F(unreadable, argument)
{
	ASSERT_SENT("a");
	for (size_t i = 0; i < ARRAY_SIZE(owner_commands); i++)
		ASSERT_REFUSED(EFAULT, raw_ioctl(self->fd, owner_commands[i], NULL));
}

TEST_F(unreadable, letter)
{
	const struct msgqueue_letter letters[] = { { .what = 'a' }, { .what = 'x', .size = 1 } };
	int port = PORT_OPEN(self->fd, .max_messages = 2, .flags = MSGQUEUE_PORT_NONBLOCK);
	void *forbidden = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	ASSERT_REFUSED(EFAULT, raw_ioctl(port, MSGQUEUE_IOC_PORT_SEND, NULL));
	ASSERT_REFUSED(EFAULT, raw_port_batch(port, NULL, 1, 0));
	ASSERT_REFUSED(EFAULT, raw_port_batch(port, &letters[1], 1, 0));
	ASSERT_REFUSED(EFAULT, or_errno(write(port, forbidden, 1)));
	ASSERT_EQ(1, raw_port_batch(port, letters, 2, 0));
	ASSERT_DRAINS("a");
	ASSERT_EQ(1, raw_port_send(port, 'b', 1, 0));
	ASSERT_EQ(1, raw_port_send(port, 'c', 1, 0));
	ASSERT_DRAINS("bc");
}

TEST_F(unreadable, letters_pin_no_memory_beyond_the_quota)
{
	const struct msgqueue_letter letters[] = { {}, { .size = MSGQUEUE_PORT_MAX_SIZE } };
	int port = PORT_OPEN(self->fd, .flags = MSGQUEUE_PORT_NONBLOCK);

	for (int i = 0; i < 100; i++) {
		ASSERT_EQ(1, raw_port_batch(port, letters, 2, 0));
	}
	ASSERT_GT(2 * MSGQUEUE_PORT_DEFAULT_BYTES, raw_status(self->fd).memory);
}

TEST_F(unreadable, kernel_address)
{
	const __u64 kernel = 0xffff888000000000;

	ASSERT_SENT("a", .release = 1);
	ASSERT_REFUSED(EFAULT, COMMAND(self->fd, DUMP, dump, .entries = kernel, .max_entries = 1));
	ASSERT_EQ(1, REMOVE(self->fd, .by = 0));
	ASSERT_REFUSED(EFAULT, COMMAND(self->fd, REAP, reap, TICKET, .msgs = kernel, .count = 1));
	ASSERT_REAPS("a");
}

TEST_HARNESS_MAIN
