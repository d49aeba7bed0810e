// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "index.h"

static size_t table_size(u32 capacity)
{
	return msgq_first_bucket(capacity, MSGQ_NR_KEYS) * sizeof(struct msgq_chain *);
}

static struct msgq_chain *reverse(struct msgq_chain *link)
{
	struct msgq_chain *reversed = NULL;
	u32 steps;

	for (steps = 1; link; steps++) {
		struct msgq_chain *next = link->next;

		link->next = reversed;
		reversed = link;
		link = next;
		if (!(steps % 1024))
			cond_resched();
	}
	return reversed;
}

/* Hashes every node of a chain that is linked by its first key, and keeps their order. */
static void hash_chain(struct msgq_index *index, const struct msgq_hash_secret *secret,
		       struct msgq_chain *link)
{
	link = reverse(link);
	while (link) {
		struct msgq_node *node = msgq_node_by_key(link, 0);
		const struct msgqueue_msg *msg = &node->msg;
		enum msgq_key key;

		link = link->next;
		for (key = 0; key < MSGQ_NR_KEYS; key++)
			msgq_chain_add(&node->keys[key], msgq_bucket(index, secret, key, msg->what,
								     msg->callback, msg->token));
		node->linkage = MSGQ_INDEXED;
		cond_resched();
	}
}

void msgq_index_free(struct msgq_index *index, struct msgq_memory *memory)
{
	msgq_env_free(memory, index->buckets, table_size(index->capacity));
}

/* A third to spare keeps a pending message within its memory budget. */
static void resize(struct msgq_index *index, struct msgq_memory *memory,
		   const struct msgq_hash_secret *secret, u32 count)
{
	u32 capacity = count + count / 3 + 2 * MSGQ_SCAN_LIMIT;
	struct msgq_chain **buckets = msgq_env_alloc_table(memory, table_size(capacity));
	struct msgq_index old = *index;
	u32 i;

	if (!buckets)
		return;
	memset(buckets, 0, table_size(capacity));
	index->buckets = buckets;
	index->capacity = capacity;
	for (i = 0; i < old.capacity; i++)
		hash_chain(index, secret, old.buckets[i]);
	msgq_index_free(&old, memory);
}

void msgq_index_shrink(struct msgq_index *index, struct msgq_memory *memory,
		       const struct msgq_hash_secret *secret)
{
	resize(index, memory, secret, index->nr_indexed);
}

void msgq_index_catch_up(struct msgq_index *index, struct msgq_memory *memory,
			 const struct msgq_hash_secret *secret)
{
	u32 count = index->nr_indexed + index->nr_unindexed;

	if (count > index->capacity)
		resize(index, memory, secret, count);
	if (!index->capacity)
		return;
	hash_chain(index, secret, index->unindexed);
	index->unindexed = NULL;
	index->nr_unindexed = 0;
	index->nr_indexed = count;
}
