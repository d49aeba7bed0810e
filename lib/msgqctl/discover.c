// SPDX-License-Identifier: MIT
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/pidfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "discover.h"
#include "text.h"

/* The descriptor may have been reused since its link was read, and gets no ioctl then. */
static bool is_queue(int fd)
{
	struct stat device, file;

	return !stat(MSGQUEUE_DEVICE, &device) && !fstat(fd, &file) && S_ISCHR(file.st_mode) &&
	       file.st_rdev == device.st_rdev;
}

static bool is_wanted(struct loopers *loopers, const struct looper *looper)
{
	const struct msgqueue_status *status = &looper->queue.status;
	pid_t owner = looper->thread.state ? looper->pid : procfs_process_of(status->tid);
	size_t i;

	if (owner && owner != looper->pid) {
		loopers->lender = owner;
		return false;
	}
	for (i = 0; i < loopers->count; i++) {
		if (loopers->items[i].queue.status.id == status->id)
			return false;
	}
	return true;
}

static int add_looper(struct loopers *loopers, pid_t pid, int pidfd, int owner_fd)
{
	struct looper looper = { .pid = pid, .owner_fd = owner_fd };
	int err;

	looper.fd = pidfd_getfd(pidfd, owner_fd, 0);
	if (looper.fd < 0)
		return errno == EBADF ? 0 : -errno;
	err = is_queue(looper.fd) ? looper_look(&looper, false) : -EBADFD;
	if (err || !is_wanted(loopers, &looper)) {
		looper_close(&looper);
		/* Not a queue, or not yet. */
		return err == -EBADFD ? 0 : err;
	}
	memcpy(looper.command, procfs_thread(pid, pid).name, sizeof(looper.command));
	*APPEND(loopers->items, loopers->count) = looper;
	return 0;
}

static int add_loopers(struct loopers *loopers, pid_t pid, int pidfd)
{
	DIR *fds = opendir(text("/proc/%d/fd", pid));
	int fd, err = 0;

	if (!fds)
		return errno == ENOENT ? -ESRCH : -errno;
	while (!err && (fd = procfs_next_number(fds)) >= 0) {
		errno = 0;
		if (procfs_links_to(text("/proc/%d/fd/%d", pid, fd), MSGQUEUE_DEVICE))
			err = add_looper(loopers, pid, pidfd, fd);
		else if (errno == EACCES)
			err = -EACCES;
	}
	closedir(fds);
	return err;
}

static int by_queue_id(const void *first, const void *second)
{
	const struct looper *a = first, *b = second;

	return COMPARE(a->queue.status.id, b->queue.status.id);
}

int discover_process(struct loopers *loopers, pid_t pid)
{
	size_t first = loopers->count;
	int pidfd = pidfd_open(pid, 0), err;

	if (pidfd < 0)
		return -errno;
	err = add_loopers(loopers, pid, pidfd);
	close(pidfd);
	if (loopers->count > first)
		qsort(loopers->items + first, loopers->count - first, sizeof(*loopers->items),
		      by_queue_id);
	return err;
}

static bool is_denial(int err)
{
	return err == -EACCES || err == -EPERM;
}

static void fail(pid_t pid, int err)
{
	if (err == -ESRCH)
		errx(EXIT_TROUBLE, "there is no process %d", pid);
	if (is_denial(err))
		errx(EXIT_TROUBLE,
		     "no permission to look into process %d.\n"
		     "It takes the right to attach a debugger: be root, or be the same user\n"
		     "where the sysctl kernel.yama.ptrace_scope is 0.",
		     pid);
	errx(EXIT_TROUBLE, "cannot look into process %d: %s", pid, strerror(-err));
}

static const char *why_none(const struct loopers *loopers, pid_t pid)
{
	if (loopers->lender)
		return text("It only holds a descriptor for a queue of process %d.",
			    loopers->lender);
	if (!procfs_thread(pid, pid).state)
		return "Its main thread has exited, which puts its descriptors out of reach.";
	if (access(MSGQUEUE_DEVICE, F_OK))
		return "There is no " MSGQUEUE_DEVICE
		       ": load the module, then restart the program.";
	return "Loopers on libmsgq's embedded engine cannot be seen from outside;\n"
	       "MSGQ_ENGINE=kernel makes a program insist on the module.";
}

static void discover_all(struct loopers *loopers)
{
	DIR *processes = opendir("/proc");
	pid_t pid;

	if (!processes)
		err(EXIT_TROUBLE, "cannot read /proc");
	while ((pid = procfs_next_number(processes)) > 0) {
		int err = pid == getpid() ? 0 : discover_process(loopers, pid);

		/* A process that is just exiting gives ESRCH or EINVAL. */
		if (is_denial(err))
			loopers->denied++;
		else if (err && err != -ESRCH && err != -EINVAL)
			fail(pid, err);
	}
	closedir(processes);
}

struct loopers discover(pid_t pid)
{
	struct loopers loopers = {};
	int err;

	if (!pid) {
		discover_all(&loopers);
		return loopers;
	}
	err = discover_process(&loopers, pid);
	if (err)
		fail(pid, err);
	if (!loopers.count)
		errx(EXIT_TROUBLE, "process %d has no kernel looper.\n%s", pid,
		     why_none(&loopers, pid));
	return loopers;
}

void loopers_close(struct loopers *loopers)
{
	size_t i;

	for (i = 0; i < loopers->count; i++)
		looper_close(&loopers->items[i]);
	free(loopers->items);
	*loopers = (struct loopers){};
}
