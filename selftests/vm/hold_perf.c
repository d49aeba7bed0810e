// SPDX-License-Identifier: GPL-2.0
/* Keeps a counter of context switches open, so that no later one has to patch the scheduler. */
#include <err.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_CONTEXT_SWITCHES,
	};

	/* The counter is on init, since it must outlast the parent that daemon() ends. */
	if (syscall(SYS_perf_event_open, &attr, 1, -1, -1, 0) < 0)
		err(1, "perf_event_open");
	if (daemon(0, 0))
		err(1, "daemon");
	return pause();
}
