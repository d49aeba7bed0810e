// SPDX-License-Identifier: GPL-2.0
/* Removing and querying. */
#include "fixtures.h"

static const char red[] = "red", blue[] = "blue";

static void note_twice(void *text)
{
	note("%s%s", (const char *)text, (const char *)text);
}

/* Messages that differ in every way that a mask can tell. */
static void send_assortment(struct msgq_handler *handler)
{
	static const struct msgq_msg assortment[] = {
		{ .what = 0 },
		{ .what = 1, .arg1 = 5, .arg2 = 6 },
		{ .what = 1, .token = red },
		{ .what = 2, .token = red, .data = (void *)blue },
		{ .what = 0, .callback = note_text, .data = (void *)red },
		{ .what = 1, .callback = note_text, .data = (void *)blue, .token = red },
		{ .what = 0, .callback = note_twice, .data = (void *)red, .token = blue },
	};

	for (size_t i = 0; i < ARRAY_SIZE(assortment); i++)
		CHECK_EQ(0, msgq_send(handler, &assortment[i]));
}

/* Checks the query and the count, and returns the log of the survivors. */
static const char *remove_from_assortment(struct msgq_handler *handler, int matches,
					  const struct msgq_msg *like, unsigned int by)
{
	send_assortment(handler);
	CHECK_EQ(matches > 0, msgq_has(handler, like, by));
	CHECK_EQ(matches, msgq_remove(handler, like, by));
	CHECK_EQ(0, msgq_has(handler, like, by));
	return run_for(msgq_handler_looper(handler), 0);
}

#define EXPECT_SURVIVORS(log, matches, by, ...) \
	EXPECT_STREQ(log, remove_from_assortment(self->handler, matches, MSG(__VA_ARGS__), by))

TEST_F(manual, removal_covers_every_state_of_one_handler)
{
	struct msgq_handler *other = create_handler(self->looper, NULL);
	int64_t token;

	send_now(self->handler, 1);
	token = post_barrier(self->handler);
	send_now(self->handler, 1);
	send_async(self->handler, 1, 0);
	send_after(self->handler, 1, 10);
	ASSERT_EQ(0, msgq_send_at_front(self->handler, MSG(.what = 1)));
	send_now(other, 1);
	EXPECT_EQ(5, msgq_remove(self->handler, MSG(.what = 1), MSGQ_BY_WHAT));
	EXPECT_EQ(0, msgq_has(self->handler, NULL, 0));
	EXPECT_EQ(0, msgq_remove(self->handler, NULL, 0));
	ASSERT_EQ(0, msgq_barrier_remove(self->handler, token));
	EXPECT_STREQ("1", run_for(self->looper, 10));
	msgq_handler_destroy(other);
}

TEST_F(manual, null_is_a_value_not_a_wildcard)
{
	EXPECT_SURVIVORS("1 2 blue redred", 3, MSGQ_BY_TOKEN, .token = NULL);
	EXPECT_SURVIVORS("2 red blue redred", 3, MSGQ_BY_DATA, .data = NULL);
	EXPECT_SURVIVORS("red blue redred", 4, MSGQ_BY_CALLBACK, .callback = NULL);
}

TEST_F(manual, by_what_ignores_the_other_fields)
{
	EXPECT_SURVIVORS("0 2 red blue redred", 2, MSGQ_BY_WHAT, .what = 1, .arg1 = 7,
			 .token = blue, .callback = note_twice);
	EXPECT_SURVIVORS("0 1 2 red blue redred", 1, MSGQ_BY_WHAT | MSGQ_BY_TOKEN, .what = 1,
			 .token = red);
	EXPECT_SURVIVORS("0 1 1 2 red blue redred", 0, MSGQ_BY_WHAT, .what = 3);
}

TEST_F(manual, by_callback_takes_any_token_unless_one_is_named)
{
	EXPECT_SURVIVORS("0 1 1 2 redred", 2, MSGQ_BY_CALLBACK, .callback = note_text);
	EXPECT_SURVIVORS("0 1 1 2 red redred", 1, MSGQ_BY_CALLBACK | MSGQ_BY_TOKEN,
			 .callback = note_text, .token = red);
	EXPECT_SURVIVORS("0 1 1 2 blue redred", 1, MSGQ_BY_CALLBACK | MSGQ_BY_DATA,
			 .callback = note_text, .data = (void *)red);
}

TEST_F(manual, by_token_or_by_nothing_takes_tasks_and_messages)
{
	EXPECT_SURVIVORS("0 1 red redred", 3, MSGQ_BY_TOKEN, .token = red);
	EXPECT_SURVIVORS("", 7, 0, .what = 99);
	EXPECT_STREQ("", remove_from_assortment(self->handler, 7, NULL, 0));
}

