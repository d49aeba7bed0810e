// SPDX-License-Identifier: GPL-2.0
/* msgq_run_sync() and msgq_execute_or_send(). */
#include "fixtures.h"

struct sync_call {
	struct msgq_handler *handler;
	int result;
	pthread_t thread;
};

static void call_sync(void *data)
{
	struct sync_call *call = data;

	call->result = msgq_run_sync(call->handler, note_text, "task", MSGQ_FOREVER);
}

/* Returns once the task of another thread's msgq_run_sync() is pending. */
static void begin_sync_call(struct sync_call *call, struct msgq_handler *handler)
{
	*call = (struct sync_call){ .handler = handler };
	call->thread = spawn(call_sync, call);
	WAIT_UNTIL(msgq_has(handler, NULL, 0) == 1);
}

static int end_sync_call(struct sync_call *call)
{
	join(call->thread);
	return call->result;
}

TEST_F(manual, run_sync_is_inline_on_the_loopers_thread)
{
	send_now(self->handler, 1);
	post_barrier(self->handler);
	EXPECT_EQ(0, msgq_run_sync(self->handler, note_text, "a", 1));
	ASSERT_EQ(0, msgq_looper_quit(self->looper));
	EXPECT_EQ(0, msgq_run_sync(self->handler, note_text, "b", 1));
	EXPECT_STREQ("a b", take_log());
}

static void store_tid(void *tid)
{
	*(int *)tid = gettid();
}

TEST_F(started, run_sync_queues_and_returns_when_the_task_has_finished)
{
	int tid = 0;

	send_now(self->handler, 1);
	EXPECT_EQ(0, msgq_run_sync(self->handler, store_tid, &tid, MSGQ_FOREVER));
	EXPECT_EQ(msgq_looper_tid(self->looper), tid);
	EXPECT_STREQ("1", take_log());
}

TEST_F(started, run_sync_fails_at_once_when_the_send_is_refused)
{
	ASSERT_EQ(0, msgq_looper_quit(self->looper));
	EXPECT_EQ(-ESHUTDOWN, msgq_run_sync(self->handler, note_text, "task", MSGQ_FOREVER));
	EXPECT_STREQ("", take_log());
}

TEST_F(manual, signals_do_not_end_the_wait)
{
	struct sync_call call;

	catch_signal(ignore_signal);
	begin_sync_call(&call, self->handler);
	for (int i = 0; i < 5; i++) {
		sleep_for(MSGQ_MS(1));
		EXPECT_EQ(0, pthread_kill(call.thread, SIGUSR1));
	}
	EXPECT_STREQ("task", run_for(self->looper, 0));
	EXPECT_EQ(0, end_sync_call(&call));
}

TEST_F(started, timeout_withdraws_that_task_alone)
{
	const int64_t token = post_barrier(self->handler);
	const int64_t start = real_now();
	static char text[] = "task";

	ASSERT_EQ(0, msgq_post(self->handler, note_text, text));
	EXPECT_EQ(-ETIMEDOUT, msgq_run_sync(self->handler, note_text, text, MSGQ_MS(5)));
	EXPECT_LE(start + MSGQ_MS(5), real_now());
	EXPECT_EQ(1, msgq_looper_pending(self->looper));
	ASSERT_EQ(0, msgq_barrier_remove(self->handler, token));
	settle(self->handler);
	EXPECT_STREQ("task", take_log());
}

static void outlast(void *timeout)
{
	sleep_for(2 * *(int64_t *)timeout);
	note("finished");
}

TEST_F(started, started_task_is_waited_for_past_the_timeout)
{
	int64_t timeout = MSGQ_MS(5);
	int result;

	/* On a loaded machine the task may fail to start in time. */
	while ((result = msgq_run_sync(self->handler, outlast, &timeout, timeout)) == -ETIMEDOUT)
		timeout *= 2;
	EXPECT_EQ(0, result);
	EXPECT_STREQ("finished", take_log());
}

TEST_F(manual, waiter_learns_that_its_task_was_dropped)
{
	struct msgq_handler *doomed = msgq_handler_ref(create_handler(self->looper, NULL));
	struct sync_call call;

	begin_sync_call(&call, self->handler);
	EXPECT_EQ(1, msgq_remove(self->handler, NULL, 0));
	EXPECT_EQ(-ECANCELED, end_sync_call(&call));

	begin_sync_call(&call, doomed);
	EXPECT_EQ(0, msgq_handler_destroy(doomed));
	EXPECT_EQ(-ECANCELED, end_sync_call(&call));
	msgq_handler_unref(doomed);

	post_barrier(self->handler);
	begin_sync_call(&call, self->handler);
	EXPECT_STREQ("", finish(self->looper));
	EXPECT_EQ(-ECANCELED, end_sync_call(&call));
}

TEST_F(manual, execute_or_send_is_inline_on_the_loopers_thread)
{
	const struct msgq_msg msg = { .what = 1, .data = "m", .release = note_release };

	send_now(self->handler, 9);
	post_barrier(self->handler);
	EXPECT_EQ(0, msgq_execute_or_send(self->handler, &msg));
	EXPECT_STREQ("1 ~m", take_log());
	ASSERT_EQ(0, msgq_looper_quit(self->looper));
	EXPECT_EQ(0, msgq_execute_or_send(self->handler, &msg));
	EXPECT_STREQ("1 ~m", take_log());
}

TEST_F(manual, inline_message_neither_replaces_nor_is_refused)
{
	send_now(self->handler, 1);
	EXPECT_EQ(0, msgq_execute_or_send(self->handler, MSG(.what = 1, .flags = MSGQ_UNIQUE)));
	EXPECT_EQ(0, msgq_execute_or_send(self->handler, MSG(.what = 1, .flags = MSGQ_REPLACE)));
	EXPECT_STREQ("1 1", take_log());
	EXPECT_STREQ("1", run_for(self->looper, 0));
}

TEST_F(started, execute_or_send_from_another_looper_is_a_plain_send)
{
	struct msgq_looper *own = prepare_looper(NULL);

	stall_looper(self->handler, &self->gate);
	EXPECT_EQ(0, msgq_execute_or_send(self->handler, MSG(.what = 1)));
	EXPECT_EQ(-EEXIST,
		  msgq_execute_or_send(self->handler, MSG(.what = 1, .flags = MSGQ_UNIQUE)));
	EXPECT_STREQ("", take_log());
	gate_open(&self->gate);
	EXPECT_STREQ("1", await_log(1));
	msgq_looper_destroy(own);
}

TEST_F(manual, post_queues_even_on_the_loopers_thread)
{
	ASSERT_EQ(0, msgq_post(self->handler, note_text, "task"));
	EXPECT_STREQ("", take_log());
	EXPECT_STREQ("task", run_for(self->looper, 0));
}

TEST_HARNESS_MAIN
