// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "index.h"

/* Up to this many unindexed entries are cheaper to scan than to hash. */
#define SCAN_LIMIT	8

/* Replacing is the hot path, so the full key gets the most buckets. */
static u32 nr_buckets(u32 capacity, enum msgq_key key)
{
	return key == MSGQ_KEY_FULL ? capacity : capacity / 4;
}

static u32 first_bucket(u32 capacity, enum msgq_key key)
{
	return key == MSGQ_KEY_FULL ? 0 : capacity + (key - 1) * (capacity / 4);
}

static size_t table_size(u32 capacity)
{
	return first_bucket(capacity, MSGQ_NR_KEYS) * sizeof(struct msgq_chain *);
}

static u64 hash_word(const u64 factors[2], u64 word)
{
	return factors[0] * (u32)word + factors[1] * (word >> 32);
}

/*
 * Multiply-shift hashing with secret factors, which is universal. The last step
 * evens out the rare secrets that suit regularly spaced keys badly.
 */
static struct msgq_chain **bucket_of(const struct msgq_index *index,
				     const struct msgq_hash_secret *secret, enum msgq_key key,
				     s32 what, u64 callback, u64 token)
{
	u64 hash = secret->offset;

	if (key != MSGQ_KEY_TOKEN)
		hash += hash_word(secret->callback, callback);
	if (key != MSGQ_KEY_NAME)
		hash += hash_word(secret->token, token);
	if (key == MSGQ_KEY_FULL || (key == MSGQ_KEY_NAME && !callback))
		hash += secret->what * (u32)what;
	hash = ((hash ^ (hash >> 32)) * 0x9e3779b97f4a7c15ULL) >> 32;

	return &index->buckets[first_bucket(index->capacity, key) +
			       ((hash * nr_buckets(index->capacity, key)) >> 32)];
}

struct msgq_chain **msgq_index_bucket(const struct msgq_index *index,
				      const struct msgq_hash_secret *secret, s32 what, u64 callback,
				      u64 token)
{
	if (!index->capacity)
		return NULL;
	return bucket_of(index, secret, MSGQ_KEY_FULL, what, callback, token);
}

/* Hashes every node of a chain that is linked by its first key. */
static void hash_chain(struct msgq_index *index, const struct msgq_hash_secret *secret,
		       struct msgq_chain *link)
{
	while (link) {
		struct msgq_node *node = msgq_node_by_key(link, 0);
		const struct msgqueue_msg *msg = &node->msg;
		enum msgq_key key;

		link = link->next;
		for (key = 0; key < MSGQ_NR_KEYS; key++)
			msgq_chain_add(&node->keys[key], bucket_of(index, secret, key, msg->what,
								   msg->callback, msg->token));
		node->linkage = MSGQ_INDEXED;
		cond_resched();
	}
}

void msgq_index_free(struct msgq_index *index, struct msgq_memory *memory)
{
	msgq_env_free(memory, index->buckets, table_size(index->capacity));
}

/* Half as much again to spare keeps a pending message within its memory budget. */
static void resize(struct msgq_index *index, struct msgq_memory *memory,
		   const struct msgq_hash_secret *secret, u32 count)
{
	u32 capacity = count + count / 2 + 2 * SCAN_LIMIT;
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

static void catch_up(struct msgq_index *index, struct msgq_memory *memory,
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

/* The narrowest key that a search names in full, or MSGQ_NR_KEYS. */
static enum msgq_key choose_key(const struct msgq_search *search)
{
	bool by_token = search->by & MSGQUEUE_BY_TOKEN;
	bool by_what = search->by & MSGQUEUE_BY_WHAT;

	if (by_token && by_what)
		return MSGQ_KEY_FULL;
	if (by_token && (search->token || !search->callback))
		return MSGQ_KEY_TOKEN;
	return by_what || search->callback ? MSGQ_KEY_NAME : MSGQ_NR_KEYS;
}

void msgq_index_search(struct msgq_index *index, struct msgq_memory *memory,
		       const struct msgq_hash_secret *secret, struct msgq_search *search)
{
	enum msgq_key key;

	if (!(search->by & MSGQUEUE_BY_CALLBACK))
		search->callback = 0;
	if (search->by & MSGQUEUE_BY_WHAT)
		search->by |= MSGQUEUE_BY_CALLBACK;

	key = choose_key(search);
	if (key != MSGQ_NR_KEYS && index->nr_unindexed > SCAN_LIMIT)
		catch_up(index, memory, secret);

	search->next = index->unindexed;
	search->next_key = 0;
	if (key != MSGQ_NR_KEYS && index->nr_indexed) {
		search->bucket = bucket_of(index, secret, key, search->what, search->callback,
					   search->token);
		search->buckets_left = 1;
		search->bucket_key = key;
	} else {
		search->bucket = index->buckets;
		search->buckets_left = index->nr_indexed ? index->capacity : 0;
		search->bucket_key = MSGQ_KEY_FULL;
	}
}

static bool matches(const struct msgq_search *search, const struct msgqueue_msg *msg)
{
	u32 by = search->by;

	return (!(by & MSGQUEUE_BY_TOKEN) || msg->token == search->token) &&
	       (!(by & MSGQUEUE_BY_WHAT) || msg->what == search->what) &&
	       (!(by & MSGQUEUE_BY_CALLBACK) || msg->callback == search->callback) &&
	       (!(by & MSGQUEUE_BY_DATA) || msg->data == search->data) &&
	       ((by & MSGQ_FIND_ANY_KIND) ||
		!(by & MSGQ_FIND_BARRIERS) == !(msg->flags & MSGQUEUE_MSG_BARRIER));
}

struct msgq_node *msgq_search_next(struct msgq_search *search)
{
	u32 steps;

	for (steps = 1;; steps++) {
		if (search->next) {
			struct msgq_node *node = msgq_node_by_key(search->next, search->next_key);

			search->next = search->next->next;
			if (matches(search, &node->msg))
				return node;
		} else if (search->buckets_left) {
			search->buckets_left--;
			search->next = *search->bucket++;
			search->next_key = search->bucket_key;
		} else {
			return NULL;
		}
		if (!(steps % 1024))
			cond_resched();
	}
}
