// SPDX-License-Identifier: GPL-2.0
/* Loopers on threads of their own. */
#include <sched.h>
#include <signal.h>

#include "fixtures.h"

static void run_on(struct msgq_looper *looper, msgq_fn *task, void *data)
{
	struct msgq_handler *handler = create_handler(looper, NULL);

	CHECK_EQ(0, msgq_run_sync(handler, task, data, HANG_GUARD));
	CHECK_EQ(0, msgq_handler_destroy(handler));
}

static void start_slowly(void *gate)
{
	CHECK(msgq_looper_current());
	gate_pass(gate);
	note("start");
}

static void note_exit(void *gate)
{
	CHECK(((struct gate *)gate)->open);
	note("exit");
}

TEST_F(bare, hooks_surround_the_loop_and_start_does_not_wait_for_them)
{
	struct gate gate = {};
	const struct msgq_looper_opts opts =
		MSGQ_LOOPER_OPTS(.context = &gate, .on_start = start_slowly, .on_exit = note_exit);
	struct msgq_looper *looper = start_looper(&opts);
	struct msgq_handler *handler = create_handler(looper, NULL);

	add_idle(handler, "idle");
	send_now(handler, 1);
	gate_open(&gate);
	EXPECT_STREQ("start 1 idle", await_log(3));
	EXPECT_EQ(0, msgq_looper_destroy(looper));
	EXPECT_STREQ("exit", take_log());
	msgq_handler_destroy(handler);
}

static void note_thread_name(void *data UNUSED)
{
	char name[16];

	CHECK_EQ(0, pthread_getname_np(pthread_self(), name, sizeof(name)));
	note("%s", name);
}

TEST_F(bare, both_hooks_run_on_a_thread_named_after_the_looper)
{
	const struct msgq_looper_opts opts = MSGQ_LOOPER_OPTS(.name = "0123456789abcdefghij",
							      .on_start = note_thread_name,
							      .on_exit = note_thread_name);

	EXPECT_EQ(0, msgq_looper_destroy(start_looper(&opts)));
	EXPECT_STREQ("0123456789abcde 0123456789abcde", take_log());
}

#define STACK_SIZE (24u << 20)

static void check_attributes(void *cpus)
{
	pthread_attr_t attr;
	cpu_set_t seen;
	size_t size;

	CHECK_EQ(0, pthread_getattr_np(pthread_self(), &attr));
	CHECK_EQ(0, pthread_attr_getstacksize(&attr, &size));
	pthread_attr_destroy(&attr);
	CHECK(size >= STACK_SIZE);
	CHECK_EQ(0, sched_getaffinity(0, sizeof(seen), &seen));
	CHECK(CPU_EQUAL(&seen, (cpu_set_t *)cpus));
	CHECK_EQ(SCHED_OTHER, sched_getscheduler(0));
}

TEST_F(bare, thread_gets_its_stack_affinity_and_policy)
{
	const struct sched_param param = {};
	pthread_attr_t attr;
	const struct msgq_looper_opts opts = MSGQ_LOOPER_OPTS(.attr = &attr);
	struct msgq_looper *looper;
	cpu_set_t cpus;

	/* Something other than the policy asked for, to be inherited by mistake. */
	ASSERT_EQ(0, sched_setscheduler(0, SCHED_BATCH, &param));
	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	pthread_attr_init(&attr);
	ASSERT_EQ(0, pthread_attr_setstacksize(&attr, STACK_SIZE));
	ASSERT_EQ(0, pthread_attr_setaffinity_np(&attr, sizeof(cpus), &cpus));
	ASSERT_EQ(0, pthread_attr_setinheritsched(&attr, PTHREAD_EXPLICIT_SCHED));
	ASSERT_EQ(0, pthread_attr_setschedpolicy(&attr, SCHED_OTHER));
	looper = start_looper(&opts);
	pthread_attr_destroy(&attr);
	run_on(looper, check_attributes, &cpus);
	msgq_looper_destroy(looper);
}

