// SPDX-License-Identifier: GPL-2.0
/* Which message comes next: time order, barriers and periodic messages. */
#include "fixture.h"

MANUAL_FIXTURE(order)

TEST_F(order, every_field_is_carried)
{
	struct msgqueue_enqueue sent = { .msg = {
						 .when = EPOCH - 1,
						 .target = 1,
						 .flags = MSGQUEUE_MSG_ABSOLUTE |
							  MSGQUEUE_MSG_ASYNC |
							  MSGQUEUE_MSG_USER_BITS,
						 .what = INT32_MIN,
						 .arg1 = -2,
						 .arg2 = INT32_MAX,
						 .source = -4,
						 .callback = 0xfedcba9876543210,
						 .data = 0x0123456789abcdef,
						 .token = UINT64_MAX,
						 .release = 1ULL << 63,
					 } };
	struct msgqueue_next next;

	ASSERT_EQ(0, raw_ioctl(self->fd, MSGQUEUE_IOC_ENQUEUE, &sent));
	ASSERT_EQ(MSGQUEUE_GOT_MESSAGE, raw_next(self->fd, 0, &next));
	sent.msg.flags &= ~MSGQUEUE_MSG_ABSOLUTE;
	ASSERT_SAME_BYTES(sent.msg, next.msg);
	ASSERT_EQ(EPOCH, next.now);
	ASSERT_GOT(NOTHING);
	ASSERT_REAPS("");
}

TEST_F(order, by_time_then_by_arrival)
{
	ASSERT_SENT("e", .when = 30);
	ASSERT_SENT("a", .when = 10, .target = 1);
	ASSERT_SENT("f", .when = 30, .flags = MSGQUEUE_MSG_ASYNC);
	ASSERT_SENT("d", .when = 20);
	ASSERT_SENT("b", .when = 10, .flags = MSGQUEUE_MSG_ASYNC);
	ASSERT_SENT("g", .when = 30, .target = 1);
	ASSERT_SENT("c", .when = 10);
	ASSERT_EQ(0, raw_set_clock(self->fd, EPOCH + 30));
	ASSERT_DRAINS("abcdefg");
}

TEST_F(order, many_ties_are_stable)
{
	const int count = 3000;
	struct msgqueue_next next;
	__s64 last = -1;

	for (int i = 0; i < count; i++) {
		ASSERT_EQ(0, SEND_AT(self->fd, 1 + i * 7919 % 31, .what = i, .target = i % 2));
	}
	for (int i = 0; i < count; i++) {
		ASSERT_EQ(MSGQUEUE_GOT_MESSAGE, raw_next(self->fd, 0, &next));
		ASSERT_LT(last, next.msg.when * count + next.msg.what);
		last = next.msg.when * count + next.msg.what;
	}
	ASSERT_GOT(NOTHING);
}

TEST_F(order, not_a_nanosecond_early)
{
	const struct msgqueue_msg only_the_time = { .when = EPOCH + 100 };
	struct msgqueue_next next;

	ASSERT_SENT("a", .when = 100, .data = 1);
	ASSERT_EQ(0, raw_set_clock(self->fd, EPOCH + 99));
	ASSERT_EQ(MSGQUEUE_GOT_NOTHING, raw_next(self->fd, 0, &next));
	ASSERT_SAME_BYTES(only_the_time, next.msg);
	ASSERT_EQ(EPOCH + 99, next.now);
	ASSERT_EQ(0, raw_set_clock(self->fd, EPOCH + 100));
	ASSERT_DRAINS("a");
}

TEST_F(order, negative_delay_is_zero)
{
	ASSERT_SENT("a");
	ASSERT_SENT("b", .when = -1);
	ASSERT_SENT("c", .when = INT64_MIN);
	ASSERT_SENT("d");
	ASSERT_DRAINS("abcd");
}

TEST_F(order, past_time_overtakes)
{
	ASSERT_SENT("c");
	ASSERT_EQ(0, SEND_AT(self->fd, EPOCH - 1, .what = 'b'));
	ASSERT_EQ(0, SEND_AT(self->fd, 1, .what = 'a'));
	ASSERT_EQ(0, SEND_AT(self->fd, EPOCH, .what = 'd'));
	ASSERT_DRAINS("abcd");
}

TEST_F(order, front_is_newest_first)
{
	ASSERT_EQ(0, SEND_AT(self->fd, 1, .what = 'd'));
	ASSERT_SENT("c", .flags = MSGQUEUE_MSG_ABSOLUTE);
	ASSERT_SENT("b", .flags = MSGQUEUE_MSG_ABSOLUTE | MSGQUEUE_MSG_ASYNC);
	ASSERT_SENT("a", .flags = MSGQUEUE_MSG_ABSOLUTE);
	ASSERT_DRAINS("abcd");
}

