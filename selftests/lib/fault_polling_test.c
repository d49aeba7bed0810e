// SPDX-License-Identifier: GPL-2.0
/* Faults of timers, wakes and descriptors that users have reported against other loops. */
#include <sys/eventfd.h>
#include <time.h>

#include "fixtures.h"
#include "race.h"

#define QUIET_SPELL MSGQ_MS(30)

/* Returns the descriptor of a looper that has had its first idle pass. */
static int host(struct msgq_looper *looper)
{
	const int fd = msgq_looper_fd(looper);

	CHECK(fd >= 0);
	CHECK_EQ(0, msgq_looper_poll_once(looper, 0));
	CHECK(!is_readable(fd, 0));
	return fd;
}

static _Atomic int64_t sent_at;

static void send_to_blocked_host(void *handler)
{
	await_blocked(getpid());
	sent_at = real_now();
	send_after(handler, 1, MSGQ_MS(20));
}

TEST_F(prepared, a_blocked_host_wakes_for_a_delayed_send_and_not_earlier)
{
	const int fd = host(self->looper);
	const pthread_t sender = spawn(send_to_blocked_host, self->handler);

	ASSERT_TRUE(is_readable(fd, HANG_GUARD));
	ASSERT_LE(MSGQ_MS(20), real_now() - sent_at);
	ASSERT_EQ(MSGQ_POLL_RAN, msgq_looper_poll_once(self->looper, 0));
	ASSERT_STREQ("1", take_log());
	ASSERT_FALSE(is_readable(fd, QUIET_SPELL));
	join(sender);
}

TEST_F(prepared, the_host_fd_stays_ready_until_a_long_backlog_is_drained)
{
	const int fd = host(self->looper), backlog = 1000;
	atomic_int runs = 0;

	for (int i = 0; i < backlog; i++)
		CHECK_EQ(0, msgq_post(self->handler, count_call, &runs));
	while (runs < backlog) {
		CHECK(is_readable(fd, 0));
		CHECK_EQ(MSGQ_POLL_RAN, msgq_looper_poll_once(self->looper, 0));
	}
	ASSERT_FALSE(is_readable(fd, QUIET_SPELL));
}

TEST_F(prepared, the_host_fd_is_quiet_after_a_removal)
{
	const int fd = host(self->looper);

	send_now(self->handler, 1);
	send_after(self->handler, 2, QUIET_SPELL / 3);
	ASSERT_TRUE(is_readable(fd, 0));
	ASSERT_EQ(2, msgq_remove(self->handler, NULL, 0));
	ASSERT_FALSE(is_readable(fd, QUIET_SPELL));
}

TEST_F(prepared, the_host_fd_is_quiet_behind_a_barrier)
{
	const int fd = host(self->looper);
	const int64_t barrier = post_barrier(self->handler);

	send_now(self->handler, 1);
	send_after(self->handler, 2, QUIET_SPELL / 3);
	ASSERT_FALSE(is_readable(fd, QUIET_SPELL));
	ASSERT_EQ(0, msgq_barrier_remove(self->handler, barrier));
	ASSERT_TRUE(is_readable(fd, 0));
}

static long kilobytes_in_use(const struct msgq_looper *looper)
{
	if (msgq_looper_engine(looper) == MSGQ_ENGINE_KERNEL)
		return read_field("/proc/meminfo", "SUnreclaim:");
	return read_field("/proc/self/status", "RssAnon:");
}

static void note_arg1(void *context UNUSED, const struct msgq_msg *msg)
{
	note("%d", msg->arg1);
}

/* Unlike a gate, a mutex stays shut for as long as a slow machine needs. */
static pthread_mutex_t stall = PTHREAD_MUTEX_INITIALIZER;

static void stall_until_unlocked(void *arrivals)
{
	count_call(arrivals);
	pthread_mutex_lock(&stall);
	pthread_mutex_unlock(&stall);
}

TEST_F_TIMEOUT(started, a_million_replacing_sends_leave_the_newest_in_constant_memory, 300)
{
	const struct msgq_handler_opts opts = MSGQ_HANDLER_OPTS(.handle = note_arg1);
	struct msgq_handler *handler = create_handler(self->looper, &opts);
	atomic_int arrivals = 0;
	long before;

	pthread_mutex_lock(&stall);
	CHECK_EQ(0, msgq_post(handler, stall_until_unlocked, &arrivals));
	await_count(&arrivals, 1);
	before = kilobytes_in_use(self->looper);
	for (int i = 1; i <= 1000000; i++)
		CHECK_EQ(0, msgq_send(handler, MSG(.flags = MSGQ_REPLACE, .arg1 = i)));
	/* Keeping them would take at least 64,000 kB. */
	EXPECT_GT(8000, kilobytes_in_use(self->looper) - before);
	EXPECT_EQ(1, msgq_looper_pending(self->looper));

	pthread_mutex_unlock(&stall);
	settle(handler);
	EXPECT_STREQ("1000000", take_log());
	ASSERT_EQ(0, msgq_handler_destroy(handler));
}

TEST_F(prepared, a_wake_and_a_ready_fd_at_once_are_both_reported)
{
	const int fd = ready_fd();

	ASSERT_EQ(0, msgq_fd_add(self->handler, fd, MSGQ_FD_INPUT, note_fd_once, "ready"));
	ASSERT_EQ(0, msgq_looper_wake(self->looper));
	ASSERT_EQ(MSGQ_POLL_RAN | MSGQ_POLL_WOKEN, msgq_looper_poll_once(self->looper, HANG_GUARD));
	ASSERT_STREQ("ready", take_log());
	ASSERT_EQ(0, msgq_looper_poll_once(self->looper, 0));
	close(fd);
}

