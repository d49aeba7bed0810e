// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "check.h"
#include "os.h"

int64_t real_now(void)
{
	struct timespec now;

	CHECK_EQ(0, clock_gettime(CLOCK_MONOTONIC, &now));
	return MSGQ_SEC(now.tv_sec) + now.tv_nsec;
}

static struct timespec to_timespec(int64_t duration)
{
	return (struct timespec){ duration / MSGQ_SEC(1), duration % MSGQ_SEC(1) };
}

void sleep_for(int64_t duration)
{
	struct timespec left = to_timespec(duration);

	while (nanosleep(&left, &left))
		CHECK_EQ(EINTR, errno);
}

bool is_blocked(int tid)
{
	char path[64], stat[512] = "";
	int fd;

	snprintf(path, sizeof(path), "/proc/self/task/%d/stat", tid);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	CHECK(fd >= 0);
	CHECK(read(fd, stat, sizeof(stat) - 1) > 0);
	close(fd);
	return strstr(stat, ") S ");
}

void await_blocked(int tid)
{
	WAIT_UNTIL(is_blocked(tid));
}

bool is_readable(int fd, int64_t timeout)
{
	const struct timespec limit = to_timespec(timeout);
	struct pollfd watch = { .fd = fd, .events = POLLIN };

	CHECK(ppoll(&watch, 1, &limit, NULL) >= 0);
	return watch.revents & POLLIN;
}

int ready_fd(void)
{
	const int fd = eventfd(1, EFD_CLOEXEC | EFD_NONBLOCK);

	CHECK(fd >= 0);
	return fd;
}

int count_fds(void)
{
	DIR *dir = opendir("/proc/self/fd");
	int count = 0;

	CHECK(dir);
	while (readdir(dir))
		count++;
	closedir(dir);
	return count;
}

struct call {
	msgq_fn *function;
	void *data;
};

static void *run_call(void *data)
{
	const struct call call = *(struct call *)data;

	free(data);
	call.function(call.data);
	return NULL;
}

pthread_t spawn(msgq_fn *function, void *data)
{
	struct call *call = malloc(sizeof(*call));
	pthread_t thread;

	CHECK(call);
	*call = (struct call){ function, data };
	CHECK_EQ(0, pthread_create(&thread, NULL, run_call, call));
	return thread;
}

void join(pthread_t thread)
{
	CHECK_EQ(0, pthread_join(thread, NULL));
}

long read_field(const char *path, const char *key)
{
	FILE *file = fopen(path, "re");
	char line[256];
	long value = -1;

	CHECK(file);
	while (fgets(line, sizeof(line), file))
		if (!strncmp(line, key, strlen(key)))
			value = strtol(line + strlen(key), NULL, 10);
	fclose(file);
	CHECK(value >= 0);
	return value;
}

void catch_signal(void (*handler)(int))
{
	const struct sigaction action = { .sa_handler = handler };

	CHECK_EQ(0, sigaction(SIGUSR1, &action, NULL));
}

void ignore_signal(int number UNUSED)
{
}

void fail_syscall(int number, int error)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	const struct sock_fprog program = { sizeof(code) / sizeof(code[0]), code };

	CHECK_EQ(0, prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
	CHECK_EQ(0, prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program));
}
