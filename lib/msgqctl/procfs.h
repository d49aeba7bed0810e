/* SPDX-License-Identifier: MIT */
/* What /proc says of processes and threads. */
#ifndef MSGQCTL_PROCFS_H
#define MSGQCTL_PROCFS_H

#include <dirent.h>

#include "msgqctl.h"

struct thread {
	char name[64];
	char state; /* as in ps(1), or 0 if the thread has exited */
	char wchan[64]; /* the kernel function that it sleeps in, if known */
	int64_t cpu_time;
	long long sleeps;
	long long nice, policy, cpu;
};

struct thread procfs_thread(pid_t pid, pid_t tid);

/* The process that a thread is part of, or 0 if there is no such thread. */
pid_t procfs_process_of(pid_t tid);

/* The name in msgqctl's pid namespace of the thread that @pid calls @inner, or 0. */
pid_t procfs_outer_tid(pid_t pid, pid_t inner);

/* The next entry whose name is a number, or -1. */
int procfs_next_number(DIR *dir);

/* Whether the symbolic link @link holds @target. */
bool procfs_links_to(const char *link, const char *target);

#endif
