/* SPDX-License-Identifier: MIT */
/* A recording in the Trace Event Format, which Perfetto opens. */
#ifndef MSGQCTL_TIMELINE_H
#define MSGQCTL_TIMELINE_H

#include <stdio.h>

#include "recording.h"

/* Sorts the recording's events. */
void timeline_write(FILE *out, struct recording *recording);

#endif
