// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>

#include "snapshot.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int by_queue_order(const void *first, const void *second)
{
	const struct msgqueue_entry *a = first, *b = second;

	return COMPARE(a->msg.when, b->msg.when) ?: COMPARE(a->seq, b->seq);
}

static int by_id(const void *id, const void *target)
{
	return COMPARE(*(const __u32 *)id, ((const struct msgqueue_target *)target)->id);
}

/* A backlog comes out in order, and qsort() would take longer than the dump. */
static void sort(struct msgqueue_entry *entries, size_t count)
{
	size_t i;

	for (i = 1; i < count; i++) {
		if (by_queue_order(&entries[i - 1], &entries[i]) > 0) {
			qsort(entries, count, sizeof(*entries), by_queue_order);
			return;
		}
	}
}

void msgq_snapshot_free(struct msgq_snapshot *snapshot)
{
	free(snapshot->entries);
	free(snapshot->targets);
	snapshot->entries = NULL;
	snapshot->targets = NULL;
}

/* With room to spare, since the queue may be growing. */
static int make_room(struct msgq_snapshot *snapshot, struct msgqueue_dump *arg)
{
	msgq_snapshot_free(snapshot);
	arg->max_entries = arg->status.pending + arg->status.pending / 2 + 64;
	arg->max_targets = arg->status.targets + arg->status.targets / 2 + 16;
	snapshot->entries = calloc(arg->max_entries, sizeof(*snapshot->entries));
	snapshot->targets = calloc(arg->max_targets, sizeof(*snapshot->targets));
	arg->entries = (uintptr_t)snapshot->entries;
	arg->targets = (uintptr_t)snapshot->targets;
	return snapshot->entries && snapshot->targets ? 0 : -ENOMEM;
}

int msgq_snapshot_take(struct msgq_snapshot *snapshot,
		       int (*dump)(const void *source, struct msgqueue_dump *arg),
		       const void *source)
{
	struct msgqueue_dump arg = {};
	int err;

	*snapshot = (struct msgq_snapshot){};
	do {
		err = make_room(snapshot, &arg) ?: dump(source, &arg);
		if (err) {
			msgq_snapshot_free(snapshot);
			return err;
		}
	} while (arg.status.pending > arg.max_entries || arg.status.targets > arg.max_targets);

	snapshot->status = arg.status;
	sort(snapshot->entries, arg.status.pending);
	return 0;
}

const char *msgq_snapshot_target_name(const struct msgq_snapshot *snapshot, __u32 id)
{
	const struct msgqueue_target *target =
		bsearch(&id, snapshot->targets, snapshot->status.targets, sizeof(*target), by_id);

	return target ? target->name : NULL;
}
