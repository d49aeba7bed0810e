/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The commands of <linux/msgqueue.h>, for both engines. Each one revokes the
 * looper's grant, absorbs the inbox, acts on the whole queue, and grants again.
 * inbox.h has the two exceptions.
 */
#ifndef MSGQ_CORE_COMMAND_H
#define MSGQ_CORE_COMMAND_H

#include "inbox.h"

/* A busy queue keeps more spare nodes, so that a wavering backlog does not allocate. */
#define MSGQ_SPARE_WHEN_BUSY	(8 * MSGQ_SLOTS)

union msgq_command_arg {
	struct msgqueue_target target;
	struct msgqueue_target_del target_del;
	struct msgqueue_enqueue enqueue;
	struct msgqueue_match match;
	struct msgqueue_barrier barrier;
	struct msgqueue_quit quit;
	struct msgqueue_next next;
	struct msgqueue_reap reap;
	struct msgqueue_clock clock;
	struct msgqueue_want_idle want_idle;
	struct msgqueue_dump dump;
};

/* Whether msgq_command() takes @cmd, whose argument then fits the union. */
bool msgq_command_exists(unsigned int cmd);

/*
 * Runs one command, after which the engine acts on q->readable_at. @clock was read
 * under the engine's lock. Results go to @reply, the argument's original address.
 */
int msgq_command(struct msgq_queue *q, s64 clock, unsigned int cmd, const void *arg, u64 reply);

/* The two ends of a command, for an engine that has commands of its own. */
void msgq_command_begin(struct msgq_queue *q, s64 clock);
/* For one that only appends. It spares a stream from a port the loss of its window. */
void msgq_command_begin_append(struct msgq_queue *q, s64 clock);
void msgq_command_end(struct msgq_queue *q);
/* Between them: 0 if one more entry may be added, and a node is reserved for it. */
int msgq_command_admit(struct msgq_queue *q);

int msgq_next(struct msgq_queue *q, const struct msgqueue_next *arg, u64 reply);
int msgq_dump(struct msgq_queue *q, const struct msgqueue_dump *arg, u64 reply);
void msgq_status(struct msgq_queue *q, struct msgqueue_status *status);

#endif
