// SPDX-License-Identifier: GPL-2.0
/* A handler's life. */
#include "fixtures.h"

static struct msgq_handler *create_with_release(struct msgq_looper *looper)
{
	const struct msgq_handler_opts opts = MSGQ_HANDLER_OPTS(.context = "context",
								.handle = note_what,
								.release = note_release);

	return create_handler(looper, &opts);
}

TEST_F(manual, handler_knows_its_looper_and_context)
{
	const struct msgq_handler_opts opts = MSGQ_HANDLER_OPTS(.context = self);
	struct msgq_handler *handler = create_handler(NULL, &opts);

	EXPECT_EQ(self->looper, msgq_handler_looper(handler));
	EXPECT_EQ((void *)self, msgq_handler_context(handler));
	EXPECT_NULL(msgq_handler_context(self->handler));
	msgq_handler_destroy(handler);
}

static void note_observed(void *text, const struct msgq_event *event UNUSED)
{
	note_text(text);
}

TEST_F(manual, destroy_ends_all_that_the_handler_owns)
{
	const struct msgq_observer_opts observer = MSGQ_OBSERVER_OPTS(.context = "observer",
								      .begin = note_observed);
	struct msgq_handler *doomed = create_with_release(self->looper);
	const int fd = ready_fd();

	post_barrier(doomed);
	send_owned(doomed, "m", 0);
	add_idle(doomed, "idle");
	EXPECT_EQ(0, msgq_flush_add(doomed, note_text, "flush"));
	EXPECT_EQ(0, msgq_fd_add(doomed, fd, MSGQ_FD_INPUT, note_fd_once, "fd"));
	EXPECT_LT(0, msgq_observer_add(doomed, &observer));
	send_now(self->handler, 1);
	EXPECT_EQ(0, msgq_handler_destroy(doomed));
	EXPECT_STREQ("~m ~context", take_log());
	EXPECT_STREQ("1", drain(self->looper));
	EXPECT_EQ(0, close(fd));
}

TEST_F(manual, destroyed_handler_refuses_holders_of_a_reference)
{
	const struct msgq_observer_opts observer = MSGQ_OBSERVER_OPTS();
	const struct msgq_msg msg = { .data = "refused", .release = note_release };
	struct msgq_handler *dead = create_with_release(self->looper);
	const int64_t token = post_barrier(dead);
	const int fd = ready_fd();

	EXPECT_EQ(dead, msgq_handler_ref(dead));
	EXPECT_EQ(0, msgq_handler_destroy(dead));
	EXPECT_STREQ("~context", take_log());
	EXPECT_EQ(-ESHUTDOWN, msgq_send(dead, &msg));
	EXPECT_EQ(-ESHUTDOWN, msgq_send_at_front(dead, &msg));
	EXPECT_EQ(-ESHUTDOWN, msgq_send_periodic(dead, &msg, 0, 1));
	EXPECT_EQ(-ESHUTDOWN, msgq_execute_or_send(dead, &msg));
	EXPECT_EQ(-ESHUTDOWN, msgq_run_sync(dead, note_text, "task", 1));
	EXPECT_EQ(-ESHUTDOWN, msgq_wait_room(dead, 0));
	EXPECT_EQ(-ESHUTDOWN, msgq_notify_room(dead, note_text, "room"));
	EXPECT_EQ(-ESHUTDOWN, msgq_remove(dead, NULL, 0));
	EXPECT_EQ(-ESHUTDOWN, msgq_has(dead, NULL, 0));
	EXPECT_EQ(-ESHUTDOWN, msgq_barrier_post(dead));
	EXPECT_EQ(-ESHUTDOWN, msgq_barrier_remove(dead, token));
	EXPECT_EQ(-ESHUTDOWN, msgq_idle_add(dead, note_and_stay, "idle"));
	EXPECT_EQ(-ESHUTDOWN, msgq_idle_remove(dead, note_and_stay, "idle"));
	EXPECT_EQ(-ESHUTDOWN, msgq_flush_add(dead, note_text, "flush"));
	EXPECT_EQ(-ESHUTDOWN, msgq_flush_remove(dead, note_text, "flush"));
	EXPECT_EQ(-ESHUTDOWN, msgq_fd_add(dead, fd, MSGQ_FD_INPUT, note_fd_once, "fd"));
	EXPECT_EQ(-ESHUTDOWN, msgq_fd_remove(dead, fd));
	EXPECT_EQ(-ESHUTDOWN, msgq_observer_add(dead, &observer));
	EXPECT_EQ(-ESHUTDOWN, msgq_observer_remove(dead, 1));
	EXPECT_EQ(self->looper, msgq_handler_looper(dead));
	msgq_handler_unref(dead);
	EXPECT_STREQ("", drain(self->looper));
	close(fd);
}

