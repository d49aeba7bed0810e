// SPDX-License-Identifier: GPL-2.0
/* What others can do with a queue, and what the kernel gives away. */
#include <pthread.h>
#include <sched.h>
#include <stddef.h>
#include <sys/pidfd.h>

#include "../ioctl/area.h"
#include "guest_fixture.h"

FIXTURE(isolation)
{
	struct mapped_queue queue;
};

FIXTURE_SETUP(isolation)
{
	SKIP_UNLESS_ROOT_WITH_MODULE();
	ASSERT_EQ(0, raw_map_queue(&self->queue));
	ASSERT_EQ(0, SEND(self->queue.fd, .what = 'a'));
}

FIXTURE_TEARDOWN(isolation)
{
}

static void check_can_only_dump(struct __test_metadata *_metadata, int fd, size_t area_size)
{
	for (size_t i = 0; i < ARRAY_SIZE(owner_commands); i++) {
		ASSERT_EQ(-EPERM, raw_plain_command(fd, owner_commands[i]));
	}
	ASSERT_EQ(-EPERM, raw_plain_command(fd, MSGQUEUE_IOC_SETUP));
	ASSERT_EQ(-EPERM, raw_try_map(fd, area_size, MAP_SHARED, 0));
	ASSERT_EQ(0, raw_plain_command(fd, MSGQUEUE_IOC_DUMP));
}

TEST_F(isolation, forked_child_can_only_dump)
{
	int fd = self->queue.fd, blank = raw_open();
	struct msgqueue_entry entry = {};
	pid_t pid;

	in_child(pid) {
		check_can_only_dump(_metadata, fd, self->queue.size);
		ASSERT_EQ(-EPERM, raw_plain_command(blank, MSGQUEUE_IOC_SETUP));
		ASSERT_EQ(0,
			  COMMAND(fd, DUMP, dump, .entries = address_of(&entry), .max_entries = 1));
		ASSERT_EQ('a', entry.msg.what);
		ASSERT_EQ(getppid(), raw_status(fd).tid);
	}
	ASSERT_EQ(0, guest_wait(pid));
	ASSERT_EQ(0, SEND(fd, .what = 'b'));
	ASSERT_STREQ("ab", raw_drain(fd));
}

TEST_F(isolation, nobody_inherits_a_dead_owners_rights)
{
	int *number = guest_share(sizeof(*number));
	pid_t pid;
	int fd;

	in_child(pid) {
		*number = raw_queue_with_area();
		guest_pause();
	}
	ASSERT_TRUE(guest_paused(pid));
	fd = pidfd_getfd(pidfd_open(pid, 0), *number, 0);
	check_can_only_dump(_metadata, fd, self->queue.size);
	ASSERT_EQ(SIGKILL, guest_kill(pid));

	/* One of these would reuse the owner's mm_struct, were it free. */
	for (int i = 0; i < 20; i++) {
		in_child(pid)
			check_can_only_dump(_metadata, fd, self->queue.size);
		ASSERT_EQ(0, guest_wait(pid));
	}
}

static void *send_b(void *fd)
{
	return SEND(*(int *)fd, .what = 'b') ? fd : NULL;
}

TEST_F(isolation, threads_may_command_and_exit)
{
	pthread_t thread;
	void *failed;

	ASSERT_EQ(0, pthread_create(&thread, NULL, send_b, &self->queue.fd));
	ASSERT_EQ(0, pthread_join(thread, &failed));
	ASSERT_EQ(NULL, failed);
	ASSERT_EQ(0, SEND(self->queue.fd, .what = 'c'));
	ASSERT_STREQ("abc", raw_drain(self->queue.fd));
}

TEST_F(isolation, another_user_sees_nothing)
{
	char fdinfo[64];
	pid_t pid;

	snprintf(fdinfo, sizeof(fdinfo), "/proc/%d/fdinfo/%d", getpid(), self->queue.fd);
	ASSERT_EQ(1, guest_read(fdinfo, "pending:"));
	in_child(pid) {
		ASSERT_EQ(0, guest_become(BOB));
		ASSERT_EQ(-EACCES, guest_read(fdinfo, "pending:"));
		ASSERT_EQ(-EPERM,
			  or_errno(pidfd_getfd(pidfd_open(getppid(), 0), self->queue.fd, 0)));
	}
	ASSERT_EQ(0, guest_wait(pid));
}

TEST_F(isolation, thread_is_not_named_outside_its_pid_namespace)
{
	pid_t pid;

	ASSERT_EQ(0, unshare(CLONE_NEWPID));
	in_child(pid) {
		ASSERT_EQ(1, raw_status(self->queue.fd).pending);
		ASSERT_EQ(0, raw_status(self->queue.fd).tid);
	}
	ASSERT_EQ(0, guest_wait(pid));
}

