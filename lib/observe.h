/* SPDX-License-Identifier: MIT */
/* Showing the loop's callbacks to observers. */
#ifndef MSGQ_OBSERVE_H
#define MSGQ_OBSERVE_H

#include "looper.h"

/* One callback of the loop. */
struct msgq_observation {
	struct msgq_hook_pass pass;
	struct msgq_looper *looper;
	struct msgq_event event;
};

/*
 * The caller has filled in the event but for its times. False if the callback must
 * not run, since its handler has been destroyed meanwhile. Either way, end follows.
 */
bool msgq_observe_begin(struct msgq_observation *observation);
void msgq_observe_end(struct msgq_observation *observation);

#endif
