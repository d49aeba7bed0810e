/* SPDX-License-Identifier: MIT */
/* The commands, and what all of msgqctl shares. */
#ifndef MSGQCTL_H
#define MSGQCTL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>
#include <time.h>

#define MSEC INT64_C(1000000)
#define SECOND (1000 * MSEC)

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define PRINTF(n) __attribute__((format(printf, n, (n) + 1)))

enum exit_status {
	EXIT_HEALTHY,
	EXIT_STALLED,
	EXIT_TROUBLE,
};

/* Times are in nanoseconds. Zero means no bound for duration, count and limit. */
struct options {
	pid_t pid; /* 0 for every process */
	bool json;
	int64_t threshold;
	int64_t interval;
	int64_t duration;
	unsigned int count;
	unsigned int limit;
	unsigned int buffer_kib;
	const char *output;
};

enum exit_status command_list(const struct options *options);
enum exit_status command_why(const struct options *options);
enum exit_status command_dump(const struct options *options);
enum exit_status command_top(const struct options *options);
enum exit_status command_trace(const struct options *options);

/* Exits if @pointer, the result of an allocation, is NULL. */
void *allocated(void *pointer) __attribute__((returns_nonnull));

/* Makes room for element number @count of an array that is allocated only through here. */
void *grow(void *array, size_t count, size_t size);

/* Appends a zeroed element, and gives its address. */
#define APPEND(array, count) ((array) = grow(array, count, sizeof(*(array))), &(array)[(count)++])

int64_t monotonic(void);
struct timespec to_timespec(int64_t duration);
void sleep_for(int64_t duration);

/* Never negative, and safe on whatever times a program has left in its journal. */
static inline int64_t since(int64_t then, int64_t now)
{
	return then >= 0 && then < now ? now - then : 0;
}

#endif
