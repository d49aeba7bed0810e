/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * One target's entries, findable by key. A new entry only joins a chain; it is
 * hashed when a search finds that chain long, so a target that is never searched
 * never pays. Without memory for a table, searches still work, by scanning.
 */
#ifndef MSGQ_CORE_INDEX_H
#define MSGQ_CORE_INDEX_H

#include "node.h"

/* Search flags beside MSGQUEUE_BY_*. With neither, only messages match. */
#define MSGQ_FIND_BARRIERS	BIT(30)
#define MSGQ_FIND_ANY_KIND	BIT(31)

/* Random and never shown, so that nobody can choose keys that collide. */
struct msgq_hash_secret {
	u64 callback[2];
	u64 token[2];
	u64 what;
	u64 offset;
};

struct msgq_index {
	struct msgq_chain *unindexed;
	struct msgq_chain **buckets;	/* those of each key, one after another */
	u32 nr_unindexed;
	u32 nr_indexed;
	u32 capacity;
};

struct msgq_search {
	u32 by;
	s32 what;
	u64 callback;
	u64 data;
	u64 token;

	/* private: set by msgq_index_search() */
	struct msgq_chain *next;
	struct msgq_chain **bucket;
	u32 buckets_left;
	enum msgq_key next_key;
	enum msgq_key bucket_key;
};

void msgq_index_search(struct msgq_index *index, struct msgq_memory *memory,
		       const struct msgq_hash_secret *secret, struct msgq_search *search);
/* The next match, which the caller may delete, or NULL. */
struct msgq_node *msgq_search_next(struct msgq_search *search);
/* The bucket for a full key, or NULL. */
struct msgq_chain **msgq_index_bucket(const struct msgq_index *index,
				      const struct msgq_hash_secret *secret, s32 what, u64 callback,
				      u64 token);
/* Not during a search. */
void msgq_index_shrink(struct msgq_index *index, struct msgq_memory *memory,
		       const struct msgq_hash_secret *secret);
void msgq_index_free(struct msgq_index *index, struct msgq_memory *memory);

static inline bool msgq_index_is_sparse(const struct msgq_index *index)
{
	return index->capacity / 8 > index->nr_indexed + 8;
}

static inline void msgq_index_add(struct msgq_index *index, struct msgq_node *node)
{
	node->linkage = MSGQ_UNINDEXED;
	msgq_chain_add(&node->keys[0], &index->unindexed);
	index->nr_unindexed++;
}

static inline void msgq_index_del(struct msgq_index *index, struct msgq_node *node)
{
	msgq_chain_del(&node->keys[MSGQ_KEY_FULL]);
	if (node->linkage == MSGQ_INDEXED) {
		msgq_chain_del(&node->keys[MSGQ_KEY_NAME]);
		msgq_chain_del(&node->keys[MSGQ_KEY_TOKEN]);
		index->nr_indexed--;
	} else {
		index->nr_unindexed--;
	}
	node->linkage = MSGQ_UNLINKED;
}

#endif
