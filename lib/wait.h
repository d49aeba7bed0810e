/* SPDX-License-Identifier: MIT */
/*
 * Deadlock detection. A thread that blocks in the library says what for. Only
 * threads that are themselves blocked can close a cycle, so the list of waits is
 * the whole graph, and the last thread to join a cycle is the one that is told.
 *
 * The list is under msgq_process->waits_lock. The frames that a thread is in as it
 * joins the list do not change until it leaves, so others may read them.
 */
#ifndef MSGQ_WAIT_H
#define MSGQ_WAIT_H

#include "frame.h"

/* One of handler, looper and joined is set. */
struct msgq_wait {
	/* For whoever is inside its callbacks, until its state shows another quiet spell. */
	const struct msgq_handler *handler;
	u32 quiet_spells;
	/* For its thread, while the word is as it was seen. */
	const struct msgq_looper *looper;
	const atomic_uint *word;
	unsigned int seen;
	/* For its exit. */
	const struct msgq_thread *joined;

	/* private */
	struct msgq_list link;
	const struct msgq_thread *thread;
	struct msgq_thread waiter; /* a copy */
	struct msgq_wait *next_reached;
	bool reached;
};

/* 0, to be followed by msgq_wait_end(), or -EDEADLK. */
int msgq_wait_begin(struct msgq_wait *wait);
void msgq_wait_end(struct msgq_wait *wait);

#endif