static void destroy_handler(void *handler)
{
	CHECK_EQ(0, msgq_handler_destroy(handler));
	note("destroyed");
}

static void note_done(void *data UNUSED)
{
	note("~running");
}

TEST_F(manual, context_outlives_the_callback_that_destroys_its_handler)
{
	struct msgq_handler *doomed = create_with_release(self->looper);

	EXPECT_EQ(0, msgq_send(doomed, MSG(.callback = destroy_handler, .data = doomed,
					   .release = note_done)));
	send_owned(doomed, "next", 0);
	send_now(self->handler, 1);
	EXPECT_STREQ("~next destroyed ~running ~context 1", run_for(self->looper, 0));
}

TEST_F(started, destroy_waits_for_the_running_callback)
{
	struct msgq_handler *doomed = create_with_release(self->looper);
	pthread_t thread;

	stall_looper(doomed, &self->gate);
	send_owned(doomed, "next", 0);
	thread = spawn(destroy_handler, doomed);
	EXPECT_STREQ("~next", await_log(1));
	sleep_for(MSGQ_MS(5));
	EXPECT_STREQ("", take_log());
	gate_open(&self->gate);
	join(thread);
	EXPECT_STREQ("~context destroyed", take_log());
}

TEST_F(started, wait_concerns_only_this_handlers_running_callbacks)
{
	struct msgq_handler *other = create_handler(self->looper, NULL);
	int64_t start;

	stall_looper(self->handler, &self->gate);
	send_now(other, 1);
	EXPECT_EQ(0, msgq_handler_wait(other, MSGQ_FOREVER));
	EXPECT_EQ(0, msgq_handler_destroy(other));
	start = real_now();
	EXPECT_EQ(-ETIMEDOUT, msgq_handler_wait(self->handler, -1));
	EXPECT_EQ(-ETIMEDOUT, msgq_handler_wait(self->handler, MSGQ_MS(5)));
	EXPECT_LE(start + MSGQ_MS(5), real_now());
	gate_open(&self->gate);
	EXPECT_EQ(0, msgq_handler_wait(self->handler, MSGQ_FOREVER));
}

static void remove_all(void *handler)
{
	CHECK_EQ(1, msgq_remove(handler, NULL, 0));
}

TEST_F(manual, wait_covers_a_release_on_a_third_thread)
{
	pthread_t thread;

	ASSERT_EQ(0, msgq_send(self->handler, MSG(.data = &self->gate, .release = gate_pass)));
	thread = spawn(remove_all, self->handler);
	gate_await_arrival(&self->gate);
	EXPECT_EQ(-ETIMEDOUT, msgq_handler_wait(self->handler, 0));
	gate_open(&self->gate);
	EXPECT_EQ(0, msgq_handler_wait(self->handler, MSGQ_FOREVER));
	join(thread);
}

static void wait_for_self(void *handler)
{
	note("%d", msgq_handler_wait(handler, MSGQ_FOREVER));
}

TEST_F(manual, callback_does_not_wait_for_itself)
{
	ASSERT_EQ(0, msgq_post(self->handler, wait_for_self, self->handler));
	EXPECT_STREQ("0", run_for(self->looper, 0));
}

static void check_addressee(void *context, const struct msgq_msg *msg)
{
	CHECK(context == msg->data);
}

TEST_F(manual, many_handlers_come_and_go_without_mixing_up_messages)
{
	struct msgq_handler *handlers[300] = {};

	for (int round = 0; round < 3; round++) {
		for (size_t i = 0; i < ARRAY_SIZE(handlers); i++) {
			const struct msgq_handler_opts opts =
				MSGQ_HANDLER_OPTS(.context = &handlers[i],
						  .handle = check_addressee);

			msgq_handler_destroy(handlers[i]);
			handlers[i] = create_handler(self->looper, &opts);
			EXPECT_EQ(0, msgq_send(handlers[i], MSG(.data = &handlers[i])));
		}
	}
	EXPECT_EQ(300, msgq_looper_advance(self->looper, 0));
	for (size_t i = 0; i < ARRAY_SIZE(handlers); i++)
		msgq_handler_destroy(handlers[i]);
}

TEST_HARNESS_MAIN
