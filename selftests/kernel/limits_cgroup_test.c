// SPDX-License-Identifier: GPL-2.0
/* A queue's memory is charged to its opener's cgroup, whoever causes the allocation. */
#include <msgq.h>
#include <sys/pidfd.h>

#include "../ioctl/area.h"
#include "guest_fixture.h"

#define LIMIT (64 * MIB)
/* More than a small process needs for itself, and less than any test here allocates. */
#define SMALL (2 * MIB)

GUEST_FIXTURE(memcg)

static int borrow_fd(pid_t pid, int fd)
{
	return or_errno(pidfd_getfd(pidfd_open(pid, 0), fd, 0));
}

static bool died_only_of_hunger(int status)
{
	return status == 0 || status == SIGKILL;
}

static void check_contained(struct __test_metadata *_metadata, const struct cgroup *cgroup)
{
	ASSERT_LT(0, cgroup_read(cgroup, "memory.events", "max "));
	ASSERT_GE(LIMIT + SMALL, cgroup_read(cgroup, "memory.peak", ""));
}

TEST_F_TIMEOUT(memcg, flood_hurts_only_its_cgroup, LONG_TEST)
{
	int bystander = raw_queue(0, 0);
	int status;
	pid_t pid;

	ASSERT_EQ(0, cgroup_write(&self->cgroup, "memory.max", LIMIT));
	in_child(pid) {
		const struct msgq_msg msg = {};
		struct msgq_handler *handler;
		struct msgq_looper *looper;
		int accepted = 0, err;

		close(bystander);
		ASSERT_EQ(0, cgroup_enter(&self->cgroup));
		ASSERT_EQ(0, guest_become(ALICE));
		ASSERT_EQ(0, msgq_looper_prepare(NULL, &looper));
		ASSERT_EQ(0, msgq_handler_create(looper, NULL, &handler));
		while (!(err = msgq_send(handler, &msg)))
			accepted++;
		ASSERT_EQ(-ENOMEM, err);
		ASSERT_LT((LIMIT - SMALL) / 192, accepted);
		ASSERT_EQ(accepted, msgq_remove(handler, NULL, 0));
		ASSERT_EQ(0, msgq_send(handler, &msg));
	}
	while (!waitpid(pid, &status, WNOHANG)) {
		ASSERT_EQ(0, SEND(bystander, .what = 'a', .when = 10 * MSEC));
		ASSERT_EQ(POLLIN, raw_poll(bystander, POLLIN, HANG_MS));
		ASSERT_STREQ("a", raw_drain(bystander));
	}
	ASSERT_TRUE(died_only_of_hunger(status));
	check_contained(_metadata, &self->cgroup);
	close(bystander);
	ASSERT_NOTHING_LEFT(&self->cgroup);
}

struct owner {
	pid_t pid;
	int queue;
	int port;
};

/* A paused process in @cgroup, with a queue and a port that has no quota to speak of. */
static void start_owner(struct __test_metadata *_metadata, const struct cgroup *cgroup,
			struct owner *owner)
{
	struct owner *shared = guest_share(sizeof(*shared));

	in_child(owner->pid) {
		ASSERT_EQ(0, cgroup_enter(cgroup));
		ASSERT_EQ(0, guest_become(ALICE));
		shared->queue = raw_queue_with_area();
		shared->port = PORT_OPEN(shared->queue, .max_messages = UINT32_MAX,
					 .max_bytes = UINT32_MAX);
		guest_pause();
	}
	ASSERT_TRUE(guest_paused(owner->pid));
	owner->queue = borrow_fd(owner->pid, shared->queue);
	owner->port = borrow_fd(owner->pid, shared->port);
	ASSERT_LE(0, owner->queue);
	ASSERT_LE(0, owner->port);
}

TEST_F_TIMEOUT(memcg, port_flood_is_the_owners, LONG_TEST)
{
	struct owner owner;
	pid_t pid;

	ASSERT_EQ(0, cgroup_write(&self->cgroup, "memory.max", LIMIT));
	start_owner(_metadata, &self->cgroup, &owner);
	in_child(pid) {
		int ret;

		ASSERT_EQ(0, cgroup_enter(&self->other_cgroup));
		ASSERT_EQ(0, guest_become(BOB));
		do {
			ret = raw_port_send(owner.port, 0, 60 * KIB, 0);
		} while (ret == 1);
		ASSERT_EQ(-ENOMEM, ret);
	}
	ASSERT_EQ(0, guest_wait(pid));
	check_contained(_metadata, &self->cgroup);
	ASSERT_GT(SMALL, cgroup_read(&self->other_cgroup, "memory.peak", ""));
	ASSERT_EQ(0, cgroup_read(&self->cgroup, "memory.events", "oom_kill "));

	ASSERT_EQ(SIGKILL, guest_kill(owner.pid));
	close(owner.queue);
	close(owner.port);
	ASSERT_NOTHING_LEFT(&self->cgroup);
}

TEST_F_TIMEOUT(memcg, sender_and_dumper_pay_nothing, LONG_TEST)
{
	static const struct msgqueue_letter letters[1000];
	const __u32 count = 100 * ARRAY_SIZE(letters);
	struct msgqueue_entry *entries = guest_share(count * sizeof(*entries));
	struct owner owner;
	pid_t pid;

	start_owner(_metadata, &self->cgroup, &owner);
	in_child(pid) {
		ASSERT_EQ(0, cgroup_enter(&self->other_cgroup));
		ASSERT_EQ(0, guest_become(BOB));
		for (__u32 sent = 0; sent < count; sent += ARRAY_SIZE(letters)) {
			ASSERT_EQ(ARRAY_SIZE(letters),
				  raw_port_batch(owner.port, letters, ARRAY_SIZE(letters), 0));
		}
		ASSERT_EQ(0, COMMAND(owner.queue, DUMP, dump, .entries = address_of(entries),
				     .max_entries = count));
	}
	ASSERT_EQ(0, guest_wait(pid));
	ASSERT_EQ(MSGQUEUE_MSG_REMOTE, entries[count - 1].msg.flags);
	ASSERT_GT(SMALL, cgroup_read(&self->other_cgroup, "memory.peak", ""));
	ASSERT_LT(count * sizeof(struct msgqueue_msg), raw_status(owner.queue).memory);
	ASSERT_LE(raw_status(owner.queue).memory, cgroup_read(&self->cgroup, "memory.current", ""));
}

TEST_F(memcg, sender_spends_the_owners_quota)
{
	struct owner owner;
	int ret;

	ASSERT_EQ(0, guest_set_parameter("max_user_mb", 1));
	start_owner(_metadata, &self->cgroup, &owner);
	do {
		ret = raw_port_send(owner.port, 0, 1000, 0);
	} while (ret == 1);
	ASSERT_EQ(-EDQUOT, ret);
	ASSERT_LE(0, raw_queue_with_area());
}

TEST_F(memcg, areas_are_charged)
{
	long long used = 0;
	pid_t pid;

	in_child(pid) {
		ASSERT_EQ(0, cgroup_enter(&self->cgroup));
		while (used < 4 * SMALL) {
			int fd = raw_queue_with_area();

			ASSERT_LE(0, fd);
			used += raw_status(fd).memory;
		}
		ASSERT_LE(used, cgroup_read(&self->cgroup, "memory.current", ""));
	}
	ASSERT_EQ(0, guest_wait(pid));
	ASSERT_NOTHING_LEFT(&self->cgroup);
}

TEST_HARNESS_MAIN
