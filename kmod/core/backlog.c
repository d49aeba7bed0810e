// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "backlog.h"

bool msgq_backlog_grow(struct msgq_backlog *backlog, struct msgq_pool *pool,
		       struct msgq_memory *memory, u32 spare)
{
	struct msgq_chunk *chunk = msgq_pool_lend(pool, memory, spare);

	if (!chunk)
		return false;
	msgq_list_append(&chunk->link, &backlog->chunks);
	backlog->tail = msgq_chunk_records(&chunk->link);
	backlog->room = MSGQ_CHUNK_RECORDS;
	return true;
}

static void return_first_chunk(struct msgq_backlog *backlog, struct msgq_pool *pool)
{
	struct msgq_chunk *chunk = container_of(backlog->chunks.next, struct msgq_chunk, link);

	msgq_list_del(&chunk->link);
	msgq_pool_add(pool, chunk);
}

void msgq_backlog_reset_if_empty(struct msgq_backlog *backlog, struct msgq_pool *pool)
{
	if (backlog->count)
		return;
	if (!msgq_list_empty(&backlog->chunks))
		return_first_chunk(backlog, pool);
	backlog->room = 0;
	backlog->first = 0;
	backlog->names = 0;
}

void msgq_backlog_pop(struct msgq_backlog *backlog, struct msgq_pool *pool, u32 count)
{
	backlog->count -= count;
	backlog->first += count;
	for (; backlog->first >= MSGQ_CHUNK_RECORDS; backlog->first -= MSGQ_CHUNK_RECORDS)
		return_first_chunk(backlog, pool);
	msgq_backlog_reset_if_empty(backlog, pool);
}
