/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Sending a message in place of its equals. Inline, since that is how timeouts move. */
#ifndef MSGQ_CORE_REPLACE_H
#define MSGQ_CORE_REPLACE_H

#include "queue.h"

/* How many replacements msgq_replace_prefetch() takes at once. */
#define MSGQ_PREFETCH_GROUP	32

/* One of the messages that @msg would replace, or NULL. */
struct msgq_node *msgq_replace_find(struct msgq_queue *q, const struct msgqueue_msg *msg);
/* Ahead of replacing by slots[@which[i]]. Only a hint, so they may be garbage, and changing. */
void msgq_replace_prefetch(const struct msgq_queue *q, const struct msgqueue_msg *slots,
			   const u16 *which, u32 count);

static __always_inline struct msgq_search msgq_search_for_equals(const struct msgqueue_msg *msg)
{
	return (struct msgq_search){
		.by = MSGQUEUE_BY_WHAT | MSGQUEUE_BY_CALLBACK | MSGQUEUE_BY_TOKEN,
		.what = msg->what,
		.callback = msg->callback,
		.token = msg->token,
	};
}

static inline bool msgq_can_overwrite(const struct msgq_node *victim,
				      const struct msgqueue_msg *msg)
{
	return !victim->msg.release &&
	       !((victim->msg.flags ^ msg->flags) & (MSGQUEUE_MSG_ASYNC | MSGQUEUE_MSG_REMOTE));
}

/* Drops the equals of @msg and adds it. May take one node, which must be reserved. */
static __always_inline struct msgq_node *msgq_replace(struct msgq_queue *q,
						      const struct msgqueue_msg *msg,
						      struct msgq_drop *drop)
{
	struct msgq_search search = msgq_search_for_equals(msg);
	struct msgq_index *index = msgq_index_of(q, msg);
	struct msgq_node *node = NULL, *victim;

	msgq_queue_make_way(q, msg);
	msgq_queue_search(q, index, &search);
	while ((victim = msgq_search_next(&search))) {
		/* Equals are found newest first, and a replacement has no older ones. */
		bool is_last = victim->msg.flags & MSGQUEUE_MSG_REPLACE;

		if (likely(!node && msgq_can_overwrite(victim, msg)))
			node = victim;
		else
			msgq_queue_drop_found(q, index, victim, drop);
		if (likely(is_last))
			break;
	}
	msgq_queue_shrink_index(q, index);

	if (likely(node)) {
		msgq_queue_count_drop(q, node, drop, q->pending - 1);
		node->msg = *msg;
		q->count.enqueued++;
		msgq_queue_move(q, node);
	} else {
		node = msgq_pool_get(&q->pool);
		node->msg = *msg;
		msgq_queue_add(q, node);
	}
	return node;
}

#endif
