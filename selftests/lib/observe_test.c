// SPDX-License-Identifier: GPL-2.0
/* Observers and slow thresholds. */
#include "fixtures.h"

static void note_begin(void *name, const struct msgq_event *event UNUSED)
{
	note("%s(", (const char *)name);
}

static void note_end(void *name, const struct msgq_event *event UNUSED)
{
	note(")%s", (const char *)name);
}

static void note_slow(void *name UNUSED, const struct msgq_event *event UNUSED, enum msgq_slow why)
{
	static const char *const names[] = {
		[MSGQ_SLOW_DISPATCH] = "slow",
		[MSGQ_SLOW_DELIVERY] = "late",
		[MSGQ_SLOW_DRAINED] = "drained",
	};

	note("%s", names[why]);
}

static int64_t observe(struct msgq_handler *handler, const struct msgq_observer_opts *opts)
{
	const int64_t id = msgq_observer_add(handler, opts);

	CHECK(id > 0);
	return id;
}

#define OBSERVE(handler, ...) \
	observe(handler, &(const struct msgq_observer_opts)MSGQ_OBSERVER_OPTS(__VA_ARGS__))

static int64_t trace(struct msgq_handler *handler, char *name)
{
	return OBSERVE(handler, .context = name, .begin = note_begin, .end = note_end);
}

TEST_F(manual, observers_surround_every_handlers_dispatch_before_the_release)
{
	struct msgq_handler *other = create_handler(self->looper, NULL);

	EXPECT_NE(trace(self->handler, "a"), trace(other, "b"));
	send_owned(self->handler, "m", 0);
	send_now(other, 1);
	EXPECT_STREQ("a( b( m )a )b ~m a( b( 1 )a )b", run_for(self->looper, 0));
	msgq_handler_destroy(other);
}

TEST_F(manual, inline_runs_and_drops_are_not_reported)
{
	trace(self->handler, "a");
	EXPECT_EQ(0, msgq_execute_or_send(self->handler, MSG(.what = 1)));
	EXPECT_EQ(0, msgq_run_sync(self->handler, note_text, "2", 1));
	send_owned(self->handler, "m", 0);
	EXPECT_EQ(1, msgq_remove(self->handler, NULL, 0));
	EXPECT_STREQ("1 2 ~m", run_for(self->looper, 0));
}

static struct msgq_event began, ended;
static int ended_what;

static void keep_begin(void *context UNUSED, const struct msgq_event *event)
{
	began = *event;
}

static void keep_end(void *context UNUSED, const struct msgq_event *event)
{
	ended = *event;
	ended_what = event->msg ? event->msg->what : -1;
}

/* A task that lasts for the given time on the manual clock. */
static void take_time(void *duration)
{
	CHECK_EQ(0, msgq_looper_advance(msgq_looper_current(), (intptr_t)duration));
}

static const char *run_lasting(struct msgq_handler *handler, int64_t lateness, intptr_t duration)
{
	struct msgq_looper *looper = msgq_handler_looper(handler);

	CHECK_EQ(0, msgq_send_at(handler,
				 MSG(.what = 7, .callback = take_time, .data = (void *)duration),
				 msgq_looper_now(looper) - lateness));
	return drain(looper);
}

TEST_F(manual, event_describes_a_message)
{
	OBSERVE(self->handler, .begin = keep_begin, .end = keep_end);
	run_lasting(self->handler, 5, 30);
	EXPECT_EQ(EPOCH, began.start);
	EXPECT_EQ(0, began.end);
	EXPECT_EQ(EPOCH - 5, ended.when);
	EXPECT_EQ(EPOCH, ended.start);
	EXPECT_EQ(EPOCH + 30, ended.end);
	EXPECT_EQ((uint32_t)MSGQ_EVENT_MESSAGE, ended.kind);
	EXPECT_EQ(-1, ended.fd);
	EXPECT_EQ(self->handler, ended.handler);
	EXPECT_EQ(7, ended_what);
	EXPECT_TRUE(ended.function == (void (*)(void))take_time);

	send_now(self->handler, 1);
	run_for(self->looper, 0);
	EXPECT_TRUE(ended.function == (void (*)(void))note_what);
}

TEST_F(manual, event_describes_an_idle_or_fd_callback)
{
	const int fd = ready_fd();

	OBSERVE(self->handler, .end = keep_end);
	add_idle(self->handler, "idle");
	EXPECT_STREQ("idle", drain(self->looper));
	EXPECT_EQ((uint32_t)MSGQ_EVENT_IDLE, ended.kind);
	EXPECT_EQ(-1, ended.fd);
	EXPECT_EQ(0, ended.when);
	EXPECT_NULL(ended.msg);
	EXPECT_TRUE(ended.function == (void (*)(void))note_and_stay);

	ASSERT_EQ(0, msgq_fd_add(self->handler, fd, MSGQ_FD_INPUT, note_fd_once, "fd"));
	EXPECT_STREQ("fd", drain(self->looper));
	EXPECT_EQ((uint32_t)MSGQ_EVENT_FD, ended.kind);
	EXPECT_EQ(fd, ended.fd);
	EXPECT_EQ(self->handler, ended.handler);
	EXPECT_NULL(ended.msg);
	EXPECT_TRUE(ended.function == (void (*)(void))note_fd_once);
	close(fd);
}

