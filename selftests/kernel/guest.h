/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Processes, users, cgroups and module parameters, for tests that run as root in a
 * throwaway guest. Calls return -errno.
 */
#ifndef SELFTESTS_GUEST_H
#define SELFTESTS_GUEST_H

#include <stdbool.h>
#include <sys/types.h>

#include "../ioctl/raw.h"

#define KIB 1024LL
#define MIB (1024 * KIB)

#define ALICE 1001
#define BOB 1002

#define SKIP_UNLESS_ROOT_WITH_MODULE()                   \
	do {                                             \
		SKIP_WITHOUT_MODULE();                   \
		if (geteuid())                           \
			SKIP(return, "this needs root"); \
	} while (0)

/*
 * Runs the block that follows in a child, which then exits. The harness shares its
 * verdict with children, so the block may assert.
 */
#define in_child(pid)                \
	if (!((pid) = guest_fork())) \
		for (;; _exit(0))

/* Polls @condition until it holds, and is false if that takes as long as a hang. */
#define EVENTUALLY(condition)                                             \
	({                                                                \
		const __s64 give_up = monotonic_now() + HANG_MS * MSEC;   \
		bool met;                                                 \
                                                                          \
		while (!(met = (condition)) && monotonic_now() < give_up) \
			usleep(1000);                                     \
		met;                                                      \
	})

/* @rounds times $MSGQ_TEST_SCALE, which soak runs set. */
int guest_scaled(int rounds);

/* A repeatable sequence of numbers below @limit, seeded by $MSGQ_TEST_SEED. */
unsigned int guest_random(unsigned int limit);

/* The child dies with its parent. */
pid_t guest_fork(void);

/* These return the wait status. */
int guest_wait(pid_t pid);
int guest_kill(pid_t pid);

/* Returns once the process has stopped. */
int guest_stop(pid_t pid);

/* Between a parent and a child: the child stops, and goes on after a SIGCONT. */
void guest_pause(void);
bool guest_paused(pid_t pid);

bool guest_is_asleep(pid_t tid);
int guest_become(uid_t uid);

/* Confines the caller, and the threads that it creates, to the CPU that it is on. */
int guest_use_one_cpu(void);
int guest_set_fifo(int priority);

/* Zeroed memory that children share, charged to the caller. */
void *guest_share(size_t size);

int guest_write(const char *path, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The number after the first line that starts with @key. */
long long guest_read(const char *path, const char *key);

int guest_set_parameter(const char *name, long long value);
long long guest_parameter(const char *name);

/* How many queues and ports are open. */
int guest_module_users(void);

/* A new cgroup with the memory controller. */
struct cgroup {
	char path[64];
};

int cgroup_create(struct cgroup *cgroup);
int cgroup_enter(const struct cgroup *cgroup);
int cgroup_write(const struct cgroup *cgroup, const char *file, long long value);
long long cgroup_read(const struct cgroup *cgroup, const char *file, const char *key);

/* The bytes still charged to a cgroup whose processes are gone, once caches have let go. */
long long cgroup_residue(const struct cgroup *cgroup);
int cgroup_destroy(const struct cgroup *cgroup);

/*
 * Small allocations are charged by the page. Each CPU can keep the rest of one, and
 * can have left as much again with the cgroup when it last drained its stock.
 */
#define CGROUP_SLACK (2 * sysconf(_SC_NPROCESSORS_ONLN) * getpagesize())

#define ASSERT_NOTHING_LEFT(cgroup)                                             \
	do {                                                                    \
		ASSERT_TRUE(EVENTUALLY(!guest_module_users()));                 \
		ASSERT_TRUE(EVENTUALLY(cgroup_residue(cgroup) <= CGROUP_SLACK)) \
		TH_LOG("%lld bytes are left", cgroup_residue(cgroup));          \
	} while (0)

#endif
