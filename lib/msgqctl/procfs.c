// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "procfs.h"
#include "text.h"

/* Fields of /proc/PID/stat, numbered as in proc(5). */
enum {
	STAT_STATE = 3,
	STAT_UTIME = 14,
	STAT_STIME = 15,
	STAT_NICE = 19,
	STAT_PROCESSOR = 39,
	STAT_POLICY = 41,
};

static const char *task_file(pid_t pid, pid_t tid, const char *name)
{
	return text("/proc/%d/task/%d/%s", pid, tid, name);
}

/* An unreadable file is empty. */
static void read_file(const char *path, char *buffer, size_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length = 0;

	if (fd >= 0) {
		length = read(fd, buffer, size - 1);
		close(fd);
	}
	buffer[length > 0 ? length : 0] = '\0';
}

/* The last number on the line of the status file that starts with @key, or 0. */
static long long status_number(pid_t pid, pid_t tid, const char *key)
{
	FILE *file = fopen(task_file(pid, tid, "status"), "re");
	long long number = 0;
	char *line = NULL;
	size_t size = 0;

	if (!file)
		return 0;
	while (getline(&line, &size, file) > 0) {
		const char *last = strrchr(line, '\t');

		if (last && !strncmp(line, key, strlen(key)))
			number = strtoll(last, NULL, 10);
	}
	free(line);
	fclose(file);
	return number;
}

struct thread procfs_thread(pid_t pid, pid_t tid)
{
	long long fields[STAT_POLICY + 1];
	struct thread thread = {};
	char stat[1024], *name, *at;
	int i;

	/* The name is in parentheses, and may contain them. */
	read_file(task_file(pid, tid, "stat"), stat, sizeof(stat));
	name = strchr(stat, '(');
	at = strrchr(stat, ')');
	if (!name || !at || strlen(at) < sizeof(") S"))
		return thread;
	snprintf(thread.name, sizeof(thread.name), "%.*s", (int)(at - name - 1), name + 1);
	if (at[2] == 'Z' || at[2] == 'X')
		return thread;
	thread.state = at[2];

	at += strlen(") S");
	for (i = STAT_STATE + 1; i <= STAT_POLICY; i++)
		fields[i] = strtoll(at, &at, 10);
	thread.cpu_time = (fields[STAT_UTIME] + fields[STAT_STIME]) *
			  (SECOND / sysconf(_SC_CLK_TCK));
	thread.nice = fields[STAT_NICE];
	thread.cpu = fields[STAT_PROCESSOR];
	thread.policy = fields[STAT_POLICY];
	thread.sleeps = status_number(pid, tid, "voluntary_ctxt_switches:");

	read_file(task_file(pid, tid, "wchan"), thread.wchan, sizeof(thread.wchan));
	if (!strcmp(thread.wchan, "0"))
		thread.wchan[0] = '\0';
	return thread;
}

pid_t procfs_process_of(pid_t tid)
{
	return status_number(tid, tid, "Tgid:");
}

pid_t procfs_outer_tid(pid_t pid, pid_t inner)
{
	DIR *tasks = opendir(text("/proc/%d/task", pid));
	pid_t tid;

	if (!tasks)
		return 0;
	do {
		tid = procfs_next_number(tasks);
	} while (tid > 0 && (status_number(pid, tid, "NSpid:") ?: tid) != inner);
	closedir(tasks);
	return tid > 0 ? tid : 0;
}

int procfs_next_number(DIR *dir)
{
	const struct dirent *entry;

	while ((entry = readdir(dir))) {
		if (isdigit((unsigned char)entry->d_name[0]))
			return strtol(entry->d_name, NULL, 10);
	}
	return -1;
}

bool procfs_links_to(const char *link, const char *target)
{
	char found[PATH_MAX];
	ssize_t length = readlink(link, found, sizeof(found));

	return length == (ssize_t)strlen(target) && !memcmp(found, target, length);
}
