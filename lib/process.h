/* SPDX-License-Identifier: MIT */
/* What belongs to the whole process. A fork wipes it, so a child starts afresh. */
#ifndef MSGQ_PROCESS_H
#define MSGQ_PROCESS_H

#include "core/area.h"
#include "os.h"

struct msgq_looper;

struct msgq_process {
	/* Differs from that of every ancestor, and is 0 until the first looper. */
	atomic_uint generation;
	pthread_once_t once;
	_Atomic(struct msgq_looper *) main_looper;

	/* See wait.h. */
	pthread_mutex_t waits_lock __aligned(MSGQ_LINE);
	struct msgq_list waits;
	atomic_uint nr_sleepers;
	atomic_uint callbacks_ended;
};

/* Valid once any looper has been made, here or in an ancestor. */
extern struct msgq_process *msgq_process __attribute__((visibility("hidden")));

int msgq_process_init(void);

#endif
