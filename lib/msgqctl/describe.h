/* SPDX-License-Identifier: MIT */
/* Phrases for the parts of a looper. They last until text_release(). */
#ifndef MSGQCTL_DESCRIBE_H
#define MSGQCTL_DESCRIBE_H

#include "verdict.h"

/* The state, with a mark if it is a stall. */
const char *describe_verdict(struct verdict verdict);
/* As in: looper "ui", thread 12 of viewer[10] */
const char *describe_looper(const struct looper *looper);
/* The quoted name, or the number if there is none. */
const char *describe_handler(const char *name, uint32_t target);
/* The callback, or else the what. */
const char *describe_message(uint64_t callback, int32_t what);
/* A duration, or a dash if it is negative. */
const char *describe_wait(int64_t wait);
const char *run_kind_name(const struct msgqueue_run *run);

/* The columns that list and top begin with. */
void print_identity_heading(void);
void print_identity(const struct looper *looper, struct verdict verdict);

#endif
