// SPDX-License-Identifier: GPL-2.0
/* msgq_looper_poll_once(), and hosting a looper through msgq_looper_fd(). */
#include "fixtures.h"

TEST_F(prepared, poll_waits_out_its_timeout)
{
	const int64_t start = real_now();

	send_after(self->handler, 1, HOUR);
	EXPECT_EQ(0, msgq_looper_poll_once(self->looper, -1));
	EXPECT_EQ(0, msgq_looper_poll_once(self->looper, MSGQ_MS(5)));
	EXPECT_LE(start + MSGQ_MS(5), real_now());
}

TEST_F(prepared, poll_waits_for_a_timer)
{
	send_after(self->handler, 1, MSGQ_MS(2));
	EXPECT_EQ(MSGQ_POLL_RAN, msgq_looper_poll_once(self->looper, MSGQ_FOREVER));
	EXPECT_STREQ("1", take_log());
}

TEST_F(prepared, wakes_are_remembered_and_count_as_one)
{
	for (int i = 0; i < 3; i++) {
		ASSERT_EQ(0, msgq_looper_wake(self->looper));
	}
	EXPECT_EQ(MSGQ_POLL_WOKEN, msgq_looper_poll_once(self->looper, MSGQ_FOREVER));
	EXPECT_EQ(0, msgq_looper_poll_once(self->looper, 0));
}

TEST_F(prepared, wake_is_reported_beside_a_message)
{
	send_now(self->handler, 1);
	ASSERT_EQ(0, msgq_looper_wake(self->looper));
	EXPECT_EQ(MSGQ_POLL_RAN | MSGQ_POLL_WOKEN, msgq_looper_poll_once(self->looper, 0));
}

static void wake_sleeper(void *looper)
{
	await_asleep(looper);
	CHECK_EQ(0, msgq_looper_wake(looper));
}

TEST_F(prepared, wake_from_another_thread_ends_the_wait)
{
	const pthread_t thread = spawn(wake_sleeper, self->looper);

	EXPECT_EQ(MSGQ_POLL_WOKEN, msgq_looper_poll_once(self->looper, MSGQ_FOREVER));
	join(thread);
}

TEST_F(prepared, poll_runs_at_most_128_messages)
{
	atomic_int ran = 0;

	for (int i = 0; i < 600; i++) {
		ASSERT_EQ(0, msgq_post(self->handler, count_call, &ran));
	}
	while (ran < 600) {
		const int before = ran;

		ASSERT_EQ(MSGQ_POLL_RAN, msgq_looper_poll_once(self->looper, MSGQ_FOREVER));
		ASSERT_GE(128, ran - before);
	}
}

static void take_6_ms(void *data UNUSED)
{
	sleep_for(MSGQ_MS(6));
}

TEST_F(prepared, poll_starts_no_message_after_5_ms)
{
	ASSERT_EQ(0, msgq_post(self->handler, take_6_ms, NULL));
	send_now(self->handler, 1);
	EXPECT_EQ(MSGQ_POLL_RAN, msgq_looper_poll_once(self->looper, 0));
	EXPECT_STREQ("", take_log());
	EXPECT_STREQ("1", drain(self->looper));
}

/* Runs the looper as a host loop would, for as long as its descriptor is readable. */
static const char *host(struct msgq_looper *looper)
{
	while (is_readable(msgq_looper_fd(looper), 0))
		CHECK(msgq_looper_poll_once(looper, 0) > 0);
	return take_log();
}

TEST_F(prepared, host_fd_is_stable_and_level_triggered)
{
	const int fd = msgq_looper_fd(self->looper);

	ASSERT_LE(0, fd);
	EXPECT_FALSE(is_readable(fd, 0));
	send_now(self->handler, 1);
	EXPECT_TRUE(is_readable(fd, 0));
	EXPECT_TRUE(is_readable(fd, 0));
	EXPECT_STREQ("1", host(self->looper));
	EXPECT_EQ(fd, msgq_looper_fd(self->looper));
}

TEST_F(prepared, host_fd_stays_readable_through_a_backlog)
{
	atomic_int ran = 0;

	for (int i = 0; i < 1000; i++) {
		ASSERT_EQ(0, msgq_post(self->handler, count_call, &ran));
	}
	host(self->looper);
	EXPECT_EQ(1000, atomic_load(&ran));
}

TEST_F(prepared, host_fd_announces_idle_passes_fds_wakes_and_quit)
{
	const int fd = msgq_looper_fd(self->looper), watched = ready_fd();

	add_idle(self->handler, "idle");
	EXPECT_STREQ("idle", host(self->looper));
	ASSERT_EQ(0, msgq_post(self->handler, take_6_ms, NULL));
	EXPECT_STREQ("idle", host(self->looper));
	ASSERT_EQ(0, msgq_fd_add(self->handler, watched, MSGQ_FD_INPUT, note_fd_once, "fd"));
	EXPECT_STREQ("fd", host(self->looper));
	ASSERT_EQ(0, msgq_looper_wake(self->looper));
	EXPECT_TRUE(is_readable(fd, 0));
	EXPECT_STREQ("", host(self->looper));
	ASSERT_EQ(0, msgq_looper_quit(self->looper));
	EXPECT_TRUE(is_readable(fd, 0));
	close(watched);
}

TEST_HARNESS_MAIN