TEST_F(bare, failed_start_runs_no_hook_and_leaves_nothing)
{
	pthread_attr_t attr;
	struct msgq_looper_opts opts = MSGQ_LOOPER_OPTS(.context = "hook", .on_start = note_text,
							.on_exit = note_text);
	const int fds = count_fds();
	struct msgq_looper *looper;
	cpu_set_t absent;

	opts.max_pending = UINT32_MAX;
	EXPECT_EQ(-ERANGE, msgq_looper_start(&opts, &looper));
	opts.max_pending = 0;

	opts.flags = MSGQ_LOOPER_MAIN;
	EXPECT_EQ(-EINVAL, msgq_looper_start(&opts, &looper));
	EXPECT_NULL(msgq_looper_main());
	opts.flags = 0;

	opts.attr = &attr;
	pthread_attr_init(&attr);
	pthread_attr_setdetachstate(&attr, PTHREAD_CREATE_DETACHED);
	EXPECT_EQ(-EINVAL, msgq_looper_start(&opts, &looper));

	/* This one is pthread_create()'s own error. */
	pthread_attr_setdetachstate(&attr, PTHREAD_CREATE_JOINABLE);
	CPU_ZERO(&absent);
	CPU_SET(CPU_SETSIZE - 1, &absent);
	pthread_attr_setaffinity_np(&attr, sizeof(absent), &absent);
	EXPECT_EQ(-EINVAL, msgq_looper_start(&opts, &looper));
	pthread_attr_destroy(&attr);

	EXPECT_STREQ("", take_log());
	EXPECT_EQ(fds, count_fds());
}

static void note_signal_mask(void *data UNUSED)
{
	sigset_t mask;

	pthread_sigmask(SIG_BLOCK, NULL, &mask);
	note("%d%d", sigismember(&mask, SIGUSR1), sigismember(&mask, SIGTERM));
}

TEST_F(started, signals_are_blocked_on_the_new_thread_only)
{
	run_on(self->looper, note_signal_mask, NULL);
	note_signal_mask(NULL);
	EXPECT_STREQ("11 00", take_log());
}

static void check_identity(void *looper)
{
	CHECK(msgq_looper_current() == looper);
	CHECK_EQ(1, msgq_looper_is_current(looper));
	CHECK_EQ(gettid(), msgq_looper_tid(looper));
}

TEST_F(started, thread_id_is_known_until_the_loop_has_ended)
{
	EXPECT_LT(0, msgq_looper_tid(self->looper));
	EXPECT_NULL(msgq_looper_current());
	EXPECT_EQ(0, msgq_looper_is_current(self->looper));
	run_on(self->looper, check_identity, self->looper);
	ASSERT_EQ(0, msgq_looper_quit_safely(self->looper));
	WAIT_UNTIL(msgq_looper_tid(self->looper) == -ESRCH);
	EXPECT_EQ(0, msgq_looper_quit(self->looper));
}

static void finish_slowly(void *gate)
{
	gate_pass(gate);
	sleep_for(MSGQ_MS(5));
	note("finished");
}

TEST_F(started, destroy_drops_the_rest_and_joins_the_thread)
{
	gate_open(&self->gate);
	send_owned(self->handler, "future", HOUR);
	ASSERT_EQ(0, msgq_post(self->handler, finish_slowly, &self->gate));
	gate_await_arrival(&self->gate);
	EXPECT_EQ(0, msgq_looper_destroy(self->looper));
	self->looper = NULL;
	EXPECT_TRUE(strstr(take_log(), "finished") != NULL);
	EXPECT_EQ(-ESRCH, msgq_looper_tid(msgq_handler_looper(self->handler)));
	EXPECT_EQ(0, msgq_looper_pending(msgq_handler_looper(self->handler)));
}

TEST_HARNESS_MAIN
