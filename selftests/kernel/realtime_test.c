// SPDX-License-Identifier: GPL-2.0
/* A sender that gets no CPU holds nobody up. */
#include <msgq.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <sys/mman.h>

#include "guest_fixture.h"

enum priority {
	LOW = 10,
	MEDIUM = 20,
	HIGH = 30
};

struct stage {
	struct msgq_looper *looper;
	struct msgq_handler *handler;
	atomic_bool over;
	atomic_int errors;
	atomic_int sent;
	atomic_int ran;
};

static int open_stage(struct stage *stage, struct msgq_looper_opts opts,
		      void (*handle)(void *context, const struct msgq_msg *msg))
{
	struct msgq_handler_opts handler = MSGQ_HANDLER_OPTS(.context = stage, .handle = handle);

	return msgq_looper_start(&opts, &stage->looper) ?:
		       msgq_handler_create(stage->looper, &handler, &stage->handler);
}

FIXTURE(inversion)
{
	struct stage stage;
};

FIXTURE_VARIANT(inversion)
{
	enum msgq_engine engine;
	uint32_t flags;
};

FIXTURE_VARIANT_ADD(inversion, kernel){ MSGQ_ENGINE_KERNEL, 0 };
FIXTURE_VARIANT_ADD(inversion, kernel_direct){ MSGQ_ENGINE_KERNEL, MSGQ_LOOPER_DIRECT };
FIXTURE_VARIANT_ADD(inversion, embedded){ MSGQ_ENGINE_EMBEDDED, 0 };

FIXTURE_SETUP(inversion)
{
	SKIP_UNLESS_ROOT_WITH_MODULE();
	ASSERT_EQ(0, guest_use_one_cpu());
	/* As any real-time program must: the locks of a page fault inherit no priority. */
	ASSERT_EQ(0, mlockall(MCL_CURRENT | MCL_FUTURE));
}

FIXTURE_TEARDOWN(inversion)
{
}

static void count_run(void *context, const struct msgq_msg *msg)
{
	struct stage *stage = context;

	stage->ran += msg->what;
}

/* Long scans keep the queue's lock held, and preemptible, for most of the time. */
static void *keep_the_lock_busy(void *arg)
{
	const struct msgq_msg later = { .data = arg }, absent = { .data = "absent" };
	struct stage *stage = arg;

	stage->errors += !!guest_set_fifo(LOW);
	while (!stage->over) {
		for (int i = 0; i < 1000; i++)
			stage->errors += !!msgq_send_delayed(stage->handler, &later, HOUR);
		for (int i = 0; i < 50; i++)
			stage->errors += !!msgq_has(stage->handler, &absent, MSGQ_BY_DATA);
		stage->errors += msgq_remove(stage->handler, &later, MSGQ_BY_DATA) != 1000;
		stage->sent++;
	}
	return NULL;
}

static unsigned int send_to_self(int fd, unsigned int events, void *arg)
{
	const struct msgq_msg one = { .what = 1 };
	struct stage *stage = arg;
	eventfd_t value;

	stage->errors += eventfd_read(fd, &value) || msgq_send_at_front(stage->handler, &one);
	return events;
}

/*
 * The hog gives the looper work through an eventfd, since waiting for the queue's
 * lock itself would let the sender run. It then keeps the CPU until the work is
 * done, so the sender can only release a lock with the looper's priority. Throttling
 * stops all three alike, and so hides nothing.
 */
TEST_F_TIMEOUT(inversion, hog_never_holds_up_the_looper, LONG_TEST)
{
	struct msgq_looper_opts opts = MSGQ_LOOPER_OPTS(.engine = variant->engine,
							.flags = variant->flags);
	struct stage *stage = &self->stage;
	int doorbell = eventfd(0, 0);
	pthread_t sender;

	ASSERT_EQ(0, guest_set_fifo(HIGH));
	ASSERT_EQ(0, open_stage(stage, opts, count_run));
	ASSERT_EQ(0, msgq_fd_add(stage->handler, doorbell, MSGQ_FD_INPUT, send_to_self, stage));
	ASSERT_EQ(0, guest_set_fifo(MEDIUM));
	ASSERT_EQ(0, pthread_create(&sender, NULL, keep_the_lock_busy, stage));

	for (int round = 1; round <= guest_scaled(100) || stage->sent < 2; round++) {
		__s64 give_up;

		usleep(200 + guest_random(1000));
		give_up = monotonic_now() + HANG_MS * MSEC;
		ASSERT_EQ(0, eventfd_write(doorbell, 1));
		while (stage->ran < round && monotonic_now() < give_up)
			continue;
		ASSERT_EQ(round, atomic_load(&stage->ran));
	}
	stage->over = true;
	ASSERT_EQ(0, pthread_join(sender, NULL));
	ASSERT_EQ(0, atomic_load(&stage->errors));
}

ROOT_FIXTURE(frozen)

static sem_t frozen, thawed;

static void freeze(int number)
{
	int saved = errno;

	(void)number;
	sem_post(&frozen);
	sem_wait(&thawed);
	errno = saved;
}

static void check_sequence(void *context, const struct msgq_msg *msg)
{
	struct stage *stage = context;

	stage->errors += msg->arg1 != stage->ran++;
}

static void *send_a_sequence(void *arg)
{
	struct stage *stage = arg;

	while (!stage->over) {
		int err = msgq_send(stage->handler, &(struct msgq_msg){ .arg1 = stage->sent });

		stage->sent += !err;
		stage->errors += err && err != -ENOBUFS;
	}
	return NULL;
}

static void nothing(void *data)
{
	(void)data;
}

TEST_F_TIMEOUT(frozen, sender_delays_nobody, LONG_TEST)
{
	struct msgq_looper_opts opts = MSGQ_LOOPER_OPTS(.engine = MSGQ_ENGINE_KERNEL,
							.max_pending = 4096);
	const struct sigaction action = { .sa_handler = freeze };
	struct stage stage = {};
	struct msgq_handler *other;
	pthread_t sender;

	ASSERT_EQ(0, sem_init(&frozen, 0, 0) ?: sem_init(&thawed, 0, 0));
	ASSERT_EQ(0, sigaction(SIGUSR1, &action, NULL));
	ASSERT_EQ(0, open_stage(&stage, opts, check_sequence));
	ASSERT_EQ(0, pthread_create(&sender, NULL, send_a_sequence, &stage));

	for (int round = 0; round < guest_scaled(100); round++) {
		usleep(guest_random(500));
		ASSERT_EQ(0, pthread_kill(sender, SIGUSR1));
		ASSERT_EQ(0, sem_wait(&frozen));

		/* Every send that has returned runs with no further help. */
		ASSERT_TRUE(EVENTUALLY(stage.ran >= stage.sent));
		ASSERT_EQ(0, msgq_handler_create(stage.looper, NULL, &other));
		ASSERT_EQ(0, msgq_run_sync(other, nothing, NULL, HANG_MS * MSEC));
		ASSERT_LT(0, msgq_barrier_post(other));
		ASSERT_EQ(0, msgq_post(other, nothing, NULL));
		ASSERT_EQ(1, msgq_remove(other, NULL, 0));
		ASSERT_EQ(0, msgq_handler_destroy(other));
		ASSERT_EQ(0, sem_post(&thawed));
	}
	stage.over = true;
	ASSERT_EQ(0, pthread_join(sender, NULL));
	ASSERT_TRUE(EVENTUALLY(stage.ran == stage.sent));
	ASSERT_LT(0, atomic_load(&stage.sent));
	ASSERT_EQ(0, atomic_load(&stage.errors));
}

TEST_HARNESS_MAIN
