// SPDX-License-Identifier: GPL-2.0
/* Watched descriptors. */
#include <fcntl.h>
#include <sys/eventfd.h>

#include "fixtures.h"

#define BOTH (MSGQ_FD_INPUT | MSGQ_FD_OUTPUT)

/* What a watch has seen, and what its callback returns. */
struct probe {
	int calls;
	unsigned int events;
	unsigned int next;
};

static unsigned int record(int fd UNUSED, unsigned int events, void *data)
{
	struct probe *probe = data;

	probe->calls++;
	probe->events = events;
	return probe->next;
}

/* Polls once, and returns the events that the probe got. */
static unsigned int poll_probe(struct msgq_looper *looper, struct probe *probe)
{
	int result;

	probe->events = 0;
	result = msgq_looper_poll_once(looper, 0);
	CHECK_EQ(probe->events ? MSGQ_POLL_RAN : 0, result);
	return probe->events;
}

static void watch_once(struct msgq_handler *handler, int fd, char *text)
{
	CHECK_EQ(0, msgq_fd_add(handler, fd, MSGQ_FD_INPUT, note_fd_once, text));
}

TEST_F(prepared, readiness_is_level_triggered)
{
	struct probe probe = { .next = MSGQ_FD_INPUT };
	const int fd = ready_fd();
	eventfd_t count;

	ASSERT_EQ(0, msgq_fd_add(self->handler, fd, MSGQ_FD_INPUT, record, &probe));
	EXPECT_EQ(MSGQ_FD_INPUT, poll_probe(self->looper, &probe));
	EXPECT_EQ(MSGQ_FD_INPUT, poll_probe(self->looper, &probe));
	EXPECT_EQ(0, eventfd_read(fd, &count));
	EXPECT_EQ(0u, poll_probe(self->looper, &probe));
	close(fd);
}

TEST_F(prepared, hangup_is_reported_unasked_until_the_watch_ends)
{
	struct probe probe = { .next = MSGQ_FD_INPUT };
	int ends[2];

	ASSERT_EQ(0, pipe(ends));
	ASSERT_EQ(0, msgq_fd_add(self->handler, ends[0], MSGQ_FD_INPUT, record, &probe));
	close(ends[1]);
	EXPECT_EQ(MSGQ_FD_HANGUP, poll_probe(self->looper, &probe));
	probe.next = 0;
	EXPECT_EQ(MSGQ_FD_HANGUP, poll_probe(self->looper, &probe));
	EXPECT_EQ(0u, poll_probe(self->looper, &probe));
	close(ends[0]);
}

TEST_F(prepared, error_alone_is_a_valid_mask)
{
	struct probe probe = {};
	int ends[2];

	ASSERT_EQ(0, pipe(ends));
	ASSERT_EQ(0, msgq_fd_add(self->handler, ends[1], MSGQ_FD_ERROR, record, &probe));
	EXPECT_EQ(0u, poll_probe(self->looper, &probe));
	close(ends[0]);
	EXPECT_EQ(MSGQ_FD_ERROR, poll_probe(self->looper, &probe));
	close(ends[1]);
}

TEST_F(prepared, adding_replaces_the_watch_whichever_handler_had_it)
{
	struct msgq_handler *other = create_handler(self->looper, NULL);
	const int fd = ready_fd();

	watch_once(other, fd, "old");
	watch_once(self->handler, fd, "new");
	EXPECT_EQ(0, msgq_fd_remove(other, fd));
	msgq_handler_destroy(other);
	EXPECT_STREQ("new", drain(self->looper));
	close(fd);
}

TEST_F(prepared, removal_ends_the_watch_and_leaves_the_fd_open)
{
	const int fd = ready_fd();

	EXPECT_EQ(0, msgq_fd_remove(self->handler, fd));
	watch_once(self->handler, fd, "removed");
	EXPECT_EQ(1, msgq_fd_remove(self->handler, fd));
	watch_once(self->handler, fd, "emptied");
	EXPECT_EQ(0, msgq_fd_add(self->handler, fd, 0, note_fd_once, "empty"));
	EXPECT_EQ(0, msgq_fd_remove(self->handler, fd));
	EXPECT_STREQ("", drain(self->looper));
	EXPECT_EQ(0, close(fd));
}

