/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_COUNTERS_H
#define BENCH_COUNTERS_H

#include <stdint.h>
#include <sys/types.h>

struct counters {
	int syscalls, switches;
};

struct counts {
	uint64_t syscalls, switches;
};

/*
 * Counts for a thread (0 is the caller) and for the threads and processes that it
 * starts from now on. Needs root and tracefs. Returns 0 or -errno.
 */
int counters_open(struct counters *counters, pid_t tid);
struct counts counters_read(const struct counters *counters);

#endif
