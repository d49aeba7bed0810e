// SPDX-License-Identifier: GPL-2.0
/* Periodic messages. */
#include "fixtures.h"

static struct msgq_info running(void)
{
	struct msgq_info info;

	CHECK_EQ(0, msgq_current_info(&info, sizeof(info)));
	return info;
}

/* Notes "due@now", both counted from the epoch. */
static void note_times(void *data UNUSED)
{
	note("%lld@%lld", (long long)(running().when - EPOCH),
	     (long long)(msgq_looper_now(msgq_looper_current()) - EPOCH));
}

static void start_ticks(struct msgq_handler *handler, msgq_fn *tick, int64_t delay, int64_t period)
{
	const struct msgq_msg msg = { .callback = tick, .data = "tick", .release = note_release };

	CHECK_EQ(0, msgq_send_periodic(handler, &msg, delay, period));
}

TEST_F(manual, runs_after_the_delay_and_then_every_period)
{
	start_ticks(self->handler, note_times, 3, 10);
	EXPECT_STREQ("3@3 13@13 23@23", run_for(self->looper, 32));
	EXPECT_EQ(1, msgq_looper_pending(self->looper));
	EXPECT_EQ(EPOCH + 33, msgq_looper_next_due(self->looper));
}

static void hold_for(struct msgq_handler *handler, int64_t duration)
{
	const int64_t token = post_barrier(handler);

	CHECK_EQ(0, msgq_looper_advance(msgq_handler_looper(handler), duration));
	CHECK_EQ(0, msgq_barrier_remove(handler, token));
}

TEST_F(manual, late_run_neither_drifts_nor_bursts)
{
	start_ticks(self->handler, note_times, 10, 10);
	hold_for(self->handler, 14);
	EXPECT_STREQ("10@14 20@20", run_for(self->looper, 6));
	hold_for(self->handler, 35);
	EXPECT_STREQ("30@55 60@60", run_for(self->looper, 5));
	hold_for(self->handler, 30);
	EXPECT_STREQ("70@90 100@100", run_for(self->looper, 10));
}

static void check_grid(void *runs)
{
	static int64_t last;
	const struct msgq_info info = running();

	CHECK_EQ(MSGQ_MS(1), info.period);
	CHECK(info.when > last && info.when <= real_now());
	CHECK(!last || (info.when - last) % info.period == 0);
	last = info.when;
	count_call(runs);
}

TEST_F(started, due_times_stay_on_the_grid_of_the_real_clock)
{
	static atomic_int runs;

	ASSERT_EQ(0, msgq_send_periodic(self->handler, MSG(.callback = check_grid, .data = &runs),
					0, MSGQ_MS(1)));
	WAIT_UNTIL(runs >= 10);
}

TEST_F(prepared, tiny_period_does_not_starve_other_messages)
{
	atomic_int runs = 0;

	ASSERT_EQ(0, msgq_send_periodic(self->handler, MSG(.callback = count_call, .data = &runs),
					0, 1));
	ASSERT_EQ(0, msgq_post_delayed(self->handler, quit_looper, self->looper, MSGQ_MS(2)));
	EXPECT_EQ(0, msgq_looper_loop(self->looper));
	EXPECT_LE(1, atomic_load(&runs));
}

TEST_F(manual, huge_period_saturates)
{
	start_ticks(self->handler, note_text, -1, MSGQ_FOREVER - 1);
	EXPECT_STREQ("tick", run_for(self->looper, HOUR));
	EXPECT_EQ(MSGQ_FOREVER, msgq_looper_next_due(self->looper));
	EXPECT_EQ(1, msgq_looper_pending(self->looper));
}

TEST_F(manual, each_kind_of_drop_ends_it_with_one_release)
{
	struct msgq_handler *doomed = create_handler(self->looper, NULL);
	const struct msgq_msg last = { .flags = MSGQ_REPLACE,
				       .callback = note_text,
				       .data = "last" };

	start_ticks(self->handler, note_text, 0, 10);
	EXPECT_STREQ("tick tick", run_for(self->looper, 10));
	EXPECT_EQ(1, msgq_remove(self->handler, &last, MSGQ_BY_CALLBACK));
	EXPECT_STREQ("~tick", run_for(self->looper, 100));

	start_ticks(self->handler, note_text, 0, 10);
	EXPECT_STREQ("tick", run_for(self->looper, 0));
	EXPECT_EQ(0, msgq_send(self->handler, &last));
	EXPECT_STREQ("~tick last", run_for(self->looper, 100));

	start_ticks(doomed, note_text, 0, 10);
	EXPECT_STREQ("tick", run_for(self->looper, 0));
	EXPECT_EQ(0, msgq_handler_destroy(doomed));
	EXPECT_STREQ("~tick", run_for(self->looper, 100));

	start_ticks(self->handler, note_text, 0, 10);
	EXPECT_STREQ("tick", run_for(self->looper, 0));
	EXPECT_EQ(0, msgq_looper_quit(self->looper));
	EXPECT_STREQ("~tick", run_for(self->looper, 100));
}

static void remove_self(void *data UNUSED)
{
	struct msgq_handler *handler = running().handler;

	CHECK_EQ(1, msgq_has(handler, NULL, 0));
	CHECK_EQ(-EEXIST, msgq_send(handler, MSG(.flags = MSGQ_UNIQUE, .callback = remove_self)));
	CHECK_EQ(1, msgq_remove(handler, NULL, 0));
	note("removed");
}

TEST_F(manual, removal_from_its_own_run_defers_the_release)
{
	start_ticks(self->handler, remove_self, 0, 10);
	EXPECT_STREQ("removed ~tick", run_for(self->looper, 100));
}

static void note_released_here(void *data UNUSED)
{
	note("%s", msgq_looper_current() ? "looper" : "caller");
}

TEST_F(started, removal_from_another_thread_while_it_runs_defers_the_release)
{
	const struct msgq_msg msg = {
		.callback = gate_pass,
		.data = &self->gate,
		.release = note_released_here,
	};

	ASSERT_EQ(0, msgq_send_periodic(self->handler, &msg, 0, MSGQ_US(100)));
	gate_await_arrival(&self->gate);
	EXPECT_EQ(1, msgq_remove(self->handler, NULL, 0));
	EXPECT_STREQ("", take_log());
	gate_open(&self->gate);
	settle(self->handler);
	EXPECT_STREQ("looper", take_log());
	EXPECT_EQ(1, atomic_load(&self->gate.arrived));
}

TEST_F(manual, safe_quit_gives_a_due_one_its_last_run)
{
	start_ticks(self->handler, note_text, 0, 1);
	start_ticks(self->handler, note_times, 1, 1);
	EXPECT_STREQ("~tick tick ~tick", finish(self->looper));
}

static void quit_safely_from_run(void *data UNUSED)
{
	CHECK_EQ(0, msgq_looper_quit_safely(msgq_looper_current()));
	note("quit");
}

TEST_F(manual, safe_quit_from_its_own_run_ends_it)
{
	start_ticks(self->handler, quit_safely_from_run, 0, 10);
	send_now(self->handler, 1);
	EXPECT_EQ(0, msgq_looper_loop(self->looper));
	EXPECT_STREQ("quit ~tick 1", take_log());
}

static void take_data(void *data)
{
	CHECK(msgq_take_data() == data);
	CHECK_EQ(1, msgq_remove(running().handler, NULL, 0));
	note("taken");
}

TEST_F(manual, last_run_may_take_the_data)
{
	start_ticks(self->handler, take_data, 0, 10);
	EXPECT_STREQ("taken", run_for(self->looper, 100));
}

TEST_HARNESS_MAIN
