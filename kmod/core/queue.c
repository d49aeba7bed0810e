// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "queue.h"
#include "victims.h"

static bool is_barrier(const struct msgq_node *node)
{
	return node->msg.flags & MSGQUEUE_MSG_BARRIER;
}

void msgq_queue_init(struct msgq_queue *q, const struct msgqueue_setup *setup, s64 clock)
{
	msgq_lane_init(&q->lanes[0]);
	msgq_lane_init(&q->lanes[1]);
	msgq_list_init(&q->barriers);
	msgq_list_init(&q->backlog.chunks);
	msgq_list_init(&q->pool.chunks);
	strscpy_pad(q->name, setup->name, sizeof(q->name));
	q->journal = setup->journal;
	q->max_pending = setup->max_pending;
	q->manual_clock = setup->flags & MSGQUEUE_SETUP_MANUAL_CLOCK;
	q->now = q->manual_clock ? MSGQUEUE_MANUAL_EPOCH : max_t(s64, clock, 1);
	q->last_next = clock;
	q->readable_at = MSGQUEUE_FOREVER;
	q->waiting = true;
	q->idle_owed = true;
}

void msgq_queue_destroy(struct msgq_queue *q)
{
	struct msgq_drop drop = {};
	u32 id;

	q->inbox = NULL;
	msgq_queue_drop_all(q, &drop);
	for (id = 0; id < q->target_slots; id++) {
		if (q->targets[id])
			msgq_target_del(q, id, &drop);
		cond_resched();
	}
	msgq_victims_discard(q);
	msgq_env_free(&q->memory, q->targets, q->target_slots * sizeof(struct msgq_target *));
	msgq_heap_free(&q->lanes[0].heap, &q->memory);
	msgq_heap_free(&q->lanes[1].heap, &q->memory);
	msgq_pool_trim(&q->pool, &q->memory, 0);
}

void msgq_queue_unpack(struct msgq_queue *q)
{
	struct msgq_backlog *backlog = &q->backlog;
	const struct msgqueue_msg *record;

	while ((record = msgq_backlog_first(backlog))) {
		u32 count = min_t(u32, backlog->count, MSGQ_CHUNK_RECORDS - backlog->first);

		/* This gives the pool their chunk, and so a node for each. */
		msgq_backlog_pop(backlog, &q->pool, count);
		q->pending -= count;
		while (count--) {
			struct msgq_node *node = msgq_pool_get(&q->pool);

			node->msg = *record++;
			msgq_queue_link(q, node);
			msgq_lane_add(msgq_lane_of(q, node), &q->memory, node, q->now);
		}
		cond_resched();
	}
}

void msgq_queue_add_barrier(struct msgq_queue *q, struct msgq_node *node)
{
	msgq_queue_unpack(q);
	msgq_queue_link(q, node);
	node->heap_pos = 0;
	msgq_list_append(&node->order, &q->barriers);
	q->nr_barriers++;
	trace_msgqueue_barrier(q->id, &node->msg, true, q->pending);
}

static __always_inline void unlink_message(struct msgq_queue *q, struct msgq_index *index,
					   struct msgq_node *node)
{
	msgq_index_del(index, node);
	msgq_lane_del(msgq_lane_of(q, node), node);
	q->pending--;
	if (unlikely(msgq_node_has_payload(node)))
		msgq_env_payload_free(q, node->payload);
}

void msgq_queue_drop_found(struct msgq_queue *q, struct msgq_index *index, struct msgq_node *node,
			   struct msgq_drop *drop)
{
	if (is_barrier(node)) {
		msgq_index_del(index, node);
		msgq_list_del(&node->order);
		q->nr_barriers--;
		q->pending--;
		trace_msgqueue_barrier(q->id, &node->msg, false, q->pending);
	} else {
		unlink_message(q, index, node);
		msgq_queue_count_drop(q, node, drop, q->pending);
	}
	if (node->msg.release)
		msgq_victims_add(q, node, drop);
	else
		msgq_pool_put(&q->pool, node);
	cond_resched();
}

