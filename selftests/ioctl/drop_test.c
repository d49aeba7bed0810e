// SPDX-License-Identifier: GPL-2.0
/* Finding and dropping messages, collecting the victims, and the cap. */
#include "fixture.h"

MANUAL_FIXTURE(match)

/* In message i, each MSGQUEUE_BY_* bit of i says that this field is the wanted one. */
static struct msgqueue_enqueue keyed_message(unsigned int i, __u32 target, __u64 callback)
{
	/* The unwanted values differ only in their upper half. */
	const __u64 high = 1ULL << 32;

	return (struct msgqueue_enqueue){ .msg = {
						  .target = target,
						  .arg1 = i,
						  .what = i & MSGQUEUE_BY_WHAT ? 1 : 2,
						  .callback = i & MSGQUEUE_BY_CALLBACK ?
								      callback :
								      callback + high,
						  .data = i & MSGQUEUE_BY_DATA ? 3 : 3 + high,
						  .token = i & MSGQUEUE_BY_TOKEN ? 4 : 4 + high,
					  } };
}

static bool should_match(const struct msgqueue_msg *msg, __u32 by)
{
	if (by & MSGQUEUE_BY_WHAT && !(by & MSGQUEUE_BY_CALLBACK) && msg->callback)
		return false;
	return msg->target == 0 && (msg->arg1 & by) == by;
}

static void check_mask(struct __test_metadata *_metadata, int fd, __u32 by, __u64 callback)
{
	struct msgqueue_match match = { .by = by,
					.what = 1,
					.callback = callback,
					.data = 3,
					.token = 4 };
	struct msgqueue_next next;
	int matching = 0;

	for (unsigned int i = 0; i < 32; i++) {
		struct msgqueue_enqueue enqueue = keyed_message(i % 16, i / 16, callback);

		ASSERT_EQ(0, raw_ioctl(fd, MSGQUEUE_IOC_ENQUEUE, &enqueue));
		matching += should_match(&enqueue.msg, by);
	}
	ASSERT_EQ(matching > 0, raw_ioctl(fd, MSGQUEUE_IOC_HAS, &match));
	ASSERT_EQ(matching, raw_ioctl(fd, MSGQUEUE_IOC_REMOVE, &match));
	ASSERT_EQ(0, raw_ioctl(fd, MSGQUEUE_IOC_HAS, &match));
	for (int i = matching; i < 32; i++) {
		ASSERT_EQ(MSGQUEUE_GOT_MESSAGE, raw_next(fd, 0, &next));
		ASSERT_FALSE(should_match(&next.msg, by));
	}
	ASSERT_EQ(MSGQUEUE_GOT_NOTHING, raw_got(fd));
}

TEST_F(match, every_mask)
{
	for (__u32 by = 0; by < 16; by++) {
		check_mask(_metadata, self->fd, by, 0);
		check_mask(_metadata, self->fd, by, 9);
	}
}

TEST_F(match, follows_sends_and_takes)
{
	for (int round = 0; round < 3; round++) {
		ASSERT_EQ(0, HAS(self->fd, .by = MSGQUEUE_BY_WHAT, .what = 'a'));
		ASSERT_SENT("ab");
		ASSERT_EQ(1, HAS(self->fd, .by = MSGQUEUE_BY_WHAT, .what = 'a'));
		ASSERT_DRAINS("ab");
	}
}

TEST_F(match, sees_held_and_future_messages_but_no_barrier)
{
	__s64 token = raw_barrier(self->fd, 0);

	ASSERT_EQ(0, HAS(self->fd, .by = 0));
	ASSERT_EQ(0, REMOVE(self->fd, .by = MSGQUEUE_BY_TOKEN, .token = token));
	ASSERT_SENT("a");
	ASSERT_SENT("b", .when = MSGQUEUE_FOREVER);
	ASSERT_SENT("c", .flags = MSGQUEUE_MSG_ASYNC);
	ASSERT_EQ(3, REMOVE(self->fd, .by = 0));
	ASSERT_GOT(HELD);
}

TEST_F(match, replace_drops_only_equals)
{
	ASSERT_SENT("a", .data = 1, .release = 1);
	ASSERT_SENT("a", .data = 2, .when = HOUR);
	ASSERT_SENT("b");
	ASSERT_SENT("a", .callback = 1);
	ASSERT_SENT("a", .token = 1);
	ASSERT_SENT("a", .target = 1);
	ASSERT_SENT("c", .flags = MSGQUEUE_MSG_REPLACE);
	ASSERT_EQ(2, SEND(self->fd, .what = 'a', .flags = MSGQUEUE_MSG_REPLACE));
	ASSERT_REAPS("a");
	ASSERT_DRAINS("baaaca");
	ASSERT_EQ(0, raw_status(self->fd).pending);
}