TEST_F(manual, token_and_data_are_separate)
{
	EXPECT_SURVIVORS("0 1 1 red redred", 2, MSGQ_BY_DATA, .data = (void *)blue);
	EXPECT_SURVIVORS("0 1 1 2 red blue", 1, MSGQ_BY_TOKEN, .token = blue);
}

TEST_F(manual, by_what_spares_tasks_unless_the_callback_is_named)
{
	EXPECT_SURVIVORS("1 1 2 red blue redred", 1, MSGQ_BY_WHAT, .what = 0);
	EXPECT_SURVIVORS("0 1 1 2 red redred", 1, MSGQ_BY_WHAT | MSGQ_BY_CALLBACK, .what = 1,
			 .callback = note_text);
}

TEST_F(manual, tokens_match_by_address)
{
	char also_red[] = "red";

	EXPECT_SURVIVORS("0 1 1 2 red blue redred", 0, MSGQ_BY_TOKEN, .token = also_red);
}

TEST_F(started, running_message_is_neither_seen_nor_waited_for)
{
	stall_looper(self->handler, &self->gate);
	EXPECT_EQ(0, msgq_has(self->handler, NULL, 0));
	EXPECT_EQ(0, msgq_remove(self->handler, NULL, 0));
	EXPECT_EQ(0, msgq_looper_pending(self->looper));
}

TEST_F(started, messages_due_with_the_running_one_can_still_be_removed)
{
	const int64_t token = post_barrier(self->handler);

	ASSERT_EQ(0, msgq_post(self->handler, gate_pass, &self->gate));
	for (int what = 1; what <= 4; what++)
		send_now(self->handler, what);
	ASSERT_EQ(0, msgq_barrier_remove(self->handler, token));
	gate_await_arrival(&self->gate);
	EXPECT_EQ(1, msgq_remove(self->handler, MSG(.what = 1), MSGQ_BY_WHAT));
	EXPECT_EQ(1, msgq_remove(self->handler, MSG(.what = 3), MSGQ_BY_WHAT));
	gate_open(&self->gate);
	EXPECT_STREQ("2 4", await_log(2));
}

TEST_F(manual, large_removal_releases_each_victim_once)
{
	atomic_int released = 0, ran = 0;

	for (int i = 0; i < 3000; i++) {
		ASSERT_EQ(0, msgq_send_delayed(self->handler,
					       MSG(.callback = count_call,
						   .data = i % 3 ? &released : &ran,
						   .token = i % 3 ? red : blue,
						   .release = i % 3 ? count_call : NULL),
					       i % 7));
	}
	EXPECT_EQ(2000, msgq_remove(self->handler, MSG(.token = red), MSGQ_BY_TOKEN));
	EXPECT_EQ(2000, atomic_load(&released));
	EXPECT_EQ(1000, msgq_looper_advance(self->looper, 7));
	EXPECT_EQ(1000, atomic_load(&ran));
	EXPECT_EQ(2000, atomic_load(&released));
}

/* The queue gives memory back after a burst, which may move the survivors. */
TEST_F(manual, survivors_of_a_burst_keep_their_order_and_can_be_found)
{
	atomic_int ran = 0;

	for (int i = 0; i < 10000; i++) {
		if (i % 1000 == 0)
			send_after(self->handler, i / 1000, HOUR - i / 5000);
		ASSERT_EQ(0, msgq_post(self->handler, count_call, &ran));
	}
	EXPECT_EQ(1, msgq_has(self->handler, MSG(.what = 7), MSGQ_BY_WHAT));
	EXPECT_EQ(10000, msgq_looper_advance(self->looper, 1));
	EXPECT_STREQ("", drain(self->looper));
	EXPECT_EQ(1, msgq_remove(self->handler, MSG(.what = 7), MSGQ_BY_WHAT));
	EXPECT_STREQ("5 6 8 9 0 1 2 3 4", run_for(self->looper, HOUR));
}

static void note_pending_and_resend(void *handler)
{
	note("%d", msgq_looper_pending(msgq_handler_looper(handler)));
	send_after(handler, 7, 1);
}

TEST_F(manual, removal_is_complete_before_the_first_release)
{
	const struct msgq_msg msg = { .data = self->handler, .release = note_pending_and_resend };

	for (int i = 0; i < 3; i++) {
		ASSERT_EQ(0, msgq_send(self->handler, &msg));
	}
	EXPECT_EQ(3, msgq_remove(self->handler, NULL, 0));
	EXPECT_STREQ("0 1 2 7 7 7", run_for(self->looper, 1));
}

TEST_HARNESS_MAIN
