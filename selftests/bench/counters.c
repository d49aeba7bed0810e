// SPDX-License-Identifier: GPL-2.0
/* System calls and context switches, counted by perf events. */
#include <errno.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "counters.h"
#include "util.h"

#define SYS_ENTER_ID "/sys/kernel/tracing/events/raw_syscalls/sys_enter/id"

static int open_event(uint32_t type, uint64_t config, pid_t tid)
{
	struct perf_event_attr attr = {
		.type = type,
		.size = sizeof(attr),
		.config = config,
		.inherit = 1,
	};

	return syscall(SYS_perf_event_open, &attr, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

int counters_open(struct counters *counters, pid_t tid)
{
	const long tracepoint = read_number(SYS_ENTER_ID, "");
	char filter[32];

	if (tracepoint < 0)
		return tracepoint;
	counters->syscalls = open_event(PERF_TYPE_TRACEPOINT, tracepoint, tid);
	if (counters->syscalls < 0)
		return -errno;
	counters->switches =
		must(open_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES, tid));

	/* A clock read enters the kernel only on a machine that has no usable TSC. */
	snprintf(filter, sizeof(filter), "id != %d", SYS_clock_gettime);
	must(ioctl(counters->syscalls, PERF_EVENT_IOC_SET_FILTER, filter));
	return 0;
}

struct counts counters_read(const struct counters *counters)
{
	struct counts counts;

	must(read(counters->syscalls, &counts.syscalls, sizeof(counts.syscalls)));
	must(read(counters->switches, &counts.switches, sizeof(counts.switches)));
	return counts;
}
