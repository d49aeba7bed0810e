// SPDX-License-Identifier: GPL-2.0
/* Dispatch, nested loops, the work source and msgq_current_info(). */
#include "fixtures.h"

static bool intercept_odd(void *context, const struct msgq_msg *msg)
{
	note("%s%d", (const char *)context, msg->what);
	return msg->what % 2;
}

TEST_F(manual, callback_outranks_interceptor_which_outranks_function)
{
	const struct msgq_handler_opts opts =
		MSGQ_HANDLER_OPTS(.context = "i", .intercept = intercept_odd, .handle = note_what);
	struct msgq_handler *handler = create_handler(self->looper, &opts);

	send_now(handler, 1);
	send_now(handler, 2);
	ASSERT_EQ(0, msgq_send(handler, MSG(.what = 4, .callback = note_text, .data = "task")));
	EXPECT_STREQ("i1 i2 2 task", run_for(self->looper, 0));
	msgq_handler_destroy(handler);
}

TEST_F(manual, handler_without_functions_only_releases)
{
	struct msgq_handler *handler;

	ASSERT_EQ(0, msgq_handler_create(self->looper, NULL, &handler));
	EXPECT_EQ(0, msgq_send(handler, MSG(.data = "m", .release = note_release)));
	EXPECT_STREQ("~m", run_for(self->looper, 0));
	msgq_handler_destroy(handler);
}

static void copy_message(void *copy, const struct msgq_msg *msg)
{
	*(struct msgq_msg *)copy = *msg;
}

TEST_F(manual, message_is_copied_whole)
{
	const struct msgq_msg original = {
		.what = INT32_MIN,
		.arg1 = -1,
		.arg2 = INT32_MAX,
		.flags = MSGQ_ASYNC,
		.data = "m",
		.token = (void *)UINTPTR_MAX,
		.release = note_release,
	};
	struct msgq_msg seen;
	const struct msgq_handler_opts opts = MSGQ_HANDLER_OPTS(.context = &seen,
								.handle = copy_message);
	struct msgq_handler *handler = create_handler(self->looper, &opts);

	for (int delay = 0; delay < 2; delay++) {
		seen = original;
		EXPECT_EQ(0, msgq_send_delayed(handler, &seen, delay));
		memset(&seen, 0, sizeof(seen));
		EXPECT_STREQ("~m", run_for(self->looper, delay));
		EXPECT_EQ(0, memcmp(&original, &seen, sizeof(seen)));
	}
	msgq_handler_destroy(handler);
}

static void loop_again(void *looper)
{
	note("(");
	CHECK_EQ(0, msgq_looper_loop(looper));
	note(")");
}

TEST_F(prepared, nested_loops_share_the_queue_and_one_quit_ends_all)
{
	for (int what = 1; what <= 2; what++) {
		ASSERT_EQ(0, msgq_post(self->handler, loop_again, self->looper));
		send_now(self->handler, what);
	}
	ASSERT_EQ(0, msgq_post(self->handler, quit_looper, self->looper));
	send_now(self->handler, 9);
	EXPECT_EQ(0, msgq_looper_loop(self->looper));
	EXPECT_STREQ("( 1 ( 2 ) )", take_log());
}

static void drain_inside(void *context, const struct msgq_msg *msg)
{
	struct msgq_info info;

	while (msgq_looper_poll_once(context, 0))
		;
	CHECK_EQ(0, msgq_current_info(&info, sizeof(info)));
	note("%d/%d/%d", msg->what, info.source, msgq_work_source());
}

TEST_F(manual, outer_message_survives_a_nested_loop)
{
	const struct msgq_handler_opts opts = MSGQ_HANDLER_OPTS(.context = self->looper,
								.handle = drain_inside);
	struct msgq_handler *outer = create_handler(self->looper, &opts);
	atomic_int ran = 0;

	msgq_set_work_source(7);
	EXPECT_EQ(0, msgq_send(outer, MSG(.what = 1, .data = "outer", .release = note_release)));
	msgq_set_work_source(8);
	for (int i = 0; i < 1000; i++) {
		EXPECT_EQ(0, msgq_post(self->handler, count_call, &ran));
	}
	send_owned(self->handler, "inner", 0);
	EXPECT_STREQ("inner ~inner 1/7/7 ~outer", drain(self->looper));
	EXPECT_EQ(1000, atomic_load(&ran));
	msgq_handler_destroy(outer);
}

static void note_source(void *data UNUSED)
{
	note("%d", msgq_work_source());
}

