// SPDX-License-Identifier: GPL-2.0
#include <grp.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "guest.h"

#define MODULE_DIR "/sys/module/msgqueue"
#define CGROUP_DIR "/sys/fs/cgroup"

/* A temporary string. */
#define JOIN(dir, file) join((char[PATH_MAX]){}, dir, file)

static const char *join(char path[PATH_MAX], const char *dir, const char *file)
{
	snprintf(path, PATH_MAX, "%s/%s", dir, file);
	return path;
}

static long positive_setting(const char *name)
{
	long value = strtol(getenv(name) ?: "1", NULL, 0);

	return value > 0 ? value : 1;
}

int guest_scaled(int rounds)
{
	return rounds * positive_setting("MSGQ_TEST_SCALE");
}

unsigned int guest_random(unsigned int limit)
{
	static unsigned int state;

	if (!state)
		state = positive_setting("MSGQ_TEST_SEED");
	return rand_r(&state) % limit;
}

pid_t guest_fork(void)
{
	pid_t pid = fork();

	/* Or a later kill(-1) would reach everything. */
	if (pid < 0)
		abort();
	if (!pid)
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	return pid;
}

int guest_wait(pid_t pid)
{
	int status;

	return waitpid(pid, &status, 0) < 0 ? -errno : status;
}

int guest_kill(pid_t pid)
{
	return or_errno(kill(pid, SIGKILL)) ?: guest_wait(pid);
}

int guest_stop(pid_t pid)
{
	return kill(pid, SIGSTOP) || !guest_paused(pid) ? -ESRCH : 0;
}

void guest_pause(void)
{
	raise(SIGSTOP);
}

bool guest_paused(pid_t pid)
{
	int status;

	return waitpid(pid, &status, WUNTRACED) == pid && WIFSTOPPED(status);
}

bool guest_is_asleep(pid_t tid)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/status", tid);
	return guest_read(path, "State:\tS") == 0;
}

int guest_become(uid_t uid)
{
	if (setgroups(0, NULL) || setgid(uid) || setuid(uid))
		return -errno;
	/* A change of user resets both. */
	return or_errno(prctl(PR_SET_DUMPABLE, 1) ?: prctl(PR_SET_PDEATHSIG, SIGKILL));
}

int guest_use_one_cpu(void)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	return or_errno(sched_setaffinity(0, sizeof(cpus), &cpus));
}

int guest_set_fifo(int priority)
{
	const struct sched_param param = { .sched_priority = priority };

	return or_errno(sched_setscheduler(0, priority ? SCHED_FIFO : SCHED_OTHER, &param));
}

void *guest_share(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (memory == MAP_FAILED)
		abort();
	return memory;
}

int guest_write(const char *path, const char *format, ...)
{
	int fd = open(path, O_WRONLY);
	va_list args;
	int written;

	if (fd < 0)
		return -errno;
	va_start(args, format);
	written = or_errno(vdprintf(fd, format, args));
	va_end(args);
	close(fd);
	return written < 0 ? written : 0;
}

long long guest_read(const char *path, const char *key)
{
	FILE *file = fopen(path, "r");
	long long value = -ENODATA;
	char line[256];

	if (!file)
		return -errno;
	while (value == -ENODATA && fgets(line, sizeof(line), file)) {
		if (!strncmp(line, key, strlen(key)))
			value = strtoll(line + strlen(key), NULL, 10);
	}
	fclose(file);
	return value;
}

int guest_set_parameter(const char *name, long long value)
{
	return guest_write(JOIN(MODULE_DIR "/parameters", name), "%lld", value);
}

long long guest_parameter(const char *name)
{
	return guest_read(JOIN(MODULE_DIR "/parameters", name), "");
}

int guest_module_users(void)
{
	return guest_read(MODULE_DIR "/refcnt", "");
}

int cgroup_create(struct cgroup *cgroup)
{
	*cgroup = (struct cgroup){ CGROUP_DIR "/msgqueue.XXXXXX" };
	return guest_write(CGROUP_DIR "/cgroup.subtree_control", "+memory") ?:
		       (mkdtemp(cgroup->path) ? 0 : -errno);
}

int cgroup_write(const struct cgroup *cgroup, const char *file, long long value)
{
	return guest_write(JOIN(cgroup->path, file), "%lld", value);
}

long long cgroup_read(const struct cgroup *cgroup, const char *file, const char *key)
{
	return guest_read(JOIN(cgroup->path, file), key);
}

int cgroup_enter(const struct cgroup *cgroup)
{
	return cgroup_write(cgroup, "cgroup.procs", 0);
}

long long cgroup_residue(const struct cgroup *cgroup)
{
	long long bytes;

	/* Failing to reclaim this much frees the dead pages in other CPUs' LRU batches. */
	cgroup_write(cgroup, "memory.reclaim", INT_MAX);
	/* Lowering the limit reclaims, and drains the charges that each CPU keeps in stock. */
	if (cgroup_write(cgroup, "memory.high", 0))
		return LLONG_MAX;
	bytes = cgroup_read(cgroup, "memory.current", "");
	return bytes < 0 ? LLONG_MAX : bytes;
}

int cgroup_destroy(const struct cgroup *cgroup)
{
	cgroup_write(cgroup, "cgroup.kill", 1);
	return EVENTUALLY(!rmdir(cgroup->path) || errno != EBUSY) ? 0 : -EBUSY;
}
