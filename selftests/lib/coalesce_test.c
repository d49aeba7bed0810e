// SPDX-License-Identifier: GPL-2.0
/* MSGQ_REPLACE and MSGQ_UNIQUE. */
#include "fixtures.h"

static int send_text(struct msgq_handler *handler, char *text, uint32_t flags, int64_t delay)
{
	return msgq_send_delayed(handler,
				 MSG(.flags = flags, .callback = note_text, .data = text,
				     .release = note_release),
				 delay);
}

TEST_F(manual, replace_drops_every_equal_inside_the_send)
{
	const int64_t token = post_barrier(self->handler);

	ASSERT_EQ(0, send_text(self->handler, "old", 0, 0));
	ASSERT_EQ(0, send_text(self->handler, "old", MSGQ_ASYNC, 10));
	ASSERT_EQ(0, send_text(self->handler, "new", MSGQ_REPLACE, 0));
	EXPECT_STREQ("~old ~old", take_log());
	ASSERT_EQ(0, msgq_barrier_remove(self->handler, token));
	EXPECT_STREQ("new ~new", run_for(self->looper, 10));
}

TEST_F(manual, replacement_takes_its_own_place_and_time)
{
	send_now(self->handler, 1);
	send_now(self->handler, 2);
	send_after(self->handler, 3, 10);
	ASSERT_EQ(0, msgq_send(self->handler, MSG(.what = 1, .flags = MSGQ_REPLACE)));
	ASSERT_EQ(0, msgq_send_delayed(self->handler, MSG(.what = 3, .flags = MSGQ_REPLACE), 20));
	EXPECT_STREQ("2 1", run_for(self->looper, 19));
	EXPECT_STREQ("3", run_for(self->looper, 1));
}

TEST_F(manual, equal_means_same_handler_what_callback_and_token)
{
	static const uint32_t flags[] = { MSGQ_REPLACE, MSGQ_UNIQUE };
	struct msgq_handler *other = create_handler(self->looper, NULL);

	for (size_t i = 0; i < ARRAY_SIZE(flags); i++) {
		send_now(other, 1);
		send_now(self->handler, 2);
		ASSERT_EQ(0, msgq_send(self->handler, MSG(.what = 1, .token = other)));
		ASSERT_EQ(0, msgq_send(self->handler,
				       MSG(.what = 1, .callback = note_text, .data = "task")));
		EXPECT_EQ(0, msgq_send(self->handler, MSG(.what = 1, .flags = flags[i])));
		EXPECT_STREQ("1 2 1 task 1", run_for(self->looper, 0));
	}
	msgq_handler_destroy(other);
}

TEST_F(started, replace_on_a_sleeping_looper_releases_inside_the_send)
{
	ASSERT_EQ(0, send_text(self->handler, "a", MSGQ_REPLACE, HOUR));
	await_asleep(self->looper);
	ASSERT_EQ(0, send_text(self->handler, "b", MSGQ_REPLACE, 2 * HOUR));
	EXPECT_STREQ("~a", take_log());
	EXPECT_EQ(1, msgq_looper_pending(self->looper));
}

TEST_F(started, replaced_deadline_moves_both_ways)
{
	const struct msgq_msg timeout = { .what = 1, .flags = MSGQ_REPLACE };

	await_asleep(self->looper);
	for (int i = 1; i <= 600; i++) {
		ASSERT_EQ(0, msgq_send_delayed(self->handler, &timeout, i * HOUR));
	}
	EXPECT_EQ(1, msgq_looper_pending(self->looper));
	EXPECT_LT(real_now() + 599 * HOUR, msgq_looper_next_due(self->looper));
	ASSERT_EQ(0, msgq_send_delayed(self->handler, &timeout, MSGQ_MS(1)));
	EXPECT_STREQ("1", await_log(1));
	EXPECT_EQ(0, msgq_looper_pending(self->looper));
}

TEST_F(manual, unique_is_refused_while_an_equal_is_pending)
{
	ASSERT_EQ(0, send_text(self->handler, "first", 0, 10));
	EXPECT_EQ(-EEXIST, send_text(self->handler, "second", MSGQ_UNIQUE, 0));
	EXPECT_STREQ("", run_for(self->looper, 9));
	EXPECT_STREQ("first ~first", run_for(self->looper, 1));
	EXPECT_EQ(0, send_text(self->handler, "third", MSGQ_UNIQUE, 0));
	EXPECT_STREQ("third ~third", run_for(self->looper, 0));
}

TEST_F(manual, every_kind_of_send_honours_both_flags)
{
	const struct msgq_msg unique = { .what = 1, .arg1 = 1, .flags = MSGQ_UNIQUE };
	const struct msgq_msg replace = { .what = 1, .arg2 = 2, .flags = MSGQ_REPLACE };

	send_now(self->handler, 1);
	EXPECT_EQ(-EEXIST, msgq_send(self->handler, &unique));
	EXPECT_EQ(-EEXIST, msgq_send_at(self->handler, &unique, EPOCH));
	EXPECT_EQ(-EEXIST, msgq_send_at_front(self->handler, &unique));
	EXPECT_EQ(-EEXIST, msgq_send_periodic(self->handler, &unique, 0, 1));
	EXPECT_EQ(0, msgq_send_periodic(self->handler, &replace, 0, 1));
	EXPECT_EQ(0, msgq_send_at(self->handler, &replace, EPOCH));
	EXPECT_EQ(0, msgq_send_at_front(self->handler, &replace));
	EXPECT_STREQ("1", run_for(self->looper, 5));
}

TEST_F(started, running_message_is_not_an_equal)
{
	struct msgq_msg again = { .flags = MSGQ_UNIQUE,
				  .callback = gate_pass,
				  .data = &self->gate };

	stall_looper(self->handler, &self->gate);
	EXPECT_EQ(0, msgq_send(self->handler, &again));
	EXPECT_EQ(-EEXIST, msgq_send(self->handler, &again));
	again.flags = MSGQ_REPLACE;
	EXPECT_EQ(0, msgq_send(self->handler, &again));
	gate_open(&self->gate);
	settle(self->handler);
	EXPECT_EQ(2, atomic_load(&self->gate.arrived));
}

TEST_HARNESS_MAIN
