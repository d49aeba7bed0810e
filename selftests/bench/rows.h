/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_ROWS_H
#define BENCH_ROWS_H

#include "trial.h"

#define MAX_CONTENDERS 6
#define RACES 3

enum role {
	OURS,
	RIVAL, /* the best of these is the one to beat */
	BARE, /* has no timers for other threads */
};

struct contender {
	const char *name;
	enum role role;
	const struct loop_ops *ops;
	const struct channel_ops *channel;
};

struct goal {
	const char *label; /* added to the row's name; NULL ends the list */
	enum metric metric;
	int factor; /* how many times better than the best rival, or 0 */
	bool level_with_bare;
};

struct row {
	const char *name; /* NULL ends the list */
	void (*workload)(void);
	const struct goal *goals;
	struct shape shape;
	int extra_slices;
	bool foreign_timers;
};

/* Rows that have the same contenders, ours first. */
struct race {
	const char *title; /* NULL ends the list */
	struct contender contenders[MAX_CONTENDERS + 1];
	const struct row *rows;
	bool kernel_only;
	bool unlimited; /* rivals too do all the work, however long it takes */
};

extern const struct race races[RACES + 1];

#endif
