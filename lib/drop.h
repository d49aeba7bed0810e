/* SPDX-License-Identifier: MIT */
/* Commands that drop messages, followed by the releases of those messages. */
#ifndef MSGQ_DROP_H
#define MSGQ_DROP_H

#include "looper.h"

/* @ticket points into @arg. Returns the command's result. */
int msgq_drop_by_command(struct msgq_handler *handler, unsigned int cmd, void *arg, __u64 *ticket);
/* For destroy, which has marked the handler dead but still holds it. */
void msgq_drop_target(struct msgq_handler *handler);
/* @how is MSGQUEUE_QUIT_* flags. The looper may be gone afterwards. */
int msgq_drop_by_quit(struct msgq_looper *looper, u32 how);
/*
 * Releases what the last NEXT dropped as the queue finished, under the looper's
 * address as its ticket. It ends the msgq_releasing_begin() that went with that NEXT.
 */
void msgq_drop_leftovers(struct msgq_looper *looper);

#endif
