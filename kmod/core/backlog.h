/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Plain messages that wait for a busy looper, kept as bare records in the order
 * of their sending. Most are never looked at before they run, so they get a node
 * only if something has to search them or queue behind them.
 *
 * Records are kept in chunks that are borrowed from the pool. A chunk holds one record
 * fewer than it has nodes, at its far end, and the pool hands out an unused chunk's
 * nodes from the near end. So filling them from the chunk's own records, oldest first,
 * overwrites none that is unread, and giving records their nodes cannot fail.
 */
#ifndef MSGQ_CORE_BACKLOG_H
#define MSGQ_CORE_BACKLOG_H

#include "pool.h"

#define MSGQ_CHUNK_RECORDS	(MSGQ_CHUNK_NODES - 1)

struct msgq_backlog {
	struct msgq_list chunks;
	struct msgqueue_msg *tail;	/* where the next record goes */
	u32 room;			/* from there on */
	u32 first;			/* the oldest record's place in the first chunk */
	u32 count;
	u64 names;			/* a filter of msgq_name_bit() */
};

/* A walk over the records, which must not change meanwhile. */
struct msgq_backlog_cursor {
	const struct msgqueue_msg *record;	/* NULL at the end */
	const struct msgq_list *chunk;
	u32 left;
};

/* Makes room at the tail, and leaves the pool @spare nodes. False without memory. */
bool msgq_backlog_grow(struct msgq_backlog *backlog, struct msgq_pool *pool,
		       struct msgq_memory *memory, u32 spare);
/* An empty backlog keeps no chunk. */
void msgq_backlog_reset_if_empty(struct msgq_backlog *backlog, struct msgq_pool *pool);
/* Forgets the @count oldest records. Their bytes stay until the pool's nodes are used. */
void msgq_backlog_pop(struct msgq_backlog *backlog, struct msgq_pool *pool, u32 count);

static inline struct msgqueue_msg *msgq_chunk_records(const struct msgq_list *chunk)
{
	uintptr_t end = (uintptr_t)container_of(chunk, struct msgq_chunk, link) + MSGQ_CHUNK_BYTES;

	return (struct msgqueue_msg *)end - MSGQ_CHUNK_RECORDS;
}

/* Takes in @count records that have been written at the tail. */
static inline void msgq_backlog_push(struct msgq_backlog *backlog, u32 count, u64 names)
{
	backlog->tail += count;
	backlog->room -= count;
	backlog->count += count;
	backlog->names |= names;
}

/* The oldest record, or NULL. */
static inline const struct msgqueue_msg *msgq_backlog_first(const struct msgq_backlog *backlog)
{
	return backlog->count ? msgq_chunk_records(backlog->chunks.next) + backlog->first : NULL;
}

static inline struct msgq_backlog_cursor msgq_backlog_walk(const struct msgq_backlog *backlog)
{
	return (struct msgq_backlog_cursor){
		.record = msgq_backlog_first(backlog),
		.chunk = backlog->chunks.next,
		.left = backlog->count,
	};
}

static inline void msgq_backlog_step(struct msgq_backlog_cursor *cursor)
{
	if (!--cursor->left) {
		cursor->record = NULL;
	} else if (++cursor->record == msgq_chunk_records(cursor->chunk) + MSGQ_CHUNK_RECORDS) {
		cursor->chunk = cursor->chunk->next;
		cursor->record = msgq_chunk_records(cursor->chunk);
	}
}

#endif
