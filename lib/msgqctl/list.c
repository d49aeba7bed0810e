// SPDX-License-Identifier: MIT
/* msgqctl list */
#include <err.h>

#include "describe.h"
#include "json.h"
#include "survey.h"
#include "text.h"

#define COLUMNS " %8s %9s\n"

static void print_table(const struct loopers *loopers, int64_t threshold)
{
	size_t i;

	print_identity_heading();
	printf(COLUMNS, "PENDING", "OVERDUE");
	for (i = 0; i < loopers->count; i++) {
		const struct looper *looper = &loopers->items[i];

		print_identity(looper, judge(looper, threshold));
		printf(COLUMNS, text("%u", looper_messages(looper)),
		       describe_wait(looper_overdue(looper)));
	}
	flush_output();
	if (loopers->denied)
		warnx("no permission to look into %u of the processes; root sees them all",
		      loopers->denied);
}

static void print_json(const struct loopers *loopers, int64_t threshold)
{
	json_t *array = PACK("[]");
	size_t i;

	for (i = 0; i < loopers->count; i++)
		push(array,
		     looper_to_json(&loopers->items[i], judge(&loopers->items[i], threshold)));
	emit(stdout, PACK("{so sI}", "loopers", array, "denied", INTEGER(loopers->denied)),
	     JSON_INDENT(2));
	putchar('\n');
}

enum exit_status command_list(const struct options *options)
{
	struct loopers loopers = survey(options, DETAIL_LEAST);

	(options->json ? print_json : print_table)(&loopers, options->threshold);
	loopers_close(&loopers);
	return EXIT_HEALTHY;
}
