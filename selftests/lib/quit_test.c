// SPDX-License-Identifier: GPL-2.0
/* Quitting. */
#include "fixtures.h"

TEST_F(manual, quit_releases_everything_inside_the_call)
{
	send_owned(self->handler, "m", 0);
	post_barrier(self->handler);
	send_owned(self->handler, "m", 0);
	send_owned(self->handler, "m", HOUR);
	EXPECT_EQ(0, msgq_looper_is_quitting(self->looper));
	ASSERT_EQ(0, msgq_looper_quit(self->looper));
	EXPECT_STREQ("~m ~m ~m", take_log());
	EXPECT_EQ(1, msgq_looper_is_quitting(self->looper));
	EXPECT_EQ(0, msgq_looper_pending(self->looper));
	EXPECT_EQ(0, msgq_has(self->handler, NULL, 0));
	EXPECT_STREQ("", run_for(self->looper, HOUR));
}

TEST_F(started, quit_does_not_wait_for_the_running_message)
{
	stall_looper(self->handler, &self->gate);
	send_owned(self->handler, "next", 0);
	ASSERT_EQ(0, msgq_looper_quit(self->looper));
	EXPECT_LT(0, msgq_looper_tid(self->looper));
	gate_open(&self->gate);
	WAIT_UNTIL(msgq_looper_tid(self->looper) == -ESRCH);
	EXPECT_STREQ("~next", take_log());
}

TEST_F(prepared, quit_from_a_callback_drops_what_was_due_with_it)
{
	send_now(self->handler, 1);
	ASSERT_EQ(0, msgq_post(self->handler, quit_looper, self->looper));
	send_owned(self->handler, "next", 0);
	EXPECT_EQ(0, msgq_looper_loop(self->looper));
	EXPECT_STREQ("1 ~next", take_log());
}

TEST_F(manual, safe_quit_runs_exactly_what_is_due)
{
	send_owned(self->handler, "future", 1);
	send_owned(self->handler, "a", 0);
	send_owned(self->handler, "b", 0);
	ASSERT_EQ(0, msgq_looper_quit_safely(self->looper));
	EXPECT_STREQ("~future", take_log());
	EXPECT_EQ(1, msgq_looper_is_quitting(self->looper));
	EXPECT_STREQ("a ~a b ~b", run_for(self->looper, 10));
}

static void expect_sends_refused(void *handler)
{
	const struct msgq_msg msg = { .data = "refused", .release = note_release };

	CHECK_EQ(-ESHUTDOWN, msgq_send(handler, &msg));
	CHECK_EQ(-ESHUTDOWN, msgq_send_delayed(handler, &msg, 1));
	CHECK_EQ(-ESHUTDOWN, msgq_send_at(handler, &msg, 1));
	CHECK_EQ(-ESHUTDOWN, msgq_send_at_front(handler, &msg));
	CHECK_EQ(-ESHUTDOWN, msgq_send_periodic(handler, &msg, 0, 1));
	CHECK_EQ(-ESHUTDOWN, msgq_send(handler, MSG(.what = 1, .flags = MSGQ_REPLACE)));
	CHECK_EQ(-ESHUTDOWN, msgq_post(handler, note_text, "refused"));
	CHECK_EQ(-ESHUTDOWN, msgq_post_delayed(handler, note_text, "refused", 1));
	CHECK_EQ(-ESHUTDOWN, msgq_barrier_post(handler));
	note("checked");
}

TEST_F(manual, sends_after_a_quit_fail_and_stay_the_callers)
{
	ASSERT_EQ(0, msgq_looper_quit(self->looper));
	expect_sends_refused(self->handler);
	EXPECT_STREQ("checked", run_for(self->looper, 10));
}

TEST_F(manual, draining_messages_cannot_send)
{
	ASSERT_EQ(0, msgq_post(self->handler, expect_sends_refused, self->handler));
	send_now(self->handler, 1);
	EXPECT_STREQ("checked 1", finish(self->looper));
}

TEST_F(manual, only_the_first_request_counts)
{
	send_now(self->handler, 1);
	ASSERT_EQ(0, msgq_looper_quit_safely(self->looper));
	EXPECT_EQ(0, msgq_looper_quit(self->looper));
	EXPECT_STREQ("1", finish(self->looper));
	EXPECT_EQ(0, msgq_looper_quit(self->looper));
}

TEST_F(manual, quit_discards_barriers)
{
	const int64_t token = post_barrier(self->handler);

	ASSERT_EQ(0, msgq_looper_quit(self->looper));
	EXPECT_EQ(-ENOENT, msgq_barrier_remove(self->handler, token));
}

TEST_F(manual, safe_quit_releases_held_messages_after_the_rest)
{
	send_now(self->handler, 1);
	post_barrier(self->handler);
	send_owned(self->handler, "held", 0);
	send_async(self->handler, 2, 0);
	EXPECT_STREQ("1 2 ~held", finish(self->looper));
	EXPECT_EQ(0, msgq_looper_pending(self->looper));
}

TEST_F(manual, barriers_and_messages_can_be_removed_during_the_drain)
{
	const int64_t token = post_barrier(self->handler);

	send_now(self->handler, 1);
	send_now(self->handler, 2);
	ASSERT_EQ(0, msgq_looper_quit_safely(self->looper));
	EXPECT_EQ(0, msgq_barrier_remove(self->handler, token));
	EXPECT_EQ(1, msgq_remove(self->handler, MSG(.what = 1), MSGQ_BY_WHAT));
	EXPECT_STREQ("2", finish(self->looper));
}

TEST_F(manual, no_idle_pass_follows_a_quit)
{
	add_idle(self->handler, "idle");
	send_now(self->handler, 1);
	EXPECT_STREQ("1", finish(self->looper));
}

TEST_F(prepared, quit_is_permanent)
{
	ASSERT_EQ(0, msgq_looper_quit(self->looper));
	for (int i = 0; i < 2; i++) {
		EXPECT_EQ(0, msgq_looper_loop(self->looper));
		EXPECT_EQ(MSGQ_POLL_QUIT, msgq_looper_poll_once(self->looper, MSGQ_FOREVER));
	}
}

TEST_F(started, every_send_before_a_safe_quit_runs)
{
	atomic_int ran = 0;

	for (int i = 0; i < 2000; i++) {
		ASSERT_EQ(0, msgq_post(self->handler, count_call, &ran));
	}
	ASSERT_EQ(0, msgq_looper_quit_safely(self->looper));
	ASSERT_EQ(0, msgq_looper_destroy(self->looper));
	self->looper = NULL;
	EXPECT_EQ(2000, atomic_load(&ran));
}

TEST_HARNESS_MAIN