TEST_F(bare, work_source_is_per_thread)
{
	EXPECT_EQ(MSGQ_NO_SOURCE, msgq_set_work_source(0));
	EXPECT_EQ(0, msgq_set_work_source(5));
	join(spawn(note_source, NULL));
	EXPECT_STREQ("-1", take_log());
	EXPECT_EQ(5, msgq_work_source());
}

static void change_source(void *data UNUSED)
{
	msgq_set_work_source(99);
}

TEST_F(manual, work_source_is_stamped_at_send_and_restored_after_dispatch)
{
	ASSERT_EQ(0, msgq_post(self->handler, note_source, NULL));
	msgq_set_work_source(INT32_MIN);
	ASSERT_EQ(0, msgq_post_delayed(self->handler, note_source, NULL, 1));
	msgq_set_work_source(2);
	ASSERT_EQ(0, msgq_send_at_front(self->handler, MSG(.callback = note_source)));
	ASSERT_EQ(0, msgq_send_periodic(self->handler, MSG(.callback = note_source), 2, 1));
	ASSERT_EQ(0, msgq_post(self->handler, change_source, NULL));
	msgq_set_work_source(3);
	EXPECT_STREQ("2 -1 -2147483648 2 2", run_for(self->looper, 3));
	EXPECT_EQ(3, msgq_work_source());
}

static void forward(void *handler)
{
	CHECK_EQ(0, msgq_post(handler, note_source, NULL));
}

TEST_F(started, work_source_follows_a_chain_of_sends)
{
	struct msgq_looper *second = start_looper(NULL);
	struct msgq_handler *last = create_handler(second, NULL);

	msgq_set_work_source(1000);
	EXPECT_EQ(0, msgq_post(self->handler, forward, last));
	EXPECT_STREQ("1000", await_log(1));
	EXPECT_EQ(0, msgq_run_sync(last, note_source, NULL, HANG_GUARD));
	EXPECT_STREQ("1000", take_log());
	msgq_handler_destroy(last);
	msgq_looper_destroy(second);
}

static void read_info(void *info)
{
	CHECK_EQ(0, msgq_current_info(info, sizeof(struct msgq_info)));
}

TEST_F(manual, current_info_describes_the_running_message)
{
	struct msgq_info info;
	struct msgq_msg msg = { .flags = MSGQ_ASYNC, .callback = read_info, .data = &info };

	memset(&info, 0x55, sizeof(info));
	msgq_set_work_source(4);
	ASSERT_EQ(0, msgq_send_at(self->handler, &msg, EPOCH - 5));
	run_for(self->looper, 0);
	EXPECT_EQ(EPOCH - 5, info.when);
	EXPECT_EQ(0, info.period);
	EXPECT_EQ(4, info.source);
	EXPECT_EQ(MSGQ_ASYNC, info.flags);
	EXPECT_EQ(self->handler, info.handler);

	msg.flags = 0;
	ASSERT_EQ(0, msgq_send_at_front(self->handler, &msg));
	run_for(self->looper, 0);
	EXPECT_EQ(0, info.when);
	EXPECT_EQ(0u, info.flags);

	ASSERT_EQ(0, msgq_send(self->handler, &msg));
	run_for(self->looper, 0);
	EXPECT_EQ(EPOCH, info.when);
}

static void check_info_sizes(void *data UNUSED)
{
	struct {
		struct msgq_info known;
		int64_t unknown;
	} info = { .unknown = -1 };

	CHECK_EQ(-EINVAL, msgq_current_info(NULL, sizeof(info)));
	CHECK_EQ(-EINVAL, msgq_current_info(&info.known, sizeof(info.known) - 1));
	CHECK_EQ(0, info.known.when);
	CHECK_EQ(0, msgq_current_info((void *)&info, sizeof(info)));
	CHECK_EQ(EPOCH, info.known.when);
	CHECK_EQ(0, info.unknown);
}

TEST_F(manual, current_info_is_sized)
{
	ASSERT_EQ(0, msgq_post(self->handler, check_info_sizes, NULL));
	EXPECT_EQ(1, msgq_looper_advance(self->looper, 0));
}

static bool expect_no_message(void *data UNUSED)
{
	struct msgq_info info;

	CHECK_EQ(-ENOENT, msgq_current_info(&info, sizeof(info)));
	CHECK(!msgq_take_data());
	note("none");
	return false;
}

TEST_F(manual, no_message_is_current_outside_a_dispatch)
{
	expect_no_message(NULL);
	ASSERT_EQ(0, msgq_idle_add(self->handler, expect_no_message, NULL));
	send_owned(self->handler, "m", 0);
	EXPECT_STREQ("none m ~m none", run_for(self->looper, 0));
	expect_no_message(NULL);
}

TEST_HARNESS_MAIN
