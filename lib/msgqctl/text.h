/* SPDX-License-Identifier: MIT */
/* Words for people. Every string returned here lasts until text_release(). */
#ifndef MSGQCTL_TEXT_H
#define MSGQCTL_TEXT_H

#include "msgqctl.h"

const char *text(const char *format, ...) PRINTF(1) __attribute__((returns_nonnull));
void text_release(void);

/*
 * Valid UTF-8 that a terminal only displays. Backslashes, double quotes, control and
 * formatting characters and invalid bytes become \xNN, so the name can be recovered.
 */
const char *escaped(const char *name);
const char *quoted(const char *name);

/* As in "2.4 s". */
const char *duration(int64_t ns);
/* As in "1 message" and "2 messages". */
const char *counted(uint64_t count, const char *noun);
/* Followed by spaces up to @columns of a terminal. */
const char *padded(const char *string, int columns);

/* Prints "  LABEL  words", folded at spaces with a hanging indent. */
void print_paragraph(const char *label, const char *words);
/* Exits if anything printed so far could not be written. */
void flush_output(void);

#endif
