/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Finding a target's entries by their fields. Inline, so that a fixed mask costs nothing. */
#ifndef MSGQ_CORE_SEARCH_H
#define MSGQ_CORE_SEARCH_H

#include "index.h"

/* Search flags beside MSGQUEUE_BY_*. With neither, only messages match. */
#define MSGQ_FIND_BARRIERS	BIT(30)
#define MSGQ_FIND_ANY_KIND	BIT(31)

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

/* The narrowest key that a search names in full, or MSGQ_NR_KEYS. */
static __always_inline enum msgq_key msgq_choose_key(const struct msgq_search *search)
{
	bool by_token = search->by & MSGQUEUE_BY_TOKEN;
	bool by_what = search->by & MSGQUEUE_BY_WHAT;

	if (by_token && by_what)
		return MSGQ_KEY_FULL;
	if (by_token && (search->token || !search->callback))
		return MSGQ_KEY_TOKEN;
	return by_what || search->callback ? MSGQ_KEY_NAME : MSGQ_NR_KEYS;
}

/* A search by what is for messages without a callback, unless it names one. */
static __always_inline void msgq_search_prepare(struct msgq_search *search)
{
	if (!(search->by & MSGQUEUE_BY_CALLBACK))
		search->callback = 0;
	if (search->by & MSGQUEUE_BY_WHAT)
		search->by |= MSGQUEUE_BY_CALLBACK;
}

/* False if no message whose msgq_name_bit() is in @names can match. */
static __always_inline bool msgq_search_may_hit(const struct msgq_search *search, u64 names)
{
	enum msgq_key key = msgq_choose_key(search);

	return (key != MSGQ_KEY_FULL && key != MSGQ_KEY_NAME) ||
	       (names & msgq_name_bit(search->what, search->callback));
}

/* The search has been prepared. */
static __always_inline void msgq_index_search(struct msgq_index *index, struct msgq_memory *memory,
					      const struct msgq_hash_secret *secret,
					      struct msgq_search *search)
{
	bool skip_unindexed = !index->nr_unindexed ||
			      !msgq_search_may_hit(search, index->unindexed_names);
	enum msgq_key key = msgq_choose_key(search);

	if (key != MSGQ_NR_KEYS && !skip_unindexed && index->nr_unindexed > MSGQ_SCAN_LIMIT)
		msgq_index_catch_up(index, memory, secret);

	search->next = skip_unindexed ? NULL : index->unindexed;
	search->next_key = 0;
	if (key != MSGQ_NR_KEYS && index->nr_indexed) {
		search->bucket = msgq_bucket(index, secret, key, search->what, search->callback,
					     search->token);
		search->buckets_left = 1;
		search->bucket_key = key;
	} else {
		search->bucket = index->buckets;
		search->buckets_left = index->nr_indexed ? index->capacity : 0;
		search->bucket_key = MSGQ_KEY_FULL;
	}
}

static __always_inline bool msgq_matches(const struct msgq_search *search,
					 const struct msgqueue_msg *msg)
{
	u32 by = search->by;

	return (!(by & MSGQUEUE_BY_TOKEN) || msg->token == search->token) &&
	       (!(by & MSGQUEUE_BY_WHAT) || msg->what == search->what) &&
	       (!(by & MSGQUEUE_BY_CALLBACK) || msg->callback == search->callback) &&
	       (!(by & MSGQUEUE_BY_DATA) || msg->data == search->data) &&
	       ((by & MSGQ_FIND_ANY_KIND) ||
		!(by & MSGQ_FIND_BARRIERS) == !(msg->flags & MSGQUEUE_MSG_BARRIER));
}

/* The next match, which the caller may delete, or NULL. */
static __always_inline struct msgq_node *msgq_search_next(struct msgq_search *search)
{
	u32 steps;

	for (steps = 1;; steps++) {
		if (search->next) {
			struct msgq_node *node = msgq_node_by_key(search->next, search->next_key);

			search->next = search->next->next;
			if (msgq_matches(search, &node->msg))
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

#endif
