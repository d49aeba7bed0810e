// SPDX-License-Identifier: GPL-2.0
/* Threads that exit or are cancelled inside the library or one of its callbacks. */
#include "fixtures.h"
#include "race.h"

#define VICTIMS 300

FIXTURE(dying)
{
	struct msgq_looper *looper;
	struct msgq_handler *handler;
	pthread_t thread;
	int tid;
};

FIXTURE_VARIANT(dying)
{
	bool prepared;
	bool cancelled;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(dying, started_exits) { .prepared = false, .cancelled = false };
FIXTURE_VARIANT_ADD(dying, started_is_cancelled) { .prepared = false, .cancelled = true };
FIXTURE_VARIANT_ADD(dying, prepared_exits) { .prepared = true, .cancelled = false };
FIXTURE_VARIANT_ADD(dying, prepared_is_cancelled) { .prepared = true, .cancelled = true };
/* clang-format on */

static bool by_cancellation;
static struct gate last_moment;
static atomic_int releases, context_releases;

/* Only a call that never returns makes ASan forget the frames that are about to unwind. */
static _Noreturn __attribute__((noinline)) void cancel_self(void)
{
	CHECK_EQ(0, pthread_cancel(pthread_self()));
	pthread_testcancel();
	check_failed(__FILE__, __LINE__, "cancellation is enabled");
}

static void die(void *data UNUSED)
{
	gate_pass(&last_moment);
	if (by_cancellation)
		cancel_self();
	pthread_exit(NULL);
}

static void send_counted(struct msgq_handler *handler, int64_t delay)
{
	CHECK_EQ(0,
		 msgq_send_delayed(handler, MSG(.data = &releases, .release = count_call), delay));
}

FIXTURE_SETUP(dying)
{
	const struct msgq_handler_opts opts = MSGQ_HANDLER_OPTS(.handle = note_what,
								.context = &context_releases,
								.release = count_call);

	if (!require_engine(_metadata))
		return;
	by_cancellation = variant->cancelled;
	self->looper = variant->prepared ? prepare_on_thread(&self->thread) : start_looper(NULL);
	self->handler = create_handler(self->looper, &opts);
	self->tid = msgq_looper_tid(self->looper);
}

FIXTURE_TEARDOWN(dying)
{
	if (variant->prepared)
		join(self->thread);
	CHECK_EQ(0, msgq_handler_destroy(self->handler));
	CHECK_EQ(1, context_releases);
	CHECK_EQ(0, msgq_looper_destroy(self->looper));
	explicit_bzero(self, sizeof(*self));
}

static void call_in_vain(void *handler)
{
	CHECK_EQ(-ECANCELED, msgq_run_sync(handler, note_text, "task", MSGQ_FOREVER));
}

static void wait_for_handler(void *handler)
{
	CHECK_EQ(0, msgq_handler_wait(handler, MSGQ_FOREVER));
}

/* Lets the thread die with messages and waiters outstanding; @owed releases are the test's own. */
static void check_death(const FIXTURE_DATA(dying) * self, int owed)
{
	pthread_t caller, waiter;
	int pending;

	gate_await_arrival(&last_moment);
	send_counted(self->handler, 0);
	send_counted(self->handler, HOUR);
	pending = msgq_looper_pending(self->looper);
	caller = spawn(call_in_vain, self->handler);
	waiter = spawn(wait_for_handler, self->handler);
	WAIT_UNTIL(msgq_looper_pending(self->looper) > pending);

	gate_open(&last_moment);
	join(caller);
	join(waiter);
	await_thread_gone(self->tid);

	CHECK_EQ(owed + 2, releases);
	CHECK(!strcmp("", take_log()));
	CHECK_EQ(1, msgq_looper_is_quitting(self->looper));
	CHECK_EQ(-ESRCH, msgq_looper_tid(self->looper));
	CHECK_EQ(-ESHUTDOWN, msgq_send(self->handler, MSG(.what = 1)));
	CHECK_EQ(0, context_releases);
}

#define DEADLY_MSG MSG(.callback = die, .data = &releases, .release = count_call)

TEST_F(dying, in_a_message)
{
	ASSERT_EQ(0, msgq_send(self->handler, DEADLY_MSG));
	check_death(self, 1);
}

TEST_F(dying, in_a_periodic_message)
{
	ASSERT_EQ(0, msgq_send_periodic(self->handler, DEADLY_MSG, 0, HOUR));
	check_death(self, 1);
}

static void loop_again(void *data UNUSED)
{
	msgq_looper_loop(msgq_looper_current());
	CHECK(!"the inner loop returned");
}

TEST_F(dying, in_a_nested_loop)
{
	ASSERT_EQ(0, msgq_send(self->handler, MSG(.callback = loop_again, .data = &releases,
						  .release = count_call)));
	ASSERT_EQ(0, msgq_send(self->handler, DEADLY_MSG));
	check_death(self, 2);
}

static void execute_deadly(void *handler)
{
	msgq_execute_or_send(handler, DEADLY_MSG);
}

TEST_F(dying, in_an_inline_run)
{
	ASSERT_EQ(0, msgq_post(self->handler, execute_deadly, self->handler));
	check_death(self, 1);
}

static void count_and_die(void *counter)
{
	count_call(counter);
	die(NULL);
}

TEST_F(dying, in_a_release)
{
	ASSERT_EQ(0, msgq_send(self->handler, MSG(.callback = do_nothing, .data = &releases,
						  .release = count_and_die)));
	check_death(self, 1);
}

static bool die_when_idle(void *data)
{
	die(data);
	return true;
}

static void add_deadly_idle(void *handler)
{
	CHECK_EQ(0, msgq_idle_add(handler, die_when_idle, NULL));
}

TEST_F(dying, in_an_idle_callback)
{
	ASSERT_EQ(0, msgq_post(self->handler, add_deadly_idle, self->handler));
	check_death(self, 0);
}

static void add_deadly_flush(void *handler)
{
	CHECK_EQ(0, msgq_flush_add(handler, die, NULL));
}

TEST_F(dying, in_a_flush_callback)
{
	ASSERT_EQ(0, msgq_post(self->handler, add_deadly_flush, self->handler));
	check_death(self, 0);
}

static unsigned int die_when_ready(int fd UNUSED, unsigned int events, void *data)
{
	die(data);
	return events;
}

TEST_F(dying, in_an_fd_callback)
{
	const int fd = ready_fd();

	ASSERT_EQ(0, msgq_fd_add(self->handler, fd, MSGQ_FD_INPUT, die_when_ready, NULL));
	check_death(self, 0);
	close(fd);
}

static void call_deadly_task(void *handler)
{
	CHECK_EQ(0, msgq_run_sync(handler, die, NULL, MSGQ_FOREVER));
}

TEST_F(dying, in_a_synchronous_task_which_counts_as_run)
{
	const pthread_t caller = spawn(call_deadly_task, self->handler);

	check_death(self, 0);
	join(caller);
}

/* After a cancellation in ppoll(), TSan misses locks and ASan keeps dead frames poisoned. */
#if !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)
TEST_F(started, cancelling_a_sleeping_looper_quits_it)
{
	pthread_t thread;

	ASSERT_EQ(0, msgq_run_sync(self->handler, expose_thread, &thread, HANG_GUARD));
	send_counted(self->handler, HOUR);
	await_asleep(self->looper);
	ASSERT_EQ(0, pthread_cancel(thread));
	await_count(&releases, 1);
	ASSERT_EQ(-ESHUTDOWN, msgq_send(self->handler, MSG(.what = 1)));
}
#endif

static void count_and_die_once(void *counter)
{
	if (atomic_fetch_add((atomic_int *)counter, 1) == VICTIMS / 2)
		pthread_exit(NULL);
}

static void send_victims(struct msgq_handler *handler)
{
	const struct msgq_msg msg = { .data = &releases, .release = count_and_die_once };

	for (int i = 0; i < VICTIMS; i++)
		CHECK_EQ(0, msgq_send_delayed(handler, &msg, HOUR));
}

static void remove_all(void *handler)
{
	msgq_remove(handler, NULL, 0);
}

TEST_F(started, an_exit_in_a_release_of_a_removal_loses_no_other_release)
{
	send_victims(self->handler);
	join(spawn(remove_all, self->handler));
	CHECK_EQ(VICTIMS, releases);
	ASSERT_EQ(0, msgq_handler_wait(self->handler, HANG_GUARD));
	settle(self->handler);
}

TEST_F(started, an_exit_in_a_release_of_a_quit_loses_no_other_release)
{
	send_victims(self->handler);
	join(spawn(quit_looper, self->looper));
	CHECK_EQ(VICTIMS, releases);
	ASSERT_EQ(0, msgq_handler_wait(self->handler, HANG_GUARD));
}

TEST_F(bare, an_exit_in_a_room_callback_of_a_removal_leaves_the_handler_free)
{
	const struct msgq_looper_opts opts = MSGQ_LOOPER_OPTS(.max_pending = 1);
	struct msgq_looper *looper = start_looper(&opts);
	struct msgq_handler *handler = create_handler(looper, NULL);

	gate_open(&last_moment);
	send_counted(handler, HOUR);
	ASSERT_EQ(0, msgq_notify_room(handler, count_and_die, &releases));
	join(spawn(remove_all, handler));
	await_count(&releases, 2);
	ASSERT_EQ(0, msgq_handler_wait(handler, HANG_GUARD));
	ASSERT_EQ(0, msgq_handler_destroy(handler));
	ASSERT_EQ(0, msgq_looper_destroy(looper));
}

static atomic_int caller_tid;

static void call_and_wait(void *handler)
{
	atomic_int on_the_stack = 0;

	caller_tid = gettid();
	CHECK_EQ(0, msgq_run_sync(handler, count_call, &on_the_stack, MSGQ_FOREVER));
}

/* Whether or not the wait is a cancellation point, no task may outlive its caller's stack. */
TEST_F(started, a_cancelled_caller_leaves_no_task_behind)
{
	pthread_t caller;

	stall_looper(self->handler, &self->gate);
	caller = spawn(call_and_wait, self->handler);
	WAIT_UNTIL(msgq_looper_pending(self->looper) == 1);
	await_blocked(caller_tid);
	ASSERT_EQ(0, pthread_cancel(caller));

	sleep_for(MSGQ_MS(20));
	if (tgkill(getpid(), caller_tid, 0))
		CHECK_EQ(0, msgq_looper_pending(self->looper));
	gate_open(&self->gate);
	join(caller);
	settle(self->handler);
}

static void act_with_cancellation_pending(void *handler)
{
	CHECK_EQ(0, pthread_cancel(pthread_self()));
	send_counted(handler, HOUR);
	CHECK_EQ(1, msgq_remove(handler, NULL, 0));
	CHECK_EQ(0, msgq_barrier_remove(handler, post_barrier(handler)));
	CHECK_EQ(0, msgq_post(handler, count_call, &releases));
	CHECK_EQ(0, msgq_looper_wake(msgq_handler_looper(handler)));
	count_call(&releases);
	cancel_self();
}

TEST_F(started, calls_that_do_not_wait_are_not_cut_short_by_cancellation)
{
	await_asleep(self->looper);
	join(spawn(act_with_cancellation_pending, self->handler));
	settle(self->handler);
	CHECK_EQ(3, releases);
}

TEST_HARNESS_MAIN
