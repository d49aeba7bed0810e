// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "replace.h"

struct msgq_node *msgq_replace_find(struct msgq_queue *q, const struct msgqueue_msg *msg)
{
	struct msgq_search search = msgq_search_for_equals(msg);

	msgq_queue_search(q, msgq_index_of(q, msg), &search);
	return msgq_search_next(&search);
}

static __always_inline void prefetch_node(const struct msgq_node *node)
{
	prefetch(&node->msg);
	prefetch(&node->seq);
	prefetch(&node->keys[MSGQ_KEY_FULL]);
}

static __always_inline void prefetch_neighbours(const struct msgq_queue *q,
						const struct msgq_node *node)
{
	if (node->keys[MSGQ_KEY_FULL].next)
		prefetch_node(msgq_node_by_key(node->keys[MSGQ_KEY_FULL].next, MSGQ_KEY_FULL));
	if (node->heap_pos) {
		msgq_heap_prefetch(&q->lanes[node->msg.flags & MSGQUEUE_MSG_ASYNC].heap, node);
	} else {
		prefetch(node->order.prev);
		prefetch(node->order.next);
	}
}

/*
 * In a large queue, each replacement is three cache misses in a row: the bucket,
 * the victim, and its neighbours. Taking each step for a whole group overlaps them.
 */
void msgq_replace_prefetch(const struct msgq_queue *q, const struct msgqueue_msg *slots,
			   const u16 *which, u32 count)
{
	struct msgq_chain **buckets[MSGQ_PREFETCH_GROUP];
	u32 found = 0, i;

	for (i = 0; i < count; i++) {
		const struct msgqueue_msg *msg = &slots[which[i]];
		const struct msgq_target *target = msgq_target_find(q, READ_ONCE(msg->target));

		if (!target || !target->index.capacity ||
		    !(READ_ONCE(msg->flags) & MSGQUEUE_MSG_REPLACE))
			continue;
		buckets[found] = msgq_bucket(&target->index, &q->secret, MSGQ_KEY_FULL,
					     READ_ONCE(msg->what), READ_ONCE(msg->callback),
					     READ_ONCE(msg->token));
		prefetch(buckets[found++]);
	}
	for (i = 0; i < found; i++) {
		if (*buckets[i])
			prefetch_node(msgq_node_by_key(*buckets[i], MSGQ_KEY_FULL));
	}
	for (i = 0; i < found; i++) {
		if (*buckets[i])
			prefetch_neighbours(q, msgq_node_by_key(*buckets[i], MSGQ_KEY_FULL));
	}
}
