// SPDX-License-Identifier: GPL-2.0
/* The module's own life: what pins it, and that it and its users leave nothing behind. */
#include <msgq/port.h>
#include <signal.h>
#include <sys/syscall.h>

#include "../ioctl/area.h"
#include "guest_fixture.h"

/* Where selftests/vm/run puts it. */
#define MODULE_FILE "/msgqueue.ko"

static int unload(void)
{
	return or_errno(syscall(SYS_delete_module, "msgqueue", O_NONBLOCK));
}

static int load(void)
{
	int fd = open(MODULE_FILE, O_RDONLY);
	int err = or_errno(syscall(SYS_finit_module, fd, "", 0));

	close(fd);
	return err;
}

FIXTURE(module){};

FIXTURE_SETUP(module)
{
	SKIP_UNLESS_ROOT_WITH_MODULE();
	if (access(MODULE_FILE, R_OK))
		SKIP(return, "there is no " MODULE_FILE " to load again");
}

FIXTURE_TEARDOWN_PARENT(module)
{
	if (access(MSGQUEUE_DEVICE, F_OK)) {
		EXPECT_EQ(0, load());
	}
}

TEST_F(module, is_pinned_by_a_queue_a_port_or_a_mapping)
{
	struct mapped_queue queue;
	int fd = raw_open(), port;

	ASSERT_EQ(-EWOULDBLOCK, unload());
	close(fd);

	fd = raw_queue(0, 0);
	port = PORT_OPEN(fd, .flags = 0);
	close(fd);
	ASSERT_EQ(-EWOULDBLOCK, unload());
	close(port);

	ASSERT_EQ(0, raw_map_queue(&queue));
	close(queue.fd);
	ASSERT_EQ(-EWOULDBLOCK, unload());
	ASSERT_EQ(0, munmap(queue.area, queue.size));

	ASSERT_EQ(0, unload());
	ASSERT_EQ(-ENOENT, raw_open());
}

TEST_F(module, library_falls_back_only_when_free_to)
{
	struct msgq_looper_opts opts = MSGQ_LOOPER_OPTS(.engine = MSGQ_ENGINE_KERNEL);
	struct msgq_looper *looper;

	ASSERT_EQ(0, unload());
	ASSERT_EQ(0, unsetenv("MSGQ_ENGINE"));
	ASSERT_EQ(-ENOENT, msgq_looper_prepare(&opts, &looper));
	ASSERT_EQ(0, msgq_looper_prepare(NULL, &looper));
	ASSERT_EQ(MSGQ_ENGINE_EMBEDDED, msgq_looper_engine(looper));
}

/* Leaves one of everything in a queue, with its timer running, and closes it. */
static void use_everything(struct __test_metadata *_metadata)
{
	struct mapped_queue queue;
	int fd, port;

	ASSERT_EQ(0, raw_map_queue(&queue));
	fd = queue.fd;
	port = PORT_OPEN(fd, .flags = 0);
	ASSERT_LT(0, raw_barrier(fd, 0));
	for (int i = 0; i < 300; i++) {
		ASSERT_EQ(0, SEND(fd, .what = i % 3, .when = guest_random(SECOND), .release = 1));
	}
	ASSERT_EQ(0, SEND_EVERY(fd, MSEC, .when = MSEC, .flags = MSGQUEUE_MSG_ASYNC));
	ASSERT_EQ(100, REMOVE(fd, .by = MSGQUEUE_BY_WHAT, .what = 1));
	ASSERT_EQ(1, raw_port_send(port, 0, MSGQUEUE_PORT_MAX_SIZE, 0));
	munmap(queue.area, queue.size);
	close(fd);
	close(port);
}

/* Counts the kernel's virtual mappings, but for the stacks of threads, which it caches. */
static int vmalloc_areas(void)
{
	FILE *file = fopen("/proc/vmallocinfo", "r");
	char line[256];
	int count = 0;

	if (!file)
		return -errno;
	while (fgets(line, sizeof(line), file))
		count += !strstr(line, "unpurged") && !strstr(line, " pages=4 ") &&
			 !strstr(line, " pages=8 ");
	fclose(file);
	return count;
}

GUEST_FIXTURE(leaks)

/* The cgroup accounts exactly for what queues allocate; kmemleak covers the rest. */
TEST_F_TIMEOUT(leaks, none_from_loading_using_and_unloading, LONG_TEST)
{
	int areas = vmalloc_areas();
	pid_t pid;

	if (access(MODULE_FILE, R_OK))
		SKIP(return, "there is no " MODULE_FILE " to load again");
	ASSERT_LT(0, areas);
	for (int cycle = 0; cycle < guest_scaled(5); cycle++) {
		ASSERT_EQ(0, unload());
		ASSERT_EQ(0, load());
		in_child(pid) {
			ASSERT_EQ(0, cgroup_enter(&self->cgroup));
			use_everything(_metadata);
		}
		ASSERT_EQ(0, guest_wait(pid));
	}
	ASSERT_NOTHING_LEFT(&self->cgroup);
	ASSERT_TRUE(EVENTUALLY(vmalloc_areas() <= areas));
}

/* Never returns: builds, loads and destroys loopers, and counts the rounds. */
static void churn(struct __test_metadata *_metadata, volatile int *rounds)
{
	const struct msgq_letter letter = { .size = 5, .bytes = "bytes" };

	for (;; ++*rounds) {
		struct msgq_handler *handler;
		struct msgq_looper *looper;
		int port;

		ASSERT_EQ(0, msgq_looper_start(NULL, &looper));
		ASSERT_EQ(0, msgq_handler_create(looper, NULL, &handler));
		port = msgq_port_open(handler, NULL);
		for (int i = 0; i < 200; i++) {
			struct msgq_msg msg = { .what = i % 7, .release = free };

			ASSERT_EQ(0, msgq_send_delayed(handler, &msg, i % 3 * MSEC));
			if (i % 10)
				continue;
			ASSERT_EQ(0, msgq_port_send(port, &letter));
			ASSERT_LE(0, msgq_remove(handler, &msg, MSGQ_BY_WHAT));
		}
		ASSERT_LT(0, msgq_barrier_post(handler));
		close(port);
		ASSERT_EQ(0, msgq_looper_destroy(looper));
		ASSERT_EQ(0, msgq_handler_destroy(handler));
	}
}

TEST_F_TIMEOUT(leaks, none_from_stopping_and_killing_at_random, LONG_TEST)
{
	volatile int *rounds = guest_share(sizeof(*rounds));
	pid_t pid;

	for (int victim = 0; victim < guest_scaled(8); victim++) {
		*rounds = 0;
		in_child(pid) {
			ASSERT_EQ(0, cgroup_enter(&self->cgroup));
			churn(_metadata, rounds);
		}
		ASSERT_TRUE(EVENTUALLY(*rounds));
		for (int stop = 0; stop < 4; stop++) {
			usleep(guest_random(3000));
			ASSERT_EQ(0, guest_stop(pid));
			/* Half of them die while they are stopped. */
			if (stop < 3 || victim % 2)
				kill(pid, SIGCONT);
		}
		usleep(guest_random(3000));
		ASSERT_EQ(SIGKILL, guest_kill(pid));
	}
	ASSERT_NOTHING_LEFT(&self->cgroup);
}

TEST_HARNESS_MAIN
