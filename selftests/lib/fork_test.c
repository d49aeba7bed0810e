// SPDX-License-Identifier: GPL-2.0
/* A forked child has no hold on its parent's loopers, and can run its own. */
#include <sys/eventfd.h>

#include "fixtures.h"
#include "race.h"

static pid_t fork_child(void)
{
	const pid_t child = fork();

	CHECK(child >= 0);
	if (!child)
		alarm(HANG_GUARD / MSGQ_SEC(1));
	return child;
}

static void reap(pid_t child)
{
	int status;

	CHECK_EQ(child, waitpid(child, &status, 0));
	CHECK_EQ(0, status);
}

static void in_child(msgq_fn *function, void *data)
{
	const pid_t child = fork_child();

	if (!child) {
		function(data);
		_Exit(0);
	}
	reap(child);
}

static void try_everything(void *data)
{
	struct msgq_handler *handler = data, *another;
	struct msgq_looper *looper = msgq_handler_looper(handler);
	const struct msgq_msg *msg = MSG(.what = 9);

	CHECK(!msgq_looper_current());
	CHECK_EQ(-ECHILD, msgq_send(handler, msg));
	CHECK_EQ(-ECHILD, msgq_send_delayed(handler, msg, 1));
	CHECK_EQ(-ECHILD, msgq_send_at_front(handler, msg));
	CHECK_EQ(-ECHILD, msgq_send_periodic(handler, msg, 0, 1));
	CHECK_EQ(-ECHILD, msgq_execute_or_send(handler, msg));
	CHECK_EQ(-ECHILD, msgq_run_sync(handler, note_text, "sync", HANG_GUARD));
	CHECK_EQ(-ECHILD, msgq_remove(handler, NULL, 0));
	CHECK_EQ(-ECHILD, msgq_has(handler, NULL, 0));
	CHECK_EQ(-ECHILD, msgq_barrier_post(handler));
	CHECK_EQ(-ECHILD, msgq_barrier_remove(handler, 1));
	CHECK_EQ(-ECHILD, msgq_idle_add(handler, note_idle_once, "idle"));
	CHECK_EQ(-ECHILD,
		 msgq_fd_add(handler, STDOUT_FILENO, MSGQ_FD_OUTPUT, note_fd_once, "ready"));
	CHECK_EQ(-ECHILD, msgq_fd_remove(handler, STDOUT_FILENO));
	CHECK_EQ(-ECHILD, msgq_wait_room(handler, 0));
	CHECK_EQ(-ECHILD, msgq_handler_wait(handler, 0));
	CHECK_EQ(-ECHILD, msgq_handler_create(looper, NULL, &another));
	CHECK_EQ(-ECHILD, msgq_looper_poll_once(looper, 0));
	CHECK_EQ(-ECHILD, msgq_looper_loop(looper));
	CHECK_EQ(-ECHILD, msgq_looper_fd(looper));
	CHECK_EQ(-ECHILD, msgq_looper_wake(looper));
	CHECK_EQ(-ECHILD, msgq_looper_pending(looper));
	CHECK_EQ(-ECHILD, msgq_looper_dump(looper, stderr));
	CHECK_EQ(-ECHILD, msgq_looper_quit_safely(looper));
	CHECK_EQ(-ECHILD, msgq_looper_quit(looper));
	msgq_handler_destroy(handler);
	msgq_looper_destroy(looper);
	CHECK(!strcmp("", take_log()));
}

TEST_F(prepared, a_child_can_neither_take_from_add_to_nor_quit_the_queue)
{
	send_now(self->handler, 1);
	send_owned(self->handler, "2", 0);
	in_child(try_everything, self->handler)
		;

	send_now(self->handler, 3);
	ASSERT_EQ(3, msgq_looper_pending(self->looper));
	while (msgq_looper_pending(self->looper))
		CHECK_EQ(MSGQ_POLL_RAN, msgq_looper_poll_once(self->looper, 0));
	ASSERT_STREQ("1 2 ~2 3", take_log());
}

TEST_F(started, a_child_leaves_the_parents_timer_and_watches_working)
{
	const int fd = eventfd(0, EFD_CLOEXEC);

	ASSERT_EQ(0, msgq_fd_add(self->handler, fd, MSGQ_FD_INPUT, note_fd_once, "ready"));
	send_owned(self->handler, "later", HOUR);
	await_asleep(self->looper);
	in_child(try_everything, self->handler)
		;

	ASSERT_EQ(0, eventfd_write(fd, 1));
	ASSERT_STREQ("ready", await_log(1));
	send_after(self->handler, 1, MSGQ_MS(1));
	ASSERT_STREQ("1", await_log(1));
	ASSERT_EQ(1, msgq_looper_pending(self->looper));
	close(fd);
}

