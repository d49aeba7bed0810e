// SPDX-License-Identifier: GPL-2.0
/* Each bad argument, with everything else valid, on a queue that has things to lose. */
#include "fixture.h"

#define NO_TARGET 2
#define UNTERMINATED "thirty-two characters and no NUL"

FIXTURE(refusal)
{
	int fd;
	int blank;
	int port;
	__s64 token;
	struct msgqueue_msg msgs[MSGQUEUE_REAP_MAX + 1];
	struct msgqueue_letter letters[MSGQUEUE_SEND_MAX + 1];
};

FIXTURE_SETUP(refusal)
{
	SKIP_WITHOUT_MODULE();
	self->fd = raw_queue(MSGQUEUE_SETUP_MANUAL_CLOCK, 0);
	self->blank = raw_open();
	self->port = PORT_OPEN(self->fd, .max_bytes = 2 * MSGQUEUE_PORT_MAX_SIZE);
	ASSERT_LE(0, self->port);
	ASSERT_SENT("v", .release = 1);
	ASSERT_EQ(1, REMOVE(self->fd, .by = 0));
	ASSERT_SENT("a");
	self->token = raw_barrier(self->fd, 0);
	ASSERT_SENT("b");
}

/* Whatever was refused, the queue still works and the blank file can be set up. */
FIXTURE_TEARDOWN(refusal)
{
	EXPECT_STREQ("v", reap_letters(self->fd, TICKET));
	EXPECT_STREQ("a", raw_drain(self->fd));
	EXPECT_EQ(0, raw_unbarrier(self->fd, 0, self->token));
	EXPECT_STREQ("b", raw_drain(self->fd));
	EXPECT_EQ(0, COMMAND(self->blank, SETUP, setup, .name = "late"));
}

#define REFUSAL(name, error, call)           \
	TEST_F(refusal, name)                \
	{                                    \
		ASSERT_REFUSED(error, call); \
	}

#define ON_QUEUE(...) COMMAND(self->fd, __VA_ARGS__)
#define ON_BLANK(...) COMMAND(self->blank, __VA_ARGS__)

/* clang-format off */
REFUSAL(setup_twice, EBUSY, ON_QUEUE(SETUP, setup, .name = "again"))
REFUSAL(setup_flag, EINVAL, ON_BLANK(SETUP, setup, .flags = 1u << 1))
REFUSAL(setup_name, EINVAL, ON_BLANK(SETUP, setup, .name = UNTERMINATED))
REFUSAL(setup_cap, ERANGE, ON_BLANK(SETUP, setup, .max_pending = UINT32_MAX))

REFUSAL(add_twice, EEXIST, ON_QUEUE(TARGET_ADD, target, .name = "again", .id = 1))
REFUSAL(add_id, EINVAL, ON_QUEUE(TARGET_ADD, target, .id = MSGQUEUE_MAX_TARGETS))
REFUSAL(add_name, EINVAL, ON_QUEUE(TARGET_ADD, target, .id = 2, .name = UNTERMINATED))
REFUSAL(add_reserved, EINVAL, ON_QUEUE(TARGET_ADD, target, .id = 2, .reserved = 1))

REFUSAL(del_target, ENXIO, raw_target_del(self->fd, NO_TARGET))
REFUSAL(del_reserved, EINVAL, ON_QUEUE(TARGET_DEL, target_del, .reserved = 1))

REFUSAL(enqueue_target, ENXIO, SEND(self->fd, .target = NO_TARGET))
REFUSAL(enqueue_huge_target, ENXIO, SEND(self->fd, .target = UINT32_MAX))
REFUSAL(enqueue_runs, EINVAL, SEND(self->fd, .runs = 1))
REFUSAL(enqueue_negative_time, EINVAL, SEND_AT(self->fd, -1, .what = 'x'))
REFUSAL(enqueue_negative_period, EINVAL,
	SEND_EVERY(self->fd, -1, .what = 'a', .flags = MSGQUEUE_MSG_REPLACE))
REFUSAL(enqueue_replace_and_unique, EINVAL,
	SEND(self->fd, .what = 'a', .flags = MSGQUEUE_MSG_REPLACE | MSGQUEUE_MSG_UNIQUE))

REFUSAL(remove_target, ENXIO, REMOVE(self->fd, .target = NO_TARGET))
REFUSAL(remove_mask, EINVAL, REMOVE(self->fd, .by = 1u << 4))
REFUSAL(remove_reserved, EINVAL, REMOVE(self->fd, .reserved = 1))
REFUSAL(has_target, ENXIO, HAS(self->fd, .target = NO_TARGET))
REFUSAL(has_mask, EINVAL, HAS(self->fd, .by = 1u << 31))
REFUSAL(has_reserved, EINVAL, HAS(self->fd, .reserved = 1))

REFUSAL(barrier_target, ENXIO, raw_barrier(self->fd, NO_TARGET))
REFUSAL(barrier_reserved, EINVAL, ON_QUEUE(BARRIER_POST, barrier, .reserved = 1))
REFUSAL(unbarrier_target, ENXIO, raw_unbarrier(self->fd, NO_TARGET, self->token))
REFUSAL(unbarrier_other_target, ENOENT, raw_unbarrier(self->fd, 1, self->token))
REFUSAL(unbarrier_token, ENOENT, raw_unbarrier(self->fd, 0, self->token + (1LL << 32)))
REFUSAL(unbarrier_zero, ENOENT, raw_unbarrier(self->fd, 0, 0))
REFUSAL(unbarrier_reserved, EINVAL,
	ON_QUEUE(BARRIER_REMOVE, barrier, .token = self->token, .reserved = 1))

