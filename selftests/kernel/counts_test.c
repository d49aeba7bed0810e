// SPDX-License-Identifier: GPL-2.0
/* What makes the kernel engine fast, in counts that do not depend on the machine's speed. */
#include <sched.h>
#include <semaphore.h>
#include <sys/syscall.h>

#include "kselftest_harness.h"

#include "../bench/counters.h"
#include "../bench/footprint.h"

#define MESSAGES 1000000
#define MESSAGES_PER_SYSCALL 20
#define TIMEOUTS 5003
#define HANG_SECONDS 240

/* The makefile has the linker send the library's allocations through these. */
static __thread long allocations;

#define COUNT_CALLS(function, parameters, arguments) \
	void *__real_##function parameters;          \
	void *__wrap_##function parameters           \
	{                                            \
		allocations++;                       \
		return __real_##function arguments;  \
	}

COUNT_CALLS(malloc, (size_t size), (size))
COUNT_CALLS(calloc, (size_t count, size_t size), (count, size))
COUNT_CALLS(realloc, (void *old, size_t size), (old, size))
COUNT_CALLS(aligned_alloc, (size_t alignment, size_t size), (alignment, size))

static struct msgq_looper *looper;
static struct msgq_handler *handler;
static struct counters all_threads, looper_thread;
static sem_t finished;
static long ran;

FIXTURE(counts){};

FIXTURE_SETUP(counts)
{
	ASSERT_EQ(0, counters_open(&all_threads, 0));
	ASSERT_EQ(0, msgq_looper_start(NULL, &looper));
	ASSERT_EQ(MSGQ_ENGINE_KERNEL, msgq_looper_engine(looper));
	ASSERT_EQ(0, msgq_handler_create(looper, NULL, &handler));
	ASSERT_EQ(0, counters_open(&looper_thread, msgq_looper_tid(looper)));
	ASSERT_EQ(0, sem_init(&finished, 0, 0));
}

FIXTURE_TEARDOWN(counts)
{
	msgq_handler_destroy(handler);
	msgq_looper_destroy(looper);
}

static void count_message(void *unused)
{
	(void)unused;
	ran++;
}

static void post_all(void)
{
	for (long i = 0; i < MESSAGES; i++)
		must(msgq_post(handler, count_message, NULL));
}

static void wait_for_all(void)
{
	must(msgq_run_sync(handler, free, NULL, MSGQ_FOREVER));
}

/* The count covers the set-up too, so zero would mean that it is not being kept. */
static void expect_few_syscalls(struct __test_metadata *_metadata)
{
	const long syscalls = counters_read(&all_threads).syscalls;

	TH_LOG("%ld system calls for %d messages", syscalls, MESSAGES);
	EXPECT_GT(syscalls, 0);
	EXPECT_LT(syscalls, MESSAGES / MESSAGES_PER_SYSCALL);
}

TEST_F_TIMEOUT(counts, stream_makes_few_syscalls, HANG_SECONDS)
{
	post_all();
	wait_for_all();
	EXPECT_EQ(MESSAGES, ran);
	expect_few_syscalls(_metadata);
}

static void post_to_self(void *unused)
{
	if (++ran < MESSAGES)
		must(msgq_post(handler, post_to_self, unused));
	else
		sem_post(&finished);
}

TEST_F_TIMEOUT(counts, post_to_self_makes_few_syscalls, HANG_SECONDS)
{
	ASSERT_EQ(0, msgq_post(handler, post_to_self, NULL));
	ASSERT_EQ(0, sem_wait(&finished));
	expect_few_syscalls(_metadata);
}

static void wait_for_sender(void *unused)
{
	(void)unused;
	must(sem_wait(&finished));
}

TEST_F_TIMEOUT(counts, backlog_makes_few_syscalls, HANG_SECONDS)
{
	ASSERT_EQ(0, msgq_post(handler, wait_for_sender, NULL));
	post_all();
	EXPECT_GE(msgq_looper_pending(looper), MESSAGES);
	sem_post(&finished);
	wait_for_all();
	EXPECT_EQ(MESSAGES, ran);
	expect_few_syscalls(_metadata);
}