#define SECRET 0xc3
#define SLAB_FREE_POISON 0x6b
#define SLAB_NEW_POISON 0x5a

/* The tests' own values are small, so anything like this came from the kernel. */
static bool is_suspect(__u64 word)
{
	const __u32 high = word >> 32;

	for (int shift = 0; shift < 64; shift += 32) {
		const __u32 half = word >> shift;

		if (half == SECRET * 0x01010101u || half == SLAB_FREE_POISON * 0x01010101u ||
		    half == SLAB_NEW_POISON * 0x01010101u)
			return true;
	}
	/* The kernel's text and modules, but not a small negative number. */
	if (high == UINT32_MAX)
		return word >= 0xffffffff80000000 && word < 0xffffffffff000000;
	return high >= 0xffff8000;
}

static void check_clean(struct __test_metadata *_metadata, const void *bytes, size_t size)
{
	for (size_t at = 0; at < size; at += sizeof(__u64)) {
		__u64 word;

		memcpy(&word, (const char *)bytes + at, sizeof(word));
		ASSERT_FALSE(is_suspect(word))
		TH_LOG("%#llx at %zu of %zu", word, at, size);
	}
}

/* Leaves SECRET in the memory that a queue frees, for the next queue to be given. */
static void spread_secret(struct __test_metadata *_metadata)
{
	struct msgqueue_enqueue enqueue = {};
	struct mapped_queue queue;
	char bytes[512];
	int port;

	ASSERT_EQ(0, raw_map_queue(&queue));
	port = PORT_OPEN(queue.fd, .flags = 0);
	memset(bytes, SECRET, sizeof(bytes));
	memset(&enqueue.msg.what, SECRET,
	       sizeof(enqueue.msg) - offsetof(struct msgqueue_msg, what));
	for (size_t size = 1; size <= sizeof(bytes); size++) {
		ASSERT_EQ(0, raw_ioctl(queue.fd, MSGQUEUE_IOC_ENQUEUE, &enqueue));
		ASSERT_EQ(size, write(port, bytes, size));
	}
	close(port);
	close(queue.fd);
	memset(queue.area, SECRET, queue.size);
	munmap(queue.area, queue.size);
}

TEST_F(isolation, no_stale_byte_or_kernel_address_comes_out)
{
	struct msgqueue_entry entries[64] = {};
	struct msgqueue_target targets[2] = {};
	struct msgqueue_msg reaped[8] = {};
	struct msgqueue_dump dump = {
		.entries = address_of(entries),
		.targets = address_of(targets),
		.max_entries = ARRAY_SIZE(entries),
		.max_targets = ARRAY_SIZE(targets),
	};
	struct mapped_queue queue;
	struct msgqueue_next next;
	int fd, port;

	spread_secret(_metadata);
	ASSERT_EQ(0, raw_map_queue(&queue));
	check_clean(_metadata, queue.area, queue.size);

	fd = queue.fd;
	port = PORT_OPEN(fd, .flags = 0);
	for (int i = 0; i < 16; i++) {
		ASSERT_EQ(0, SEND(fd, .release = 1));
		ASSERT_EQ(1, raw_port_send(port, 0, i, 0));
	}
	close(port);
	ASSERT_EQ(0, SEND_AT(fd, 0, .what = 1));
	ASSERT_EQ(0, SEND_EVERY(fd, HOUR, .release = 1));
	ASSERT_LT(0, raw_barrier(fd, 1));
	ASSERT_EQ(0, SEND(fd, .when = HOUR, .release = 1));

	do {
		ASSERT_EQ(0, raw_ioctl(fd, MSGQUEUE_IOC_DUMP, &dump));
		check_clean(_metadata, &dump.status, sizeof(dump.status));
		check_clean(_metadata, entries, sizeof(entries));
		check_clean(_metadata, targets, sizeof(targets));
		ASSERT_LT(0, raw_next(fd, MSGQUEUE_NEXT_PEEK, &next));
		check_clean(_metadata, &next, sizeof(next));
		ASSERT_LT(0, raw_next(fd, MSGQUEUE_NEXT_STAY_AWAKE, &next));
		check_clean(_metadata, &next, sizeof(next));
		check_clean(_metadata, (const void *)(uintptr_t)next.parcels, 4096);
		check_clean(_metadata, queue.area, queue.size);
	} while (next.msg.when != MSGQUEUE_FOREVER);

	ASSERT_EQ(2, raw_quit(fd, 0));
	ASSERT_EQ(2, raw_reap(fd, TICKET, reaped, ARRAY_SIZE(reaped)));
	check_clean(_metadata, reaped, sizeof(reaped));
}

TEST_HARNESS_MAIN
