/* SPDX-License-Identifier: MIT */
/*
 * Deadlock detection. A thread that blocks in the library says what for. Only
 * threads that are themselves blocked can close a cycle, so the list of waits is
 * the whole graph, and the last thread to join a cycle is the one that is told.
 *
 * The list is under msgq_process->waits_lock. While a thread is on it, its looper
 * and frames do not change, so others may read them.
 */
#ifndef MSGQ_WAIT_H
#define MSGQ_WAIT_H

#include "frame.h"

struct msgq_wait {
	/* Either for whoever is inside this handler's callbacks, */
	const struct msgq_handler *handler;
	/* or for this looper's thread, and then, if there is a word, only while it is @seen. */
	const struct msgq_looper *looper;
	const atomic_uint *word;
	unsigned int seen;

	/* private */
	struct msgq_list link;
	const struct msgq_thread *thread;
	struct msgq_wait *next_reached;
	bool reached;
};

/* 0, to be followed by msgq_wait_end(), or -EDEADLK. */
int msgq_wait_begin(struct msgq_wait *wait);
void msgq_wait_end(struct msgq_wait *wait);

#endif
