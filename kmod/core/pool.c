// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "pool.h"

void msgq_pool_add(struct msgq_pool *pool, struct msgq_chunk *chunk)
{
	chunk->freed = NULL;
	chunk->used = 0;
	chunk->touched = 0;
	msgq_list_append(&chunk->link, &pool->chunks);
	pool->spare += MSGQ_CHUNK_NODES;
}

int msgq_pool_grow(struct msgq_pool *pool, struct msgq_memory *memory, u32 spare)
{
	while (pool->spare < spare) {
		struct msgq_chunk *chunk = msgq_env_alloc(memory, MSGQ_CHUNK_BYTES);

		if (IS_ERR(chunk))
			return PTR_ERR(chunk);
		msgq_pool_add(pool, chunk);
	}
	return 0;
}

struct msgq_chunk *msgq_pool_detach(struct msgq_pool *pool)
{
	struct msgq_chunk *chunk = msgq_pool_last(pool);

	msgq_list_del(&chunk->link);
	pool->spare -= MSGQ_CHUNK_NODES - chunk->used;
	return chunk;
}

static bool can_spare_chunk(const struct msgq_pool *pool, u32 spare)
{
	return pool->spare >= spare + MSGQ_CHUNK_NODES && !msgq_pool_last(pool)->used;
}

struct msgq_chunk *msgq_pool_lend(struct msgq_pool *pool, struct msgq_memory *memory, u32 spare)
{
	if (!can_spare_chunk(pool, spare) && msgq_pool_grow(pool, memory, pool->spare + 1))
		return NULL;
	return msgq_pool_detach(pool);
}

void msgq_chunk_free(struct msgq_chunk *chunk, struct msgq_memory *memory)
{
	msgq_env_free(memory, chunk, MSGQ_CHUNK_BYTES);
	cond_resched();
}

void msgq_pool_trim(struct msgq_pool *pool, struct msgq_memory *memory, u32 spare)
{
	while (can_spare_chunk(pool, spare))
		msgq_chunk_free(msgq_pool_detach(pool), memory);
}