TEST_F(order, delay_saturates_and_forever_never_comes)
{
	struct msgqueue_next next;

	ASSERT_SENT("x", .when = MSGQUEUE_FOREVER);
	ASSERT_SENT("y", .when = MSGQUEUE_FOREVER - EPOCH + 1);
	ASSERT_EQ(0, SEND_AT(self->fd, MSGQUEUE_FOREVER, .what = 'z'));
	ASSERT_EQ(0, SEND_AT(self->fd, MSGQUEUE_FOREVER - 1, .what = 'a'));
	ASSERT_EQ(0, raw_set_clock(self->fd, MSGQUEUE_FOREVER - 1));
	ASSERT_DRAINS("a");
	ASSERT_EQ(MSGQUEUE_GOT_NOTHING, raw_next(self->fd, 0, &next));
	ASSERT_EQ(MSGQUEUE_FOREVER, next.msg.when);
	ASSERT_EQ(3, raw_status(self->fd).pending);
}

TEST_F(order, delay_counts_from_the_manual_clock)
{
	struct msgqueue_next next;

	ASSERT_EQ(0, raw_set_clock(self->fd, EPOCH));
	ASSERT_EQ(0, raw_set_clock(self->fd, HOUR));
	ASSERT_SENT("a", .when = 5);
	ASSERT_EQ(MSGQUEUE_GOT_NOTHING, raw_next(self->fd, 0, &next));
	ASSERT_EQ(HOUR + 5, next.msg.when);
}

TEST_F(order, peek_takes_nothing)
{
	struct msgqueue_next peeked, taken;

	ASSERT_SENT("ab", .data = 7);
	ASSERT_EQ(MSGQUEUE_GOT_MESSAGE, raw_next(self->fd, MSGQUEUE_NEXT_PEEK, &peeked));
	ASSERT_EQ(2, raw_status(self->fd).pending);
	ASSERT_EQ(0, raw_status(self->fd).dispatched);
	ASSERT_EQ(MSGQUEUE_GOT_MESSAGE, raw_next(self->fd, 0, &taken));
	ASSERT_SAME_BYTES(peeked.msg, taken.msg);
	ASSERT_DRAINS("b");
	ASSERT_EQ(MSGQUEUE_GOT_NOTHING, raw_next(self->fd, MSGQUEUE_NEXT_PEEK, &peeked));
}

TEST_F(order, staying_awake_keeps_the_order)
{
	struct msgqueue_next next;

	ASSERT_SENT("acd");
	ASSERT_EQ(MSGQUEUE_GOT_MESSAGE, raw_next(self->fd, MSGQUEUE_NEXT_STAY_AWAKE, &next));
	ASSERT_EQ('a', next.msg.what);
	ASSERT_EQ(0, SEND_AT(self->fd, 0, .what = 'b'));
	ASSERT_DRAINS("bcd");
}

MANUAL_FIXTURE(barrier)

TEST_F(barrier, holds_what_is_behind_it)
{
	const struct msgqueue_msg never = { .when = MSGQUEUE_FOREVER };
	struct msgqueue_next next;
	__s64 token;

	ASSERT_SENT("a");
	ASSERT_SENT("z", .when = 1);
	token = raw_barrier(self->fd, 0);
	ASSERT_SENT("x");
	ASSERT_SENT("y", .target = 1);
	ASSERT_EQ(0, SEND_AT(self->fd, EPOCH - 1, .what = 'b'));
	ASSERT_EQ(0, raw_set_clock(self->fd, HOUR));
	ASSERT_DRAINS("ba");
	ASSERT_EQ(MSGQUEUE_GOT_HELD, raw_next(self->fd, 0, &next));
	ASSERT_SAME_BYTES(never, next.msg);
	ASSERT_EQ(0, raw_unbarrier(self->fd, 0, token));
	ASSERT_DRAINS("xyz");
	ASSERT_GOT(NOTHING);
}

TEST_F(barrier, async_passes_when_due)
{
	struct msgqueue_next next;

	ASSERT_LT(0, raw_barrier(self->fd, 0));
	ASSERT_SENT("x");
	ASSERT_LT(0, raw_barrier(self->fd, 1));
	ASSERT_SENT("c", .flags = MSGQUEUE_MSG_ASYNC, .when = 10);
	ASSERT_SENT("y", .when = 5);
	ASSERT_SENT("ab", .flags = MSGQUEUE_MSG_ASYNC);
	ASSERT_DRAINS("ab");
	ASSERT_EQ(MSGQUEUE_GOT_HELD, raw_next(self->fd, 0, &next));
	ASSERT_EQ(EPOCH + 10, next.msg.when);
	ASSERT_EQ(0, raw_set_clock(self->fd, EPOCH + 10));
	ASSERT_DRAINS("c");
}

