// SPDX-License-Identifier: GPL-2.0
/* Looking at a queue. Every output starts as poison, and is compared whole. */
#include "fixture.h"

MANUAL_FIXTURE(dump)

TEST_F(dump, of_a_new_queue)
{
	struct msgqueue_setup setup = {
		.name = "thirty-one characters, and a NU",
		.journal = 0x1122334455667788,
		.flags = MSGQUEUE_SETUP_MANUAL_CLOCK,
		.max_pending = 9,
		.features = UINT32_MAX,
	};
	const struct msgqueue_target targets[] = { { "zero", 0, 0 }, { "one", 1, 0 } };
	struct msgqueue_status expected = {
		.journal = setup.journal,
		.now = EPOCH,
		.next_due = MSGQUEUE_FOREVER,
		.oldest = MSGQUEUE_FOREVER,
		.room = 9,
		.max_pending = 9,
		.targets = 2,
		.tid = gettid(),
	};
	__s64 start = monotonic_now();
	int fd = raw_create(&setup);
	struct snapshot seen;

	ASSERT_EQ(9, setup.max_pending);
	ASSERT_EQ(MSGQUEUE_FEATURE_PORTS, setup.features & ~MSGQUEUE_FEATURE_URING);
	ASSERT_EQ(0, take_snapshot(fd, &seen));
	ASSERT_LE(start, seen.status.last_next);
	ASSERT_LE(seen.status.last_next, seen.status.clock);
	ASSERT_LE(seen.status.clock, monotonic_now());
	ASSERT_NE(raw_status(self->fd).id, seen.status.id);
	ASSERT_LT(0, seen.status.memory);
	ASSERT_GE(160 * 1024, seen.status.memory);
	ASSERT_GE(3, seen.status.commands);
	ASSERT_EQ(MSGQUEUE_STATE_MANUAL_CLOCK | MSGQUEUE_STATE_IDLE,
		  seen.status.state & ~MSGQUEUE_STATE_WAITING);

	memcpy(expected.name, setup.name, sizeof(expected.name));
	expected.id = seen.status.id;
	expected.clock = seen.status.clock;
	expected.last_next = seen.status.last_next;
	expected.memory = seen.status.memory;
	expected.commands = seen.status.commands;
	expected.state = seen.status.state;
	ASSERT_SAME_BYTES(expected, seen.status);
	ASSERT_SAME_BYTES(targets, seen.targets);
}

TEST_F(dump, lists_entries_in_a_sortable_order)
{
	struct msgqueue_barrier barrier = { .target = 1, .site = 0xabcdef0123 };
	struct msgqueue_msg expected[] = {
		{ .when = 0, .what = 'a' },
		{ .when = 0, .what = 'b' },
		{ .when = EPOCH, .what = 'c', .data = 5, .release = 6 },
		{ .when = EPOCH, .flags = MSGQUEUE_MSG_BARRIER, .target = 1, .arg1 = gettid() },
		{ .when = EPOCH, .what = 'd', .flags = MSGQUEUE_MSG_ASYNC },
		{ .when = EPOCH + 5, .what = 'e', .flags = MSGQUEUE_MSG_PERIODIC },
	};
	struct snapshot seen;

	ASSERT_EQ(0, SEND_EVERY(self->fd, 77, .what = 'e', .when = 5));
	ASSERT_SENT("c", .data = 5, .release = 6);
	ASSERT_EQ(0, raw_ioctl(self->fd, MSGQUEUE_IOC_BARRIER_POST, &barrier));
	ASSERT_SENT("d", .flags = MSGQUEUE_MSG_ASYNC);
	ASSERT_SENT("ba", .flags = MSGQUEUE_MSG_ABSOLUTE);
	expected[3].token = barrier.token;
	expected[3].callback = barrier.site;

	ASSERT_EQ(0, take_snapshot(self->fd, &seen));
	ASSERT_EQ(ARRAY_SIZE(expected), seen.status.pending);
	ASSERT_EQ(1, seen.status.barriers);
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++) {
		ASSERT_SAME_BYTES(expected[i], seen.entries[i].msg);
		ASSERT_EQ(expected[i].what == 'e' ? 77 : 0, seen.entries[i].period);
	}
	ASSERT_TRUE(is_unchanged(self->fd, &seen));
	ASSERT_DRAINS("abcd");
}

TEST_F(dump, lists_targets_by_id)
{
	const struct msgqueue_target expected[] = { { "one", 1, 0 },
						    { "", 7, 0 },
						    { "far", 900, 0 } };
	struct snapshot seen;

	ASSERT_EQ(0, COMMAND(self->fd, TARGET_ADD, target, .name = "far", .id = 900));
	ASSERT_EQ(0, COMMAND(self->fd, TARGET_ADD, target, .id = 7));
	ASSERT_EQ(0, raw_target_del(self->fd, 0));
	ASSERT_EQ(0, take_snapshot(self->fd, &seen));
	ASSERT_EQ(3, seen.status.targets);
	ASSERT_SAME_BYTES(expected, seen.targets);
}