static void run_own_looper(void *data UNUSED)
{
	const struct msgq_looper_opts opts = MSGQ_LOOPER_OPTS(.flags = MSGQ_LOOPER_MAIN);
	struct msgq_handler *handler;
	struct msgq_looper *looper;
	atomic_int runs = 0;

	CHECK(!msgq_looper_main() && !msgq_looper_current());
	looper = prepare_looper(&opts);
	CHECK_EQ(gettid(), msgq_looper_tid(looper));
	handler = create_handler(NULL, NULL);
	CHECK_EQ(0, msgq_post(handler, count_call, &runs));
	CHECK_EQ(0, msgq_post_delayed(handler, count_call, &runs, MSGQ_US(100)));
	while (runs < 2)
		CHECK_EQ(MSGQ_POLL_RAN, msgq_looper_poll_once(looper, HANG_GUARD));
	CHECK_EQ(0, msgq_handler_wait(handler, HANG_GUARD));
	CHECK_EQ(0, msgq_handler_destroy(handler));
	CHECK_EQ(0, msgq_looper_destroy(looper));
}

static void run_own_looper_and_fork_again(void *data)
{
	run_own_looper(NULL);
	in_child(run_own_looper, NULL)
		;
	/* A looper of its own must not make the inherited ones look alive. */
	try_everything(data);
}

TEST_F(bare, a_child_and_a_grandchild_run_main_loopers_of_their_own)
{
	const struct msgq_looper_opts opts = MSGQ_LOOPER_OPTS(.flags = MSGQ_LOOPER_MAIN);
	struct msgq_looper *looper = prepare_looper(&opts);
	struct msgq_handler *handler = create_handler(looper, NULL);

	send_now(handler, 1);
	in_child(run_own_looper_and_fork_again, handler)
		;
	ASSERT_EQ(looper, msgq_looper_main());
	ASSERT_EQ(MSGQ_POLL_RAN, msgq_looper_poll_once(looper, 0));
	ASSERT_STREQ("1", take_log());
	ASSERT_EQ(0, msgq_handler_destroy(handler));
	ASSERT_EQ(0, msgq_looper_destroy(looper));
}

static pid_t forked = -1;

/* Both processes return into the loop, which has more work at hand. */
static void fork_and_return(void *handler)
{
	send_now(handler, 2);
	CHECK_EQ(0, msgq_post(handler, quit_looper, msgq_handler_looper(handler)));
	forked = fork_child();
	if (forked)
		reap(forked);
	else
		take_log();
}

static bool fork_when_idle(void *handler)
{
	fork_and_return(handler);
	return false;
}

static unsigned int fork_when_ready(int fd UNUSED, unsigned int events UNUSED, void *handler)
{
	fork_and_return(handler);
	return 0;
}

/* Returns the parent's log. */
static const char *loop_through_a_fork(struct msgq_looper *looper)
{
	const int result = msgq_looper_loop(looper);

	if (!forked) {
		CHECK_EQ(-ECHILD, result);
		CHECK(!strcmp("", take_log()));
		run_own_looper(NULL);
		_Exit(0);
	}
	CHECK_EQ(0, result);
	return take_log();
}

TEST_F(prepared, a_child_forked_in_a_message_leaves_the_loop)
{
	ASSERT_EQ(0, msgq_post(self->handler, fork_and_return, self->handler));
	send_now(self->handler, 1);
	ASSERT_STREQ("1 2", loop_through_a_fork(self->looper));
}

TEST_F(prepared, a_child_forked_in_a_release_leaves_the_loop)
{
	ASSERT_EQ(0, msgq_send(self->handler,
			       MSG(.what = 1, .data = self->handler, .release = fork_and_return)));
	ASSERT_STREQ("1 2", loop_through_a_fork(self->looper));
}

TEST_F(prepared, a_child_forked_in_an_idle_callback_leaves_the_loop)
{
	ASSERT_EQ(0, msgq_idle_add(self->handler, fork_when_idle, self->handler));
	ASSERT_EQ(0, msgq_idle_add(self->handler, note_idle_once, "idle"));
	ASSERT_STREQ("idle 2", loop_through_a_fork(self->looper));
}

TEST_F(prepared, a_child_forked_in_an_fd_callback_leaves_the_loop)
{
	const int fd = ready_fd();

	ASSERT_EQ(0, msgq_fd_add(self->handler, fd, MSGQ_FD_INPUT, fork_when_ready, self->handler));
	ASSERT_STREQ("2", loop_through_a_fork(self->looper));
	close(fd);
}

static atomic_bool stop_calling;
static atomic_int calls;

static void keep_calling(void *handler)
{
	while (!stop_calling) {
		CHECK_EQ(0, msgq_run_sync(handler, count_call, &calls, HANG_GUARD));
		CHECK_EQ(0, msgq_handler_wait(handler, HANG_GUARD));
	}
}

SCALED_TEST(started, a_child_inherits_no_lock_from_busy_threads)
{
	const pthread_t caller = spawn(keep_calling, self->handler);

	/* Let allocation settle first: the sanitizers' own locks do not survive a fork. */
	await_count(&calls, 100);
	while (another_round(200, MSGQ_SEC(1)))
		in_child(run_own_looper_and_fork_again, self->handler)
			;
	stop_calling = true;
	join(caller);
}

TEST_HARNESS_MAIN