TEST_F(barrier, front_passes)
{
	ASSERT_LT(0, raw_barrier(self->fd, 0));
	ASSERT_SENT("x");
	ASSERT_EQ(0, SEND_AT(self->fd, 0, .what = 'a'));
	ASSERT_DRAINS("a");
	ASSERT_GOT(HELD);
}

TEST_F(barrier, several_are_independent)
{
	__s64 tokens[3];

	for (int i = 0; i < 3; i++) {
		tokens[i] = raw_barrier(self->fd, 0);
		ASSERT_EQ(0, SEND(self->fd, .what = 'a' + i));
	}
	ASSERT_EQ(0, raw_unbarrier(self->fd, 0, tokens[1]));
	ASSERT_DRAINS("");
	ASSERT_EQ(0, raw_unbarrier(self->fd, 0, tokens[0]));
	ASSERT_DRAINS("ab");
	ASSERT_EQ(0, raw_unbarrier(self->fd, 0, tokens[2]));
	ASSERT_DRAINS("c");
}

TEST_F(barrier, tokens_are_not_reused)
{
	__s64 tokens[50];

	for (size_t i = 0; i < ARRAY_SIZE(tokens); i++) {
		tokens[i] = raw_barrier(self->fd, 0);
		ASSERT_LT(0, tokens[i]);
		for (size_t j = 0; j < i; j++) {
			ASSERT_NE(tokens[j], tokens[i]);
		}
		ASSERT_EQ(0, raw_unbarrier(self->fd, 0, tokens[i]));
	}
}

MANUAL_FIXTURE(periodic)

TEST_F(periodic, skips_missed_periods_without_drift)
{
	static const struct {
		__s64 now, due;
	} runs[] = { { 5, 5 }, { 17, 15 }, { 65, 25 }, { 75, 75 } };
	struct msgqueue_next next;

	ASSERT_EQ(0, SEND_EVERY(self->fd, 10, .when = 5));
	for (size_t i = 0; i < ARRAY_SIZE(runs); i++) {
		ASSERT_EQ(0, raw_set_clock(self->fd, EPOCH + runs[i].now));
		ASSERT_EQ(MSGQUEUE_GOT_MESSAGE, raw_next(self->fd, 0, &next));
		ASSERT_EQ(EPOCH + runs[i].due, next.msg.when);
		ASSERT_EQ(MSGQUEUE_MSG_PERIODIC, next.msg.flags);
		ASSERT_EQ(i, next.msg.runs);
		ASSERT_GOT(NOTHING);
	}
	ASSERT_EQ(1, raw_status(self->fd).pending);
	ASSERT_EQ(ARRAY_SIZE(runs), raw_status(self->fd).dispatched);
}

TEST_F(periodic, goes_behind_its_new_ties)
{
	ASSERT_EQ(0, SEND_EVERY(self->fd, 10, .what = 'p'));
	ASSERT_SENT("a", .when = 10);
	ASSERT_DRAINS("p");
	ASSERT_SENT("b", .when = 10);
	ASSERT_EQ(0, raw_set_clock(self->fd, EPOCH + 10));
	ASSERT_DRAINS("apb");
}

TEST_F(periodic, is_reaped_once_with_its_runs)
{
	struct msgqueue_msg reaped[2] = {};
	struct msgqueue_next next;

	ASSERT_EQ(0, SEND_EVERY(self->fd, 10, .what = 'p', .release = 1));
	ASSERT_EQ(MSGQUEUE_GOT_MESSAGE, raw_next(self->fd, MSGQUEUE_NEXT_PEEK, &next));
	ASSERT_DRAINS("p");
	ASSERT_EQ(1, REMOVE(self->fd, .by = MSGQUEUE_BY_WHAT, .what = 'p'));
	ASSERT_EQ(1, raw_reap(self->fd, TICKET, reaped, 2));
	ASSERT_EQ(1, reaped[0].runs);
	ASSERT_EQ(MSGQUEUE_MSG_PERIODIC, reaped[0].flags);
	ASSERT_EQ(0, raw_set_clock(self->fd, HOUR));
	ASSERT_DRAINS("");
}

TEST_F(periodic, huge_period_saturates)
{
	ASSERT_EQ(0, SEND_EVERY(self->fd, MSGQUEUE_FOREVER - 1, .what = 'p'));
	ASSERT_DRAINS("p");
	ASSERT_EQ(0, raw_set_clock(self->fd, MSGQUEUE_FOREVER - 1));
	ASSERT_DRAINS("");
	ASSERT_EQ(1, HAS(self->fd, .target = 0));
}

TEST_F(periodic, tiny_period_after_a_long_gap_runs_once)
{
	ASSERT_EQ(0, SEND_EVERY(self->fd, 1, .what = 'p'));
	ASSERT_EQ(0, raw_set_clock(self->fd, 1LL << 62));
	ASSERT_DRAINS("p");
	ASSERT_EQ((1LL << 62) + 1, raw_status(self->fd).next_due);
}

TEST_HARNESS_MAIN
