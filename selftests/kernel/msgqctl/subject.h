/* SPDX-License-Identifier: GPL-2.0 */
/* What the subject and the tests that inspect it agree on. */
#ifndef SELFTESTS_SUBJECT_H
#define SELFTESTS_SUBJECT_H

#define WHAT_HANG 42
#define WATCHED_FD 77
#define FRAMES 40
#define BURST 5000
#define DIALOG_DELAY_MS 200

/* ESC, a quote, a backslash, a newline, CSI, a right-to-left override, a bad byte and an accent. */
#define HOSTILE_NAME                    \
	"\033[2J\"\\\n\302\233\342\200" \
	"\256\377%n\303\251"
#define HOSTILE_ESCAPED "\\x1b[2J\\x22\\x5c\\x0a\\xc2\\x9b\\xe2\\x80\\xae\\xff%n\303\251"

#endif