TEST_F_TIMEOUT(counts, moving_timeouts_makes_few_syscalls, HANG_SECONDS)
{
	struct msgq_msg msg = { .flags = MSGQ_REPLACE };
	uint64_t random = 0;

	for (long i = 0; i < MESSAGES; i++) {
		msg.what = i < TIMEOUTS ? i : random_below(&random, TIMEOUTS);
		must(msgq_send_delayed(handler, &msg, random_long_delay(&random)));
	}
	EXPECT_EQ(TIMEOUTS, msgq_looper_pending(looper));
	expect_few_syscalls(_metadata);
}

/* The file names a system call only once its thread has left the CPU inside it. */
static struct counts wait_until_asleep(void)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/self/task/%d/syscall", msgq_looper_tid(looper));
	for (;;) {
		const long number = must(read_number(path, ""));

		if (number == SYS_poll || number == SYS_ppoll)
			return counters_read(&looper_thread);
		sched_yield();
	}
}

static void expect_still_asleep(struct __test_metadata *_metadata, struct counts before)
{
	const struct counts after = wait_until_asleep();

	EXPECT_EQ(before.syscalls, after.syscalls);
	EXPECT_EQ(before.switches, after.switches);
}

/* Shows that the counters would have seen a wake. */
static void expect_woken(struct __test_metadata *_metadata, struct counts before)
{
	struct counts after;

	wait_for_all();
	after = wait_until_asleep();
	EXPECT_GT(after.syscalls, before.syscalls);
	EXPECT_GT(after.switches, before.switches);
}

TEST_F(counts, idle_looper_is_left_alone)
{
	struct counts before;

	wait_for_all();
	before = wait_until_asleep();
	ASSERT_EQ(0, sleep(2));
	expect_still_asleep(_metadata, before);
	expect_woken(_metadata, before);
}

TEST_F(counts, moving_the_deadline_wakes_nobody)
{
	const struct counts before = wait_until_asleep();

	for (int minutes = 60; minutes > 10; minutes--)
		ASSERT_EQ(0,
			  msgq_post_delayed(handler, count_message, NULL, MSGQ_SEC(60 * minutes)));
	expect_still_asleep(_metadata, before);
	expect_woken(_metadata, before);
	EXPECT_EQ(0, ran);
}

TEST_F(counts, send_behind_a_barrier_wakes_nobody)
{
	const int held = 10007;
	const int64_t barrier = msgq_barrier_post(handler);
	const struct counts before = wait_until_asleep();

	ASSERT_GT(barrier, 0);
	for (int i = 0; i < held; i++)
		ASSERT_EQ(0, msgq_post(handler, count_message, NULL));
	expect_still_asleep(_metadata, before);
	ASSERT_EQ(0, msgq_barrier_remove(handler, barrier));
	expect_woken(_metadata, before);
	EXPECT_EQ(held, ran);
}

TEST_F(counts, sends_do_not_allocate)
{
	const struct msgq_msg timeout = { .flags = MSGQ_REPLACE };
	const long by_setup = allocations;

	ASSERT_GT(by_setup, 0);
	for (int i = 0; i < 10007; i++) {
		ASSERT_EQ(0, msgq_post(handler, count_message, NULL));
		ASSERT_EQ(0, msgq_post_delayed(handler, count_message, NULL, MSGQ_SEC(600)));
		ASSERT_EQ(0, msgq_send_delayed(handler, &timeout, MSGQ_SEC(600)));
	}
	EXPECT_EQ(by_setup, allocations);
}

TEST_F_TIMEOUT(counts, memory_is_bounded_and_given_back, HANG_SECONDS)
{
	const struct footprint used = measure_footprint(NULL, 70001, memory_in_use);

	/* No message fits in less than its own fields: the kernel's share was counted. */
	EXPECT_GE((size_t)used.per_plain, sizeof(struct msgq_msg));

	EXPECT_LE((long)used.fresh, FRESH_LOOPER_LIMIT);
	EXPECT_LE((long)used.per_plain, PENDING_MESSAGE_LIMIT);
	EXPECT_LE((long)used.per_indexed, PENDING_MESSAGE_LIMIT);
	EXPECT_LE((long)used.after_plain, FRESH_LOOPER_LIMIT);
	EXPECT_LE((long)used.after_indexed, FRESH_LOOPER_LIMIT);
}

TEST_HARNESS_MAIN
