// SPDX-License-Identifier: GPL-2.0
/* The tables of a race: times, targets and counts. */
#include <math.h>
#include <string.h>

#include "score.h"
#include "table.h"

#define NAME_WIDTH 18

/* The rows of each race that were run. */
static struct sheet {
	struct result *results;
	int count;
} sheets[RACES];

static void begin_contender_table(const struct race *race, const char *unit, int width)
{
	const char *headings[MAX_CONTENDERS + 2] = { unit };
	int count = 1;

	for (const struct contender *contender = race->contenders; contender->name; contender++)
		if (chosen(options.peers, contender->name))
			headings[count++] = contender->name;
	table_begin(headings, NAME_WIDTH, width);
}

static void print_time(const struct score *score, enum metric metric)
{
	const char *prefix = score->cut_short ? ">" : "";
	double median, range;

	if (score->failed || !score->count) {
		table_cell(score->failed ? "FAILED" : "n/a");
		return;
	}
	median = score_quantile(score, metric, 0.5);
	range = score_quantile(score, metric, 1) - score_quantile(score, metric, 0);
	if (score->count > 1)
		table_cell("%s%s ±%2.0f%%", prefix, figure(median), fmin(50 * range / median, 99));
	else
		table_cell("%s%s once", prefix, figure(median));
}

static void print_times(const struct race *race, const struct result *result)
{
	for (const struct goal *goal = result->row->goals; goal->label; goal++) {
		table_cell("%s%s", result->row->name, goal->label);
		for (int i = 0; race->contenders[i].name; i++)
			if (chosen(options.peers, race->contenders[i].name))
				print_time(&result->scores[i], goal->metric);
	}
}

/* How many times better we are than contender @index; NAN if either did not run. */
static double print_ratio(const struct result *result, int index, enum metric metric)
{
	const struct score *ours = &result->scores[0];
	double ratio;

	if (index < 0 || !ours->count || ours->failed) {
		table_cell("n/a");
		return NAN;
	}
	ratio = score_quantile(&result->scores[index], metric, 0.5) /
		score_quantile(ours, metric, 0.5);
	table_cell("%.2fx", ratio);
	return ratio;
}

/* @share is the part of the target that was reached. */
static const char *verdict(double share)
{
	if (isnan(share))
		return "n/a";
	return share >= 1 ? "yes" : share >= 0.95 ? "within 5%" : "NO";
}

static void print_target(const struct race *race, const struct result *result,
			 const struct goal *goal)
{
	const int rival = best_in_role(race, result, RIVAL, goal->metric);
	const int bare = best_in_role(race, result, BARE, goal->metric);
	double ratio;

	table_cell("%s%s", result->row->name, goal->label);
	table_cell("%s", rival < 0 ? "n/a" : race->contenders[rival].name);
	ratio = print_ratio(result, rival, goal->metric);
	table_cell(goal->factor ? "%dx" : "none", goal->factor);
	table_cell("%s", goal->factor ? verdict(ratio / goal->factor) : "");
	if (race->kernel_only)
		return;
	if (goal->level_with_bare) {
		table_cell("%s", verdict(print_ratio(result, bare, goal->metric)));
	} else {
		table_cell("%s", "");
		table_cell("%s", "");
	}
}

static void print_targets(const struct race *race, const struct result *results, int count)
{
	const char *headings[] = { "row",   "best peer", "ratio", "target",
				   "holds", "to libuv",	 "level", NULL };

	if (race->kernel_only)
		headings[5] = NULL;
	table_begin(headings, NAME_WIDTH, 9);
	for (int i = 0; i < count; i++)
		for (const struct goal *goal = results[i].row->goals; goal->label; goal++)
			print_target(race, &results[i], goal);
	table_end();
}

static bool count_race(const struct race *race, const struct sheet *sheet,
		       const struct counters *counters)
{
	bool passed = true;

	printf("%s.\nSystem calls / context switches per operation, of all threads:\n\n",
	       race->title);
	begin_contender_table(race, "row", 15);
	for (int row = 0; row < sheet->count; row++) {
		struct result *result = &sheet->results[row];

		passed &= count_row(race, result, counters);
		table_cell("%s", result->row->name);
		for (int i = 0; race->contenders[i].name; i++) {
			const double *figures = result->scores[i].counted.figures;

			if (result->scores[i].was_counted)
				table_cell("%.3f / %.3f", figures[SYSCALLS], figures[SWITCHES]);
			else if (chosen(options.peers, race->contenders[i].name))
				table_cell("n/a");
		}
	}
	table_end();
	return passed;
}

static bool time_race(const struct race *race, struct sheet *sheet)
{
	struct result *results;
	bool passed = true;
	int count = 0;

	for (const struct row *row = race->rows; row->name; row++)
		count += chosen(options.rows, row->name);
	if (!count)
		return true;
	if (race->kernel_only && !options.kernel) {
		printf("%s: needs the kernel engine.\n\n", race->title);
		return true;
	}

	results = allocate(count, sizeof(*results));
	count = 0;
	printf("%s:\n\n", race->title);
	begin_contender_table(race, "ns", 15);
	for (const struct row *row = race->rows; row->name; row++) {
		if (!chosen(options.rows, row->name))
			continue;
		results[count].row = row;
		passed &= time_row(race, &results[count]);
		print_times(race, &results[count++]);
	}
	table_end();
	print_targets(race, results, count);
	*sheet = (struct sheet){ results, count };
	return passed;
}

bool report_races(void)
{
	bool passed = true;

	for (int i = 0; i < RACES; i++)
		passed &= time_race(&races[i], &sheets[i]);
	return passed;
}

bool report_counts(void)
{
	struct counters counters;
	const int error = counters_open(&counters, 0);
	bool passed = true;

	verify(!error, "counting needs root and tracefs: %s", strerror(-error));
	for (int i = 0; i < RACES; i++)
		if (sheets[i].count)
			passed &= count_race(&races[i], &sheets[i], &counters);
	return passed;
}