static bool uses_no_cpu_for_a_spell(pthread_t thread)
{
	struct timespec before, after;
	clockid_t clock;

	CHECK_EQ(0, pthread_getcpuclockid(thread, &clock));
	CHECK_EQ(0, clock_gettime(clock, &before));
	sleep_for(QUIET_SPELL);
	CHECK_EQ(0, clock_gettime(clock, &after));
	return before.tv_sec == after.tv_sec && before.tv_nsec == after.tv_nsec;
}

static void await_rest(struct msgq_handler *handler)
{
	pthread_t thread;

	CHECK_EQ(0, msgq_run_sync(handler, expose_thread, &thread, HANG_GUARD));
	await_asleep(msgq_handler_looper(handler));
	WAIT_UNTIL(uses_no_cpu_for_a_spell(thread));
}

TEST_F(started, the_largest_delays_neither_fire_nor_spin)
{
	/* Each is the earliest in its turn. The last two overflow 32 bits of seconds and of ms. */
	const int64_t delays[] = { MSGQ_FOREVER, MSGQ_FOREVER - 1, MSGQ_FOREVER - real_now() - HOUR,
				   MSGQ_SEC(INT64_C(1) << 32), MSGQ_MS(INT64_C(1) << 32) };

	for (int i = 0; i < LENGTH(delays); i++) {
		send_after(self->handler, i, delays[i]);
		await_rest(self->handler);
		CHECK_EQ(i + 1, msgq_looper_pending(self->looper));
	}
	ASSERT_STREQ("", take_log());
}

static atomic_int timers_fired;

static void check_not_early(void *earliest)
{
	CHECK(real_now() >= *(const int64_t *)earliest);
	timers_fired++;
}

SCALED_TEST(started, no_delay_fires_early)
{
	int64_t earliest[16];
	int sent = 0;

	while (another_round(1000, MSGQ_MS(700))) {
		for (int i = random_below(LENGTH(earliest)); i >= 0; i--, sent++) {
			const struct msgq_msg msg = { .callback = check_not_early,
						      .data = &earliest[i] };
			const int64_t delay = random_below(MSGQ_MS(2)) >> random_below(12);

			earliest[i] = real_now() + delay;
			CHECK_EQ(0, one_in(4) ? msgq_send_at(self->handler, &msg, earliest[i]) :
						msgq_send_delayed(self->handler, &msg, delay));
		}
		await_count(&timers_fired, sent);
	}
}

enum unwatching {
	REMOVE_THEN_CLOSE,
	CLOSE_THEN_REMOVE,
	CLOSE_ONLY
};

/* Two descriptors that are ready together. The first callback recycles both numbers. */
static struct {
	struct msgq_handler *handler;
	enum unwatching unwatching;
	int fds[2];
	int duplicates[2];
} reuse;

static void recycle(int fd)
{
	const int fresh = eventfd(0, EFD_CLOEXEC);

	if (reuse.unwatching == REMOVE_THEN_CLOSE)
		CHECK_EQ(1, msgq_fd_remove(reuse.handler, fd));
	CHECK_EQ(0, close(fd));
	if (reuse.unwatching == CLOSE_THEN_REMOVE)
		CHECK_EQ(1, msgq_fd_remove(reuse.handler, fd));

	CHECK_EQ(fd, dup2(fresh, fd));
	close(fresh);
	CHECK_EQ(0, msgq_fd_add(reuse.handler, fd, MSGQ_FD_INPUT, note_fd_once, "new"));
}

static unsigned int recycle_both(int fd UNUSED, unsigned int events UNUSED, void *data UNUSED)
{
	recycle(reuse.fds[0]);
	recycle(reuse.fds[1]);
	note("old");
	return 0;
}

static void reuse_numbers_in_a_callback(struct msgq_handler *handler, enum unwatching unwatching)
{
	struct gate gate = { 0 };

	reuse.handler = handler;
	reuse.unwatching = unwatching;
	stall_looper(handler, &gate);
	for (int i = 0; i < 2; i++) {
		reuse.fds[i] = ready_fd();
		reuse.duplicates[i] = dup(reuse.fds[i]);
		CHECK_EQ(0, msgq_fd_add(handler, reuse.fds[i], MSGQ_FD_INPUT, recycle_both, NULL));
	}
	gate_open(&gate);
	CHECK(!strcmp("old", await_log(1)));

	/* The old files are still open and ready. */
	await_rest(handler);
	CHECK(!strcmp("", take_log()));

	for (int i = 0; i < 2; i++) {
		CHECK_EQ(0, eventfd_write(reuse.fds[i], 1));
		CHECK(!strcmp("new", await_log(1)));
		settle(handler);
		close(reuse.fds[i]);
		close(reuse.duplicates[i]);
	}
}

TEST_F(started, a_number_reused_after_unwatch_and_close_gives_no_stale_event_or_spin)
{
	reuse_numbers_in_a_callback(self->handler, REMOVE_THEN_CLOSE);
}

TEST_F(started, a_number_reused_after_close_and_unwatch_gives_no_stale_event_or_spin)
{
	reuse_numbers_in_a_callback(self->handler, CLOSE_THEN_REMOVE);
}

TEST_F(started, a_number_reused_after_a_bare_close_gives_no_stale_event_or_spin)
{
	reuse_numbers_in_a_callback(self->handler, CLOSE_ONLY);
}

TEST_HARNESS_MAIN
