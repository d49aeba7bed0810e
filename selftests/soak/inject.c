// SPDX-License-Identifier: GPL-2.0
/*
 * A task whose copies all fail cannot write to /proc to make them work again, so
 * each call gets a thread of its own, and the fault ends with the thread.
 */
#include <errno.h>
#include <error.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "inject.h"

#define SLAB "/sys/kernel/debug/failslab"
#define PAGES "/sys/kernel/debug/fail_page_alloc"
#define COPIES "/sys/kernel/debug/fail_usercopy"
#define PLENTY 1000000
#define STACK_SIZE 65536

static const char *const injectors[] = { SLAB, PAGES, COPIES };
static const bool fails[NR_FAULTS][3] = {
	[FAULT_COPIES_FROM_NTH] = { false, false, true },
	[FAULT_PAGES_FROM_NTH] = { false, true, false },
	[FAULT_ALL_MEMORY] = { true, true, false },
};

struct job {
	int nth; /* 0 to fail whatever the injectors are set for */
	int (*call)(struct trial *trial);
	struct trial *trial;
	int result;
	bool met;
};

static int open_knob(const char *directory, const char *name)
{
	char path[PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), "%s/%s", directory, name);
	fd = open(path, O_RDWR);
	if (fd < 0)
		error(1, errno, "%s (this needs the debug kernel)", path);
	return fd;
}

static void write_number(int fd, int value)
{
	char text[16];

	if (write(fd, text, snprintf(text, sizeof(text), "%d", value)) < 0)
		error(1, errno, "setting up a fault");
}

static long read_number(int fd)
{
	char text[16] = {};

	return read(fd, text, sizeof(text) - 1) > 0 ? strtol(text, NULL, 10) : -1;
}

static void set(const char *directory, const char *name, int value)
{
	int fd = open_knob(directory, name);

	write_number(fd, value);
	close(fd);
}

static void set_up(void)
{
	/* A page fault that cannot allocate is tried again for ever. */
	if (mlockall(MCL_CURRENT | MCL_FUTURE))
		error(1, errno, "mlockall");
	for (int i = 0; i < 3; i++) {
		set(injectors[i], "verbose", 0);
		set(injectors[i], "task-filter", 1);
	}
	set(SLAB, "ignore-gfp-wait", 0);
	set(PAGES, "ignore-gfp-wait", 0);
	set(PAGES, "ignore-gfp-highmem", 0);
	set(PAGES, "min-order", 0);
}

static void *run_job(void *arg)
{
	struct job *job = arg;
	int fd = open_knob("/proc/thread-self", job->nth ? "fail-nth" : "make-it-fail");

	write_number(fd, job->nth ?: 1);
	job->result = job->call(job->trial);
	job->met = job->nth && read_number(fd) == 0;
	close(fd);
	return NULL;
}

static void arm(const char *injector, int n)
{
	set(injector, "space", n);
	set(injector, "times", PLENTY);
	set(injector, "probability", 100);
}

/* Returns whether it failed anything. */
static bool disarm(const char *injector)
{
	int fd = open_knob(injector, "times");
	bool met = read_number(fd) != PLENTY;

	close(fd);
	set(injector, "probability", 0);
	return met;
}

bool inject(enum fault fault, int n, int (*call)(struct trial *trial), struct trial *trial,
	    int *result)
{
	struct job job = { .nth = fault == FAULT_NTH ? n : 0, .call = call, .trial = trial };
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_attr_t attr;
	pthread_t thread;

	pthread_once(&once, set_up);
	for (int i = 0; i < 3; i++) {
		if (fails[fault][i])
			arm(injectors[i], n);
	}
	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, STACK_SIZE);
	if (pthread_create(&thread, &attr, run_job, &job) || pthread_join(thread, NULL))
		error(1, 0, "cannot run a thread");
	pthread_attr_destroy(&attr);
	for (int i = 0; i < 3; i++) {
		if (fails[fault][i])
			job.met |= disarm(injectors[i]);
	}
	*result = job.result;
	return job.met;
}
