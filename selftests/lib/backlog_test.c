// SPDX-License-Identifier: GPL-2.0
/* A long run of plain messages is stored in its own way, and obeys every rule all the same. */
#include "fixtures.h"

/* Several times what the inbox holds, and no multiple of anything. */
#define LONG_RUN 1777
/* More than two windows, and yet the looper runs three of these without absorbing. */
#define SHORT_RUN 555
#define PLAIN 1
#define MARKED 2

static int sent, ran, marked;
static atomic_int released;

static int64_t due_time(void)
{
	struct msgq_info info;

	CHECK_EQ(0, msgq_current_info(&info, sizeof(info)));
	return info.when;
}

/* Plain messages must come in order. A marked one notes how many have. */
static void count_in_order(void *context UNUSED, const struct msgq_msg *msg)
{
	static int64_t last_due;

	CHECK(due_time() >= last_due);
	last_due = due_time();
	if (msg->what == PLAIN)
		CHECK_EQ(ran++, msg->arg1);
	else if (msg->what == MARKED)
		note("%d", ran);
	else
		marked++;
}

/* Takes the place of the fixture's handler. */
static struct msgq_handler *counting_handler(struct msgq_handler **fixtures)
{
	const struct msgq_handler_opts opts = MSGQ_HANDLER_OPTS(.handle = count_in_order);
	struct msgq_handler *handler = create_handler(msgq_handler_looper(*fixtures), &opts);

	CHECK_EQ(0, msgq_handler_destroy(*fixtures));
	*fixtures = handler;
	return handler;
}

static void send_plain(struct msgq_handler *handler, int count)
{
	while (count--)
		CHECK_EQ(0, msgq_send(handler, MSG(.what = PLAIN, .arg1 = sent++, .data = &released,
						   .release = count_call)));
}

static void send_marked_between_runs(struct msgq_handler *handler)
{
	send_plain(handler, LONG_RUN);
	send_now(handler, MARKED);
	send_plain(handler, LONG_RUN);
}

TEST_F(prepared, timers_run_among_it_in_order_of_time)
{
	struct msgq_handler *handler = counting_handler(&self->handler);
	const int timers = 20;

	for (int i = 0; i < timers; i++) {
		send_after(handler, 0, MSGQ_US(1 + i * i));
		send_plain(handler, LONG_RUN);
	}
	sleep_for(MSGQ_US(timers * timers));
	drain(self->looper);
	EXPECT_EQ(timers * LONG_RUN, ran);
	EXPECT_EQ(timers, marked);
	EXPECT_EQ(ran, atomic_load(&released));
}

TEST_F(manual, later_send_for_the_same_time_runs_after_it)
{
	struct msgq_handler *handler = counting_handler(&self->handler);

	send_plain(handler, LONG_RUN);
	ASSERT_EQ(0, msgq_send(handler, MSG(.what = MARKED, .flags = MSGQ_REPLACE)));
	send_plain(handler, LONG_RUN);
	ASSERT_LE(0, msgq_send_periodic(handler, MSG(.what = MARKED, .token = self), 0, HOUR));
	send_plain(handler, LONG_RUN);
	ASSERT_EQ(0, msgq_send_at(handler, MSG(.what = MARKED), EPOCH));
	EXPECT_STREQ("1777 3554 5331", run_for(self->looper, 0));
	EXPECT_STREQ("5331", run_for(self->looper, HOUR));
}

TEST_F(manual, timer_that_is_moved_to_now_runs_after_it)
{
	struct msgq_handler *handler = counting_handler(&self->handler);

	send_after(handler, MARKED, HOUR);
	send_plain(handler, LONG_RUN);
	ASSERT_EQ(0, msgq_send(handler, MSG(.what = MARKED, .flags = MSGQ_REPLACE)));
	EXPECT_STREQ("1777", run_for(self->looper, HOUR));
}

TEST_F(manual, message_inside_it_is_found_and_counted)
{
	struct msgq_handler *handler = counting_handler(&self->handler);

	send_marked_between_runs(handler);
	EXPECT_EQ(-EEXIST, msgq_send(handler, MSG(.what = MARKED, .flags = MSGQ_UNIQUE)));
	send_marked_between_runs(handler);
	EXPECT_EQ(2, msgq_remove(handler, MSG(.what = MARKED), MSGQ_BY_WHAT));
	send_marked_between_runs(handler);
	ASSERT_EQ(0, msgq_send_delayed(handler, MSG(.what = MARKED, .flags = MSGQ_REPLACE), HOUR));
	send_plain(handler, LONG_RUN);
	EXPECT_EQ(sent + 1, msgq_looper_pending(self->looper));
	EXPECT_STREQ("", run_for(self->looper, 0));
	EXPECT_EQ(sent, ran);
}

static void send_marked(void *handler)
{
	send_now(handler, MARKED);
}

TEST_F(manual, send_from_a_callback_inside_it_runs_after_it)
{
	struct msgq_handler *handler = counting_handler(&self->handler);

	send_plain(handler, LONG_RUN);
	ASSERT_EQ(0, msgq_post(handler, send_marked, handler));
	send_plain(handler, LONG_RUN);
	EXPECT_STREQ("3554", run_for(self->looper, 0));
}

