// SPDX-License-Identifier: GPL-2.0
/* The report on memory. */
#include <limits.h>
#include <malloc.h>

#include "bench.h"
#include "footprint.h"
#include "table.h"

#define BURST 300007

static const struct mode *mode;
static long (*gauge)(void);
static struct footprint footprint;

/* It moves in steps of 256 KiB for each CPU, so it can check only the large figures. */
static long cgroup_memory(void)
{
	char path[PATH_MAX];

	malloc_trim(0);
	snprintf(path, sizeof(path), "%s/memory.current", options.cgroup);
	return must(read_number(path, ""));
}

static void measure_mode(void)
{
	const struct msgq_looper_opts opts = MSGQ_LOOPER_OPTS(.engine = mode->engine,
							      .flags = mode->flags);

	footprint = measure_footprint(&opts, BURST, gauge);
}

static void print_line(const char *name, const struct footprint *line)
{
	table_cell("%s%s", name, gauge == cgroup_memory ? ", by its cgroup" : "");
	table_cell("%s", figure(line->fresh));
	table_cell("%s", figure(line->per_plain));
	table_cell("%s", figure(line->after_plain));
	table_cell("%s", figure(line->per_indexed));
	table_cell("%s", figure(line->after_indexed));
}

static bool report_mode(void)
{
	if (!run_isolated(measure_mode, &footprint, sizeof(footprint)))
		return false;
	print_line(mode->name, &footprint);
	return true;
}

bool report_memory(void)
{
	static const char *const headings[] = {
		"bytes",       "fresh looper", "per plain", "afterwards",
		"per indexed", "afterwards",   NULL,
	};
	static const struct footprint limits = {
		FRESH_LOOPER_LIMIT,    PENDING_MESSAGE_LIMIT, FRESH_LOOPER_LIMIT,
		PENDING_MESSAGE_LIMIT, FRESH_LOOPER_LIMIT,
	};
	bool passed = true;

	printf("Memory, heap and kernel together, with bursts of %s messages: plain ones,\n"
	       "then ones delayed at random and indexed by queries:\n\n",
	       figure(BURST));
	table_begin(headings, 23, 12);
	gauge = memory_in_use;
	print_line("limit", &limits);
	for (mode = available_modes(); mode->name; mode++)
		passed &= report_mode();
	if (options.cgroup) {
		mode = available_modes();
		gauge = cgroup_memory;
		passed &= report_mode();
	}
	table_end();
	return passed;
}