TEST_F(dump, leaves_short_arrays_alone)
{
	struct snapshot arrays, poison;
	struct msgqueue_dump dump = {
		.entries = address_of(arrays.entries),
		.targets = address_of(arrays.targets),
		.max_entries = 2,
		.max_targets = 1,
	};

	memset(&poison, 0xa5, sizeof(poison));
	arrays = poison;
	ASSERT_SENT("abc");
	ASSERT_EQ(0, raw_ioctl(self->fd, MSGQUEUE_IOC_DUMP, &dump));
	ASSERT_EQ(3, dump.status.pending);
	ASSERT_SAME_BYTES(poison, arrays);

	/* A huge length must cost nothing, and write no more than there is. */
	dump.max_entries = UINT32_MAX;
	ASSERT_EQ(0, raw_ioctl(self->fd, MSGQUEUE_IOC_DUMP, &dump));
	ASSERT_EQ(EPOCH, arrays.entries[2].msg.when);
	ASSERT_SAME_BYTES(poison.entries[3], arrays.entries[3]);
	ASSERT_SAME_BYTES(poison.targets, arrays.targets);
}

TEST_F(dump, counts)
{
	__u64 commands = raw_status(self->fd).commands;
	struct msgqueue_status status;
	struct msgqueue_next next;

	ASSERT_GOT(NOTHING);
	ASSERT_SENT("abcd");
	ASSERT_EQ(1, SEND(self->fd, .what = 'b', .flags = MSGQUEUE_MSG_REPLACE));
	ASSERT_EQ(1, REMOVE(self->fd, .by = MSGQUEUE_BY_WHAT, .what = 'c'));
	ASSERT_EQ(MSGQUEUE_GOT_MESSAGE, raw_next(self->fd, 0, &next));
	ASSERT_EQ(2, raw_quit(self->fd, 0));

	status = raw_status(self->fd);
	ASSERT_EQ(5, status.enqueued);
	ASSERT_EQ(1, status.dispatched);
	ASSERT_EQ(4, status.dropped);
	ASSERT_EQ(commands + 9, status.commands);
	ASSERT_EQ(1, status.wakes);
	ASSERT_EQ(MSGQUEUE_GOT_MESSAGE, status.last_got);
	ASSERT_SAME_BYTES(next.msg, status.last_msg);
}

#define ASSERT_STATE(bits)                                                       \
	ASSERT_EQ(MSGQUEUE_STATE_MANUAL_CLOCK | MSGQUEUE_STATE_STARTED | (bits), \
		  raw_status(self->fd).state)

TEST_F(dump, follows_the_state)
{
	struct msgqueue_next next;

	ASSERT_GOT(NOTHING);
	ASSERT_STATE(MSGQUEUE_STATE_WAITING | MSGQUEUE_STATE_IDLE);
	ASSERT_SENT("ab");
	ASSERT_EQ(MSGQUEUE_GOT_MESSAGE, raw_next(self->fd, MSGQUEUE_NEXT_STAY_AWAKE, &next));
	ASSERT_STATE(0);
	ASSERT_LT(0, raw_barrier(self->fd, 0));
	ASSERT_DRAINS("b");
	ASSERT_STATE(MSGQUEUE_STATE_WAITING | MSGQUEUE_STATE_HELD);
	ASSERT_EQ(0, raw_quit(self->fd, MSGQUEUE_QUIT_SAFELY));
	ASSERT_STATE(MSGQUEUE_STATE_WAITING | MSGQUEUE_STATE_HELD | MSGQUEUE_STATE_QUITTING);
	ASSERT_GOT(FINISHED);
	ASSERT_TRUE(raw_status(self->fd).state & MSGQUEUE_STATE_FINISHED);
}

TEST_F(dump, tells_the_oldest_from_the_next_due)
{
	ASSERT_LT(0, raw_barrier(self->fd, 0));
	ASSERT_EQ(MSGQUEUE_FOREVER, raw_status(self->fd).oldest);
	ASSERT_SENT("x", .when = 5);
	ASSERT_EQ(MSGQUEUE_FOREVER, raw_status(self->fd).next_due);
	ASSERT_SENT("a", .when = 9, .flags = MSGQUEUE_MSG_ASYNC);
	ASSERT_EQ(EPOCH + 5, raw_status(self->fd).oldest);
	ASSERT_EQ(EPOCH + 9, raw_status(self->fd).next_due);
}

TEST_F(dump, fdinfo_has_a_summary_that_a_name_cannot_forge)
{
	struct msgqueue_setup setup = { .name = "x\npending:\t99\n\033[2J" };
	int fd = raw_create(&setup);
	char text[4096] = {};

	ASSERT_EQ(0, SEND(fd, .when = HOUR));
	snprintf(text, sizeof(text), "/proc/self/fdinfo/%d", fd);
	ASSERT_LT(0, read(open(text, O_RDONLY), text, sizeof(text) - 1));
	ASSERT_NE(NULL, strstr(text, "pending:\t1\n"));
	ASSERT_EQ(NULL, strstr(text, "\npending:\t99"));
	ASSERT_EQ(NULL, strchr(text, '\033'));
}

TEST_HARNESS_MAIN