TEST_F(prepared, unwatchable_fd_is_refused)
{
	const int file = open("/proc/self/exe", O_RDONLY);

	ASSERT_LE(0, file);
	EXPECT_EQ(-EPERM, msgq_fd_add(self->handler, file, MSGQ_FD_INPUT, note_fd_once, "x"));
	EXPECT_EQ(0, msgq_fd_remove(self->handler, file));
	close(file);
	EXPECT_EQ(-EBADF, msgq_fd_add(self->handler, file, MSGQ_FD_INPUT, note_fd_once, "x"));
	EXPECT_EQ(-EBADF, msgq_fd_add(self->handler, -1, MSGQ_FD_INPUT, note_fd_once, "x"));
	EXPECT_EQ(-EBADF, msgq_fd_add(self->handler, INT32_MAX, MSGQ_FD_INPUT, note_fd_once, "x"));
	EXPECT_STREQ("", drain(self->looper));
}

TEST_F(prepared, refused_add_keeps_the_old_watch)
{
	const int fd = ready_fd();

	watch_once(self->handler, fd, "old");
	EXPECT_EQ(-EINVAL, msgq_fd_add(self->handler, fd, MSGQ_FD_INPUT, NULL, "new"));
	EXPECT_EQ(-EINVAL, msgq_fd_add(self->handler, fd, 1u << 4, note_fd_once, "new"));
	EXPECT_STREQ("old", drain(self->looper));
	close(fd);
}

TEST_F(prepared, result_is_the_next_mask_and_limits_the_events)
{
	struct probe probe = { .next = MSGQ_FD_OUTPUT };
	const int fd = ready_fd();

	ASSERT_EQ(0, msgq_fd_add(self->handler, fd, MSGQ_FD_INPUT, record, &probe));
	EXPECT_EQ(MSGQ_FD_INPUT, poll_probe(self->looper, &probe));
	probe.next = BOTH;
	EXPECT_EQ(MSGQ_FD_OUTPUT, poll_probe(self->looper, &probe));
	probe.next = 0;
	EXPECT_EQ(BOTH, poll_probe(self->looper, &probe));
	EXPECT_EQ(0u, poll_probe(self->looper, &probe));
	EXPECT_EQ(0, msgq_fd_remove(self->handler, fd));
	close(fd);
}

static unsigned int replace_self(int fd, unsigned int events UNUSED, void *handler)
{
	watch_once(handler, fd, "successor");
	return 0;
}

static unsigned int remove_self(int fd, unsigned int events UNUSED, void *handler)
{
	note("%d", msgq_fd_remove(handler, fd));
	return BOTH;
}

TEST_F(prepared, change_made_during_the_callback_outranks_its_result)
{
	const int fd = ready_fd();

	ASSERT_EQ(0, msgq_fd_add(self->handler, fd, MSGQ_FD_INPUT, replace_self, self->handler));
	EXPECT_STREQ("successor", drain(self->looper));
	ASSERT_EQ(0, msgq_fd_add(self->handler, fd, MSGQ_FD_INPUT, remove_self, self->handler));
	EXPECT_STREQ("1", drain(self->looper));
	close(fd);
}

/* Two ready descriptors, of which the first to be served changes the other's watch. */
struct rivals {
	struct msgq_handler *handler;
	int fds[2];
	unsigned int other_events;
};

static unsigned int change_rival(int fd, unsigned int events UNUSED, void *data)
{
	const struct rivals *rivals = data;

	note("first");
	CHECK_EQ(0, msgq_fd_add(rivals->handler, rivals->fds[fd == rivals->fds[0]],
				rivals->other_events, note_fd_once, "successor"));
	return 0;
}

static const char *run_rivals(struct msgq_handler *handler, unsigned int other_events)
{
	struct rivals rivals = { handler, { ready_fd(), ready_fd() }, other_events };
	const char *log;

	for (int i = 0; i < 2; i++)
		CHECK_EQ(0,
			 msgq_fd_add(handler, rivals.fds[i], MSGQ_FD_INPUT, change_rival, &rivals));
	log = drain(msgq_handler_looper(handler));
	for (int i = 0; i < 2; i++) {
		msgq_fd_remove(handler, rivals.fds[i]);
		close(rivals.fds[i]);
	}
	return log;
}

