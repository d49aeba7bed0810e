/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Nodes, allocated in chunks. Spare nodes are reserved ahead, so that taking one
 * cannot fail at the point where a message has already been accepted.
 */
#ifndef MSGQ_CORE_POOL_H
#define MSGQ_CORE_POOL_H

#include "node.h"

#define MSGQ_CHUNK_BYTES	16384

struct msgq_chunk {
	struct msgq_list link;
	struct msgq_list *freed;	/* linked by next alone */
	u32 used;
	u32 touched;			/* nodes from here on have never been used */
	struct msgq_node nodes[];
};

#define MSGQ_CHUNK_NODES \
	((u32)((MSGQ_CHUNK_BYTES - sizeof(struct msgq_chunk)) / sizeof(struct msgq_node)))

struct msgq_pool {
	/* Chunks with a spare node. Unused ones are last, so that they stay unused. */
	struct msgq_list chunks;
	u32 spare;
};

int msgq_pool_grow(struct msgq_pool *pool, struct msgq_memory *memory, u32 spare);
/* Frees unused chunks for as long as @spare nodes remain. */
void msgq_pool_trim(struct msgq_pool *pool, struct msgq_memory *memory, u32 spare);

/* Takes an unused chunk out of the pool, or gives NULL. The last @spare nodes stay. */
struct msgq_chunk *msgq_pool_lend(struct msgq_pool *pool, struct msgq_memory *memory, u32 spare);
/* Writes only the chunk's header. */
void msgq_pool_add(struct msgq_pool *pool, struct msgq_chunk *chunk);

/* Takes the last chunk with a spare node out of the pool, and then frees it. */
struct msgq_chunk *msgq_pool_detach(struct msgq_pool *pool);
void msgq_chunk_free(struct msgq_chunk *chunk, struct msgq_memory *memory);

static inline struct msgq_chunk *msgq_pool_last(const struct msgq_pool *pool)
{
	return container_of(pool->chunks.prev, struct msgq_chunk, link);
}

static inline int msgq_pool_reserve(struct msgq_pool *pool, struct msgq_memory *memory, u32 spare)
{
	return pool->spare >= spare ? 0 : msgq_pool_grow(pool, memory, spare);
}

/* A node must have been reserved. */
static inline struct msgq_node *msgq_pool_get(struct msgq_pool *pool)
{
	struct msgq_chunk *chunk = container_of(pool->chunks.next, struct msgq_chunk, link);
	struct msgq_node *node;

	if (chunk->freed) {
		node = msgq_node_at(chunk->freed);
		chunk->freed = node->order.next;
	} else {
		node = &chunk->nodes[chunk->touched];
		node->chunk_pos = chunk->touched++;
		node->linkage = MSGQ_UNLINKED;
	}
	if (++chunk->used == MSGQ_CHUNK_NODES)
		msgq_list_del(&chunk->link);
	pool->spare--;
	return node;
}

static inline void msgq_pool_put(struct msgq_pool *pool, struct msgq_node *node)
{
	struct msgq_node *first = node - node->chunk_pos;
	struct msgq_chunk *chunk = container_of(first, struct msgq_chunk, nodes[0]);

	node->order.next = chunk->freed;
	chunk->freed = &node->order;
	pool->spare++;
	if (chunk->used-- == MSGQ_CHUNK_NODES) {
		msgq_list_add_after(&chunk->link, &pool->chunks);
	} else if (!chunk->used) {
		/* The next burst then gets its nodes in address order. */
		chunk->freed = NULL;
		chunk->touched = 0;
		msgq_list_del(&chunk->link);
		msgq_list_append(&chunk->link, &pool->chunks);
	}
}

#endif
