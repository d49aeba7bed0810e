/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Messages in queue order. Most arrive in order, either because they are due at
 * once or because they share a delay, so a lane is the merge of two sorted lists
 * that take those in O(1) and a heap that takes the rest.
 */
#ifndef MSGQ_CORE_LANE_H
#define MSGQ_CORE_LANE_H

#include "heap.h"

struct msgq_lane {
	struct msgq_list due;
	struct msgq_list timers;
	struct msgq_heap heap;
};

void msgq_lane_init(struct msgq_lane *lane);
void msgq_lane_add_timer(struct msgq_lane *lane, struct msgq_memory *memory,
			 struct msgq_node *node);
/* Moves everything that is due to the due list. */
void msgq_lane_gather_due(struct msgq_lane *lane, s64 now);
/* A node that is not on the due list and is cheap to delete, or NULL. */
struct msgq_node *msgq_lane_any_timer(const struct msgq_lane *lane);

/* Cannot fail. */
static __always_inline void msgq_lane_add(struct msgq_lane *lane, struct msgq_memory *memory,
					  struct msgq_node *node, s64 now)
{
	const struct msgq_node *last = msgq_node_last(&lane->due);

	node->heap_pos = 0;
	if (node->msg.when <= now && (!last || msgq_node_before(last, node)))
		msgq_list_append(&node->order, &lane->due);
	else if (last && msgq_node_before(node, msgq_node_first(&lane->due)))
		msgq_list_add_after(&node->order, &lane->due);
	else
		msgq_lane_add_timer(lane, memory, node);
}

static inline void msgq_lane_del(struct msgq_lane *lane, struct msgq_node *node)
{
	if (node->heap_pos)
		msgq_heap_del(&lane->heap, node);
	else
		msgq_list_del(&node->order);
}

static inline bool msgq_follows_timers(const struct msgq_lane *lane, const struct msgq_node *node)
{
	const struct msgq_node *last = msgq_node_last(&lane->timers);

	return !last || msgq_node_before(last, node);
}

/* Restores order after the node's time and sequence number have changed. */
static __always_inline void msgq_lane_update(struct msgq_lane *lane, struct msgq_memory *memory,
					     struct msgq_node *node, s64 now)
{
	if (node->heap_pos && !msgq_follows_timers(lane, node)) {
		msgq_heap_update(&lane->heap, node);
		return;
	}
	msgq_lane_del(lane, node);
	/* A timeout that is pushed back by its usual delay. */
	if (likely(node->msg.when > now && msgq_follows_timers(lane, node)))
		msgq_list_append(&node->order, &lane->timers);
	else
		msgq_lane_add(lane, memory, node, now);
}

static inline struct msgq_node *msgq_lane_first_timer(const struct msgq_lane *lane)
{
	return msgq_node_earlier(msgq_node_first(&lane->timers), msgq_heap_first(&lane->heap));
}

/*
 * Walks the lane in order without taking anything out. @pos is &lane->due, or the
 * link of the due node that the previous step returned. A timer that comes next
 * and is due joins the due list, so that it can be the next @pos.
 */
static __always_inline struct msgq_node *msgq_lane_after(struct msgq_lane *lane,
							 struct msgq_list *pos, s64 now)
{
	struct msgq_node *timer = msgq_lane_first_timer(lane);
	struct msgq_node *next = msgq_node_earlier(msgq_node_after(&lane->due, pos), timer);

	if (timer && next == timer && timer->msg.when <= now) {
		msgq_lane_del(lane, timer);
		msgq_list_add_after(&timer->order, pos);
	}
	return next;
}

#endif