TEST_F(match, unique_refuses_only_equals)
{
	ASSERT_SENT("ab", .flags = MSGQUEUE_MSG_UNIQUE);
	ASSERT_REFUSED(EEXIST,
		       SEND(self->fd, .what = 'a', .flags = MSGQUEUE_MSG_UNIQUE, .data = 1));
	ASSERT_SENT("a", .flags = MSGQUEUE_MSG_UNIQUE, .callback = 1);
	ASSERT_SENT("a", .flags = MSGQUEUE_MSG_UNIQUE, .token = 1);
	ASSERT_SENT("a", .flags = MSGQUEUE_MSG_UNIQUE, .target = 1);
	ASSERT_DRAINS("abaaa");
	ASSERT_SENT("a", .flags = MSGQUEUE_MSG_UNIQUE);
}

TEST_F(match, few_survivors_keep_their_order_but_not_the_memory)
{
	const int count = 20000;
	struct msgqueue_next next;
	__u64 peak;

	for (int i = 0; i < count; i++) {
		ASSERT_EQ(0, SEND(self->fd, .what = i % 100 ? -1 : i, .when = count - i));
	}
	peak = raw_status(self->fd).memory;
	ASSERT_EQ(count / 100 * 99, REMOVE(self->fd, .by = MSGQUEUE_BY_WHAT, .what = -1));
	ASSERT_GOT(NOTHING);
	ASSERT_GT(peak / 4, raw_status(self->fd).memory);

	ASSERT_EQ(0, raw_set_clock(self->fd, HOUR));
	for (int i = count - 100; i >= 0; i -= 100) {
		ASSERT_EQ(1, HAS(self->fd, .by = MSGQUEUE_BY_WHAT, .what = i));
		ASSERT_EQ(MSGQUEUE_GOT_MESSAGE, raw_next(self->fd, 0, &next));
		ASSERT_EQ(i, next.msg.what);
	}
}

MANUAL_FIXTURE(target)

TEST_F(target, takes_its_messages_and_barriers_along)
{
	ASSERT_LT(0, raw_barrier(self->fd, 1));
	ASSERT_SENT("x", .target = 1, .release = 1);
	ASSERT_SENT("a");
	ASSERT_SENT("y", .target = 1, .when = HOUR);
	ASSERT_EQ(2, raw_target_del(self->fd, 1));
	ASSERT_REAPS("x");
	ASSERT_DRAINS("a");
	ASSERT_EQ(0, raw_status(self->fd).pending);
}

TEST_F(target, id_starts_afresh)
{
	__s64 token = raw_barrier(self->fd, 1);

	ASSERT_SENT("x", .target = 1);
	ASSERT_EQ(1, raw_target_del(self->fd, 1));
	ASSERT_REFUSED(ENXIO, SEND(self->fd, .target = 1));
	ASSERT_EQ(0, COMMAND(self->fd, TARGET_ADD, target, .id = 1));
	ASSERT_EQ(0, HAS(self->fd, .target = 1));
	ASSERT_REFUSED(ENOENT, raw_unbarrier(self->fd, 1, token));
	ASSERT_SENT("a", .target = 1);
	ASSERT_DRAINS("a");
}

TEST_F(target, highest_id_works)
{
	const __u32 id = MSGQUEUE_MAX_TARGETS - 1;

	ASSERT_SENT("a");
	ASSERT_EQ(0, COMMAND(self->fd, TARGET_ADD, target, .id = id));
	ASSERT_SENT("b", .target = id);
	ASSERT_REFUSED(ENXIO, SEND(self->fd, .target = id - 1));
	ASSERT_DRAINS("ab");
}

MANUAL_FIXTURE(reap)

TEST_F(reap, returns_the_whole_message)
{
	const struct msgqueue_msg expected = {
		EPOCH + 1, 1, MSGQUEUE_MSG_ASYNC, 0, 2, 3, 4, 5, 6, 7, 8, 9
	};
	struct msgqueue_enqueue enqueue = { .msg = expected };
	struct msgqueue_msg msgs[2], poison;

	enqueue.msg.when = 1;
	ASSERT_EQ(0, raw_ioctl(self->fd, MSGQUEUE_IOC_ENQUEUE, &enqueue));
	ASSERT_EQ(1, REMOVE(self->fd, .target = 1));
	memset(msgs, 0xa5, sizeof(msgs));
	poison = msgs[1];
	ASSERT_EQ(1, raw_reap(self->fd, TICKET, msgs, 2));
	ASSERT_SAME_BYTES(expected, msgs[0]);
	ASSERT_SAME_BYTES(poison, msgs[1]);
	ASSERT_EQ(0, raw_reap(self->fd, TICKET, msgs, 2));
}

