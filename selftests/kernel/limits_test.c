// SPDX-License-Identifier: GPL-2.0
/* The caps on a queue and on a user, and what fits under their defaults. */
#include <msgq.h>
#include <sched.h>
#include <stdatomic.h>

#include "../ioctl/area.h"
#include "guest_fixture.h"

#define MILLION 1000000

GUEST_FIXTURE(caps)

TEST_F(caps, defaults)
{
	ASSERT_EQ(MSGQUEUE_DEFAULT_MAX_PENDING, self->max_pending);
	ASSERT_EQ(512, self->max_user_mb);
	ASSERT_EQ(MSGQUEUE_DEFAULT_MAX_PENDING, raw_status(raw_queue(0, 0)).max_pending);
}

/* Sends until it is refused, and returns the error. */
static int fill(int fd, __u32 target)
{
	int err;

	do {
		err = SEND(fd, .target = target, .release = 1);
	} while (!err);
	return err;
}

static int reap_all(int fd)
{
	struct msgqueue_msg msgs[MSGQUEUE_REAP_MAX];
	int count, total = 0;

	while ((count = raw_reap(fd, TICKET, msgs, ARRAY_SIZE(msgs))) > 0)
		total += count;
	return count ?: total;
}

/* Fills a queue until @error, and checks that everything that takes away still works. */
static void check_full_queue(struct __test_metadata *_metadata, int fd, int error)
{
	__s64 token = raw_barrier(fd, 0);
	int pending;

	ASSERT_EQ(0, SEND(fd, .what = 'a', .token = 1));
	ASSERT_EQ(0, SEND(fd, .what = 'b', .token = 2));
	ASSERT_EQ(error, fill(fd, 0));
	ASSERT_EQ(error, raw_barrier(fd, 0));
	ASSERT_EQ(1, SEND(fd, .what = 'b', .token = 2, .flags = MSGQUEUE_MSG_REPLACE));
	ASSERT_EQ(1, HAS(fd, .by = MSGQUEUE_BY_TOKEN, .token = 2));
	ASSERT_EQ(1, REMOVE(fd, .by = MSGQUEUE_BY_WHAT, .what = 'a'));
	ASSERT_EQ(error, fill(fd, 1));
	ASSERT_EQ(0, raw_unbarrier(fd, 0, token));
	ASSERT_EQ(error, fill(fd, 0));
	ASSERT_EQ(MSGQUEUE_GOT_MESSAGE, raw_got(fd));
	ASSERT_EQ(error, fill(fd, 0));
	pending = raw_status(fd).pending;
	ASSERT_EQ(pending, raw_quit(fd, 0));
	ASSERT_EQ(pending - 1, reap_all(fd));
}

TEST_F(caps, queue_cap_is_the_parameter)
{
	struct msgq_looper_opts opts = MSGQ_LOOPER_OPTS(.max_pending = 101);
	int older = raw_queue(0, 0);
	struct msgq_looper *looper;

	ASSERT_EQ(0, guest_set_parameter("max_pending", 100));
	ASSERT_EQ(0, guest_become(ALICE));
	ASSERT_EQ(-EACCES, guest_set_parameter("max_pending", 101));
	ASSERT_EQ(-EACCES, guest_set_parameter("max_user_mb", 513));
	ASSERT_EQ(-ERANGE, raw_queue(0, 101));
	ASSERT_EQ(-ERANGE, msgq_looper_prepare(&opts, &looper));
	ASSERT_EQ(100, raw_status(raw_queue(0, 0)).max_pending);
	ASSERT_EQ(self->max_pending, raw_status(older).max_pending);
	check_full_queue(_metadata, raw_queue(0, 100), -ENOBUFS);
}

TEST_F(caps, user_cap_leaves_a_way_out)
{
	ASSERT_EQ(0, guest_set_parameter("max_user_mb", 1));
	ASSERT_EQ(0, guest_become(ALICE));
	check_full_queue(_metadata, raw_queue(0, 0), -EDQUOT);
}

