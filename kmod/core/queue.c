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

void msgq_queue_add_barrier(struct msgq_queue *q, struct msgq_node *node)
{
	msgq_queue_link(q, node);
	node->heap_pos = 0;
	msgq_list_append(&node->order, &q->barriers);
	q->nr_barriers++;
	trace_msgqueue_barrier(q->id, &node->msg, true, q->pending);
}

static __always_inline void shrink_index(struct msgq_queue *q, struct msgq_index *index)
{
	if (unlikely(msgq_index_is_sparse(index)))
		msgq_index_shrink(index, &q->memory, &q->secret);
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

static __always_inline void count_drop(struct msgq_queue *q, const struct msgq_node *node,
				       struct msgq_drop *drop, u32 pending)
{
	q->count.dropped++;
	drop->messages++;
	trace_msgqueue_drop(q->id, &node->msg, node->seq, pending);
}

/* Leaves the index at its size, so that a search of it can go on. */
static void drop_one(struct msgq_queue *q, struct msgq_index *index, struct msgq_node *node,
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
		count_drop(q, node, drop, q->pending);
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

	drop_one(q, index, node, drop);
	shrink_index(q, index);
}

void msgq_queue_drop_matches(struct msgq_queue *q, struct msgq_target *target,
			     struct msgq_search *search, struct msgq_drop *drop)
{
	struct msgq_node *node;

	while ((node = msgq_search_next(search)))
		drop_one(q, &target->index, node, drop);
	shrink_index(q, &target->index);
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

	for (i = 0; i < ARRAY_SIZE(q->lanes); i++) {
		drop_list(q, &q->lanes[i].due, drop);
		drop_timers(q, &q->lanes[i], drop);
	}
	drop_list(q, &q->barriers, drop);
}

static __always_inline void search_equal(struct msgq_queue *q, const struct msgqueue_msg *msg,
					 struct msgq_search *search)
{
	search->by = MSGQUEUE_BY_WHAT | MSGQUEUE_BY_CALLBACK | MSGQUEUE_BY_TOKEN;
	search->what = msg->what;
	search->callback = msg->callback;
	search->token = msg->token;
	msgq_index_search(msgq_index_of(q, msg), &q->memory, &q->secret, search);
}

struct msgq_node *msgq_queue_find_equal(struct msgq_queue *q, const struct msgqueue_msg *msg)
{
	struct msgq_search search;

	search_equal(q, msg, &search);
	return msgq_search_next(&search);
}

/* Gives a pending message a new place in time. Its keys, and so its index, stay. */
static __always_inline void move(struct msgq_queue *q, struct msgq_node *node)
{
	msgq_queue_number(q, node);
	msgq_lane_update(msgq_lane_of(q, node), &q->memory, node, q->now);
	trace_msgqueue_enqueue(q->id, &node->msg, node->seq, q->pending);
}

static bool can_overwrite(const struct msgq_node *victim, const struct msgqueue_msg *msg)
{
	return !victim->msg.release &&
	       !((victim->msg.flags ^ msg->flags) & (MSGQUEUE_MSG_ASYNC | MSGQUEUE_MSG_REMOTE));
}

struct msgq_node *msgq_queue_replace(struct msgq_queue *q, const struct msgqueue_msg *msg,
				     struct msgq_drop *drop)
{
	struct msgq_index *index = msgq_index_of(q, msg);
	struct msgq_node *node = NULL, *victim;
	struct msgq_search search;

	search_equal(q, msg, &search);
	while ((victim = msgq_search_next(&search))) {
		if (!node && can_overwrite(victim, msg))
			node = victim;
		else
			drop_one(q, index, victim, drop);
	}
	shrink_index(q, index);

	if (node) {
		count_drop(q, node, drop, q->pending - 1);
		node->msg = *msg;
		q->count.enqueued++;
		move(q, node);
	} else {
		node = msgq_pool_get(&q->pool);
		node->msg = *msg;
		msgq_queue_add(q, node);
	}
	return node;
}

static void prefetch_node(const struct msgq_node *node)
{
	prefetch(&node->msg);
	prefetch(&node->seq);
	prefetch(&node->keys[MSGQ_KEY_FULL]);
}

void msgq_queue_prefetch(const struct msgq_queue *q, const struct msgqueue_msg *msg,
			 enum msgq_prefetch step)
{
	const struct msgq_target *target = msgq_target_find(q, READ_ONCE(msg->target));
	struct msgq_chain **bucket;
	struct msgq_node *node;

	if (!target || !target->index.capacity)
		return;
	bucket = msgq_bucket(&target->index, &q->secret, MSGQ_KEY_FULL, READ_ONCE(msg->what),
			     READ_ONCE(msg->callback), READ_ONCE(msg->token));
	if (step == MSGQ_PREFETCH_BUCKET || !*bucket) {
		prefetch(bucket);
		return;
	}
	node = msgq_node_by_key(*bucket, MSGQ_KEY_FULL);
	if (step == MSGQ_PREFETCH_NODE) {
		prefetch_node(node);
		return;
	}

	if (node->keys[MSGQ_KEY_FULL].next)
		prefetch_node(msgq_node_by_key(node->keys[MSGQ_KEY_FULL].next, MSGQ_KEY_FULL));
	if (node->heap_pos) {
		msgq_heap_prefetch(&q->lanes[node->msg.flags & MSGQUEUE_MSG_ASYNC].heap, node);
	} else {
		prefetch(node->order.prev);
		prefetch(node->order.next);
	}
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
	move(q, node);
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
	shrink_index(q, index);
}

void msgq_queue_retire(struct msgq_queue *q, struct msgq_node *const *nodes, u32 count)
{
	while (count--)
		retire(q, *nodes++);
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
