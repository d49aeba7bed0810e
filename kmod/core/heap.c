// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "heap.h"

#define WAYS		4
#define MIN_CAPACITY	32

static bool item_before(const struct msgq_heap_item *a, const struct msgq_heap_item *b)
{
	if (unlikely(a->when == b->when))
		return a->node->seq < b->node->seq;
	return a->when < b->when;
}

static void place(struct msgq_heap *heap, u32 pos, struct msgq_heap_item item)
{
	heap->items[pos] = item;
	item.node->heap_pos = pos + 1;
}

static u32 first_child(const struct msgq_heap *heap, u32 child)
{
	u32 end = min_t(u32, child + WAYS, heap->count);
	u32 first = child;

	while (++child < end)
		first = item_before(&heap->items[child], &heap->items[first]) ? child : first;
	return first;
}

/* Moves the hole at @pos to where @item belongs, and fills it. */
static void sift(struct msgq_heap *heap, u32 pos, struct msgq_heap_item item)
{
	while (pos && item_before(&item, &heap->items[(pos - 1) / WAYS])) {
		place(heap, pos, heap->items[(pos - 1) / WAYS]);
		pos = (pos - 1) / WAYS;
	}
	while ((u64)pos * WAYS + 1 < heap->count) {
		u32 child = first_child(heap, pos * WAYS + 1);

		if (!item_before(&heap->items[child], &item))
			break;
		place(heap, pos, heap->items[child]);
		pos = child;
	}
	place(heap, pos, item);
}

void msgq_heap_free(struct msgq_heap *heap, struct msgq_memory *memory)
{
	msgq_env_free(memory, heap->items, heap->capacity * sizeof(*heap->items));
}

/* An eighth to spare keeps a pending message within its memory budget. */
static bool resize(struct msgq_heap *heap, struct msgq_memory *memory)
{
	u32 capacity = heap->count + heap->count / 8 + MIN_CAPACITY;
	struct msgq_heap_item *items = msgq_env_alloc_table(memory, capacity * sizeof(*items));

	if (!items)
		return false;
	if (heap->count)
		memcpy(items, heap->items, heap->count * sizeof(*items));
	msgq_heap_free(heap, memory);
	heap->items = items;
	heap->capacity = capacity;
	return true;
}

bool msgq_heap_add(struct msgq_heap *heap, struct msgq_memory *memory, struct msgq_node *node)
{
	if (heap->count == heap->capacity && !resize(heap, memory))
		return false;
	node->heap_pos = ++heap->count;
	msgq_heap_update(heap, node);
	return true;
}

void msgq_heap_del(struct msgq_heap *heap, struct msgq_node *node)
{
	u32 pos = node->heap_pos - 1;

	node->heap_pos = 0;
	if (pos != --heap->count)
		sift(heap, pos, heap->items[heap->count]);
}

void msgq_heap_update(struct msgq_heap *heap, struct msgq_node *node)
{
	sift(heap, node->heap_pos - 1, (struct msgq_heap_item){ node->msg.when, node });
}

void msgq_heap_prefetch(const struct msgq_heap *heap, const struct msgq_node *node)
{
	u32 pos = node->heap_pos - 1;

	prefetch(&heap->items[pos]);
	prefetch(&heap->items[pos / WAYS]);
	if (pos < heap->count / WAYS)
		prefetch(&heap->items[pos * WAYS + 1]);
}

void msgq_heap_trim(struct msgq_heap *heap, struct msgq_memory *memory)
{
	if (heap->capacity / 4 > heap->count + MIN_CAPACITY)
		resize(heap, memory);
}
