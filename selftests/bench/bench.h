/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include "util.h"

#define MAX_ROUNDS 99

struct options {
	char *const *rows; /* ends with NULL; empty for all */
	char *const *peers; /* likewise */
	int rounds;
	int64_t slice;
	bool kernel; /* whether "msgq" is the kernel engine */
	bool count;
	const char *cgroup;
};

extern struct options options;

/* The ways to run a looper, for the reports that compare them. */
struct mode {
	const char *name;
	uint32_t engine, flags;
};

#define MAX_MODES 3

/* Ends with an empty entry, and leaves out the kernel's unless options.kernel. */
const struct mode *available_modes(void);

/* Whether a word of @words is @name, or its start up to a hyphen. */
bool chosen(char *const *words, const char *name);

/* Runs @function in a child, and copies the child's @result back. Says if it succeeded. */
bool run_isolated(void (*function)(void), void *result, size_t size);

/* Returns false if a trial failed. A missed target is no failure. */
bool report_races(void);
bool report_calls(void);
bool report_memory(void);
/* Comes last, because from then on every system call is slower. */
bool report_counts(void);

#endif
