// SPDX-License-Identifier: GPL-2.0
/* Running the rounds of one row. */
#include "score.h"
#include "stats.h"

#define LIMIT_SLICES 8
#define NO_LIMIT MSGQ_SEC(3600)

double score_quantile(const struct score *score, enum metric metric, double fraction)
{
	double samples[MAX_ROUNDS];

	for (int i = 0; i < score->count; i++)
		samples[i] = score->rounds[i].figures[metric];
	return quantile(samples, score->count, fraction);
}

int best_in_role(const struct race *race, const struct result *result, enum role role,
		 enum metric metric)
{
	const struct score *scores = result->scores;
	int best = -1;

	for (int i = 0; race->contenders[i].name; i++) {
		if (race->contenders[i].role != role || !scores[i].count || scores[i].failed)
			continue;
		if (best < 0 || score_quantile(&scores[i], metric, 0.5) <
					score_quantile(&scores[best], metric, 0.5))
			best = i;
	}
	return best;
}

static bool takes_part(const struct race *race, const struct result *result, int index)
{
	const struct contender *contender = &race->contenders[index];
	const struct score *score = &result->scores[index];

	return contender->name && chosen(options.peers, contender->name) && !score->failed &&
	       !score->retired && !(contender->role == BARE && result->row->foreign_timers);
}

static void run_trial(const struct race *race, struct result *result, int index, int round,
		      const struct counters *counters)
{
	const struct contender *contender = &race->contenders[index];
	const int64_t slice = options.slice * (1 + result->row->extra_slices);
	const bool limited = contender->role != OURS && (counters || !race->unlimited);
	struct score *score = &result->scores[index];

	trial = (struct trial){
		.ops = contender->ops,
		.channel = contender->channel,
		.counters = counters,
		.shape = result->row->shape,
		.seed = (round + 1) * UINT64_C(0x9e3779b97f4a7c15),
		.slice = slice,
		.limit = limited ? LIMIT_SLICES * slice : NO_LIMIT,
	};
	if (!run_isolated(result->row->workload, &trial.outcome, sizeof(trial.outcome))) {
		warnx("%s failed in %s", contender->name, result->row->name);
		score->failed = true;
	} else if (counters) {
		score->counted = trial.outcome;
		score->was_counted = true;
	} else {
		score->rounds[score->count++] = trial.outcome;
		score->cut_short |= trial.outcome.cut_short;
		score->slow = trial.outcome.overran || trial.outcome.cut_short;
	}
}

/* A rival that takes long, and has never come near the best one, is not run again. */
static void retire_stragglers(const struct race *race, struct result *result)
{
	const enum metric metric = result->row->goals[0].metric;
	const int best = best_in_role(race, result, RIVAL, metric);

	for (int i = 0; best >= 0 && race->contenders[i].name; i++) {
		struct score *score = &result->scores[i];

		if (race->contenders[i].role == RIVAL && score->slow &&
		    score_quantile(score, metric, 0) >
			    3 * score_quantile(&result->scores[best], metric, 0.5))
			score->retired = true;
	}
}

static bool none_failed(const struct result *result)
{
	for (int i = 0; i < MAX_CONTENDERS; i++)
		if (result->scores[i].failed)
			return false;
	return true;
}

bool count_row(const struct race *race, struct result *result, const struct counters *counters)
{
	for (int i = 0; i < MAX_CONTENDERS; i++)
		if (takes_part(race, result, i))
			run_trial(race, result, i, 0, counters);
	return none_failed(result);
}

bool time_row(const struct race *race, struct result *result)
{
	for (int round = 0; round < options.rounds; round++) {
		for (int turn = 0; turn < MAX_CONTENDERS; turn++) {
			const int index = (round + turn) % MAX_CONTENDERS;

			if (takes_part(race, result, index))
				run_trial(race, result, index, round, NULL);
		}
		retire_stragglers(race, result);
	}
	return none_failed(result);
}
