/* SPDX-License-Identifier: GPL-2.0 */
/* Assertions that work on any thread; the harness's work only on the test's own. */
#ifndef SELFTESTS_LIB_CHECK_H
#define SELFTESTS_LIB_CHECK_H

#include <errno.h>
#include <stdatomic.h>

#include "os.h"

/* Only a hang takes this long, even under emulation on a loaded machine. */
#define HANG_GUARD MSGQ_SEC(20)

#define UNUSED __attribute__((unused))

#define CHECK(cond) ((cond) ? (void)0 : check_failed(__FILE__, __LINE__, #cond))
#define CHECK_EQ(expected, seen) check_equal(__FILE__, __LINE__, #seen, expected, seen)

#define WAIT_UNTIL(cond)                                                  \
	do {                                                              \
		const int64_t give_up = real_now() + HANG_GUARD;          \
		while (!(cond))                                           \
			keep_waiting(__FILE__, __LINE__, #cond, give_up); \
	} while (0)

_Noreturn void check_failed(const char *file, int line, const char *text);
void check_equal(const char *file, int line, const char *text, int64_t expected, int64_t seen);
void keep_waiting(const char *file, int line, const char *text, int64_t give_up);

#endif /* SELFTESTS_LIB_CHECK_H */
