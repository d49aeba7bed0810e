// SPDX-License-Identifier: GPL-2.0
/* Sync barriers and asynchronous messages. */
#include "fixtures.h"

TEST_F(manual, async_is_not_a_priority)
{
	send_now(self->handler, 1);
	send_async(self->handler, 2, 0);
	send_now(self->handler, 3);
	EXPECT_STREQ("1 2 3", run_for(self->looper, 0));
}

TEST_F(manual, async_handler_marks_all_that_it_sends)
{
	const struct msgq_handler_opts opts = MSGQ_HANDLER_OPTS(.flags = MSGQ_ASYNC,
								.handle = note_what);
	struct msgq_handler *async = create_handler(self->looper, &opts);

	post_barrier(self->handler);
	send_now(self->handler, 9);
	send_now(async, 1);
	ASSERT_EQ(0, msgq_post(async, note_text, "2"));
	send_after(async, 3, 1);
	ASSERT_EQ(0, msgq_send_at(async, MSG(.what = 4), EPOCH + 2));
	ASSERT_EQ(0, msgq_send_periodic(async, MSG(.what = 5), 3, 1));
	EXPECT_STREQ("1 2 3 4 5 5", run_for(self->looper, 4));
	msgq_handler_destroy(async);
}

TEST_F(manual, async_messages_pass_every_barrier_in_order_when_due)
{
	post_barrier(self->handler);
	send_now(self->handler, 9);
	post_barrier(self->handler);
	send_async(self->handler, 3, 10);
	send_async(self->handler, 1, 0);
	send_async(self->handler, 2, 0);
	EXPECT_STREQ("1 2", run_for(self->looper, 9));
	EXPECT_EQ(EPOCH + 10, msgq_looper_next_due(self->looper));
	EXPECT_STREQ("3", run_for(self->looper, 1));
	EXPECT_EQ(MSGQ_FOREVER, msgq_looper_next_due(self->looper));
}

TEST_F(manual, barrier_goes_behind_what_is_due_and_never_expires)
{
	int64_t token;

	send_now(self->handler, 1);
	send_now(self->handler, 2);
	token = post_barrier(self->handler);
	send_now(self->handler, 3);
	EXPECT_STREQ("1 2", run_for(self->looper, 1000 * HOUR));
	ASSERT_EQ(0, msgq_barrier_remove(self->handler, token));
	EXPECT_STREQ("3", run_for(self->looper, 0));
}

TEST_F(manual, barrier_holds_by_time_not_by_call_order)
{
	send_after(self->handler, 8, 1);
	post_barrier(self->handler);
	ASSERT_EQ(0, msgq_send_at(self->handler, MSG(.what = 9), EPOCH));
	ASSERT_EQ(0, msgq_send_at(self->handler, MSG(.what = 1), EPOCH - 1));
	EXPECT_STREQ("1", run_for(self->looper, 10));
}

TEST_F(manual, front_message_passes_a_barrier_that_then_holds_again)
{
	post_barrier(self->handler);
	send_now(self->handler, 9);
	EXPECT_STREQ("", run_for(self->looper, 0));
	ASSERT_EQ(0, msgq_send_at_front(self->handler, MSG(.what = 1)));
	EXPECT_STREQ("1", run_for(self->looper, 10));
}

TEST_F(manual, barriers_are_independent)
{
	int64_t tokens[3];

	for (int i = 0; i < 3; i++) {
		tokens[i] = post_barrier(self->handler);
		send_now(self->handler, i);
	}
	ASSERT_EQ(0, msgq_barrier_remove(self->handler, tokens[1]));
	EXPECT_STREQ("", run_for(self->looper, 0));
	ASSERT_EQ(0, msgq_barrier_remove(self->handler, tokens[0]));
	EXPECT_STREQ("0 1", run_for(self->looper, 0));
	ASSERT_EQ(0, msgq_barrier_remove(self->handler, tokens[2]));
	EXPECT_STREQ("2", run_for(self->looper, 0));
}

