/* SPDX-License-Identifier: MIT */
/* A whole queue, in order, as DUMP gives it. msgqctl shares this. */
#ifndef MSGQ_SNAPSHOT_H
#define MSGQ_SNAPSHOT_H

#include <linux/msgqueue.h>

struct msgq_snapshot {
	struct msgqueue_status status;
	struct msgqueue_entry *entries; /* status.pending of them, in queue order */
	struct msgqueue_target *targets; /* status.targets of them */
};

/* @dump makes the command on @source, and returns 0 or -errno. */
int msgq_snapshot_take(struct msgq_snapshot *snapshot,
		       int (*dump)(const void *source, struct msgqueue_dump *arg),
		       const void *source);
void msgq_snapshot_free(struct msgq_snapshot *snapshot);
/* NULL if there is no such target. */
const char *msgq_snapshot_target_name(const struct msgq_snapshot *snapshot, __u32 id);

#endif
