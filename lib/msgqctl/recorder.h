/* SPDX-License-Identifier: MIT */
/* The module's tracepoints, through a private tracefs instance. Failures exit. */
#ifndef MSGQCTL_RECORDER_H
#define MSGQCTL_RECORDER_H

#include "recording.h"

/* The instance is removed at exit. */
void recorder_open(unsigned int buffer_kib);

/* Records the queues of @recording, and no others. Call it again when there are more. */
void recorder_follow(const struct recording *recording);

/* Adds a bounded number of waiting events, in no order. False if there were none. */
bool recorder_read(struct recording *recording);

/* Stops, adds the remaining events, counts the lost ones and removes the instance. */
void recorder_finish(struct recording *recording);

#endif