TEST_F(started, observer_added_during_a_callback_starts_with_the_next)
{
	trace(self->handler, "a");
	stall_looper(self->handler, &self->gate);
	trace(self->handler, "b");
	send_now(self->handler, 1);
	gate_open(&self->gate);
	EXPECT_STREQ("a( )a a( b( 1 )a )b", await_log(7));
}

TEST_F(started, removed_observer_is_not_called_again)
{
	struct msgq_handler *other = create_handler(self->looper, NULL);
	const int64_t id = trace(self->handler, "a");

	trace(self->handler, "b");
	stall_looper(self->handler, &self->gate);
	EXPECT_EQ(0, msgq_observer_remove(other, id));
	EXPECT_EQ(1, msgq_observer_remove(self->handler, id));
	EXPECT_EQ(0, msgq_observer_remove(self->handler, id));
	send_now(self->handler, 1);
	gate_open(&self->gate);
	EXPECT_STREQ("a( b( )b b( 1 )b", await_log(6));
	msgq_handler_destroy(other);
}

static void poll_inside(void *looper)
{
	CHECK_EQ(MSGQ_POLL_RAN, msgq_looper_poll_once(looper, 0));
}

TEST_F(manual, nested_dispatches_are_reported_nested)
{
	trace(self->handler, "a");
	ASSERT_EQ(0, msgq_post(self->handler, poll_inside, self->looper));
	send_now(self->handler, 1);
	EXPECT_STREQ("a( a( 1 )a )a", drain(self->looper));
}

TEST_F(manual, slow_dispatch_is_reported_from_the_threshold_every_time)
{
	OBSERVE(self->handler, .slow = note_slow, .slow_dispatch = 100);
	EXPECT_STREQ("", run_lasting(self->handler, MSGQ_MS(500), 99));
	EXPECT_STREQ("slow", run_lasting(self->handler, 0, 100));
	EXPECT_STREQ("slow", run_lasting(self->handler, 0, 100));
}

TEST_F(manual, slow_delivery_is_reported_once_per_backlog)
{
	OBSERVE(self->handler, .slow = note_slow, .slow_delivery = MSGQ_MS(50));
	EXPECT_STREQ("", run_lasting(self->handler, MSGQ_MS(50) - 1, MSGQ_MS(500)));
	EXPECT_STREQ("late", run_lasting(self->handler, MSGQ_MS(50), 0));
	EXPECT_STREQ("", run_lasting(self->handler, MSGQ_MS(60), 0));
	EXPECT_STREQ("", run_lasting(self->handler, MSGQ_MS(10) + 1, 0));
	EXPECT_STREQ("drained", run_lasting(self->handler, MSGQ_MS(10), 0));
	EXPECT_STREQ("", run_lasting(self->handler, 0, 0));
	EXPECT_STREQ("late", run_lasting(self->handler, MSGQ_MS(50), 0));
}

TEST_F(manual, front_messages_and_idle_callbacks_are_never_late)
{
	OBSERVE(self->handler, .slow = note_slow, .slow_delivery = 1);
	add_idle(self->handler, "idle");
	ASSERT_EQ(0, msgq_send_at_front(self->handler, MSG(.what = 1)));
	EXPECT_STREQ("1 idle", run_for(self->looper, 0));
}

TEST_F(manual, reports_follow_the_end_and_use_each_observers_thresholds)
{
	OBSERVE(self->handler, .slow = note_slow);
	OBSERVE(self->handler, .slow_dispatch = 1, .slow_delivery = 1);
	OBSERVE(self->handler, .context = "a", .end = note_end, .slow = note_slow,
		.slow_dispatch = 10, .slow_delivery = MSGQ_MS(20));
	EXPECT_STREQ(")a late slow", run_lasting(self->handler, MSGQ_MS(20), 10));
}

static bool idle_slowly(void *data UNUSED)
{
	sleep_for(MSGQ_MS(2));
	return false;
}

TEST_F(prepared, idle_callback_can_be_slow_on_the_real_clock)
{
	OBSERVE(self->handler, .slow = note_slow, .slow_dispatch = MSGQ_MS(2));
	ASSERT_EQ(0, msgq_idle_add(self->handler, idle_slowly, NULL));
	EXPECT_STREQ("slow", drain(self->looper));
}

TEST_HARNESS_MAIN
