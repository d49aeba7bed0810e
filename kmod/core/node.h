/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A queue entry: a message or a barrier. */
#ifndef MSGQ_CORE_NODE_H
#define MSGQ_CORE_NODE_H

#include "list.h"

enum msgq_key {
	MSGQ_KEY_FULL,		/* what, callback and token */
	MSGQ_KEY_NAME,		/* the callback, or what if there is none */
	MSGQ_KEY_TOKEN,
	MSGQ_NR_KEYS
};

enum msgq_linkage {
	MSGQ_UNLINKED,		/* not pending */
	MSGQ_UNINDEXED,
	MSGQ_INDEXED,
};

struct msgq_node {
	struct msgqueue_msg msg;
	/* Breaks ties in time. For the first victim of a ticket, the ticket. */
	s64 seq;
	/* In a lane, among the barriers, among a ticket's victims, or free. */
	struct msgq_list order;
	u32 heap_pos;		/* from 1; 0 when not in a heap */
	u16 chunk_pos;
	u8 linkage;		/* enum msgq_linkage */
	/* Until the node is indexed, and once it is a victim, only the first is used. */
	struct msgq_chain keys[MSGQ_NR_KEYS];
	union {
		s64 period;			/* MSGQUEUE_MSG_PERIODIC */
		struct msgq_payload *payload;	/* MSGQUEUE_MSG_REMOTE */
	};
};

static inline struct msgq_node *msgq_node_at(struct msgq_list *order)
{
	return container_of(order, struct msgq_node, order);
}

static inline struct msgq_node *msgq_node_by_key(struct msgq_chain *link, enum msgq_key key)
{
	return container_of(link - key, struct msgq_node, keys[0]);
}

/* The node that follows @pos in the list @head, or NULL. */
static inline struct msgq_node *msgq_node_after(const struct msgq_list *head,
						const struct msgq_list *pos)
{
	return pos->next == head ? NULL : msgq_node_at(pos->next);
}

static inline struct msgq_node *msgq_node_first(const struct msgq_list *head)
{
	return msgq_node_after(head, head);
}

static inline struct msgq_node *msgq_node_last(const struct msgq_list *head)
{
	return msgq_list_empty(head) ? NULL : msgq_node_at(head->prev);
}

/* Queue order. */
static inline bool msgq_node_before(const struct msgq_node *a, const struct msgq_node *b)
{
	return a->msg.when != b->msg.when ? a->msg.when < b->msg.when : a->seq < b->seq;
}

/* Either may be NULL. */
static inline struct msgq_node *msgq_node_earlier(struct msgq_node *a, struct msgq_node *b)
{
	return !b || (a && msgq_node_before(a, b)) ? a : b;
}

static inline bool msgq_node_has_payload(const struct msgq_node *node)
{
	return (node->msg.flags & (MSGQUEUE_MSG_REMOTE | MSGQUEUE_MSG_HANGUP)) ==
	       MSGQUEUE_MSG_REMOTE;
}

#endif
