/* SPDX-License-Identifier: MIT */
/* Finding loopers. */
#ifndef MSGQCTL_DISCOVER_H
#define MSGQCTL_DISCOVER_H

#include "looper.h"

struct loopers {
	struct looper *items; /* by process, then oldest first */
	size_t count;
	unsigned int denied; /* processes that could not be looked into */
	pid_t lender; /* the owner of a queue that was skipped as only inherited */
};

/* Adds the loopers of @pid, each looked at once without entries. Returns 0 or -errno. */
int discover_process(struct loopers *loopers, pid_t pid);

/* The loopers of @pid, or exits saying why there are none. For 0, those of all processes. */
struct loopers discover(pid_t pid);

void loopers_close(struct loopers *loopers);

#endif
