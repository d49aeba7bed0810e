/* SPDX-License-Identifier: GPL-2.0 */
/* The run log: words in the order in which they were noted, with spaces between. */
#ifndef SELFTESTS_LIB_RUN_LOG_H
#define SELFTESTS_LIB_RUN_LOG_H

#include <msgq.h>

void note(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Empties the log. The result is valid until the next call. */
const char *take_log(void);
/* Waits until the log has at least @words words, then takes it. */
const char *await_log(int words);

/* A handler function that notes the message's what. */
void note_what(void *context, const struct msgq_msg *msg);
/* A task that notes its string, and a release that notes it after a "~". */
void note_text(void *text);
void note_release(void *text);
/* Idle and fd callbacks that note their string. Only the first stays registered. */
bool note_and_stay(void *text);
bool note_idle_once(void *text);
unsigned int note_fd_once(int fd, unsigned int events, void *text);

#endif /* SELFTESTS_LIB_RUN_LOG_H */
