/* SPDX-License-Identifier: MIT */
/* Which kinds of message make up most of a queue. */
#ifndef MSGQCTL_CENSUS_H
#define MSGQCTL_CENSUS_H

#include "looper.h"

#define CENSUS_KINDS 3

/* The messages of one handler with one callback or, if they have none, one what. */
struct kind {
	uint64_t callback;
	uint32_t target;
	int32_t what;
	uint32_t count;
};

enum census_scope {
	CENSUS_ALL,
	CENSUS_RUNNABLE, /* due, and not held */
	CENSUS_HELD, /* due, and held */
};

struct census {
	uint32_t total;
	unsigned int nr_kinds;
	struct kind kinds[CENSUS_KINDS]; /* the commonest, in order */
};

/* Empty if the looper has no entries. */
struct census census_take(const struct looper *looper, enum census_scope scope);

#endif
