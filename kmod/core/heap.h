/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A four-way min-heap of nodes in queue order. */
#ifndef MSGQ_CORE_HEAP_H
#define MSGQ_CORE_HEAP_H

#include "node.h"

/* The time is repeated here so that sifting rarely touches a node. */
struct msgq_heap_item {
	s64 when;
	struct msgq_node *node;
};

struct msgq_heap {
	struct msgq_heap_item *items;
	u32 count;
	u32 capacity;
};

/* False if the heap could not grow. */
bool msgq_heap_add(struct msgq_heap *heap, struct msgq_memory *memory, struct msgq_node *node);
void msgq_heap_del(struct msgq_heap *heap, struct msgq_node *node);
/* Restores order after the node's time has changed. */
void msgq_heap_update(struct msgq_heap *heap, struct msgq_node *node);
/* Ahead of an update. */
void msgq_heap_prefetch(const struct msgq_heap *heap, const struct msgq_node *node);
void msgq_heap_trim(struct msgq_heap *heap, struct msgq_memory *memory);
void msgq_heap_free(struct msgq_heap *heap, struct msgq_memory *memory);

static inline struct msgq_node *msgq_heap_first(const struct msgq_heap *heap)
{
	return heap->count ? heap->items[0].node : NULL;
}

#endif
