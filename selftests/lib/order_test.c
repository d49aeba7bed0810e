// SPDX-License-Identifier: GPL-2.0
/* Time and order. */
#include "fixtures.h"

/* Several times what the inbox and the window hold. */
#define BURST 3000

TEST_F(prepared, clock_is_monotonic_nanoseconds)
{
	const int64_t before = real_now();
	const int64_t now = msgq_looper_now(self->looper);

	EXPECT_LE(before, now);
	EXPECT_LE(now, real_now());
}

TEST_F(manual, message_runs_at_its_nanosecond)
{
	run_for(self->looper, 7);
	send_after(self->handler, 1, 1000);
	EXPECT_EQ(EPOCH + 1007, msgq_looper_next_due(self->looper));
	EXPECT_STREQ("", run_for(self->looper, 999));
	EXPECT_STREQ("1", run_for(self->looper, 1));
}

TEST_F(prepared, delay_counts_from_the_send)
{
	const int64_t before = real_now();

	send_after(self->handler, 1, HOUR);
	EXPECT_LE(before + HOUR, msgq_looper_next_due(self->looper));
	EXPECT_GE(real_now() + HOUR, msgq_looper_next_due(self->looper));
}

TEST_F(manual, negative_delay_counts_as_zero)
{
	send_now(self->handler, 1);
	send_after(self->handler, 2, -MSGQ_MS(5));
	send_after(self->handler, 3, INT64_MIN);
	ASSERT_EQ(0, msgq_post_delayed(self->handler, note_text, "4", -1));
	send_now(self->handler, 5);
	EXPECT_STREQ("1 2 3 4 5", run_for(self->looper, 0));
}

TEST_F(manual, messages_run_by_due_time)
{
	send_after(self->handler, 4, 40);
	send_after(self->handler, 2, 20);
	ASSERT_EQ(0, msgq_post_delayed(self->handler, note_text, "3", 30));
	ASSERT_EQ(0, msgq_send_at(self->handler, MSG(.what = 1), EPOCH + 10));
	send_now(self->handler, 0);
	EXPECT_STREQ("0 1 2 3 4", run_for(self->looper, 40));
}

TEST_F(manual, ties_keep_send_order_across_handlers_and_kinds)
{
	struct msgq_handler *other = create_handler(self->looper, NULL);

	send_after(self->handler, 1, 10);
	send_async(other, 2, 10);
	ASSERT_EQ(0, msgq_send_at(self->handler, MSG(.what = 3), EPOCH + 10));
	run_for(self->looper, 4);
	send_after(other, 4, 6);
	send_async(self->handler, 5, 6);
	EXPECT_STREQ("1 2 3 4 5", run_for(self->looper, 6));
	msgq_handler_destroy(other);
}

static void expect_in_sequence(void *next, const struct msgq_msg *msg)
{
	CHECK_EQ(atomic_fetch_add((atomic_int *)next, 1), msg->what);
}

static struct msgq_handler *create_sequence_checker(struct msgq_looper *looper, atomic_int *next)
{
	const struct msgq_handler_opts opts = MSGQ_HANDLER_OPTS(.context = next,
								.handle = expect_in_sequence);

	return create_handler(looper, &opts);
}

TEST_F(manual, scattered_timers_are_sorted)
{
	atomic_int next = 0;
	struct msgq_handler *handler = create_sequence_checker(self->looper, &next);

	/* 1009 and BURST are coprime, so every rank comes up once. */
	for (int i = 0; i < BURST; i++)
		send_after(handler, i * 1009 % BURST, i * 1009 % BURST);
	EXPECT_EQ(BURST, msgq_looper_advance(self->looper, BURST));
	EXPECT_EQ(BURST, atomic_load(&next));
	msgq_handler_destroy(handler);
}

