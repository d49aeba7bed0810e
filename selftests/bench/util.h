/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_UTIL_H
#define BENCH_UTIL_H

#include <err.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

#include <msgq.h>

#define ARRAY_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* Two lines, since processors fetch them in pairs. */
#define OWN_CACHE_LINE __attribute__((aligned(128)))

#define verify(condition, ...) ((condition) ? (void)0 : errx(EXIT_FAILURE, __VA_ARGS__))

/* The result of a call that fails with -errno, or with -1 and errno. */
#define must(call) succeeded(call, #call)

static inline int64_t succeeded(int64_t result, const char *call)
{
	if (result == -1)
		err(EXIT_FAILURE, "%s", call);
	verify(result >= 0, "%s: error %lld", call, (long long)result);
	return result;
}

static inline void *allocate(size_t count, size_t size)
{
	void *memory = calloc(count, size);

	verify(memory, "out of memory");
	return memory;
}

static inline int64_t read_clock(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return MSGQ_SEC(time.tv_sec) + time.tv_nsec;
}

static inline int64_t now(void)
{
	return read_clock(CLOCK_MONOTONIC);
}

/* Inline, because libc's generators cost as much as some of the calls being timed. */
static inline uint32_t random_below(uint64_t *state, uint32_t bound)
{
	*state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
	return ((*state >> 32) * bound) >> 32;
}

/* Odd, so that it equals no real object's address. */
static inline void *random_pointer(uint64_t *state)
{
	return (void *)(uintptr_t)(2 * random_below(state, INT32_MAX) + 1);
}

/* From 10 to 60 minutes, so that it never expires in a run. */
static inline int64_t random_long_delay(uint64_t *state)
{
	return MSGQ_SEC(600) + (int64_t)random_below(state, 3000000000u) * 997;
}

/* What follows @key on the first line of a file that starts with it. Both can give -errno. */
int read_field(const char *path, const char *key, char *value, size_t size);
long read_number(const char *path, const char *key);

#endif
