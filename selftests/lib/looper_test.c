// SPDX-License-Identifier: GPL-2.0
/* A looper's life, the main looper, and the manual clock. */
#include <fcntl.h>
#include <sys/resource.h>

#include "fixtures.h"

static const struct msgq_looper_opts main_opts = MSGQ_LOOPER_OPTS(.flags = MSGQ_LOOPER_MAIN);

TEST_F(prepared, thread_has_one_looper_until_it_is_destroyed)
{
	struct msgq_looper *second;

	EXPECT_EQ(self->looper, msgq_looper_current());
	EXPECT_EQ(-EEXIST, msgq_looper_prepare(NULL, &second));
	ASSERT_EQ(0, msgq_looper_quit(self->looper));
	EXPECT_EQ(-EEXIST, msgq_looper_prepare(&main_opts, &second));
	EXPECT_NULL(msgq_looper_main());
	ASSERT_EQ(0, msgq_looper_destroy(self->looper));
	EXPECT_NULL(msgq_looper_current());
	self->looper = prepare_looper(NULL);
	EXPECT_EQ(self->looper, msgq_looper_current());
	EXPECT_EQ(-ESHUTDOWN, msgq_send(self->handler, MSG(.what = 1)));
}

TEST_F(started, other_threads_cannot_drive_a_looper)
{
	struct msgq_handler *handler;

	EXPECT_EQ(-ESRCH, msgq_handler_create(NULL, NULL, &handler));
	EXPECT_EQ(-EPERM, msgq_looper_loop(self->looper));
	EXPECT_EQ(-EPERM, msgq_looper_poll_once(self->looper, 0));
	EXPECT_EQ(-EPERM, msgq_looper_advance(self->looper, 0));
}

static void meddle_with_main(void *looper)
{
	struct msgq_looper *second;

	CHECK(msgq_looper_main() == looper);
	CHECK_EQ(-EEXIST, msgq_looper_prepare(&main_opts, &second));
	CHECK(!msgq_looper_current());
	CHECK_EQ(-EPERM, msgq_looper_destroy(looper));
	CHECK_EQ(0, msgq_looper_destroy(prepare_looper(NULL)));
}

TEST_F(bare, process_has_one_main_looper_at_a_time)
{
	for (int round = 0; round < 2; round++) {
		struct msgq_looper *looper;

		EXPECT_NULL(msgq_looper_main());
		looper = prepare_looper(&main_opts);
		join(spawn(meddle_with_main, looper));
		EXPECT_EQ(looper, msgq_looper_main());
		EXPECT_EQ(0, msgq_looper_is_quitting(looper));
		EXPECT_EQ(0, msgq_looper_destroy(looper));
	}
}

TEST_F(bare, main_looper_cannot_be_quit)
{
	struct msgq_looper *looper = prepare_looper(&main_opts);
	struct msgq_handler *handler = create_handler(looper, NULL);

	send_now(handler, 1);
	EXPECT_EQ(-EPERM, msgq_looper_quit(looper));
	EXPECT_EQ(-EPERM, msgq_looper_quit_safely(looper));
	send_now(handler, 2);
	EXPECT_STREQ("1 2", drain(looper));
	msgq_handler_destroy(handler);
	msgq_looper_destroy(looper);
}

TEST_F(bare, prepare_without_descriptors_leaves_nothing)
{
	const int fds = count_fds(), first_free = ready_fd();
	struct rlimit normal, tight;
	struct msgq_looper *looper;
	int result;

	close(first_free);
	ASSERT_EQ(0, getrlimit(RLIMIT_NOFILE, &normal));
	tight = (struct rlimit){ first_free, normal.rlim_max };
	for (;; tight.rlim_cur++) {
		ASSERT_EQ(0, setrlimit(RLIMIT_NOFILE, &tight));
		result = msgq_looper_prepare(&main_opts, &looper);
		ASSERT_EQ(0, setrlimit(RLIMIT_NOFILE, &normal));
		if (!result)
			break;
		ASSERT_EQ(-EMFILE, result);
		EXPECT_NULL(msgq_looper_current());
		EXPECT_NULL(msgq_looper_main());
		EXPECT_EQ(fds, count_fds());
	}
	EXPECT_LT((rlim_t)first_free, tight.rlim_cur);
	msgq_looper_destroy(looper);
}

TEST_F(bare, descriptors_close_on_exec_and_with_the_looper)
{
	const int watched = ready_fd(), before = count_fds();
	struct msgq_looper *looper = prepare_looper(NULL);
	struct msgq_handler *handler = create_handler(looper, NULL);

	EXPECT_EQ(0, msgq_fd_add(handler, watched, MSGQ_FD_INPUT, note_fd_once, "fd"));
	EXPECT_LE(0, msgq_looper_fd(looper));
	for (int i = 1; i <= count_fds() - before; i++) {
		EXPECT_EQ(FD_CLOEXEC, fcntl(watched + i, F_GETFD));
	}
	msgq_looper_destroy(looper);
	msgq_handler_destroy(handler);
	EXPECT_EQ(before, count_fds());
	EXPECT_EQ(0, close(watched));
}

