// SPDX-License-Identifier: GPL-2.0
/* Flush callbacks. */
#include "fixtures.h"

/* Work that callbacks gather and a flush submits. It is the looper thread's own. */
static int gathered, largest_batch;
static atomic_int submitted;

static void gather(void *data UNUSED)
{
	gathered++;
}

static void submit(void *data UNUSED)
{
	if (gathered > largest_batch)
		largest_batch = gathered;
	submitted += gathered;
	gathered = 0;
}

TEST_F(started, flush_runs_before_the_looper_sleeps_barrier_or_not)
{
	ASSERT_EQ(0, msgq_flush_add(self->handler, submit, NULL));
	ASSERT_EQ(0, msgq_post(self->handler, gather, NULL));
	WAIT_UNTIL(submitted == 1);
	post_barrier(self->handler);
	ASSERT_EQ(0, msgq_send(self->handler, MSG(.flags = MSGQ_ASYNC, .callback = gather)));
	WAIT_UNTIL(submitted == 2);
}

static bool gather_when_idle(void *data)
{
	gather(data);
	return false;
}

static unsigned int gather_from_fd(int fd UNUSED, unsigned int events UNUSED, void *data)
{
	gather(data);
	return 0;
}

TEST_F(prepared, flush_follows_each_kind_of_callback_before_a_poll_returns)
{
	const int fd = ready_fd();

	ASSERT_EQ(0, msgq_flush_add(self->handler, submit, NULL));
	ASSERT_EQ(0, msgq_idle_add(self->handler, gather_when_idle, NULL));
	EXPECT_EQ(MSGQ_POLL_RAN, msgq_looper_poll_once(self->looper, 0));
	EXPECT_EQ(1, atomic_load(&submitted));
	ASSERT_EQ(0, msgq_post(self->handler, gather, NULL));
	EXPECT_EQ(MSGQ_POLL_RAN, msgq_looper_poll_once(self->looper, 0));
	EXPECT_EQ(2, atomic_load(&submitted));
	ASSERT_EQ(0, msgq_fd_add(self->handler, fd, MSGQ_FD_INPUT, gather_from_fd, NULL));
	EXPECT_EQ(MSGQ_POLL_RAN, msgq_looper_poll_once(self->looper, 0));
	EXPECT_EQ(3, atomic_load(&submitted));
	close(fd);
}

TEST_F(prepared, busy_looper_flushes_every_128_messages_and_at_the_end)
{
	ASSERT_EQ(0, msgq_flush_add(self->handler, submit, NULL));
	for (int i = 0; i < 1000; i++) {
		ASSERT_EQ(0, msgq_post(self->handler, gather, NULL));
	}
	finish(self->looper);
	EXPECT_EQ(1000, atomic_load(&submitted));
	EXPECT_GE(128, largest_batch);
}

static void gather_slowly(void *data)
{
	gather(data);
	sleep_for(MSGQ_MS(6));
}

TEST_F(prepared, busy_looper_flushes_every_5_ms)
{
	ASSERT_EQ(0, msgq_flush_add(self->handler, submit, NULL));
	for (int i = 0; i < 3; i++) {
		ASSERT_EQ(0, msgq_post(self->handler, gather_slowly, NULL));
	}
	finish(self->looper);
	EXPECT_EQ(1, largest_batch);
}

static void send_if_gathered(void *handler)
{
	if (gathered)
		send_now(handler, 1);
	gathered = 0;
}

TEST_F(started, message_sent_by_a_flush_is_not_slept_on)
{
	ASSERT_EQ(0, msgq_flush_add(self->handler, send_if_gathered, self->handler));
	ASSERT_EQ(0, msgq_post(self->handler, gather, NULL));
	EXPECT_STREQ("1", await_log(1));
}

TEST_F(prepared, removal_takes_one_registration)
{
	ASSERT_EQ(0, msgq_flush_add(self->handler, submit, NULL));
	ASSERT_EQ(0, msgq_flush_add(self->handler, submit, NULL));
	EXPECT_EQ(0, msgq_flush_remove(self->handler, submit, self));
	EXPECT_EQ(0, msgq_flush_remove(self->handler, gather, NULL));
	for (int left = 1; left >= 0; left--) {
		EXPECT_EQ(1, msgq_flush_remove(self->handler, submit, NULL));
		ASSERT_EQ(0, msgq_post(self->handler, gather, NULL));
		drain(self->looper);
		EXPECT_EQ(1, atomic_load(&submitted));
	}
	EXPECT_EQ(0, msgq_flush_remove(self->handler, submit, NULL));
}

TEST_HARNESS_MAIN