TEST_F(prepared, watch_changed_earlier_in_the_batch_is_not_called)
{
	EXPECT_STREQ("first", run_rivals(self->handler, 0));
	EXPECT_STREQ("first successor", run_rivals(self->handler, MSGQ_FD_INPUT));
	EXPECT_STREQ("first", run_rivals(self->handler, MSGQ_FD_ERROR));
}

static unsigned int block_on_fd(int fd UNUSED, unsigned int events, void *gate)
{
	gate_pass(gate);
	return events;
}

TEST_F(started, other_thread_adds_to_a_sleeper_and_removes_without_waiting)
{
	const int fd = ready_fd();

	await_asleep(self->looper);
	ASSERT_EQ(0, msgq_fd_add(self->handler, fd, MSGQ_FD_INPUT, block_on_fd, &self->gate));
	gate_await_arrival(&self->gate);
	EXPECT_EQ(1, msgq_fd_remove(self->handler, fd));
	gate_open(&self->gate);
	settle(self->handler);
	await_asleep(self->looper);
	EXPECT_EQ(1, atomic_load(&self->gate.arrived));
	close(fd);
}

TEST_F(started, first_watch_reaches_a_sleeper_whose_host_fd_was_asked_for)
{
	const int fd = ready_fd();

	await_asleep(self->looper);
	ASSERT_LE(0, msgq_looper_fd(self->looper));
	await_asleep(self->looper);
	watch_once(self->handler, fd, "fd");
	EXPECT_STREQ("fd", await_log(1));
	settle(self->handler);
	close(fd);
}

static unsigned int close_own_fd(int fd, unsigned int events UNUSED, void *data UNUSED)
{
	note("%d", close(fd));
	return 0;
}

TEST_F(prepared, callback_may_close_its_fd_and_the_number_be_watched_again)
{
	const int fd = ready_fd(), other = ready_fd();

	ASSERT_EQ(0, msgq_fd_add(self->handler, fd, MSGQ_FD_INPUT, close_own_fd, NULL));
	EXPECT_STREQ("0", drain(self->looper));
	ASSERT_EQ(0, close(other));
	ASSERT_EQ(fd, ready_fd());
	watch_once(self->handler, fd, "reused");
	EXPECT_STREQ("reused", drain(self->looper));
	close(fd);
}

TEST_F(prepared, closed_fd_can_still_be_removed)
{
	const int fd = ready_fd();

	watch_once(self->handler, fd, "closed");
	close(fd);
	EXPECT_EQ(1, msgq_fd_remove(self->handler, fd));
	EXPECT_STREQ("", drain(self->looper));
}

static void make_ready(void *fd)
{
	CHECK_EQ(0, eventfd_write(*(int *)fd, 1));
}

static unsigned int note_count(int fd UNUSED, unsigned int events UNUSED, void *count)
{
	note("%s", *(atomic_int *)count <= 128 ? "prompt" : "starved");
	return 0;
}

TEST_F(prepared, ready_fd_waits_for_at_most_128_messages)
{
	int fd = eventfd(0, 0);
	atomic_int ran = 0;

	ASSERT_EQ(0, msgq_fd_add(self->handler, fd, MSGQ_FD_INPUT, note_count, &ran));
	ASSERT_EQ(0, msgq_post(self->handler, make_ready, &fd));
	for (int i = 0; i < 1000; i++) {
		ASSERT_EQ(0, msgq_post(self->handler, count_call, &ran));
	}
	EXPECT_STREQ("prompt", finish(self->looper));
	close(fd);
}

static void make_ready_slowly(void *fd)
{
	make_ready(fd);
	sleep_for(MSGQ_MS(6));
}

TEST_F(prepared, ready_fd_waits_for_at_most_5_ms)
{
	int fd = eventfd(0, 0);

	watch_once(self->handler, fd, "fd");
	ASSERT_EQ(0, msgq_post(self->handler, make_ready_slowly, &fd));
	send_now(self->handler, 1);
	EXPECT_STREQ("fd 1", finish(self->looper));
	close(fd);
}

TEST_F(prepared, fd_that_stays_ready_does_not_starve_messages)
{
	struct probe probe = { .next = MSGQ_FD_INPUT };
	const int fd = ready_fd();

	ASSERT_EQ(0, msgq_fd_add(self->handler, fd, MSGQ_FD_INPUT, record, &probe));
	ASSERT_EQ(0, msgq_post_delayed(self->handler, quit_looper, self->looper, MSGQ_MS(2)));
	EXPECT_EQ(MSGQ_POLL_RAN, msgq_looper_poll_once(self->looper, 0) & MSGQ_POLL_RAN);
	EXPECT_EQ(0, msgq_looper_loop(self->looper));
	close(fd);
}

