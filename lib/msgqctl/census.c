// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "census.h"

/* How far back a message looks for its kind. Most queues have few, and then sort nothing. */
#define RECENT_KINDS 16

struct kinds {
	struct kind *items;
	size_t count;
};

static int by_identity(const void *first, const void *second)
{
	const struct kind *a = first, *b = second;

	return COMPARE(a->callback, b->callback)     ?:
		       COMPARE(a->target, b->target) ?:
						       COMPARE(a->what, b->what);
}

static void tally(struct kinds *kinds, const struct msgqueue_msg *msg)
{
	const struct kind kind = { msg->callback, msg->target, msg->callback ? 0 : msg->what, 1 };
	size_t i;

	for (i = kinds->count; i && kinds->count - i < RECENT_KINDS; i--) {
		if (!by_identity(&kinds->items[i - 1], &kind)) {
			kinds->items[i - 1].count++;
			return;
		}
	}
	*APPEND(kinds->items, kinds->count) = kind;
}

static void rank(struct census *census, const struct kind *kind)
{
	unsigned int place = census->nr_kinds;

	census->total += kind->count;
	if (census->nr_kinds < CENSUS_KINDS)
		census->nr_kinds++;
	for (; place && census->kinds[place - 1].count < kind->count; place--) {
		if (place < CENSUS_KINDS)
			census->kinds[place] = census->kinds[place - 1];
	}
	if (place < CENSUS_KINDS)
		census->kinds[place] = *kind;
}

static struct kinds gather(const struct looper *looper, enum census_scope scope)
{
	const struct msgqueue_entry *barrier = looper_barrier(looper);
	const struct msgq_snapshot *queue = &looper->queue;
	struct kinds kinds = {};
	uint32_t i;

	for (i = 0; looper->has_entries && i < queue->status.pending; i++) {
		const struct msgqueue_entry *entry = &queue->entries[i];

		if (scope != CENSUS_ALL && entry->msg.when > queue->status.now)
			break;
		if (entry_is_barrier(entry))
			continue;
		if (scope == CENSUS_ALL || entry_is_held(entry, barrier) == (scope == CENSUS_HELD))
			tally(&kinds, &entry->msg);
	}
	return kinds;
}

struct census census_take(const struct looper *looper, enum census_scope scope)
{
	struct kinds kinds = gather(looper, scope);
	struct census census = {};
	size_t i;

	if (kinds.count)
		qsort(kinds.items, kinds.count, sizeof(*kinds.items), by_identity);
	for (i = 0; i < kinds.count; i++) {
		if (i + 1 < kinds.count && !by_identity(&kinds.items[i], &kinds.items[i + 1]))
			kinds.items[i + 1].count += kinds.items[i].count;
		else
			rank(&census, &kinds.items[i]);
	}
	free(kinds.items);
	return census;
}
