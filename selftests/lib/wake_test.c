// SPDX-License-Identifier: GPL-2.0
/* Sleeping and waking. */
#include <signal.h>

#include "fixtures.h"

#define NUDGES 20

static long count_sleeps(struct msgq_looper *looper)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/self/task/%d/status", msgq_looper_tid(looper));
	return read_field(path, "voluntary_ctxt_switches:");
}

/*
 * Whether nudge() wakes a sleeping looper. A thread shows as blocked just before
 * its sleep is counted, so a single extra sleep proves nothing.
 */
static bool is_woken_by(void (*nudge)(struct msgq_handler *, int), struct msgq_handler *handler)
{
	struct msgq_looper *looper = msgq_handler_looper(handler);
	long before;

	await_asleep(looper);
	before = count_sleeps(looper);
	for (int i = 0; i < NUDGES; i++) {
		nudge(handler, i);
		await_asleep(looper);
	}
	return count_sleeps(looper) - before > NUDGES / 4;
}

static void let_time_pass(struct msgq_handler *handler UNUSED, int round UNUSED)
{
	sleep_for(MSGQ_MS(2));
}

static void run_a_message(struct msgq_handler *handler, int round UNUSED)
{
	settle(handler);
}

TEST_F(started, looper_sleeps_until_it_has_work)
{
	EXPECT_FALSE(is_woken_by(let_time_pass, self->handler));
	EXPECT_TRUE(is_woken_by(run_a_message, self->handler));
}

static void send_earlier_timer(struct msgq_handler *handler, int round)
{
	send_after(handler, 0, (NUDGES - round) * HOUR);
}

TEST_F(started, earlier_deadline_does_not_wake_the_thread)
{
	EXPECT_FALSE(is_woken_by(send_earlier_timer, self->handler));
}

TEST_F(started, held_send_does_not_wake_the_thread)
{
	post_barrier(self->handler);
	EXPECT_FALSE(is_woken_by(send_now, self->handler));
	EXPECT_STREQ("", take_log());
}

static bool stay_idle(void *data UNUSED)
{
	return true;
}

static void change_without_work(struct msgq_handler *handler, int round)
{
	send_after(handler, round, HOUR);
	CHECK_EQ(1, msgq_remove(handler, NULL, 0));
	CHECK_EQ(0, msgq_barrier_remove(handler, post_barrier(handler)));
	CHECK_EQ(0, msgq_idle_add(handler, stay_idle, NULL));
}

TEST_F(started, changes_that_bring_no_work_do_not_wake_the_thread)
{
	EXPECT_FALSE(is_woken_by(change_without_work, self->handler));
}

TEST_F(started, no_wake_is_lost_as_the_looper_goes_to_sleep)
{
	atomic_int ran = 0;

	for (int i = 1; i <= 500; i++) {
		const int64_t send_time = real_now() + MSGQ_US(i % 50);

		while (real_now() < send_time)
			;
		ASSERT_EQ(0, msgq_post_delayed(self->handler, count_call, &ran, i % 2 * 1000));
		while (ran < i && real_now() < send_time + MSGQ_US(200))
			;
		WAIT_UNTIL(ran == i);
	}
}

TEST_F(started, spurious_wake_dispatches_nothing)
{
	send_after(self->handler, 9, HOUR);
	await_asleep(self->looper);
	ASSERT_EQ(0, msgq_looper_wake(self->looper));
	await_asleep(self->looper);
	send_now(self->handler, 1);
	EXPECT_STREQ("1", await_log(1));
}

TEST_F(started, new_head_shortens_the_sleep)
{
	send_after(self->handler, 9, HOUR);
	await_asleep(self->looper);
	send_after(self->handler, 1, MSGQ_MS(2));
	EXPECT_STREQ("1", await_log(1));
	await_asleep(self->looper);
	ASSERT_EQ(0, msgq_send_at_front(self->handler, MSG(.what = 2)));
	EXPECT_STREQ("2", await_log(1));
}

TEST_F(started, async_send_wakes_a_looper_behind_a_barrier)
{
	post_barrier(self->handler);
	send_now(self->handler, 9);
	send_async(self->handler, 8, HOUR);
	await_asleep(self->looper);
	send_async(self->handler, 1, 0);
	EXPECT_STREQ("1", await_log(1));
	await_asleep(self->looper);
	send_async(self->handler, 2, MSGQ_MS(2));
	EXPECT_STREQ("2", await_log(1));
}

