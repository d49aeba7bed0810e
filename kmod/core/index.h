/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * One target's entries, findable by key. A new entry only joins a chain; it is
 * hashed when a search finds that chain long, so a target that is never searched
 * never pays. Without memory for a table, searches still work, by scanning.
 * Entries with the same full key are found newest first.
 */
#ifndef MSGQ_CORE_INDEX_H
#define MSGQ_CORE_INDEX_H

#include "node.h"

#define MSGQ_GOLDEN_RATIO	0x9e3779b97f4a7c15ULL

/* Up to this many unindexed entries are cheaper to scan than to hash. */
#define MSGQ_SCAN_LIMIT	8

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
	u64 unindexed_names;		/* a filter, so that other names need not index them */
	u32 nr_unindexed;
	u32 nr_indexed;
	u32 capacity;
};

/* Hashes the unindexed entries, if there is or can be a table. */
void msgq_index_catch_up(struct msgq_index *index, struct msgq_memory *memory,
			 const struct msgq_hash_secret *secret);
/* Not during a search. */
void msgq_index_shrink(struct msgq_index *index, struct msgq_memory *memory,
		       const struct msgq_hash_secret *secret);
void msgq_index_free(struct msgq_index *index, struct msgq_memory *memory);

/* Replacing is the hot path, so the full key gets the most buckets. */
static inline u32 msgq_nr_buckets(u32 capacity, enum msgq_key key)
{
	return key == MSGQ_KEY_FULL ? capacity : capacity / 4;
}

static inline u32 msgq_first_bucket(u32 capacity, enum msgq_key key)
{
	return key == MSGQ_KEY_FULL ? 0 : capacity + (key - 1) * (capacity / 4);
}

static inline u64 msgq_hash_word(const u64 factors[2], u64 word)
{
	return factors[0] * (u32)word + factors[1] * (word >> 32);
}

/*
 * Multiply-shift hashing with secret factors, which is universal. The last step
 * evens out the rare secrets that suit regularly spaced keys badly.
 */
static __always_inline struct msgq_chain **
msgq_bucket(const struct msgq_index *index, const struct msgq_hash_secret *secret,
	    enum msgq_key key, s32 what, u64 callback, u64 token)
{
	u64 hash = secret->offset;

	if (key != MSGQ_KEY_TOKEN)
		hash += msgq_hash_word(secret->callback, callback);
	if (key != MSGQ_KEY_NAME)
		hash += msgq_hash_word(secret->token, token);
	if (key == MSGQ_KEY_FULL || (key == MSGQ_KEY_NAME && !callback))
		hash += secret->what * (u32)what;
	hash = ((hash ^ (hash >> 32)) * MSGQ_GOLDEN_RATIO) >> 32;

	return &index->buckets[msgq_first_bucket(index->capacity, key) +
			       ((hash * msgq_nr_buckets(index->capacity, key)) >> 32)];
}

/* For filters, which need no secret: a collision only takes the slower way. */
static inline u64 msgq_name_bit(s32 what, u64 callback)
{
	return BIT_ULL(((callback ?: (u32)what) * MSGQ_GOLDEN_RATIO) >> 58);
}

static inline bool msgq_index_is_sparse(const struct msgq_index *index)
{
	return index->capacity / 8 > index->nr_indexed + 8;
}

static inline void msgq_index_add(struct msgq_index *index, struct msgq_node *node)
{
	node->linkage = MSGQ_UNINDEXED;
	msgq_chain_add(&node->keys[0], &index->unindexed);
	if (!index->nr_unindexed++)
		index->unindexed_names = 0;
	index->unindexed_names |= msgq_name_bit(node->msg.what, node->msg.callback);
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
