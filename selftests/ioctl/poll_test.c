// SPDX-License-Identifier: GPL-2.0
/* The file's readiness, and the timer behind it. */
#include <pthread.h>
#include <sys/epoll.h>

#include "fixture.h"

#define ASSERT_READABLE() ASSERT_EQ(POLLIN, raw_poll(self->fd, POLLIN, 0))
#define ASSERT_UNREADABLE() ASSERT_EQ(0, raw_poll(self->fd, POLLIN, 0))

MANUAL_FIXTURE(level)

TEST_F(level, readable_while_a_message_is_due)
{
	ASSERT_UNREADABLE();
	ASSERT_SENT("ab");
	ASSERT_READABLE();
	ASSERT_READABLE();
	ASSERT_GOT(MESSAGE);
	ASSERT_READABLE();
	ASSERT_GOT(MESSAGE);
	ASSERT_UNREADABLE();
}

TEST_F(level, follows_removal_and_barriers)
{
	__s64 token = raw_barrier(self->fd, 1);

	ASSERT_SENT("x");
	ASSERT_UNREADABLE();
	ASSERT_SENT("a", .flags = MSGQUEUE_MSG_ASYNC);
	ASSERT_READABLE();
	ASSERT_EQ(1, REMOVE(self->fd, .by = MSGQUEUE_BY_WHAT, .what = 'a'));
	ASSERT_UNREADABLE();
	ASSERT_EQ(0, raw_unbarrier(self->fd, 1, token));
	ASSERT_READABLE();
	ASSERT_EQ(1, raw_target_del(self->fd, 0));
	ASSERT_UNREADABLE();
}

TEST_F(level, follows_the_manual_clock_only)
{
	ASSERT_SENT("a", .when = 1);
	ASSERT_GOT(NOTHING);
	ASSERT_EQ(0, raw_poll(self->fd, POLLIN, 20));
	ASSERT_EQ(0, raw_set_clock(self->fd, EPOCH + 1));
	ASSERT_READABLE();
}

TEST_F(level, readable_for_an_idle_pass)
{
	ASSERT_EQ(0, raw_want_idle(self->fd, 1));
	ASSERT_READABLE();
	ASSERT_GOT(IDLE);
	ASSERT_UNREADABLE();
}

TEST_F(level, readable_for_good_after_a_quit)
{
	ASSERT_GOT(NOTHING);
	ASSERT_EQ(0, raw_quit(self->fd, 0));
	ASSERT_READABLE();
	ASSERT_GOT(FINISHED);
	ASSERT_READABLE();
}

TEST_F(level, epoll_agrees)
{
	struct epoll_event event = { .events = EPOLLIN };
	int epoll = epoll_create1(0);

	ASSERT_EQ(0, epoll_ctl(epoll, EPOLL_CTL_ADD, self->fd, &event));
	for (int round = 0; round < 3; round++) {
		ASSERT_EQ(0, epoll_wait(epoll, &event, 1, 0));
		ASSERT_SENT("a");
		ASSERT_EQ(1, epoll_wait(epoll, &event, 1, 0));
		ASSERT_EQ(1, epoll_wait(epoll, &event, 1, 0));
		ASSERT_EQ(EPOLLIN, event.events);
		ASSERT_GOT(MESSAGE);
	}
}

QUEUE_FIXTURE(timer, 0, 0)

TEST_F(timer, wakes_but_never_early)
{
	struct msgqueue_next next;

	ASSERT_SENT("z", .when = HOUR);
	for (__s64 delay = 1; delay < 30 * MSEC; delay = delay * 3 / 2 + 1) {
		__s64 start = monotonic_now(), woken;

		ASSERT_SENT("a", .when = delay);
		ASSERT_EQ(POLLIN, raw_poll(self->fd, POLLIN, HANG_MS));
		woken = monotonic_now();
		ASSERT_EQ(MSGQUEUE_GOT_MESSAGE, raw_next(self->fd, 0, &next));
		ASSERT_LE(start + delay, next.msg.when);
		ASSERT_LE(next.msg.when, woken);
		ASSERT_LE(woken, next.now);
		ASSERT_LE(next.now, monotonic_now());
	}
}

TEST_F(timer, wakes_epoll_for_each_period)
{
	struct epoll_event event = { .events = EPOLLIN };
	__s64 first = monotonic_now() + MSEC;
	int epoll = epoll_create1(0);
	struct msgqueue_next next;

	ASSERT_EQ(0, epoll_ctl(epoll, EPOLL_CTL_ADD, self->fd, &event));
	ASSERT_EQ(0, SEND_EVERY(self->fd, 3 * MSEC, .when = first, .flags = MSGQUEUE_MSG_ABSOLUTE));
	for (int run = 0; run < 10; run++) {
		ASSERT_EQ(1, epoll_wait(epoll, &event, 1, HANG_MS));
		ASSERT_EQ(MSGQUEUE_GOT_MESSAGE, raw_next(self->fd, 0, &next));
		ASSERT_EQ(0, (next.msg.when - first) % (3 * MSEC));
		ASSERT_LE(first + run * 3 * MSEC, next.msg.when);
	}
}

TEST_F(timer, ignores_removed_held_and_endless_delays)
{
	ASSERT_SENT("a", .when = 20 * MSEC);
	ASSERT_EQ(1, REMOVE(self->fd, .by = 0));
	ASSERT_LT(0, raw_barrier(self->fd, 0));
	ASSERT_SENT("b", .when = MSEC);
	ASSERT_SENT("c", .when = MSGQUEUE_FOREVER, .flags = MSGQUEUE_MSG_ASYNC);
	ASSERT_EQ(0, raw_poll(self->fd, POLLIN, 50));
	ASSERT_GOT(HELD);
}

TEST_F(timer, dies_with_the_file)
{
	for (int i = 0; i < 100; i++) {
		int fd = raw_queue(0, 0);

		ASSERT_EQ(0, SEND(fd, .when = i * 2000));
		ASSERT_EQ(0, close(fd));
	}
	/* A timer that outlived its queue would now crash the guest. */
	ASSERT_EQ(0, raw_poll(self->fd, POLLIN, 5));
}

#define RALLY 300

/* Answers each message on fds[0] with one on fds[1]. Returns NULL if none was missed. */
static void *answer(void *arg)
{
	const int *fds = arg;

	for (int i = 0; i < RALLY; i++) {
		if (raw_poll(fds[0], POLLIN, HANG_MS) != POLLIN ||
		    COMMAND(fds[0], NEXT, next, .flags = 0) != MSGQUEUE_GOT_MESSAGE ||
		    SEND(fds[1], .when = i % 3 * 10000))
			return arg;
	}
	return NULL;
}

TEST_F(timer, no_wake_is_lost_between_threads)
{
	int there[] = { self->fd, raw_queue(0, 0) }, back[] = { there[1], there[0] };
	pthread_t thread;
	void *missed;

	ASSERT_EQ(0, pthread_create(&thread, NULL, answer, back));
	ASSERT_SENT("a");
	EXPECT_EQ(NULL, answer(there));
	ASSERT_EQ(0, pthread_join(thread, &missed));
	ASSERT_EQ(NULL, missed);
}

TEST_HARNESS_MAIN