void msgq_queue_drop(struct msgq_queue *q, struct msgq_node *node, struct msgq_drop *drop)
{
	struct msgq_index *index = msgq_index_of(q, &node->msg);

	msgq_queue_drop_found(q, index, node, drop);
	msgq_queue_shrink_index(q, index);
}

void msgq_queue_drop_matches(struct msgq_queue *q, struct msgq_target *target,
			     struct msgq_search *search, struct msgq_drop *drop)
{
	struct msgq_node *node;

	while ((node = msgq_search_next(search)))
		msgq_queue_drop_found(q, &target->index, node, drop);
	msgq_queue_shrink_index(q, &target->index);
}

static void drop_list(struct msgq_queue *q, const struct msgq_list *list, struct msgq_drop *drop)
{
	while (!msgq_list_empty(list))
		msgq_queue_drop(q, msgq_node_first(list), drop);
}

static void drop_timers(struct msgq_queue *q, const struct msgq_lane *lane, struct msgq_drop *drop)
{
	struct msgq_node *node;

	while ((node = msgq_lane_any_timer(lane)))
		msgq_queue_drop(q, node, drop);
}

void msgq_queue_drop_future(struct msgq_queue *q, struct msgq_drop *drop)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(q->lanes); i++) {
		msgq_lane_gather_due(&q->lanes[i], q->now);
		drop_timers(q, &q->lanes[i], drop);
	}
}

void msgq_queue_drop_all(struct msgq_queue *q, struct msgq_drop *drop)
{
	size_t i;

	msgq_queue_unpack(q);
	for (i = 0; i < ARRAY_SIZE(q->lanes); i++) {
		drop_list(q, &q->lanes[i].due, drop);
		drop_timers(q, &q->lanes[i], drop);
	}
	drop_list(q, &q->barriers, drop);
}

static void repeat(struct msgq_queue *q, struct msgq_node *node)
{
	u64 into_period;

	trace_msgqueue_dispatch(q->id, &node->msg, node->seq, q->pending - 1);
	div64_u64_rem(q->now - node->msg.when, node->period, &into_period);
	/* A drain must end, so it is left for the finish to drop. */
	node->msg.when = q->quitting ? MSGQUEUE_FOREVER :
				       msgq_time_add(q->now - (s64)into_period, node->period);
	node->msg.runs++;
	msgq_queue_move(q, node);
}

static __always_inline void retire(struct msgq_queue *q, struct msgq_node *node)
{
	struct msgq_index *index = msgq_index_of(q, &node->msg);

	q->count.dispatched++;
	if (unlikely(node->msg.flags & MSGQUEUE_MSG_PERIODIC)) {
		repeat(q, node);
		return;
	}
	unlink_message(q, index, node);
	trace_msgqueue_dispatch(q->id, &node->msg, node->seq, q->pending);
	msgq_pool_put(&q->pool, node);
	msgq_queue_shrink_index(q, index);
}

void msgq_queue_retire(struct msgq_queue *q, struct msgq_node *const *nodes, u32 count)
{
	u32 records = 0;

	for (; count--; nodes++) {
		if (*nodes)
			retire(q, *nodes);
		else
			records++;
	}
	if (records)
		msgq_backlog_pop(&q->backlog, &q->pool, records);
	q->pending -= records;
	q->count.dispatched += records;
}

struct msgq_node *msgq_queue_candidate(struct msgq_queue *q)
{
	struct msgq_cursor cursor;

	msgq_cursor_init(q, &cursor);
	return msgq_cursor_peek(q, &cursor);
}

struct msgq_node *msgq_queue_oldest(struct msgq_queue *q)
{
	struct msgq_cursor cursor;

	msgq_cursor_init(q, &cursor);
	return msgq_node_earlier(cursor.next[0], cursor.next[1]);
}

bool msgq_queue_is_held(struct msgq_queue *q)
{
	struct msgq_node *barrier = msgq_node_first(&q->barriers);

	return barrier && msgq_node_earlier(barrier, msgq_queue_oldest(q)) == barrier;
}
