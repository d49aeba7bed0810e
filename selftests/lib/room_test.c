// SPDX-License-Identifier: GPL-2.0
/* msgq_wait_room() and msgq_notify_room(). */
#include "fixtures.h"

LOOPER_FIXTURE(tiny);
LOOPER_FIXTURE_STEPS(tiny, prepare_looper, .flags = MSGQ_LOOPER_MANUAL_CLOCK, .max_pending = 1)

LOOPER_FIXTURE(consumer);
LOOPER_FIXTURE_STEPS(consumer, start_looper, .max_pending = 3)

struct waiter {
	struct msgq_handler *handler;
	atomic_int tid;
	int result;
	pthread_t thread;
};

static void wait_for_room(void *data)
{
	struct waiter *waiter = data;

	waiter->tid = gettid();
	waiter->result = msgq_wait_room(waiter->handler, MSGQ_FOREVER);
}

static void begin_wait(struct waiter *waiter, struct msgq_handler *handler)
{
	*waiter = (struct waiter){ .handler = handler };
	waiter->thread = spawn(wait_for_room, waiter);
	WAIT_UNTIL(waiter->tid);
	await_blocked(waiter->tid);
}

static int end_wait(struct waiter *waiter)
{
	join(waiter->thread);
	return waiter->result;
}

TEST_F(tiny, loopers_own_thread_cannot_wait_on_a_full_queue)
{
	EXPECT_EQ(0, msgq_wait_room(self->handler, MSGQ_FOREVER));
	send_now(self->handler, 1);
	EXPECT_EQ(-EDEADLK, msgq_wait_room(self->handler, MSGQ_FOREVER));
}

TEST_F(consumer, wait_times_out_only_on_a_full_queue)
{
	const int64_t start = real_now();

	for (int i = 0; i < 3; i++) {
		EXPECT_EQ(0, msgq_wait_room(self->handler, 0));
		send_after(self->handler, 1, HOUR);
	}
	EXPECT_EQ(-ETIMEDOUT, msgq_wait_room(self->handler, -1));
	EXPECT_EQ(-ETIMEDOUT, msgq_wait_room(self->handler, MSGQ_MS(5)));
	EXPECT_LE(start + MSGQ_MS(5), real_now());
	EXPECT_EQ(-ENOBUFS, msgq_run_sync(self->handler, note_text, "task", MSGQ_FOREVER));
}

TEST_F(tiny, every_way_of_making_room_ends_every_wait)
{
	struct msgq_handler *other = create_handler(self->looper, NULL);
	struct waiter first, second;
	int64_t token;

	send_now(self->handler, 1);
	begin_wait(&first, self->handler);
	begin_wait(&second, other);
	run_for(self->looper, 0);
	EXPECT_EQ(0, end_wait(&first));
	EXPECT_EQ(0, end_wait(&second));

	send_owned(self->handler, "m", 0);
	begin_wait(&first, self->handler);
	EXPECT_EQ(1, msgq_remove(self->handler, NULL, 0));
	EXPECT_EQ(0, end_wait(&first));

	token = post_barrier(self->handler);
	begin_wait(&first, self->handler);
	EXPECT_EQ(0, msgq_barrier_remove(self->handler, token));
	EXPECT_EQ(0, end_wait(&first));

	send_now(other, 1);
	begin_wait(&first, self->handler);
	EXPECT_EQ(0, msgq_handler_destroy(other));
	EXPECT_EQ(0, end_wait(&first));
}

TEST_F(tiny, shutdown_ends_the_wait)
{
	struct msgq_handler *doomed = msgq_handler_ref(create_handler(self->looper, NULL));
	struct waiter waiter;

	send_now(self->handler, 1);
	begin_wait(&waiter, doomed);
	EXPECT_EQ(0, msgq_handler_destroy(doomed));
	EXPECT_EQ(-ESHUTDOWN, end_wait(&waiter));
	msgq_handler_unref(doomed);

	begin_wait(&waiter, self->handler);
	EXPECT_EQ(0, msgq_looper_quit_safely(self->looper));
	EXPECT_EQ(-ESHUTDOWN, end_wait(&waiter));
}

TEST_F(consumer, room_appears_as_a_message_starts)
{
	const int64_t token = post_barrier(self->handler);

	ASSERT_EQ(0, msgq_post(self->handler, gate_pass, &self->gate));
	send_now(self->handler, 1);
	ASSERT_EQ(0, msgq_barrier_remove(self->handler, token));
	gate_await_arrival(&self->gate);
	send_now(self->handler, 2);
	send_now(self->handler, 3);
	EXPECT_EQ(-ETIMEDOUT, msgq_wait_room(self->handler, 0));
	gate_open(&self->gate);
	EXPECT_EQ(0, msgq_wait_room(self->handler, HANG_GUARD));
}

TEST_F(consumer, producer_that_waits_for_room_loses_nothing)
{
	atomic_int ran = 0;

	for (int i = 0; i < 500; i++) {
		ASSERT_EQ(0, msgq_wait_room(self->handler, HANG_GUARD));
		ASSERT_EQ(0, msgq_post(self->handler, count_call, &ran));
	}
	WAIT_UNTIL(ran == 500);
}

TEST_F(tiny, notice_comes_at_once_when_there_is_room)
{
	EXPECT_EQ(0, msgq_notify_room(self->handler, note_text, "room"));
	EXPECT_STREQ("room", take_log());
}

TEST_F(tiny, notice_comes_once_inside_the_call_that_makes_room)
{
	send_now(self->handler, 1);
	ASSERT_EQ(0, msgq_notify_room(self->handler, note_text, "room"));
	ASSERT_EQ(0, msgq_notify_room(self->handler, note_text, "room"));
	EXPECT_EQ(0, msgq_send(self->handler, MSG(.what = 1, .flags = MSGQ_REPLACE)));
	EXPECT_STREQ("", take_log());
	EXPECT_EQ(1, msgq_remove(self->handler, NULL, 0));
	EXPECT_STREQ("room room", take_log());
	send_now(self->handler, 2);
	EXPECT_STREQ("2", run_for(self->looper, 0));
}

TEST_F(tiny, notice_comes_on_quit)
{
	send_now(self->handler, 1);
	ASSERT_EQ(0, msgq_notify_room(self->handler, note_text, "quit"));
	ASSERT_EQ(0, msgq_looper_quit_safely(self->looper));
	EXPECT_STREQ("quit", take_log());
	EXPECT_STREQ("1", finish(self->looper));
}

TEST_F(tiny, destroying_the_handler_cancels_its_notice)
{
	struct msgq_handler *doomed = create_handler(self->looper, NULL);

	send_now(doomed, 1);
	ASSERT_EQ(0, msgq_notify_room(doomed, note_text, "cancelled"));
	ASSERT_EQ(0, msgq_notify_room(self->handler, note_text, "room"));
	EXPECT_EQ(0, msgq_handler_destroy(doomed));
	EXPECT_STREQ("room", take_log());
}

static int produced;

static void produce(void *handler)
{
	while (produced < 5 && !msgq_send(handler, MSG(.what = produced)))
		produced++;
	if (produced < 5)
		CHECK_EQ(0, msgq_notify_room(handler, produce, handler));
}

TEST_F(tiny, notices_can_drive_a_producer)
{
	produce(self->handler);
	EXPECT_STREQ("0 1 2 3 4", run_for(self->looper, 0));
}

TEST_HARNESS_MAIN
