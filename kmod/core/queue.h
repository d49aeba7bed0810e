/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The queue: which entries are pending, and which one runs next.
 *
 * Nothing here is safe for concurrent use. The engine holds one lock over every
 * call, and only the mapped area (see area.h) is touched without it.
 */
#ifndef MSGQ_CORE_QUEUE_H
#define MSGQ_CORE_QUEUE_H

#include "backlog.h"
#include "lane.h"
#include "search.h"

/* Keeps every count within an int, and every table within what kvmalloc() takes. */
#define MSGQ_MAX_PENDING_LIMIT	BIT(25)

struct msgq_inbox;

struct msgq_target {
	struct msgq_index index;
	struct msgq_list ports;		/* for the engine */
	char name[MSGQUEUE_NAME_SIZE];
};

/* See struct msgqueue_status. */
struct msgq_counters {
	u64 enqueued;
	u64 dispatched;
	u64 dropped;
	u64 refused_full;
	u64 refused_quit;
	u64 commands;
	u64 wakes;
};

struct msgq_queue {
	/* Never goes back. Every barrier is due, and so is all of a due list. */
	s64 now;
	/* The real time of the current command, also on a manual clock. */
	s64 clock;
	/* The result that the engine acts on: the file is readable from this time on. */
	s64 readable_at;

	struct msgq_lane lanes[2];	/* indexed by MSGQUEUE_MSG_ASYNC */
	struct msgq_list barriers;
	/* Empty while there is a barrier. Each record is due, and follows any node of its time. */
	struct msgq_backlog backlog;
	s64 last_seq;
	s64 last_token;

	/* These three count against max_pending. */
	u32 pending;
	u32 unreaped;
	u32 reserved;			/* nodes set aside by the engine */
	u32 max_pending;
	u32 nr_barriers;

	bool manual_clock;
	bool started;
	bool waiting;			/* readable_at must be kept true */
	bool rest_owed;			/* a trace needs another NEXT to see the dispatch end */
	bool idle_owed;
	bool idle_wanted;
	bool quitting;
	bool finished;

	struct msgq_target **targets;
	u32 target_slots;
	u32 nr_targets;

	struct msgq_chain *tickets;	/* the first victim of each */
	struct msgq_inbox *inbox;	/* NULL in direct mode */
	struct msgq_pool pool;
	struct msgq_memory memory;
	struct msgq_hash_secret secret;

	/* Only reported. */
	struct msgq_counters count;
	u64 id;
	u64 journal;
	s64 last_next;
	u32 last_got;
	struct msgqueue_msg last_msg;
	char name[MSGQUEUE_NAME_SIZE];
};

/* What one command drops. */
struct msgq_drop {
	u64 ticket;
	struct msgq_node *first_victim;
	int messages;
};

/* A walk over the messages that no barrier holds, in the order that they would run. */
struct msgq_cursor {
	struct msgq_node *next[2];
};

/* @q is zeroed but for id, secret and memory, and @setup is valid and has its cap. */
void msgq_queue_init(struct msgq_queue *q, const struct msgqueue_setup *setup, s64 clock);
void msgq_queue_destroy(struct msgq_queue *q);

int msgq_target_add(struct msgq_queue *q, u32 id, const char name[MSGQUEUE_NAME_SIZE]);
void msgq_target_del(struct msgq_queue *q, u32 id, struct msgq_drop *drop);

void msgq_queue_add_barrier(struct msgq_queue *q, struct msgq_node *node);
/* Gives each message of the backlog a node. */
void msgq_queue_unpack(struct msgq_queue *q);
/* Leaves the index at its size, so that a search of it can go on. */
void msgq_queue_drop_found(struct msgq_queue *q, struct msgq_index *index, struct msgq_node *node,
			   struct msgq_drop *drop);
void msgq_queue_drop(struct msgq_queue *q, struct msgq_node *node, struct msgq_drop *drop);
void msgq_queue_drop_matches(struct msgq_queue *q, struct msgq_target *target,
			     struct msgq_search *search, struct msgq_drop *drop);
void msgq_queue_drop_future(struct msgq_queue *q, struct msgq_drop *drop);
void msgq_queue_drop_all(struct msgq_queue *q, struct msgq_drop *drop);
/* The looper has taken these messages. NULL stands for the oldest of the backlog. */
void msgq_queue_retire(struct msgq_queue *q, struct msgq_node *const *nodes, u32 count);

/* Gives back all but about @spare spare nodes. Moves nodes, so no window may be granted. */
void msgq_queue_trim(struct msgq_queue *q, u32 spare);

/* Of the messages with a node: the first that no barrier holds, due or not, or NULL. */
struct msgq_node *msgq_queue_candidate(struct msgq_queue *q);
/* The first of them, held or not, or NULL. */
struct msgq_node *msgq_queue_oldest(struct msgq_queue *q);
bool msgq_queue_is_held(struct msgq_queue *q);

static inline s64 msgq_time_add(s64 time, s64 delay)
{
	if (delay <= 0)
		return time;
	return delay > MSGQUEUE_FOREVER - time ? MSGQUEUE_FOREVER : time + delay;
}

static inline s64 msgq_due_time(const struct msgq_node *node)
{
	return node ? node->msg.when : MSGQUEUE_FOREVER;
}

/* Either may be NULL. */
static inline bool msgq_record_is_first(const struct msgqueue_msg *record,
					const struct msgq_node *node)
{
	return record && record->when < msgq_due_time(node);
}

static inline bool msgq_name_is_valid(const char name[MSGQUEUE_NAME_SIZE])
{
	return memchr(name, '\0', MSGQUEUE_NAME_SIZE);
}