TEST_F(reap, tickets_are_separate)
{
	static const __u64 tickets[] = { 0, 1ULL << 32, UINT64_MAX, 0 };

	ASSERT_SENT("abcd", .release = 1);
	for (int i = 0; i < 4; i++) {
		ASSERT_EQ(1, COMMAND(self->fd, REMOVE, match, .by = MSGQUEUE_BY_WHAT,
				     .what = 'a' + i, .ticket = tickets[i]));
	}
	ASSERT_REAPS("");
	ASSERT_STREQ("b", reap_letters(self->fd, tickets[1]));
	ASSERT_STREQ("ad", reap_letters(self->fd, tickets[0]));
	ASSERT_STREQ("c", reap_letters(self->fd, tickets[2]));
}

TEST_F(reap, in_batches_each_once)
{
	struct msgqueue_msg msgs[MSGQUEUE_REAP_MAX] = {};
	bool seen[2 * MSGQUEUE_REAP_MAX + 3] = {};
	int left = ARRAY_SIZE(seen);

	for (int i = 0; i < left; i++) {
		ASSERT_EQ(0, SEND(self->fd, .what = i, .release = 1));
	}
	ASSERT_EQ(left, REMOVE(self->fd, .by = 0));
	while (left) {
		int count = raw_reap(self->fd, TICKET, msgs, MSGQUEUE_REAP_MAX);

		ASSERT_EQ(left < MSGQUEUE_REAP_MAX ? left : MSGQUEUE_REAP_MAX, count);
		for (int i = 0; i < count; i++) {
			ASSERT_FALSE(seen[msgs[i].what]);
			seen[msgs[i].what] = true;
		}
		left -= count;
	}
	ASSERT_REAPS("");
}

QUEUE_FIXTURE(cap, MSGQUEUE_SETUP_MANUAL_CLOCK, 3)

TEST_F(cap, counts_messages_and_barriers)
{
	__s64 token;

	ASSERT_SENT("ab");
	token = raw_barrier(self->fd, 0);
	ASSERT_EQ(0, raw_status(self->fd).room);
	ASSERT_REFUSED(ENOBUFS, SEND(self->fd, .what = 'x'));
	ASSERT_EQ(1, raw_status(self->fd).refused_full);
	ASSERT_REFUSED(ENOBUFS, SEND_AT(self->fd, 0, .what = 'x'));
	ASSERT_REFUSED(ENOBUFS, raw_barrier(self->fd, 0));
	ASSERT_REFUSED(ENOBUFS, PORT_OPEN(self->fd, .target = 0));
	ASSERT_EQ(0, raw_unbarrier(self->fd, 0, token));
	ASSERT_SENT("c");
	ASSERT_GOT(MESSAGE);
	ASSERT_SENT("d");
	ASSERT_DRAINS("bcd");
	ASSERT_EQ(3, raw_status(self->fd).room);
}

TEST_F(cap, counts_victims_until_they_are_reaped)
{
	ASSERT_SENT("ab", .release = 1);
	ASSERT_SENT("c");
	ASSERT_EQ(3, REMOVE(self->fd, .by = 0));
	ASSERT_EQ(1, raw_status(self->fd).room);
	ASSERT_SENT("d");
	ASSERT_REFUSED(ENOBUFS, SEND(self->fd, .what = 'x'));
	ASSERT_REAPS("ab");
	ASSERT_SENT("ef");
}

TEST_F(cap, replace_needs_a_victim)
{
	ASSERT_SENT("a");
	ASSERT_SENT("bc", .release = 1);
	ASSERT_REFUSED(ENOBUFS, SEND(self->fd, .what = 'x', .flags = MSGQUEUE_MSG_REPLACE));
	ASSERT_EQ(1, SEND(self->fd, .what = 'a', .flags = MSGQUEUE_MSG_REPLACE));
	ASSERT_EQ(1, SEND(self->fd, .what = 'b', .flags = MSGQUEUE_MSG_REPLACE));
	ASSERT_EQ(0, raw_status(self->fd).room);
	ASSERT_REAPS("b");
	ASSERT_DRAINS("cab");
}

TEST_F(cap, periodic_message_repeats_when_full)
{
	ASSERT_EQ(0, SEND_EVERY(self->fd, 10, .what = 'p'));
	ASSERT_SENT("xy", .when = HOUR);
	ASSERT_DRAINS("p");
	ASSERT_EQ(0, raw_set_clock(self->fd, EPOCH + 10));
	ASSERT_DRAINS("p");
	ASSERT_EQ(3, raw_quit(self->fd, 0));
}

TEST_HARNESS_MAIN
