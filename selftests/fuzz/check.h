/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FUZZ_CHECK_H
#define FUZZ_CHECK_H

#include <stdio.h>
#include <stdlib.h>

static inline void check_equal(const char *file, int line, const char *text, long long expected,
			       long long actual)
{
	if (expected == actual)
		return;
	fprintf(stderr, "%s:%d: %s is %lld, not %lld\n", file, line, text, actual, expected);
	abort();
}

#define CHECK_EQ(expected, actual) check_equal(__FILE__, __LINE__, #actual, expected, actual)
#define CHECK(condition) check_equal(__FILE__, __LINE__, #condition, 1, !!(condition))

#endif
