/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The engine's side of the mapped area. It trusts nothing there: each word is read
 * once, each index is masked, each loop is bounded by private state, and no
 * operation on a shared word is retried.
 *
 * While the inbox is not CLOSED, the queue has a spare node and room under its cap
 * for every slot that is granted. So absorbing cannot fail.
 */
#ifndef MSGQ_CORE_INBOX_H
#define MSGQ_CORE_INBOX_H

#include "area.h"
#include "queue.h"

struct msgq_inbox {
	struct msgq_area *area;
	u64 generation;
	enum msgq_mode mode;

	/* A slot is withheld here, or else granted: free, being filled, or pushed. */
	u64 withheld[MSGQ_SLOT_WORDS];
	u32 granted;
	u16 chain[MSGQ_SLOTS];

	bool claimable;
	bool window_is_remote;		/* has messages from ports, and no pass after it */
	u32 window_len;
	u32 window_retired;
	u32 window_goal;
	struct msgq_node *window[MSGQ_WINDOW];	/* NULL for a record of the backlog */
};

/* @inbox and @area are zeroed, and outlive the queue. */
void msgq_inbox_attach(struct msgq_queue *q, struct msgq_inbox *inbox, struct msgq_area *area);
/* Before NEXT absorbs: what the filter stands for is about to be acted on. */
void msgq_inbox_forget_replaced(struct msgq_inbox *inbox);
/* Revokes the looper's grant, moves what was pushed to the queue, and sets @mode. */
void msgq_inbox_absorb(struct msgq_queue *q, enum msgq_mode mode);
/*
 * Instead, for a command that only appends: what is due now goes behind the whole
 * window, so the grant can stand if it has no pass and there is nothing to absorb.
 * If so, this retires what has been claimed so far and returns true. There must be
 * no backlog either, since appending would unpack records that the window stands for.
 */
bool msgq_inbox_keep_window(struct msgq_queue *q);
/*
 * Instead, for a NEXT that can act as if the last window had been longer. No command has
 * come between. That window ended inside the backlog, so all that was pushed comes later,
 * and there was no pass, so an absorb can do without the claim. Nothing pushed is a
 * replacement. And the next message is a record, whose dispatch needs no time.
 *
 * Either way this may revoke the grant. If it returns true, the queue's time must stand
 * still, or absorbing would raise the stamps that wait in the inbox.
 */
bool msgq_inbox_skip_absorb(struct msgq_queue *q);
/* Grants the slots that the queue can back. False if the inbox must be closed. */
bool msgq_inbox_restock(struct msgq_queue *q);
/* From CLOSED. @deadline matters for MSGQ_ASLEEP. */
void msgq_inbox_reopen(struct msgq_queue *q, enum msgq_mode mode, s64 deadline);
/* Lets the looper claim the first @len messages of window[], and then pass up to @limit. */
void msgq_inbox_grant(struct msgq_inbox *inbox, u32 len, s64 limit);

static inline bool msgq_inbox_has_remote_window(const struct msgq_queue *q)
{
	return q->inbox && q->inbox->claimable && q->inbox->window_is_remote;
}

static inline bool msgq_inbox_is_open(const struct msgq_queue *q)
{
	return q->inbox && q->inbox->mode != MSGQ_CLOSED;
}

#endif
