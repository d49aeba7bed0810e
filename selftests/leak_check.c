// SPDX-License-Identifier: GPL-2.0
/*
 * The harness ends each test with _exit(), which LeakSanitizer does not notice,
 * so the ASan build links with --wrap=_exit. A child that a test forks can skip
 * the check by ending with _Exit().
 */
#include <stdlib.h>

void lsan_do_leak_check(void) __asm__("__lsan_do_leak_check");
void checked_exit(int status) __asm__("__wrap__exit");

void checked_exit(int status)
{
	lsan_do_leak_check();
	_Exit(status);
}
