/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_SCORE_H
#define BENCH_SCORE_H

#include "bench.h"
#include "rows.h"

/* What one contender did in one row. */
struct score {
	struct outcome rounds[MAX_ROUNDS];
	int count;
	struct outcome counted;
	bool was_counted, cut_short, slow, retired, failed;
};

struct result {
	const struct row *row;
	struct score scores[MAX_CONTENDERS];
};

double score_quantile(const struct score *score, enum metric metric, double fraction);

/* The index of the contender in @role that has the lowest median, or -1. */
int best_in_role(const struct race *race, const struct result *result, enum role role,
		 enum metric metric);

/* Both race result->row, and return false if a trial has failed. */
bool time_row(const struct race *race, struct result *result);
bool count_row(const struct race *race, struct result *result, const struct counters *counters);

#endif