TEST_F(started, burst_from_another_thread_keeps_its_order)
{
	atomic_int next = 0;
	struct msgq_handler *handler = create_sequence_checker(self->looper, &next);

	stall_looper(handler, &self->gate);
	for (int i = 0; i < 2 * BURST; i++) {
		if (i == BURST)
			gate_open(&self->gate);
		send_now(handler, i);
	}
	settle(handler);
	EXPECT_EQ(2 * BURST, atomic_load(&next));
	msgq_handler_destroy(handler);
}

TEST_F(prepared, past_time_overtakes_due_messages)
{
	const int64_t past = real_now() - 1;

	send_now(self->handler, 3);
	ASSERT_EQ(0, msgq_send_at(self->handler, MSG(.what = 2), past));
	ASSERT_EQ(0, msgq_send_at(self->handler, MSG(.what = 1), 1));
	EXPECT_EQ(1, msgq_looper_next_due(self->looper));
	ASSERT_EQ(0, msgq_looper_quit_safely(self->looper));
	ASSERT_EQ(0, msgq_looper_loop(self->looper));
	EXPECT_STREQ("1 2 3", take_log());
}

TEST_F(manual, front_messages_run_first_and_newest_first)
{
	ASSERT_EQ(0, msgq_send_at(self->handler, MSG(.what = 4), 1));
	ASSERT_EQ(0, msgq_send_at_front(self->handler, MSG(.what = 3)));
	ASSERT_EQ(0, msgq_send_at(self->handler, MSG(.what = 2), 0));
	ASSERT_EQ(0, msgq_send_at_front(self->handler, MSG(.what = 1, .flags = MSGQ_ASYNC)));
	EXPECT_EQ(0, msgq_looper_next_due(self->looper));
	EXPECT_STREQ("1 2 3 4", run_for(self->looper, 0));
}

TEST_F(manual, huge_delays_saturate_and_never_run)
{
	send_after(self->handler, 1, MSGQ_FOREVER);
	send_after(self->handler, 2, MSGQ_FOREVER - 1);
	ASSERT_EQ(0, msgq_send_at(self->handler, MSG(.what = 3), MSGQ_FOREVER));
	send_after(self->handler, 4, HOUR);
	EXPECT_STREQ("4", run_for(self->looper, MSGQ_FOREVER));
	EXPECT_LT(EPOCH, msgq_looper_now(self->looper));
	EXPECT_EQ(3, msgq_looper_pending(self->looper));
}

static void send_to_both_ends(void *handler)
{
	send_now(handler, 4);
	CHECK_EQ(0, msgq_send_at_front(handler, MSG(.what = 1)));
	note("sent");
}

TEST_F(manual, next_message_is_chosen_after_each_dispatch)
{
	ASSERT_EQ(0, msgq_post(self->handler, send_to_both_ends, self->handler));
	send_now(self->handler, 2);
	send_now(self->handler, 3);
	EXPECT_STREQ("sent 1 2 3 4", run_for(self->looper, 0));
}

TEST_F(started, front_message_waits_only_for_the_running_one)
{
	stall_looper(self->handler, &self->gate);
	send_now(self->handler, 2);
	ASSERT_EQ(0, msgq_send_at_front(self->handler, MSG(.what = 1)));
	EXPECT_STREQ("", take_log());
	gate_open(&self->gate);
	EXPECT_STREQ("1 2", await_log(2));
}

TEST_F(started, timer_that_fell_due_precedes_a_later_send)
{
	stall_looper(self->handler, &self->gate);
	send_after(self->handler, 1, MSGQ_MS(1));
	sleep_for(MSGQ_MS(2));
	send_now(self->handler, 2);
	gate_open(&self->gate);
	EXPECT_STREQ("1 2", await_log(2));
}

TEST_F(prepared, sends_before_the_loop_are_kept)
{
	send_now(self->handler, 1);
	ASSERT_EQ(0, msgq_post_delayed(self->handler, quit_looper, self->looper, MSGQ_MS(1)));
	EXPECT_STREQ("", take_log());
	EXPECT_EQ(0, msgq_looper_loop(self->looper));
	EXPECT_STREQ("1", take_log());
}

TEST_HARNESS_MAIN