TEST_F(caps, user_cap_covers_every_kind_of_memory)
{
	int fd, port, ret;
	__u32 id = 2;

	ASSERT_EQ(0, guest_set_parameter("max_user_mb", 1));
	ASSERT_EQ(0, guest_become(ALICE));
	fd = raw_queue(0, 0);
	port = PORT_OPEN(fd, .max_bytes = UINT32_MAX);
	ASSERT_EQ(-EDQUOT, COMMAND(fd, TARGET_ADD, target, .id = MSGQUEUE_MAX_TARGETS - 1));
	do {
		ret = raw_port_send(port, 0, MSGQUEUE_PORT_MAX_SIZE, MSGQUEUE_SEND_DONTWAIT);
	} while (ret == 1);
	ASSERT_EQ(-EDQUOT, ret);
	do {
		ret = COMMAND(fd, TARGET_ADD, target, .id = id++);
	} while (!ret);
	ASSERT_EQ(-EDQUOT, ret);
	ASSERT_GE(MIB, raw_status(fd).memory);
	ASSERT_EQ(-EDQUOT, raw_queue_with_area());
	do {
		ret = raw_open();
	} while (ret >= 0);
	ASSERT_EQ(-EDQUOT, ret);
}

/* How many messages a new queue takes, before the user's cap stops it. */
static int capacity(void)
{
	int fd = raw_queue(0, 0);
	int count;

	if (fd < 0)
		return fd == -EDQUOT ? 0 : fd;
	count = fill(fd, 0) == -EDQUOT ? (int)raw_status(fd).pending : -1;
	close(fd);
	return count;
}

TEST_F(caps, user_cap_is_shared_by_one_uid_only)
{
	pid_t hoarder, pid;

	ASSERT_EQ(0, guest_set_parameter("max_user_mb", 1));
	in_child(hoarder) {
		ASSERT_EQ(0, guest_become(ALICE));
		ASSERT_EQ(-EDQUOT, fill(raw_queue(0, 0), 0));
		guest_pause();
	}
	ASSERT_TRUE(guest_paused(hoarder));

	in_child(pid) {
		ASSERT_EQ(0, guest_become(BOB));
		ASSERT_LT(MIB / 256, capacity());
	}
	ASSERT_EQ(0, guest_wait(pid));

	/* Being root in a user namespace is no escape. */
	ASSERT_EQ(0, guest_become(ALICE));
	ASSERT_EQ(0, unshare(CLONE_NEWUSER));
	ASSERT_EQ(0, guest_write("/proc/self/uid_map", "0 %d 1", ALICE));
	ASSERT_EQ(0, capacity());
	ASSERT_EQ(SIGKILL, guest_kill(hoarder));
	ASSERT_LT(MIB / 256, capacity());
}

TEST_F(caps, user_quota_comes_back)
{
	int fd, port, before;

	ASSERT_EQ(0, guest_set_parameter("max_user_mb", 1));
	ASSERT_EQ(0, guest_become(ALICE));
	/* This keeps the user's account alive, so that a leak in it would show. */
	ASSERT_LE(0, raw_queue(0, 0));
	before = capacity();

	fd = raw_queue_with_area();
	port = PORT_OPEN(fd, .hangup_what = 'h');
	ASSERT_EQ(1, raw_port_send(port, 'a', 1000, 0));
	close(port);
	ASSERT_EQ(-EDQUOT, fill(fd, 1));
	ASSERT_EQ(1, HAS(fd, .target = 1, .by = MSGQUEUE_BY_WHAT));
	ASSERT_LT(0, raw_target_del(fd, 1));
	ASSERT_GT(before / 10, capacity());
	ASSERT_LT(0, reap_all(fd));
	ASSERT_STREQ("ah", raw_drain(fd));
	ASSERT_LT(before * 3 / 4, capacity());
	close(fd);
	ASSERT_EQ(before, capacity());
}

static void count(void *counter)
{
	++*(int *)counter;
}

TEST_F(caps, library_loses_nothing_at_the_user_cap)
{
	int accepted = 0, ran = 0, err;
	struct msgq_handler *handler;
	struct msgq_looper *looper;

	ASSERT_EQ(0, guest_set_parameter("max_user_mb", 1));
	ASSERT_EQ(0, guest_become(ALICE));
	ASSERT_EQ(0, msgq_looper_prepare(NULL, &looper));
	ASSERT_EQ(0, msgq_handler_create(looper, NULL, &handler));
	for (int round = 0; round < 3; round++) {
		while (!(err = msgq_post(handler, count, &ran)))
			accepted++;
		ASSERT_EQ(-EDQUOT, err);
		while (msgq_looper_poll_once(looper, 0) == MSGQ_POLL_RAN)
			continue;
		ASSERT_EQ(accepted, ran);
	}
	ASSERT_LT(3 * MIB / 256, accepted);
}

