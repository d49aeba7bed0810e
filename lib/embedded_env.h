/* SPDX-License-Identifier: MIT */
/* The kernel vocabulary that kmod/core is written in, for userspace. libmsgq shares it. */
#ifndef MSGQ_EMBEDDED_ENV_H
#define MSGQ_EMBEDDED_ENV_H

#include <errno.h>
#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __s32 s32;
typedef __u64 u64;
typedef __s64 s64;

#define __aligned(bytes) __attribute__((__aligned__(bytes)))
#define noinline __attribute__((__noinline__))
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define container_of(ptr, type, member) ((type *)((uintptr_t)(ptr)-offsetof(type, member)))
#define min_t(type, a, b) ((type)(a) < (type)(b) ? (type)(a) : (type)(b))
#define max_t(type, a, b) ((type)(a) > (type)(b) ? (type)(a) : (type)(b))
#define ALIGN(value, to) (((value) + (to)-1) / (to) * (to))
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define BIT(n) (1U << (n))
#define BIT_ULL(n) (1ULL << (n))
#define READ_ONCE(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define WRITE_ONCE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELAXED)
#define array_index_nospec(index, size) (index)
#define hweight64(word) ((u32)__builtin_popcountll(word))
#define prefetch(address) __builtin_prefetch(address)
#define cond_resched() ((void)0)

#define ERR_PTR(err) ((void *)(intptr_t)(err))
#define PTR_ERR(ptr) ((int)(intptr_t)(ptr))
#define IS_ERR(ptr) unlikely((uintptr_t)(ptr) >= (uintptr_t)-4095)

typedef struct {
	u64 counter __aligned(8);
} atomic64_t;

#define atomic64_read(v) READ_ONCE((v)->counter)
#define atomic64_read_acquire(v) __atomic_load_n(&(v)->counter, __ATOMIC_ACQUIRE)
#define atomic64_set(v, value) WRITE_ONCE((v)->counter, value)
#define atomic64_set_release(v, value) __atomic_store_n(&(v)->counter, value, __ATOMIC_RELEASE)
#define atomic64_xchg(v, value) __atomic_exchange_n(&(v)->counter, value, __ATOMIC_SEQ_CST)
#define atomic64_fetch_or_release(bits, v) __atomic_fetch_or(&(v)->counter, bits, __ATOMIC_RELEASE)
#define atomic64_fetch_andnot_acquire(bits, v) \
	__atomic_fetch_and(&(v)->counter, ~(bits), __ATOMIC_ACQUIRE)
#define atomic64_try_cmpxchg(v, old, value)                                             \
	__atomic_compare_exchange_n(&(v)->counter, old, value, false, __ATOMIC_SEQ_CST, \
				    __ATOMIC_ACQUIRE)

static inline u64 div64_u64_rem(u64 dividend, u64 divisor, u64 *remainder)
{
	*remainder = dividend % divisor;
	return dividend / divisor;
}

static inline void strscpy_pad(char *to, const char *from, size_t size)
{
	memset(to, 0, size);
	memcpy(to, from, strnlen(from, size - 1));
}

/* Tracepoints are the kernel engine's. */
#define msgq_env_tracing() false
#define trace_msgqueue_enqueue(queue, msg, seq, pending) ((void)0)
#define trace_msgqueue_dispatch(queue, msg, seq, pending) ((void)0)
#define trace_msgqueue_drop(queue, msg, seq, pending) ((void)(msg), (void)(pending))
#define trace_msgqueue_barrier(queue, barrier, posted, pending) ((void)0)
#define trace_msgqueue_quit(queue, how, pending) ((void)0)
#define trace_msgqueue_rest(queue, how, pending) ((void)0)
#define trace_msgqueue_wake(queue, timer) ((void)0)

#endif
