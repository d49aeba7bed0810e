// SPDX-License-Identifier: GPL-2.0
/* Commands under a stream of signals. */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>

#include "fixture.h"

#define SIGNALS 200

static atomic_int signals;

static void count_signal(int number)
{
	(void)number;
	signals++;
}

static int start_signals(int flags)
{
	const struct sigaction action = { .sa_handler = count_signal, .sa_flags = flags };
	const struct itimerval often = { { .tv_usec = 1000 }, { .tv_usec = 1000 } };

	return sigaction(SIGALRM, &action, NULL) ?: setitimer(ITIMER_REAL, &often, NULL);
}

/* Leaves the signals to the main thread. */
static void block_signals(void)
{
	sigset_t all;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
}

QUEUE_FIXTURE(stream, 0, 0)

static void *contend(void *fd)
{
	block_signals();
	while (signals < SIGNALS)
		raw_status(*(int *)fd);
	return NULL;
}

TEST_F(stream, interrupts_no_command)
{
	int port = PORT_OPEN(self->fd, .write_what = 'c');
	pthread_t thread;

	ASSERT_EQ(0, start_signals(0));
	ASSERT_EQ(0, pthread_create(&thread, NULL, contend, &self->fd));
	while (signals < SIGNALS) {
		__s64 token = raw_barrier(self->fd, 0);

		ASSERT_SENT("axb", .release = 1);
		ASSERT_EQ(1, write(port, "", 1));
		ASSERT_EQ(1, REMOVE(self->fd, .by = MSGQUEUE_BY_WHAT, .what = 'x'));
		ASSERT_REAPS("x");
		ASSERT_GOT(HELD);
		ASSERT_EQ(0, raw_unbarrier(self->fd, 0, token));
		ASSERT_DRAINS("abc");
	}
	ASSERT_EQ(0, pthread_join(thread, NULL));
}

TEST_F(stream, neither_loses_nor_hastens_a_deadline)
{
	__s64 due = monotonic_now() + 50 * MSEC;
	int events;

	ASSERT_EQ(0, start_signals(0));
	ASSERT_EQ(0, SEND_AT(self->fd, due, .what = 'a'));
	do {
		events = raw_poll(self->fd, POLLIN, -1);
	} while (events == -EINTR);
	ASSERT_EQ(POLLIN, events);
	ASSERT_LE(due, monotonic_now());
	ASSERT_DRAINS("a");
}

TEST_F(stream, interrupts_a_wait_for_room)
{
	int port = PORT_OPEN(self->fd, .max_messages = 1);

	ASSERT_EQ(1, raw_port_send(port, 'a', 8, 0));
	ASSERT_EQ(0, start_signals(0));
	ASSERT_EQ(-EINTR, raw_port_send(port, 'x', 8, 0));
	ASSERT_EQ(-EINTR, or_errno(write(port, "x", 1)));
	ASSERT_DRAINS("a");
	ASSERT_EQ(1, raw_port_send(port, 'b', 8, MSGQUEUE_SEND_DONTWAIT));
}

static void *make_room_later(void *fd)
{
	block_signals();
	while (signals < 20)
		usleep(1000);
	raw_got(*(int *)fd);
	return NULL;
}

TEST_F(stream, restarted_send_arrives_once)
{
	int port = PORT_OPEN(self->fd, .max_messages = 1);
	pthread_t thread;

	ASSERT_EQ(1, raw_port_send(port, 'a', 8, 0));
	ASSERT_EQ(0, start_signals(SA_RESTART));
	ASSERT_EQ(0, pthread_create(&thread, NULL, make_room_later, &self->fd));
	ASSERT_EQ(1, raw_port_send(port, 'b', 8, 0));
	ASSERT_EQ(0, pthread_join(thread, NULL));
	ASSERT_DRAINS("b");
}

TEST_HARNESS_MAIN