static unsigned int count_and_stay(int fd UNUSED, unsigned int events, void *calls)
{
	count_call(calls);
	return events;
}

static void await_busy(atomic_int *calls)
{
	*calls = 0;
	WAIT_UNTIL(*calls > 100);
}

TEST_F(started, many_fds_that_stay_ready_delay_no_message_timer_or_quit)
{
	static atomic_int calls;
	int fds[20];

	for (size_t i = 0; i < ARRAY_SIZE(fds); i++) {
		fds[i] = ready_fd();
		CHECK_EQ(0,
			 msgq_fd_add(self->handler, fds[i], MSGQ_FD_INPUT, count_and_stay, &calls));
	}
	await_busy(&calls);
	send_now(self->handler, 1);
	EXPECT_STREQ("1", await_log(1));
	await_busy(&calls);
	send_after(self->handler, 2, MSGQ_MS(20));
	EXPECT_STREQ("2", await_log(1));
	await_busy(&calls);
	EXPECT_EQ(0, msgq_looper_quit(self->looper));
	WAIT_UNTIL(msgq_looper_tid(self->looper) <= 0);
	for (size_t i = 0; i < ARRAY_SIZE(fds); i++)
		close(fds[i]);
}

/* Passes the gate at the given call, counting those of every watch. */
struct late_gate {
	struct gate *gate;
	int calls_left;
};

static unsigned int block_late(int fd UNUSED, unsigned int events, void *data)
{
	struct late_gate *late = data;

	if (!--late->calls_left)
		gate_pass(late->gate);
	return late->calls_left > 0 ? events : 0;
}

TEST_F(started, wait_sees_a_callback_wherever_it_is_in_the_batch)
{
	for (int place = 1; place <= 3; place++) {
		struct gate stall = {}, gate = {};
		struct late_gate late = { &gate, place };
		const int fds[] = { ready_fd(), ready_fd(), ready_fd() };

		stall_looper(self->handler, &stall);
		for (size_t i = 0; i < ARRAY_SIZE(fds); i++)
			CHECK_EQ(0, msgq_fd_add(self->handler, fds[i], MSGQ_FD_INPUT, block_late,
						&late));
		gate_open(&stall);
		gate_await_arrival(&gate);
		EXPECT_EQ(-ETIMEDOUT, msgq_handler_wait(self->handler, MSGQ_MS(1)));
		gate_open(&gate);
		EXPECT_EQ(0, msgq_handler_wait(self->handler, HANG_GUARD));
		for (size_t i = 0; i < ARRAY_SIZE(fds); i++) {
			msgq_fd_remove(self->handler, fds[i]);
			close(fds[i]);
		}
		settle(self->handler);
	}
}

TEST_F(prepared, many_ready_fds_are_all_served)
{
	struct probe probes[200] = {};
	int fds[ARRAY_SIZE(probes)];

	for (size_t i = 0; i < ARRAY_SIZE(fds); i++) {
		fds[i] = ready_fd();
		probes[i].next = MSGQ_FD_INPUT;
		ASSERT_EQ(0, msgq_fd_add(self->handler, fds[i], MSGQ_FD_INPUT, record, &probes[i]));
	}
	for (size_t i = 0; i < ARRAY_SIZE(fds); i++) {
		if (!probes[i].calls)
			WAIT_UNTIL(msgq_looper_poll_once(self->looper, 0) && probes[i].calls);
	}
	for (size_t i = 0; i < ARRAY_SIZE(fds); i++) {
		EXPECT_EQ(1, msgq_fd_remove(self->handler, fds[i]));
		close(fds[i]);
	}
}

TEST_F(started, fd_wakes_a_looper_behind_a_barrier)
{
	int fd = eventfd(0, 0);

	post_barrier(self->handler);
	watch_once(self->handler, fd, "fd");
	await_asleep(self->looper);
	make_ready(&fd);
	EXPECT_STREQ("fd", await_log(1));
	settle(self->handler);
	close(fd);
}

TEST_HARNESS_MAIN