TEST_F(prepared, reference_outlives_destroy)
{
	struct msgq_looper *looper = msgq_looper_ref(self->looper);

	EXPECT_EQ(self->looper, looper);
	EXPECT_EQ(gettid(), msgq_looper_tid(looper));
	send_owned(self->handler, "due", 0);
	EXPECT_EQ(0, msgq_looper_destroy(self->looper));
	self->looper = NULL;
	EXPECT_STREQ("~due", take_log());
	EXPECT_EQ(0, msgq_handler_destroy(self->handler));
	self->handler = NULL;
	EXPECT_EQ(1, msgq_looper_is_quitting(looper));
	EXPECT_EQ(0, msgq_looper_is_current(looper));
	EXPECT_EQ(-ESRCH, msgq_looper_tid(looper));
	EXPECT_EQ(-EPERM, msgq_looper_loop(looper));
	EXPECT_EQ(0, msgq_looper_quit(looper));
	msgq_looper_unref(looper);
}

TEST_F(prepared, destroy_releases_what_a_safe_quit_left)
{
	send_owned(self->handler, "due", 0);
	ASSERT_EQ(0, msgq_looper_quit_safely(self->looper));
	EXPECT_EQ(0, msgq_looper_destroy(self->looper));
	self->looper = NULL;
	EXPECT_STREQ("~due", take_log());
}

static void destroy_looper(void *looper)
{
	CHECK_EQ(0, msgq_looper_destroy(looper));
	note("destroyed");
}

TEST_F(bare, destroy_from_a_callback_is_finished_by_the_loop)
{
	struct msgq_looper *looper = prepare_looper(NULL);
	struct msgq_handler *handler = create_handler(looper, NULL);

	ASSERT_EQ(0, msgq_post(handler, destroy_looper, looper));
	send_owned(handler, "next", 0);
	EXPECT_EQ(0, msgq_looper_loop(looper));
	EXPECT_STREQ("~next destroyed", take_log());
	EXPECT_NULL(msgq_looper_current());
	msgq_handler_destroy(handler);
}

static void destroy_sleeper(void *looper)
{
	await_asleep(looper);
	destroy_looper(looper);
}

TEST_F(bare, destroy_from_another_thread_is_finished_by_the_loop)
{
	struct msgq_looper *looper = prepare_looper(NULL);
	const pthread_t thread = spawn(destroy_sleeper, looper);

	EXPECT_EQ(0, msgq_looper_loop(looper));
	EXPECT_NULL(msgq_looper_current());
	join(thread);
}

TEST_F(manual, pending_and_next_due_follow_the_queue)
{
	EXPECT_EQ(0, msgq_looper_pending(self->looper));
	EXPECT_EQ(MSGQ_FOREVER, msgq_looper_next_due(self->looper));
	send_after(self->handler, 1, 10);
	send_async(self->handler, 2, 20);
	EXPECT_EQ(EPOCH + 10, msgq_looper_next_due(self->looper));
	post_barrier(self->handler);
	send_now(self->handler, 3);
	EXPECT_EQ(3, msgq_looper_pending(self->looper));
	EXPECT_EQ(EPOCH + 20, msgq_looper_next_due(self->looper));
}

TEST_F(manual, clock_moves_only_by_advancing)
{
	send_after(self->handler, 1, 1);
	EXPECT_EQ(0, msgq_looper_poll_once(self->looper, MSGQ_MS(2)));
	EXPECT_EQ(0, msgq_looper_advance(self->looper, -5));
	EXPECT_EQ(EPOCH, msgq_looper_now(self->looper));
	EXPECT_EQ(1, msgq_looper_advance(self->looper, 50));
	EXPECT_EQ(EPOCH + 50, msgq_looper_now(self->looper));
}

static void note_time_and_repost(void *handler)
{
	note("%d", (int)(msgq_looper_now(msgq_handler_looper(handler)) - EPOCH));
	CHECK_EQ(0, msgq_post_delayed(handler, note_time_and_repost, handler, 10));
}

TEST_F(manual, advance_runs_each_message_at_its_own_time)
{
	ASSERT_EQ(0, msgq_post_delayed(self->handler, note_time_and_repost, self->handler, 5));
	EXPECT_EQ(3, msgq_looper_advance(self->looper, 25));
	EXPECT_STREQ("5 15 25", take_log());
}

TEST_F(manual, advance_does_not_poll_descriptors)
{
	const int fd = ready_fd();

	ASSERT_EQ(0, msgq_fd_add(self->handler, fd, MSGQ_FD_INPUT, note_fd_once, "fd"));
	EXPECT_STREQ("", run_for(self->looper, HOUR));
	EXPECT_STREQ("fd", drain(self->looper));
	close(fd);
}

TEST_F(prepared, real_clock_cannot_be_advanced)
{
	send_now(self->handler, 1);
	EXPECT_EQ(-EOPNOTSUPP, msgq_looper_advance(self->looper, 1));
	EXPECT_STREQ("", take_log());
}

TEST_HARNESS_MAIN