static inline struct msgq_target *msgq_target_find(const struct msgq_queue *q, u32 id)
{
	return id < q->target_slots ? q->targets[array_index_nospec(id, q->target_slots)] : NULL;
}

static inline struct msgq_lane *msgq_lane_of(struct msgq_queue *q, const struct msgq_node *node)
{
	return &q->lanes[node->msg.flags & MSGQUEUE_MSG_ASYNC];
}

static inline struct msgq_index *msgq_index_of(const struct msgq_queue *q,
					       const struct msgqueue_msg *msg)
{
	return &msgq_target_find(q, msg->target)->index;
}

/* Front-of-queue messages run newest first, and all others oldest first. */
static inline void msgq_queue_number(struct msgq_queue *q, struct msgq_node *node)
{
	q->last_seq++;
	node->seq = node->msg.when ? q->last_seq : -q->last_seq;
}

static __always_inline void msgq_queue_link(struct msgq_queue *q, struct msgq_node *node)
{
	msgq_queue_number(q, node);
	msgq_index_add(msgq_index_of(q, &node->msg), node);
	q->pending++;
}

/* Before @msg is numbered. If it is due, it may tie with records that were sent before it. */
static __always_inline void msgq_queue_make_way(struct msgq_queue *q,
						const struct msgqueue_msg *msg)
{
	if (unlikely(q->backlog.count) && msg->when <= q->now)
		msgq_queue_unpack(q);
}

/* Adds a message whose msg is final, due time included. */
static __always_inline void msgq_queue_add(struct msgq_queue *q, struct msgq_node *node)
{
	msgq_queue_make_way(q, &node->msg);
	msgq_queue_link(q, node);
	msgq_lane_add(msgq_lane_of(q, node), &q->memory, node, q->now);
	q->count.enqueued++;
	trace_msgqueue_enqueue(q->id, &node->msg, node->seq, q->pending);
}

/* Gives a pending message a new place in time. Its keys, and so its index, stay. */
static __always_inline void msgq_queue_move(struct msgq_queue *q, struct msgq_node *node)
{
	msgq_queue_number(q, node);
	msgq_lane_update(msgq_lane_of(q, node), &q->memory, node, q->now);
	trace_msgqueue_enqueue(q->id, &node->msg, node->seq, q->pending);
}

/* Whether a plain message can go to the backlog's tail. It leaves the pool @spare nodes. */
static inline bool msgq_queue_has_record_room(struct msgq_queue *q, u32 spare)
{
	/* A tracepoint names a message by its node's number. */
	return !q->nr_barriers && !msgq_env_tracing() &&
	       (q->backlog.room || msgq_backlog_grow(&q->backlog, &q->pool, &q->memory, spare));
}

/* Takes in @count plain messages that have been written at the backlog's tail. */
static inline void msgq_queue_add_records(struct msgq_queue *q, u32 count, u64 names)
{
	msgq_backlog_push(&q->backlog, count, names);
	q->pending += count;
	q->count.enqueued += count;
}

static __always_inline void msgq_queue_search(struct msgq_queue *q, struct msgq_index *index,
					      struct msgq_search *search)
{
	msgq_search_prepare(search);
	if (unlikely(q->backlog.count) && msgq_search_may_hit(search, q->backlog.names))
		msgq_queue_unpack(q);
	msgq_index_search(index, &q->memory, &q->secret, search);
}

/* After a search has dropped what it found. */
static __always_inline void msgq_queue_shrink_index(struct msgq_queue *q, struct msgq_index *index)
{
	if (unlikely(msgq_index_is_sparse(index)))
		msgq_index_shrink(index, &q->memory, &q->secret);
}

static __always_inline void msgq_queue_count_drop(struct msgq_queue *q,
						  const struct msgq_node *node,
						  struct msgq_drop *drop, u32 pending)
{
	q->count.dropped++;
	drop->messages++;
	trace_msgqueue_drop(q->id, &node->msg, node->seq, pending);
}

static inline u32 msgq_queue_room(const struct msgq_queue *q)
{
	u32 used = q->pending + q->unreaped + q->reserved;

	return used < q->max_pending ? q->max_pending - used : 0;
}

static inline bool msgq_queue_is_idle(const struct msgq_queue *q, const struct msgq_node *candidate)
{
	return !q->nr_barriers && !q->backlog.count && msgq_due_time(candidate) > q->now;
}

static inline void msgq_cursor_init(struct msgq_queue *q, struct msgq_cursor *cursor)
{
	cursor->next[0] = msgq_lane_after(&q->lanes[0], &q->lanes[0].due, q->now);
	cursor->next[1] = msgq_lane_after(&q->lanes[1], &q->lanes[1].due, q->now);
}

static inline struct msgq_node *msgq_cursor_peek(const struct msgq_queue *q,
						 const struct msgq_cursor *cursor)
{
	struct msgq_node *sync = cursor->next[0];

	if (sync && q->nr_barriers && msgq_node_before(msgq_node_first(&q->barriers), sync))
		sync = NULL;
	return msgq_node_earlier(sync, cursor->next[1]);
}

/* @node is what msgq_cursor_peek() gave, and is due. */
static __always_inline void msgq_cursor_step(struct msgq_queue *q, struct msgq_cursor *cursor,
					     struct msgq_node *node)
{
	unsigned int lane = node->msg.flags & MSGQUEUE_MSG_ASYNC;

	cursor->next[lane] = msgq_lane_after(&q->lanes[lane], &node->order, q->now);
}

#endif
