// SPDX-License-Identifier: GPL-2.0
/* Idle callbacks. */
#include "fixtures.h"

TEST_F(manual, queue_is_idle_unless_its_head_is_due)
{
	EXPECT_EQ(1, msgq_looper_is_idle(self->looper));
	send_after(self->handler, 1, 1);
	EXPECT_EQ(1, msgq_looper_is_idle(self->looper));
	send_now(self->handler, 2);
	EXPECT_EQ(0, msgq_looper_is_idle(self->looper));
	run_for(self->looper, 1);
	EXPECT_EQ(1, msgq_looper_is_idle(self->looper));
	post_barrier(self->handler);
	EXPECT_EQ(0, msgq_looper_is_idle(self->looper));
}

TEST_F(started, queue_is_idle_while_its_last_message_runs)
{
	stall_looper(self->handler, &self->gate);
	EXPECT_EQ(1, msgq_looper_is_idle(self->looper));
}

TEST_F(manual, barrier_puts_off_the_pass)
{
	const int64_t token = post_barrier(self->handler);

	add_idle(self->handler, "idle");
	send_async(self->handler, 1, 0);
	EXPECT_STREQ("1", run_for(self->looper, 10));
	ASSERT_EQ(0, msgq_barrier_remove(self->handler, token));
	EXPECT_STREQ("idle", run_for(self->looper, 0));
}

TEST_F(started, removing_a_barrier_wakes_the_looper_for_its_pass)
{
	const int64_t token = post_barrier(self->handler);

	settle(self->handler);
	await_asleep(self->looper);
	add_idle(self->handler, "idle");
	ASSERT_EQ(0, msgq_barrier_remove(self->handler, token));
	EXPECT_STREQ("idle", await_log(1));
}

TEST_F(manual, one_pass_at_the_start_and_one_after_each_run_of_messages)
{
	add_idle(self->handler, "idle");
	EXPECT_STREQ("idle", run_for(self->looper, 10));
	EXPECT_STREQ("", run_for(self->looper, 10));
	send_now(self->handler, 1);
	send_now(self->handler, 2);
	send_after(self->handler, 3, 5);
	EXPECT_STREQ("1 2 idle 3 idle", run_for(self->looper, 10));
}

TEST_F(prepared, timeouts_wakes_and_fds_earn_no_pass)
{
	const int fd = ready_fd();

	add_idle(self->handler, "idle");
	EXPECT_EQ(MSGQ_POLL_RAN, msgq_looper_poll_once(self->looper, 0));
	EXPECT_EQ(0, msgq_looper_poll_once(self->looper, MSGQ_MS(1)));
	ASSERT_EQ(0, msgq_looper_wake(self->looper));
	ASSERT_EQ(0, msgq_fd_add(self->handler, fd, MSGQ_FD_INPUT, note_fd_once, "fd"));
	EXPECT_STREQ("idle fd", drain(self->looper));
	close(fd);
}

TEST_F(started, callback_added_to_an_idle_looper_waits_for_a_message)
{
	await_asleep(self->looper);
	add_idle(self->handler, "idle");
	ASSERT_EQ(0, msgq_looper_wake(self->looper));
	await_asleep(self->looper);
	send_now(self->handler, 1);
	EXPECT_STREQ("1 idle", await_log(2));
}

TEST_F(manual, pass_is_used_up_with_no_callback_registered)
{
	send_now(self->handler, 1);
	EXPECT_STREQ("1", run_for(self->looper, 0));
	add_idle(self->handler, "idle");
	EXPECT_STREQ("", run_for(self->looper, 10));
}

TEST_F(manual, callbacks_run_in_order_until_they_return_false)
{
	struct msgq_handler *other = create_handler(self->looper, NULL);

	add_idle(self->handler, "a");
	ASSERT_EQ(0, msgq_idle_add(other, note_idle_once, "b"));
	add_idle(self->handler, "c");
	send_after(self->handler, 1, 1);
	EXPECT_STREQ("a b c 1 a c", run_for(self->looper, 1));
	EXPECT_EQ(0, msgq_idle_remove(other, note_idle_once, "b"));
	msgq_handler_destroy(other);
}

static char victim[] = "victim";

static bool rearrange(void *handler)
{
	CHECK_EQ(1, msgq_idle_remove(handler, note_and_stay, victim));
	add_idle(handler, "added");
	send_now(handler, 1);
	return false;
}

TEST_F(manual, pass_skips_removed_and_added_callbacks_and_then_runs_messages)
{
	ASSERT_EQ(0, msgq_idle_add(self->handler, rearrange, self->handler));
	add_idle(self->handler, victim);
	ASSERT_EQ(0, msgq_idle_add(self->handler, note_idle_once, "last"));
	EXPECT_STREQ("last 1 added", run_for(self->looper, 0));
}

static bool quit_when_idle(void *looper)
{
	quit_looper(looper);
	return true;
}

TEST_F(prepared, quit_does_not_cut_the_pass_short)
{
	ASSERT_EQ(0, msgq_idle_add(self->handler, quit_when_idle, self->looper));
	add_idle(self->handler, "last");
	EXPECT_EQ(0, msgq_looper_loop(self->looper));
	EXPECT_STREQ("last", take_log());
}

static bool remove_self(void *handler)
{
	note("%d", msgq_idle_remove(handler, remove_self, handler));
	return true;
}

TEST_F(manual, callback_may_remove_itself)
{
	ASSERT_EQ(0, msgq_idle_add(self->handler, remove_self, self->handler));
	send_after(self->handler, 5, 1);
	EXPECT_STREQ("1 5", run_for(self->looper, 1));
}

TEST_F(manual, removal_takes_the_earliest_registration_only)
{
	struct msgq_handler *other = create_handler(self->looper, NULL);

	add_idle(self->handler, victim);
	add_idle(self->handler, "b");
	add_idle(self->handler, victim);
	EXPECT_STREQ("victim b victim", run_for(self->looper, 0));
	EXPECT_EQ(0, msgq_idle_remove(other, note_and_stay, victim));
	EXPECT_EQ(0, msgq_idle_remove(self->handler, note_idle_once, victim));
	EXPECT_EQ(0, msgq_idle_remove(self->handler, note_and_stay, NULL));
	EXPECT_EQ(1, msgq_idle_remove(self->handler, note_and_stay, victim));
	send_now(self->handler, 1);
	EXPECT_STREQ("1 b victim", run_for(self->looper, 0));
	msgq_handler_destroy(other);
}

static bool block_when_idle(void *gate)
{
	gate_pass(gate);
	return true;
}

TEST_F(started, removal_does_not_wait_for_a_call_under_way)
{
	ASSERT_EQ(0, msgq_idle_add(self->handler, block_when_idle, &self->gate));
	ASSERT_EQ(0, msgq_send(self->handler, MSG(.what = 1)));
	gate_await_arrival(&self->gate);
	EXPECT_EQ(1, msgq_idle_remove(self->handler, block_when_idle, &self->gate));
	EXPECT_EQ(-ETIMEDOUT, msgq_handler_wait(self->handler, 0));
	gate_open(&self->gate);
	settle(self->handler);
	await_asleep(self->looper);
	EXPECT_EQ(1, atomic_load(&self->gate.arrived));
}

TEST_HARNESS_MAIN