TEST_F(started, timer_behind_a_removed_one_still_fires)
{
	const int64_t token = post_barrier(self->handler);

	send_after(self->handler, 9, MSGQ_MS(5));
	send_async(self->handler, 1, MSGQ_MS(10));
	EXPECT_EQ(1, msgq_remove(self->handler, MSG(.what = 9), MSGQ_BY_WHAT));
	EXPECT_EQ(0, msgq_barrier_remove(self->handler, token));
	EXPECT_STREQ("1", await_log(1));
}

TEST_F(started, removing_the_head_barrier_wakes_the_looper)
{
	const int64_t token = post_barrier(self->handler);

	send_now(self->handler, 1);
	await_asleep(self->looper);
	ASSERT_EQ(0, msgq_barrier_remove(self->handler, token));
	EXPECT_STREQ("1", await_log(1));
}

TEST_F(started, quit_wakes_the_looper)
{
	await_asleep(self->looper);
	ASSERT_EQ(0, msgq_looper_quit(self->looper));
	WAIT_UNTIL(msgq_looper_tid(self->looper) == -ESRCH);
}

TEST_F(started, safe_quit_wakes_a_looper_behind_a_barrier)
{
	post_barrier(self->handler);
	send_owned(self->handler, "held", 0);
	await_asleep(self->looper);
	ASSERT_EQ(0, msgq_looper_quit_safely(self->looper));
	WAIT_UNTIL(msgq_looper_tid(self->looper) == -ESRCH);
	EXPECT_STREQ("~held", take_log());
}

TEST_F(prepared, is_not_polling_outside_the_loop)
{
	EXPECT_EQ(0, msgq_looper_is_polling(self->looper));
	EXPECT_EQ(0, msgq_looper_poll_once(self->looper, 1000));
	EXPECT_EQ(0, msgq_looper_is_polling(self->looper));
}

TEST_F(started, is_polling_only_while_waiting)
{
	await_asleep(self->looper);
	stall_looper(self->handler, &self->gate);
	EXPECT_EQ(0, msgq_looper_is_polling(self->looper));
	post_barrier(self->handler);
	gate_open(&self->gate);
	await_asleep(self->looper);
	ASSERT_EQ(0, msgq_looper_quit(self->looper));
	EXPECT_EQ(0, msgq_looper_is_polling(self->looper));
}

static atomic_int signals;

static void count_signal(int number UNUSED)
{
	signals++;
}

static void interrupt_sleep(void *looper)
{
	await_asleep(looper);
	CHECK_EQ(0, tgkill(getpid(), msgq_looper_tid(looper), SIGUSR1));
	WAIT_UNTIL(signals);
}

static void interrupt_then_quit(void *looper)
{
	interrupt_sleep(looper);
	CHECK_EQ(0, msgq_looper_wake(looper));
	await_asleep(looper);
	note("quit");
	quit_looper(looper);
}

TEST_F(prepared, signals_and_wakes_do_not_end_the_loop)
{
	pthread_t thread;

	signal(SIGUSR1, count_signal);
	thread = spawn(interrupt_then_quit, self->looper);
	EXPECT_EQ(0, msgq_looper_loop(self->looper));
	EXPECT_STREQ("quit", take_log());
	join(thread);
}

TEST_F(prepared, signal_ends_one_poll)
{
	pthread_t thread;

	signal(SIGUSR1, count_signal);
	thread = spawn(interrupt_sleep, self->looper);
	EXPECT_EQ(0, msgq_looper_poll_once(self->looper, MSGQ_FOREVER));
	join(thread);
}

static void wake_from_signal(int number UNUSED)
{
	msgq_looper_wake(msgq_looper_current());
}

TEST_F(prepared, signal_handler_may_wake)
{
	catch_signal(wake_from_signal);
	ASSERT_EQ(0, raise(SIGUSR1));
	EXPECT_EQ(MSGQ_POLL_WOKEN, msgq_looper_poll_once(self->looper, MSGQ_FOREVER));
}

TEST_HARNESS_MAIN