TEST_F(manual, held_messages_keep_their_times_and_can_be_removed)
{
	const int64_t token = post_barrier(self->handler);

	send_after(self->handler, 3, 30);
	send_after(self->handler, 2, 20);
	send_after(self->handler, 1, 10);
	EXPECT_STREQ("", run_for(self->looper, 100));
	EXPECT_EQ(1, msgq_has(self->handler, MSG(.what = 2), MSGQ_BY_WHAT));
	EXPECT_EQ(1, msgq_remove(self->handler, MSG(.what = 2), MSGQ_BY_WHAT));
	ASSERT_EQ(0, msgq_barrier_remove(self->handler, token));
	EXPECT_EQ(EPOCH + 10, msgq_looper_next_due(self->looper));
	EXPECT_STREQ("1 3", run_for(self->looper, 0));
}

TEST_F(manual, tokens_are_never_reused)
{
	int64_t tokens[50];

	for (size_t i = 0; i < ARRAY_SIZE(tokens); i++) {
		tokens[i] = post_barrier(self->handler);
		for (size_t old = 0; old < i; old++) {
			ASSERT_NE(tokens[old], tokens[i]);
		}
		ASSERT_EQ(0, msgq_barrier_remove(self->handler, tokens[i]));
	}
}

TEST_F(manual, unknown_or_spent_token_is_refused)
{
	const int64_t spent = post_barrier(self->handler);
	const int64_t live = post_barrier(self->handler);
	const int64_t wrong[] = { spent, 0, -1, live + 1, live + (1LL << 32), INT64_MAX };

	ASSERT_EQ(0, msgq_barrier_remove(self->handler, spent));
	send_now(self->handler, 9);
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++) {
		EXPECT_EQ(-ENOENT, msgq_barrier_remove(self->handler, wrong[i]));
	}
	EXPECT_STREQ("", run_for(self->looper, 0));
}

TEST_F(manual, barrier_holds_every_handler_but_belongs_to_one)
{
	struct msgq_handler *owner = create_handler(self->looper, NULL);
	const int64_t token = post_barrier(owner);

	send_now(self->handler, 1);
	EXPECT_EQ(-ENOENT, msgq_barrier_remove(self->handler, token));
	EXPECT_STREQ("", run_for(self->looper, 0));
	ASSERT_EQ(0, msgq_handler_destroy(owner));
	EXPECT_STREQ("1", run_for(self->looper, 0));
}

TEST_F(manual, barrier_is_not_a_message)
{
	const int64_t token = post_barrier(self->handler);

	EXPECT_EQ(0, msgq_looper_pending(self->looper));
	EXPECT_EQ(0, msgq_has(self->handler, NULL, 0));
	EXPECT_EQ(0, msgq_remove(self->handler, NULL, 0));
	EXPECT_EQ(0, msgq_remove(self->handler, MSG(.what = 0), MSGQ_BY_WHAT));
	EXPECT_EQ(0, msgq_remove(self->handler, MSG(.token = NULL), MSGQ_BY_TOKEN));
	EXPECT_EQ(0, msgq_barrier_remove(self->handler, token));
}

static void lift_barrier(void *token, const struct msgq_msg *msg)
{
	CHECK_EQ(0, msgq_barrier_remove(msg->data, *(int64_t *)token));
	note("frame");
}

TEST_F(manual, held_messages_regain_their_place_when_a_frame_lifts_the_barrier)
{
	int64_t token = post_barrier(self->handler);
	const struct msgq_handler_opts opts =
		MSGQ_HANDLER_OPTS(.flags = MSGQ_ASYNC, .context = &token, .handle = lift_barrier);
	struct msgq_handler *frames = create_handler(self->looper, &opts);

	send_now(self->handler, 1);
	ASSERT_EQ(0, msgq_send(frames, MSG(.data = self->handler)));
	send_async(self->handler, 2, 0);
	EXPECT_STREQ("frame 1 2", run_for(self->looper, 0));
	msgq_handler_destroy(frames);
}

TEST_F(started, barrier_splits_a_burst_exactly)
{
	atomic_int ran = 0;
	int64_t token = 0;

	for (int i = 0; i < 2000; i++) {
		if (i == 700)
			token = post_barrier(self->handler);
		ASSERT_EQ(0, msgq_post(self->handler, count_call, &ran));
	}
	settle(self->handler);
	EXPECT_EQ(700, atomic_load(&ran));
	EXPECT_EQ(0, msgq_barrier_remove(self->handler, token));
	settle(self->handler);
	EXPECT_EQ(2000, atomic_load(&ran));
}

TEST_HARNESS_MAIN
