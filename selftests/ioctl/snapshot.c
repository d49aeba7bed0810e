// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "queue_order.h"
#include "snapshot.h"

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

int take_snapshot(int fd, struct snapshot *snapshot)
{
	struct msgqueue_dump dump = {
		.entries = address_of(snapshot->entries),
		.targets = address_of(snapshot->targets),
		.max_entries = LENGTH(snapshot->entries),
		.max_targets = LENGTH(snapshot->targets),
	};
	int err;

	memset(snapshot, 0xa5, sizeof(*snapshot));
	dump.status = snapshot->status;
	err = raw_ioctl(fd, MSGQUEUE_IOC_DUMP, &dump);
	if (err)
		return err;
	if (dump.status.pending > dump.max_entries || dump.status.targets > dump.max_targets)
		return -E2BIG;
	snapshot->status = dump.status;
	qsort(snapshot->entries, dump.status.pending, sizeof(snapshot->entries[0]), by_queue_order);
	return 0;
}

bool is_unchanged(int fd, const struct snapshot *before)
{
	struct snapshot after;

	if (take_snapshot(fd, &after))
		return false;
	after.status.clock = before->status.clock;
	if (!(after.status.state & MSGQUEUE_STATE_MANUAL_CLOCK))
		after.status.now = before->status.now;
	after.status.commands = before->status.commands;
	after.status.refused_full = before->status.refused_full;
	after.status.refused_quit = before->status.refused_quit;
	after.status.memory = before->status.memory;
	return !memcmp(before, &after, sizeof(after));
}

static int by_letter(const void *left, const void *right)
{
	return *(const char *)left - *(const char *)right;
}

const char *reap_letters(int fd, __u64 ticket)
{
	static char letters[32];
	struct msgqueue_msg msgs[sizeof(letters) - 1] = {};
	int count = raw_reap(fd, ticket, msgs, LENGTH(msgs));

	if (count < 0)
		return strerror(-count);
	for (int i = 0; i < count; i++)
		letters[i] = msgs[i].what;
	letters[count] = '\0';
	qsort(letters, count, 1, by_letter);
	return letters;
}
