// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "lane.h"

void msgq_lane_init(struct msgq_lane *lane)
{
	msgq_list_init(&lane->due);
	msgq_list_init(&lane->timers);
}

void msgq_lane_add_timer(struct msgq_lane *lane, struct msgq_memory *memory,
			 struct msgq_node *node)
{
	struct msgq_list *pos = lane->timers.prev;

	/* One distant timer at the end must not send all that follow to the heap. */
	if (!msgq_follows_timers(lane, node) &&
	    msgq_heap_add(&lane->heap, memory, msgq_node_at(pos)))
		msgq_list_del(pos);
	if (!msgq_follows_timers(lane, node) && msgq_heap_add(&lane->heap, memory, node))
		return;

	/* This searches only if the heap is out of memory. */
	pos = lane->timers.prev;
	while (pos != &lane->timers && msgq_node_before(node, msgq_node_at(pos))) {
		pos = pos->prev;
		cond_resched();
	}
	msgq_list_add_after(&node->order, pos);
}

void msgq_lane_gather_due(struct msgq_lane *lane, s64 now)
{
	struct msgq_list *pos = &lane->due;
	const struct msgq_node *timer;

	while ((timer = msgq_lane_first_timer(lane)) && timer->msg.when <= now) {
		pos = &msgq_lane_after(lane, pos, now)->order;
		cond_resched();
	}
}

struct msgq_node *msgq_lane_any_timer(const struct msgq_lane *lane)
{
	if (msgq_list_empty(&lane->timers) && lane->heap.count)
		return lane->heap.items[lane->heap.count - 1].node;
	return msgq_node_first(&lane->timers);
}
