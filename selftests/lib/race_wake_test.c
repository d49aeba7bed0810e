// SPDX-License-Identifier: GPL-2.0
/*
 * No wake is lost. Each round gives the looper one thing to do just as it goes to
 * sleep, and then leaves it alone, so that nothing can cover for a lost wake.
 */
#include <signal.h>

#include "fixtures.h"
#include "race.h"

static atomic_int pongs;
static int pings;

#define PING(...) MSG(.callback = count_call, .data = &pongs, __VA_ARGS__)

static void await_pong(void)
{
	await_count(&pongs, ++pings);
	jitter(MSGQ_US(40));
}

static void ping_by_sending(struct msgq_handler *handler)
{
	switch (random_below(6)) {
	case 0:
		CHECK_EQ(0, msgq_send_delayed(handler, PING(), random_below(MSGQ_US(30))));
		break;
	case 1:
		CHECK_EQ(0, msgq_send_at_front(handler, PING()));
		break;
	case 2:
		CHECK_EQ(0, msgq_send_delayed(handler, PING(), HOUR));
		CHECK_EQ(0, msgq_send(handler, PING(.flags = MSGQ_REPLACE)));
		break;
	default:
		CHECK_EQ(0, msgq_send(handler, PING()));
	}
	await_pong();
}

static void ping_around_a_barrier(struct msgq_handler *handler)
{
	const int64_t barrier = post_barrier(handler);

	CHECK_EQ(0, msgq_send(handler, PING()));
	CHECK_EQ(0, msgq_send(handler, PING(.flags = MSGQ_ASYNC)));
	await_pong();
	CHECK_EQ(pings, pongs);
	CHECK_EQ(0, msgq_barrier_remove(handler, barrier));
	await_pong();
}

static void keep_pinging(struct msgq_handler *handler)
{
	while (another_round(30000, MSGQ_MS(700)))
		(one_in(8) ? ping_around_a_barrier : ping_by_sending)(handler);
}

SCALED_TEST(started, a_looper_that_may_spin_misses_no_send)
{
	keep_pinging(self->handler);
}

LOOPER_FIXTURE(sleepy);
LOOPER_FIXTURE_STEPS(sleepy, start_looper, .flags = MSGQ_LOOPER_NO_SPIN)

SCALED_TEST(sleepy, a_looper_with_no_deadline_misses_no_send)
{
	keep_pinging(self->handler);
}

SCALED_TEST(sleepy, a_looper_with_a_far_deadline_misses_no_send)
{
	send_async(self->handler, 0, 2 * HOUR);
	keep_pinging(self->handler);
}

static void ping_then_quit(void *handler)
{
	keep_pinging(handler);
	quit_looper(msgq_handler_looper(handler));
}

SCALED_TEST(prepared, a_host_loop_misses_no_send)
{
	const int fd = msgq_looper_fd(self->looper);
	const pthread_t pinger = spawn(ping_then_quit, self->handler);

	do {
		CHECK(is_readable(fd, HANG_GUARD));
	} while (!(msgq_looper_poll_once(self->looper, 0) & MSGQ_POLL_QUIT));
	join(pinger);
}

static void wake_then_quit(void *looper)
{
	while (another_round(30000, MSGQ_MS(500))) {
		CHECK_EQ(0, msgq_looper_wake(looper));
		await_pong();
	}
	quit_looper(looper);
}

SCALED_TEST(prepared, each_wake_is_reported_once)
{
	const pthread_t waker = spawn(wake_then_quit, self->looper);

	while (msgq_looper_poll_once(self->looper, MSGQ_FOREVER) == MSGQ_POLL_WOKEN)
		pongs++;
	join(waker);
	CHECK_EQ(pings, pongs);
}

static unsigned int pong_and_unwatch(int fd UNUSED, unsigned int events UNUSED, void *data UNUSED)
{
	pongs++;
	return 0;
}

SCALED_TEST(sleepy, a_looper_misses_no_new_watch)
{
	const int fd = ready_fd();

	while (another_round(10000, MSGQ_MS(500))) {
		CHECK_EQ(0, msgq_fd_add(self->handler, fd, MSGQ_FD_INPUT, pong_and_unwatch, NULL));
		await_pong();
	}
	settle(self->handler);
	close(fd);
}

static atomic_int removals_asked, removals_made;

static void remove_on_request(void *handler)
{
	for (int round = 1;; round++) {
		await_count(&removals_asked, round);
		jitter(MSGQ_US(5));
		if (msgq_remove(handler, MSG(.callback = do_nothing), MSGQ_BY_CALLBACK) < 0)
			return;
		removals_made++;
	}
}

/* The sender may see an earlier deadline and rely on it, just as it is taken away. */
SCALED_TEST(sleepy, a_delayed_send_survives_the_removal_of_an_earlier_deadline)
{
	struct msgq_handler *handler = msgq_handler_ref(create_handler(self->looper, NULL));
	const pthread_t remover = spawn(remove_on_request, handler);

	while (another_round(3000, MSGQ_MS(700))) {
		CHECK_EQ(0, msgq_post_delayed(handler, do_nothing, NULL, MSGQ_US(60)));
		removals_asked++;
		jitter(MSGQ_US(5));
		CHECK_EQ(0, msgq_send_delayed(self->handler, PING(), MSGQ_US(70)));
		await_count(&removals_made, removals_asked);
		await_count(&pongs, ++pings);
	}
	ASSERT_EQ(0, msgq_handler_destroy(handler));
	removals_asked++;
	join(remover);
	msgq_handler_unref(handler);
}

static atomic_int freezes, thaws;
static atomic_bool stop_sending;

static void freeze(int signal UNUSED)
{
	const int saved_errno = errno, round = ++freezes;

	WAIT_UNTIL(thaws >= round);
	errno = saved_errno;
}

static void send_until_stopped(void *handler)
{
	while (!stop_sending) {
		CHECK_EQ(0, msgq_post(handler, do_nothing, NULL));
		if (one_in(4))
			jitter(MSGQ_US(100));
	}
}

/* The embedded engine promises less: a sender may freeze with its lock held. */
SCALED_TEST(sleepy, a_frozen_sender_delays_nobody_on_the_kernel_engine_and_loses_nothing)
{
	const bool kernel = msgq_looper_engine(self->looper) == MSGQ_ENGINE_KERNEL;
	pthread_t sender;

	catch_signal(freeze);
	sender = spawn(send_until_stopped, self->handler);
	for (int round = 1; another_round(2000, MSGQ_MS(700)); round++) {
		sleep_for(random_below(MSGQ_US(200)));
		CHECK_EQ(0, pthread_kill(sender, SIGUSR1));
		await_count(&freezes, round);
		if (!kernel)
			thaws = round;
		ping_by_sending(self->handler);
		ping_around_a_barrier(self->handler);
		thaws = round;
	}
	stop_sending = true;
	join(sender);
}

TEST_HARNESS_MAIN
