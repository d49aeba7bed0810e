// SPDX-License-Identifier: MIT
/* msgqctl why */
#include <stdlib.h>

#include "describe.h"
#include "explain.h"
#include "json.h"
#include "survey.h"
#include "text.h"

static void print_explanation(const struct looper *looper, struct verdict verdict,
			      const struct explanation *why)
{
	size_t i;

	puts(describe_looper(looper));
	print_paragraph(verdict.stalled ? "STALLED" : "ok", why->summary);
	for (i = 0; i < why->nr_evidence; i++)
		print_paragraph(i ? "" : "evidence", why->evidence[i]);
	if (why->advice)
		print_paragraph("check", why->advice);
}

static json_t *census_to_json(const struct looper *looper, const struct census *census)
{
	json_t *kinds = PACK("[]");
	unsigned int i;

	for (i = 0; i < census->nr_kinds; i++) {
		const struct kind *kind = &census->kinds[i];

		push(kinds, PACK("{sI so so so}", "count", INTEGER(kind->count), "handler",
				 handler_to_json(looper, kind->target), "callback",
				 callback_to_json(kind->callback), "what",
				 kind->callback ? json_null() : json_integer(kind->what)));
	}
	return PACK("{sI so}", "count", INTEGER(census->total), "commonest", kinds);
}

static json_t *explanation_to_json(const struct looper *looper, struct verdict verdict,
				   const struct explanation *why)
{
	const struct msgqueue_entry *barrier = looper_barrier(looper);
	json_t *json = looper_to_json(looper, verdict), *evidence = PACK("[]");
	struct msgqueue_run run;
	size_t i;

	for (i = 0; i < why->nr_evidence; i++)
		push(evidence, json_string(why->evidence[i]));
	put(json, "summary", json_string(why->summary));
	put(json, "evidence", evidence);
	put(json, "check", PACK("s?", why->advice));
	if (looper_current_run(looper, &run))
		put(json, "running", run_to_json(looper, &run));
	if (barrier)
		put(json, "barrier", barrier_to_json(looper, barrier));
	if (why->census.total)
		put(json, "messages", census_to_json(looper, &why->census));
	return json;
}

enum exit_status command_why(const struct options *options)
{
	struct loopers loopers = survey(options, DETAIL_CULPRITS);
	json_t *array = options->json ? PACK("[]") : NULL;
	bool stalled = false;
	size_t i;

	symbols_open(options->pid);
	for (i = 0; i < loopers.count; i++) {
		const struct looper *looper = &loopers.items[i];
		struct verdict verdict = judge(looper, options->threshold);
		struct explanation why = explain(looper, verdict);

		if (array) {
			push(array, explanation_to_json(looper, verdict, &why));
		} else {
			fputs(i ? "\n" : "", stdout);
			print_explanation(looper, verdict, &why);
		}
		stalled |= verdict.stalled;
		free(why.evidence);
	}
	if (array) {
		emit(stdout, PACK("{sb so}", "stalled", stalled, "loopers", array), JSON_INDENT(2));
		putchar('\n');
	}
	loopers_close(&loopers);
	return stalled ? EXIT_STALLED : EXIT_HEALTHY;
}
