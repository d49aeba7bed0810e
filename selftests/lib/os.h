/* SPDX-License-Identifier: GPL-2.0 */
/* Clocks, threads, descriptors and signals, for the library suite. */
#ifndef SELFTESTS_LIB_OS_H
#define SELFTESTS_LIB_OS_H

#include <msgq.h>

int64_t real_now(void);
void sleep_for(int64_t duration);

/* Whether a thread of this process is blocked in the kernel, and waiting until it is. */
bool is_blocked(int tid);
void await_blocked(int tid);

bool is_readable(int fd, int64_t timeout);
/* A new eventfd that is readable and writable. */
int ready_fd(void);
int count_fds(void);

pthread_t spawn(msgq_fn *function, void *data);
void join(pthread_t thread);

/* The number after @key, which starts a line of a file in /proc. */
long read_field(const char *path, const char *key);

/* Installs a handler for SIGUSR1 that interrupts system calls. */
void catch_signal(void (*handler)(int));
void ignore_signal(int number);

/* From now on the calling thread gets @error from a system call, as in a container. */
void fail_syscall(int number, int error);

#endif /* SELFTESTS_LIB_OS_H */
