/* SPDX-License-Identifier: MIT */
/* The examples' error handling: say what failed, and exit. */
#ifndef EXAMPLES_CHECK_H
#define EXAMPLES_CHECK_H

#include <err.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* For calls that return -errno, as libmsgq's do. Yields the call's result. */
#define CHECK(call) check_result((call), #call)

/* For what must be true. Unlike assert(), it is never compiled out. */
#define REQUIRE(condition) check_true((condition), #condition)

static inline int64_t check_result(int64_t result, const char *call)
{
	if (result < 0)
		errx(EXIT_FAILURE, "%s: %s", call, strerror((int)-result));
	return result;
}

static inline void check_true(int holds, const char *condition)
{
	if (!holds)
		errx(EXIT_FAILURE, "failed: %s", condition);
}

#endif /* EXAMPLES_CHECK_H */