static void remove_marked(void *handler)
{
	note("removed %d", msgq_remove(handler, MSG(.what = MARKED), MSGQ_BY_WHAT));
}

TEST_F(manual, callback_inside_it_removes_only_what_is_still_to_run)
{
	struct msgq_handler *handler = counting_handler(&self->handler);

	send_marked_between_runs(handler);
	ASSERT_EQ(0, msgq_post(handler, remove_marked, handler));
	send_now(handler, MARKED);
	send_marked_between_runs(handler);
	EXPECT_STREQ("1777 removed 2", run_for(self->looper, 0));
	EXPECT_EQ(sent, ran);
}

static void replace_marked(void *handler)
{
	CHECK_EQ(0, msgq_send(handler, MSG(.what = MARKED, .flags = MSGQ_REPLACE)));
}

TEST_F(manual, callback_inside_it_replaces_what_is_still_to_run)
{
	struct msgq_handler *handler = counting_handler(&self->handler);

	send_plain(handler, SHORT_RUN);
	ASSERT_EQ(0, msgq_post(handler, replace_marked, handler));
	send_plain(handler, SHORT_RUN);
	send_now(handler, MARKED);
	send_plain(handler, SHORT_RUN);
	EXPECT_STREQ("1665", run_for(self->looper, 0));
}

static void check_due_by(void *time)
{
	CHECK(due_time() <= *(int64_t *)time);
	CHECK_EQ(0, msgq_looper_quit(msgq_looper_current()));
}

static void post_and_take_time(void *handler)
{
	static int64_t sent_by;

	CHECK_EQ(0, msgq_post(handler, check_due_by, &sent_by));
	sent_by = msgq_looper_now(msgq_handler_looper(handler));
}

TEST_F(prepared, send_from_a_callback_inside_it_keeps_its_time)
{
	struct msgq_handler *handler = counting_handler(&self->handler);

	send_plain(handler, SHORT_RUN);
	ASSERT_EQ(0, msgq_post(handler, post_and_take_time, handler));
	send_plain(handler, SHORT_RUN);
	/* A command, so that the engine takes the message in before it runs. */
	ASSERT_EQ(0, msgq_post(handler, remove_marked, handler));
	send_plain(handler, SHORT_RUN);
	ASSERT_EQ(0, msgq_looper_loop(self->looper));
	EXPECT_EQ(sent, ran);
}

#define PERIOD MSGQ_MS(20)

static int64_t dawdled_until;

static void dawdle(void *looper)
{
	sleep_for(3 * PERIOD);
	dawdled_until = msgq_looper_now(looper);
}

static void tick_twice(void *looper)
{
	static int64_t skipped_until = -1;

	if (skipped_until < 0) {
		skipped_until = dawdled_until;
		return;
	}
	CHECK(due_time() > skipped_until);
	CHECK_EQ(0, msgq_looper_quit_safely(looper));
}

TEST_F(prepared, periodic_message_inside_it_skips_the_periods_that_it_missed)
{
	const struct msgq_msg tick = { .callback = tick_twice, .data = self->looper };
	struct msgq_handler *handler = counting_handler(&self->handler);

	ASSERT_LE(0, msgq_send_periodic(handler, &tick, PERIOD, PERIOD));
	send_plain(handler, SHORT_RUN);
	ASSERT_EQ(0, msgq_post(handler, dawdle, self->looper));
	send_plain(handler, SHORT_RUN);
	sleep_for(PERIOD);
	send_plain(handler, SHORT_RUN);
	ASSERT_EQ(0, msgq_looper_loop(self->looper));
	EXPECT_EQ(sent, ran);
}

TEST_F(manual, barrier_holds_only_the_run_behind_it)
{
	struct msgq_handler *handler = counting_handler(&self->handler);
	int64_t barrier;

	send_plain(handler, LONG_RUN);
	barrier = post_barrier(handler);
	send_plain(handler, LONG_RUN);
	send_async(handler, MARKED, 0);
	EXPECT_STREQ("1777", run_for(self->looper, 0));
	EXPECT_EQ(LONG_RUN, ran);
	ASSERT_EQ(0, msgq_barrier_remove(handler, barrier));
	run_for(self->looper, 0);
	EXPECT_EQ(sent, ran);
}

TEST_F(manual, safe_quit_runs_it)
{
	send_plain(counting_handler(&self->handler), LONG_RUN);
	finish(self->looper);
	EXPECT_EQ(LONG_RUN, ran);
}

TEST_F(manual, quit_and_destroy_release_it)
{
	send_plain(self->handler, LONG_RUN);
	send_plain(counting_handler(&self->handler), LONG_RUN);
	EXPECT_EQ(LONG_RUN, atomic_load(&released));
	ASSERT_EQ(0, msgq_looper_quit(self->looper));
	EXPECT_EQ(sent, atomic_load(&released));
	EXPECT_EQ(0, ran);
}

TEST_HARNESS_MAIN
