// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Giving memory back. A few long timers scattered through a burst would each keep
 * a chunk alive, so nodes are moved together when the pool has grown sparse.
 */
#include "queue.h"

/* Only pending nodes can move: others are pointed to from outside the queue. */
static bool can_evacuate(const struct msgq_chunk *chunk)
{
	u32 pending = 0, i;

	for (i = 0; i < chunk->touched; i++)
		pending += chunk->nodes[i].linkage != MSGQ_UNLINKED;
	return pending == chunk->used;
}

static void relocate(struct msgq_queue *q, const struct msgq_node *old)
{
	u32 nr_keys = old->linkage == MSGQ_INDEXED ? MSGQ_NR_KEYS : 1;
	struct msgq_node *node = msgq_pool_get(&q->pool);
	u16 chunk_pos = node->chunk_pos;

	*node = *old;
	node->chunk_pos = chunk_pos;
	while (nr_keys--)
		msgq_chain_moved(&node->keys[nr_keys]);
	if (node->heap_pos)
		msgq_heap_update(&msgq_lane_of(q, node)->heap, node);
	else
		msgq_list_moved(&node->order);
}

static void evacuate_last_chunk(struct msgq_queue *q)
{
	struct msgq_chunk *chunk = msgq_pool_detach(&q->pool);
	u32 i;

	for (i = 0; i < chunk->touched; i++) {
		if (chunk->nodes[i].linkage != MSGQ_UNLINKED)
			relocate(q, &chunk->nodes[i]);
	}
	msgq_chunk_free(chunk, &q->memory);
}

void msgq_queue_trim(struct msgq_queue *q, u32 spare)
{
	struct msgq_pool *pool = &q->pool;

	msgq_heap_trim(&q->lanes[0].heap, &q->memory);
	msgq_heap_trim(&q->lanes[1].heap, &q->memory);
	if (likely(pool->spare < spare + MSGQ_CHUNK_NODES))
		return;
	msgq_pool_trim(pool, &q->memory, spare);

	/* Each chunk's worth of moves has been paid for by as many nodes freed. */
	while (pool->spare >= spare + 2 * MSGQ_CHUNK_NODES + q->pending / 8) {
		struct msgq_chunk *chunk = msgq_pool_last(pool);

		if (!can_evacuate(chunk)) {
			msgq_list_del(&chunk->link);
			msgq_list_add_after(&chunk->link, &pool->chunks);
			break;
		}
		evacuate_last_chunk(q);
	}
}
