/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SELFTESTS_SNAPSHOT_H
#define SELFTESTS_SNAPSHOT_H

#include <stdbool.h>

#include "raw.h"

/* A dump of a small queue, with its entries in queue order and poison after them. */
struct snapshot {
	struct msgqueue_status status;
	struct msgqueue_entry entries[16];
	struct msgqueue_target targets[8];
};

int take_snapshot(int fd, struct snapshot *snapshot);

/* Ignores only what a failed command may move: the real clock and some counters. */
bool is_unchanged(int fd, const struct snapshot *before);

/* Reaps a ticket, and spells the messages' whats in alphabetical order. */
const char *reap_letters(int fd, __u64 ticket);

#endif