REFUSAL(quit_flag, EINVAL, raw_quit(self->fd, 1u << 2))
REFUSAL(quit_both, EINVAL, raw_quit(self->fd, MSGQUEUE_QUIT_SAFELY | MSGQUEUE_QUIT_ABORT))
REFUSAL(quit_reserved, EINVAL, ON_QUEUE(QUIT, quit, .reserved = 1))

REFUSAL(next_flag, EINVAL, ON_QUEUE(NEXT, next, .flags = 1u << 3))
REFUSAL(next_alignment, EINVAL,
	ON_QUEUE(NEXT, next, .parcels = address_of(self->msgs) | 4, .parcels_size = 64))

REFUSAL(reap_none, EINVAL, raw_reap(self->fd, TICKET, self->msgs, 0))
REFUSAL(reap_too_many, EINVAL, raw_reap(self->fd, TICKET, self->msgs, MSGQUEUE_REAP_MAX + 1))
REFUSAL(reap_reserved, EINVAL,
	ON_QUEUE(REAP, reap, TICKET, address_of(self->msgs), .count = 1, .reserved = 1))

REFUSAL(clock_backwards, EINVAL, raw_set_clock(self->fd, EPOCH - 1))
REFUSAL(clock_forever, EINVAL, raw_set_clock(self->fd, MSGQUEUE_FOREVER))
REFUSAL(clock_is_real, EOPNOTSUPP, raw_set_clock(raw_queue(0, 0), MSGQUEUE_FOREVER - 1))

REFUSAL(idle_value, EINVAL, raw_want_idle(self->fd, 2))
REFUSAL(idle_reserved, EINVAL, ON_QUEUE(WANT_IDLE, want_idle, .wanted = 1, .reserved = 1))

REFUSAL(dump_reserved, EINVAL, ON_QUEUE(DUMP, dump, .reserved = 1))

REFUSAL(port_target, ENXIO, PORT_OPEN(self->fd, .target = NO_TARGET))
REFUSAL(port_flag, EINVAL, PORT_OPEN(self->fd, .flags = 1u << 2))
REFUSAL(send_flag, EINVAL, raw_port_send(self->port, 'x', 0, 1u << 1))
REFUSAL(send_none, EINVAL, raw_port_batch(self->port, self->letters, 0, 0))
REFUSAL(send_too_many, EINVAL, raw_port_batch(self->port, self->letters, MSGQUEUE_SEND_MAX + 1, 0))
REFUSAL(send_too_big, EMSGSIZE, raw_port_send(self->port, 'x', MSGQUEUE_PORT_MAX_SIZE + 1, 0))
REFUSAL(send_to_a_queue, ENOTTY, raw_port_send(self->fd, 'x', 0, 0))

REFUSAL(unknown_number, ENOTTY, raw_ioctl(self->fd, _IO(MSGQUEUE_IOC_TYPE, 0x7f), self->msgs))
REFUSAL(unknown_size, ENOTTY,
	raw_ioctl(self->fd, MSGQUEUE_IOC_QUIT + (8 << _IOC_SIZESHIFT), self->msgs))
REFUSAL(unknown_type, ENOTTY,
	raw_ioctl(self->fd, MSGQUEUE_IOC_QUIT + (1 << _IOC_TYPESHIFT), self->msgs))
REFUSAL(read_a_queue, EINVAL, or_errno(read(self->fd, self->msgs, sizeof(self->msgs[0]))))
REFUSAL(write_a_queue, EINVAL, or_errno(write(self->fd, self->msgs, sizeof(self->msgs[0]))))

TEST_F(refusal, enqueue_flags_that_are_not_the_senders)
/* clang-format on */
{
	for (__u16 flag = MSGQUEUE_MSG_PERIODIC; !(flag & MSGQUEUE_MSG_USER_BITS); flag <<= 1)
		ASSERT_REFUSED(EINVAL, SEND(self->fd, .flags = flag));
}

TEST_F(refusal, unbarrier_twice)
{
	__s64 token = raw_barrier(self->fd, 0);

	ASSERT_EQ(0, raw_unbarrier(self->fd, 0, token));
	ASSERT_REFUSED(ENOENT, raw_unbarrier(self->fd, 0, token));
}

TEST_F(refusal, anything_before_setup)
{
	for (size_t i = 0; i < ARRAY_SIZE(owner_commands); i++) {
		EXPECT_EQ(-EBADFD, raw_plain_command(self->blank, owner_commands[i]));
	}
	EXPECT_EQ(-EBADFD, raw_plain_command(self->blank, MSGQUEUE_IOC_DUMP));
	EXPECT_EQ(0, raw_poll(self->blank, POLLIN, 0) & POLLIN);
}

TEST_F(refusal, queue_commands_on_a_port)
{
	for (size_t i = 0; i < ARRAY_SIZE(owner_commands); i++)
		ASSERT_REFUSED(ENOTTY, raw_plain_command(self->port, owner_commands[i]));
	ASSERT_REFUSED(ENOTTY, raw_plain_command(self->port, MSGQUEUE_IOC_SETUP));
	ASSERT_REFUSED(ENOTTY, raw_plain_command(self->port, MSGQUEUE_IOC_DUMP));
}

TEST_HARNESS_MAIN
