/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Dropped messages that wait for REAP, so that their owner can release them. */
#ifndef MSGQ_CORE_VICTIMS_H
#define MSGQ_CORE_VICTIMS_H

#include "queue.h"

void msgq_victims_add(struct msgq_queue *q, struct msgq_node *node, struct msgq_drop *drop);
int msgq_victims_reap(struct msgq_queue *q, const struct msgqueue_reap *arg);
void msgq_victims_discard(struct msgq_queue *q);

#endif
