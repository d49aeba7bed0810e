/* SPDX-License-Identifier: MIT */
/* The system's clocks, locks and descriptors, in the form that the library needs. */
#ifndef MSGQ_OS_H
#define MSGQ_OS_H

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

#include "core/queue.h"

/* For a constant that passes between the API and the engine unchanged. */
#define MSGQ_ASSERT_SAME(api, engine) _Static_assert((s64)(api) == (engine), #api " is " #engine)

#define NSEC_PER_SEC 1000000000LL

static inline s64 msgq_read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

static inline s64 msgq_monotonic(void)
{
	return msgq_read_clock(CLOCK_MONOTONIC);
}

static inline s64 msgq_deadline(s64 timeout)
{
	return msgq_time_add(msgq_monotonic(), timeout);
}

static inline void msgq_cpu_relax(void)
{
#if defined(__x86_64__) || defined(__i386__)
	__builtin_ia32_pause();
#elif defined(__aarch64__)
	__asm__ volatile("yield");
#endif
}

static inline void msgq_prefetch_to_write(const void *address)
{
#ifdef __x86_64__
	/* The compiler's builtin gives only a read prefetch for the baseline processor. */
	__asm__ volatile("prefetchw %0" : : "m"(*(const char *)address));
#else
	__builtin_prefetch(address, 1);
#endif
}

static inline u64 msgq_to_u64(const void *ptr)
{
	return (uintptr_t)ptr;
}

static inline void *msgq_to_ptr(u64 value)
{
	return (void *)(uintptr_t)value;
}

/* Saturates where time_t has 32 bits. */
struct timespec msgq_timespec(s64 time);

/* The mutex inherits priority. */
void msgq_mutex_init(pthread_mutex_t *mutex);

/* Sleeps while *@word is @seen, but may return early. False once @deadline has passed. */
bool msgq_futex_wait(atomic_uint *word, unsigned int seen, s64 deadline);
/* Touches no memory, so @word may be gone already. */
void msgq_futex_wake(atomic_uint *word);

/* Unlike libc's, these are not cancellation points, and they leave errno alone. */
int msgq_event_signal(int fd, u64 amount);
u64 msgq_event_drain(int fd);
void msgq_close(int fd);

/* A system call's result, with the error in it. */
static inline int msgq_result(int ret)
{
	return ret < 0 ? -errno : ret;
}

#endif
