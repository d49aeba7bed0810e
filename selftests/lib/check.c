// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>

#include "check.h"
#include "os.h"
#include "run_log.h"

void check_failed(const char *file, int line, const char *text)
{
	fprintf(stderr, "# %s:%d: failed: %s\n", file, line, text);
	abort();
}

void check_equal(const char *file, int line, const char *text, int64_t expected, int64_t seen)
{
	if (expected == seen)
		return;
	fprintf(stderr, "# expected %" PRId64 ", saw %" PRId64 "\n", expected, seen);
	check_failed(file, line, text);
}

void keep_waiting(const char *file, int line, const char *text, int64_t give_up)
{
	if (real_now() > give_up) {
		fprintf(stderr, "# gave up waiting; the log is '%s'\n", take_log());
		check_failed(file, line, text);
	}
	sleep_for(MSGQ_US(100));
}