struct watch {
	pthread_t thread;
	atomic_int ticks;
	__s64 start;
};

static void *tick(void *arg)
{
	struct watch *watch = arg;

	if (guest_set_fifo(1))
		abort();
	while (watch->ticks++ >= 0)
		usleep(1000);
	return NULL;
}

static void start_watch(struct watch *watch)
{
	watch->ticks = 0;
	if (pthread_create(&watch->thread, NULL, tick, watch))
		abort();
	while (watch->ticks < 2)
		usleep(1000);
	watch->ticks = 0;
	watch->start = monotonic_now();
}

/* A call that never yields lets the other thread in only as it starts and ends. */
static bool cpu_was_shared(struct watch *watch)
{
	int ticks = atomic_exchange(&watch->ticks, -1);
	bool brief = monotonic_now() - watch->start < 20 * MSEC;

	pthread_join(watch->thread, NULL);
	return brief || ticks > 4;
}

/* Letters are the quickest way to many messages. */
static int stuff(int fd, int count)
{
	static const struct msgqueue_letter letters[1000];
	int port = PORT_OPEN(fd, .max_messages = count);

	while (count > 0 && raw_port_batch(port, letters, ARRAY_SIZE(letters), 0) > 0)
		count -= ARRAY_SIZE(letters);
	return count ? -EIO : port;
}

#define ASSERT_YIELDS(expected, call)                \
	do {                                         \
		struct watch watch;                  \
                                                     \
		start_watch(&watch);                 \
		ASSERT_EQ(expected, call);           \
		ASSERT_TRUE(cpu_was_shared(&watch)); \
	} while (0)

TEST_F_TIMEOUT(caps, a_million_messages_hog_no_cpu, LONG_TEST)
{
	int fd = raw_queue(0, 0);

	ASSERT_EQ(0, guest_use_one_cpu());
	ASSERT_LE(0, stuff(fd, MILLION));
	ASSERT_YIELDS(0, HAS(fd, .by = MSGQUEUE_BY_DATA, .data = 1));
	ASSERT_YIELDS(MILLION, REMOVE(fd, .by = 0));
	ASSERT_GE(160 * KIB, raw_status(fd).memory);
	ASSERT_LE(0, stuff(fd, MILLION));
	ASSERT_YIELDS(0, close(fd));
}

TEST_F_TIMEOUT(caps, user_has_500_loopers_and_a_million_messages, LONG_TEST)
{
	struct msgq_looper *loopers[500];
	struct msgq_handler *handler;
	int ran = 0;

	ASSERT_EQ(0, guest_become(ALICE));
	for (size_t i = 1; i < ARRAY_SIZE(loopers); i++) {
		ASSERT_EQ(0, msgq_looper_start(NULL, &loopers[i]));
	}
	ASSERT_EQ(0, msgq_looper_prepare(NULL, &loopers[0]));
	ASSERT_EQ(ARRAY_SIZE(loopers), guest_module_users());

	ASSERT_EQ(0, msgq_handler_create(loopers[0], NULL, &handler));
	for (int i = 0; i < MILLION; i++) {
		ASSERT_EQ(0, msgq_post(handler, count, &ran));
	}
	ASSERT_EQ(MILLION, msgq_looper_pending(loopers[0]));
	ASSERT_EQ(0, msgq_looper_quit_safely(loopers[0]));
	ASSERT_EQ(0, msgq_looper_loop(loopers[0]));
	ASSERT_EQ(MILLION, ran);

	ASSERT_EQ(0, msgq_handler_destroy(handler));
	for (size_t i = 0; i < ARRAY_SIZE(loopers); i++) {
		ASSERT_EQ(0, msgq_looper_destroy(loopers[i]));
	}
	ASSERT_EQ(0, guest_module_users());
}

TEST_HARNESS_MAIN
