// SPDX-License-Identifier: GPL-2.0
/* Faults of ownership and teardown that users have reported against other loops. */
#include <sched.h>

#include "fixtures.h"
#include "race.h"

static void remove_second(void *handler)
{
	note("removed=%d", msgq_remove(handler, MSG(.what = 2), MSGQ_BY_WHAT));
}

TEST_F(manual, a_message_removes_one_that_is_due_with_it)
{
	for (int64_t delay = 0; delay <= 1; delay++) {
		CHECK_EQ(0, msgq_post_delayed(self->handler, remove_second, self->handler, delay));
		send_after(self->handler, 2, delay);
		send_after(self->handler, 3, delay);
		ASSERT_STREQ("removed=1 3", run_for(self->looper, 1));
	}
}

static void send_remover_and_victim(void *handler)
{
	CHECK_EQ(0, msgq_post(handler, remove_second, handler));
	send_now(handler, 2);
	send_now(handler, 3);
}

TEST_F(started, a_message_removes_one_that_was_sent_with_it_from_a_callback)
{
	ASSERT_EQ(0, msgq_post(self->handler, send_remover_and_victim, self->handler));
	ASSERT_STREQ("removed=1 3", await_log(2));
}

TEST_F(manual, a_handler_destroyed_between_barrier_and_frame_frees_the_looper)
{
	struct msgq_handler *view = create_handler(self->looper, NULL);

	post_barrier(view);
	send_async(view, 1, MSGQ_MS(16));
	send_now(self->handler, 2);
	ASSERT_STREQ("", run_for(self->looper, MSGQ_MS(8)));
	ASSERT_EQ(0, msgq_handler_destroy(view));
	ASSERT_STREQ("2", run_for(self->looper, HOUR));
}

TEST_F(started, destroying_the_owner_of_a_barrier_wakes_the_looper)
{
	struct msgq_handler *view = create_handler(self->looper, NULL);

	post_barrier(view);
	send_async(view, 1, HOUR);
	send_now(self->handler, 2);
	await_asleep(self->looper);
	ASSERT_STREQ("", take_log());
	ASSERT_EQ(0, msgq_handler_destroy(view));
	ASSERT_STREQ("2", await_log(1));
}

/* It has a page of its own, so that a touch after it is freed crashes without a sanitizer. */
struct reposter {
	struct msgq_handler *handler;
	atomic_int touches;
};

static void touch(void *data)
{
	struct reposter *reposter = data;

	jitter(MSGQ_US(10));
	reposter->touches++;
}

static void repost(void *data)
{
	const struct reposter *reposter = data;
	const int result =
		msgq_send_delayed(reposter->handler,
				  MSG(.callback = repost, .data = data, .release = touch),
				  one_in(8) ? MSGQ_US(20) : 0);

	CHECK(!result || result == -ESHUTDOWN);
	touch(data);
}

static bool touch_when_idle(void *data)
{
	touch(data);
	return true;
}

static unsigned int touch_when_ready(int fd UNUSED, unsigned int events, void *data)
{
	touch(data);
	return events;
}

SCALED_TEST(started, a_reposting_handler_is_destroyed_and_its_context_freed_at_once)
{
	const int ready = ready_fd();

	while (another_round(3000, MSGQ_SEC(1))) {
		struct reposter *reposter = mmap(NULL, sizeof(*reposter), PROT_READ | PROT_WRITE,
						 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		struct msgq_handler *handler = create_handler(self->looper, NULL);

		CHECK(reposter != MAP_FAILED);
		reposter->handler = handler;
		if (one_in(2))
			CHECK_EQ(0, msgq_idle_add(handler, touch_when_idle, reposter));
		if (one_in(2))
			CHECK_EQ(0, msgq_fd_add(handler, ready, MSGQ_FD_INPUT, touch_when_ready,
						reposter));
		CHECK_EQ(0, msgq_post(handler, repost, reposter));
		await_count(&reposter->touches, random_below(8));

		CHECK_EQ(0, msgq_handler_destroy(handler));
		CHECK_EQ(0, munmap(reposter, sizeof(*reposter)));
		CHECK_EQ(0, msgq_looper_pending(self->looper));
		settle(self->handler);
	}
	close(ready);
}

static atomic_int self_destructions;

static void destroy_handler_and_looper(void *handler)
{
	struct msgq_looper *looper = msgq_handler_looper(handler);

	CHECK_EQ(0, msgq_handler_destroy(handler));
	CHECK_EQ(0, msgq_looper_destroy(looper));
	self_destructions++;
}

static void race_send_with_self_destruction(void)
{
	for (int round = 1; another_round(1000, MSGQ_MS(700)); round++) {
		const bool prepared = one_in(2);
		pthread_t thread;
		struct msgq_looper *looper = prepared ? prepare_on_thread(&thread) :
							start_looper(NULL);
		struct msgq_handler *handler = create_handler(looper, NULL);
		const struct msgq_msg msg = { .callback = destroy_handler_and_looper,
					      .data = handler };
		const int tid = msgq_looper_tid(looper);

		jitter(MSGQ_US(100));
		CHECK_EQ(0, (one_in(3) ? msgq_send_at_front : msgq_send)(handler, &msg));
		await_count(&self_destructions, round);
		if (prepared)
			join(thread);
		await_thread_gone(tid);
	}
}

SCALED_TEST(bare, a_callback_destroys_its_looper_under_the_sender)
{
	race_send_with_self_destruction();
}

/* On one CPU the woken looper tends to preempt the sender in the middle of its send. */
SCALED_TEST(bare, a_callback_destroys_its_looper_under_a_preempted_sender)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	ASSERT_EQ(0, sched_setaffinity(0, sizeof(cpus), &cpus));
	race_send_with_self_destruction();
}

TEST_HARNESS_MAIN
