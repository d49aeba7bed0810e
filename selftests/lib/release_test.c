// SPDX-License-Identifier: GPL-2.0
/* Who owns a message's data, and where its release runs. */
#include "fixtures.h"

static void record_tid(void *tid)
{
	CHECK_EQ(0, atomic_exchange((atomic_int *)tid, gettid()));
}

static void send_recorder(struct msgq_handler *handler, atomic_int *tid, int64_t delay)
{
	*tid = 0;
	CHECK_EQ(0, msgq_send_delayed(handler, MSG(.data = tid, .release = record_tid), delay));
}

TEST_F(manual, release_follows_its_dispatch_and_precedes_the_next)
{
	send_owned(self->handler, "a", 0);
	send_owned(self->handler, "b", 0);
	EXPECT_STREQ("a ~a b ~b", run_for(self->looper, 0));
}

TEST_F(started, release_after_dispatch_runs_on_the_loopers_thread)
{
	atomic_int tid;

	send_recorder(self->handler, &tid, 0);
	settle(self->handler);
	EXPECT_EQ(msgq_looper_tid(self->looper), atomic_load(&tid));
}

TEST_F(started, release_after_a_drop_runs_inside_the_dropping_call)
{
	struct msgq_handler *doomed = create_handler(self->looper, NULL);
	atomic_int tid;

	send_recorder(self->handler, &tid, HOUR);
	EXPECT_EQ(1, msgq_remove(self->handler, NULL, 0));
	EXPECT_EQ(gettid(), atomic_load(&tid));

	send_recorder(self->handler, &tid, HOUR);
	EXPECT_EQ(0, msgq_send_delayed(self->handler, MSG(.flags = MSGQ_REPLACE), HOUR));
	EXPECT_EQ(gettid(), atomic_load(&tid));

	send_recorder(doomed, &tid, HOUR);
	EXPECT_EQ(0, msgq_handler_destroy(doomed));
	EXPECT_EQ(gettid(), atomic_load(&tid));

	send_recorder(self->handler, &tid, HOUR);
	EXPECT_EQ(0, msgq_looper_quit(self->looper));
	EXPECT_EQ(gettid(), atomic_load(&tid));
}

static void take_own_data(void *data)
{
	CHECK(msgq_take_data() == data);
	note("taken");
}

TEST_F(manual, taking_the_data_cancels_that_release_only)
{
	ASSERT_EQ(0, msgq_send(self->handler, MSG(.callback = take_own_data, .data = "a",
						  .release = note_release)));
	send_owned(self->handler, "b", 0);
	EXPECT_STREQ("taken b ~b", run_for(self->looper, 0));
}

static void pass_on(void *handler, const struct msgq_msg *msg)
{
	CHECK_EQ(0, msgq_send_delayed(handler, msg, 1));
	CHECK(msgq_take_data() == msg->data);
}

TEST_F(manual, taken_data_can_travel_on_in_another_message)
{
	const struct msgq_handler_opts opts = MSGQ_HANDLER_OPTS(.context = self->handler,
								.handle = pass_on);
	struct msgq_handler *relay = create_handler(self->looper, &opts);

	EXPECT_EQ(0, msgq_send(relay, MSG(.what = 1, .data = "m", .release = note_release)));
	EXPECT_STREQ("", run_for(self->looper, 0));
	EXPECT_STREQ("1 ~m", run_for(self->looper, 1));
	msgq_handler_destroy(relay);
}

static void run_taker_inline(void *handler)
{
	CHECK_EQ(0, msgq_execute_or_send(handler, MSG(.callback = take_own_data, .data = "inner",
						      .release = note_release)));
}

static void note_outer(void *data UNUSED)
{
	note("~outer");
}

TEST_F(manual, taking_applies_to_the_innermost_message)
{
	ASSERT_EQ(0, msgq_send(self->handler, MSG(.callback = run_taker_inline,
						  .data = self->handler, .release = note_outer)));
	EXPECT_STREQ("taken ~outer", run_for(self->looper, 0));
}

static void remove_second(void *handler)
{
	CHECK_EQ(1, msgq_remove(handler, MSG(.callback = note_text), MSGQ_BY_CALLBACK));
}

TEST_F(manual, release_may_drop_further_messages)
{
	ASSERT_EQ(0, msgq_send(self->handler,
			       MSG(.what = 1, .data = self->handler, .release = remove_second)));
	send_owned(self->handler, "second", 0);
	EXPECT_EQ(1, msgq_remove(self->handler, MSG(.what = 1), MSGQ_BY_WHAT));
	EXPECT_STREQ("~second", run_for(self->looper, 0));
}

TEST_HARNESS_MAIN
