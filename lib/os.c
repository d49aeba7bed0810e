// SPDX-License-Identifier: MIT
#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os.h"

struct timespec msgq_timespec(s64 time)
{
	return (struct timespec){
		.tv_sec = min_t(s64, time / NSEC_PER_SEC, LONG_MAX),
		.tv_nsec = time % NSEC_PER_SEC,
	};
}

void msgq_mutex_init(pthread_mutex_t *mutex)
{
	pthread_mutexattr_t attr;

	pthread_mutexattr_init(&attr);
	pthread_mutexattr_setprotocol(&attr, PTHREAD_PRIO_INHERIT);
	pthread_mutex_init(mutex, &attr);
	pthread_mutexattr_destroy(&attr);
}

static long quiet_syscall(long number, long a, long b, long c, long d)
{
	int saved = errno;
	long ret = syscall(number, a, b, c, d, 0L, (long)FUTEX_BITSET_MATCH_ANY);

	if (ret < 0)
		ret = -errno;
	errno = saved;
	return ret;
}

bool msgq_futex_wait(atomic_uint *word, unsigned int seen, s64 deadline)
{
	struct timespec time = msgq_timespec(deadline);
	/* SYS_futex takes longs, whatever the size of libc's time_t. */
	const long until[2] = { time.tv_sec, time.tv_nsec };

	return quiet_syscall(SYS_futex, (long)word, FUTEX_WAIT_BITSET_PRIVATE, seen,
			     deadline == MSGQUEUE_FOREVER ? 0 : (long)until) != -ETIMEDOUT;
}

void msgq_futex_wake(atomic_uint *word)
{
	quiet_syscall(SYS_futex, (long)word, FUTEX_WAKE_PRIVATE, INT_MAX, 0);
}

int msgq_event_signal(int fd, u64 amount)
{
	long ret = quiet_syscall(SYS_write, fd, (long)&amount, sizeof(amount), 0);

	return ret < 0 ? (int)ret : 0;
}

u64 msgq_event_drain(int fd)
{
	u64 amount = 0;

	quiet_syscall(SYS_read, fd, (long)&amount, sizeof(amount), 0);
	return amount;
}

void msgq_close(int fd)
{
	if (fd >= 0)
		quiet_syscall(SYS_close, fd, 0, 0, 0);
}
