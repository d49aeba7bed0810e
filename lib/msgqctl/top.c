// SPDX-License-Identifier: MIT
/* msgqctl top */
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "describe.h"
#include "survey.h"
#include "text.h"

#define COLUMNS " %8s %8s %7s %7s %8s %8s %4s\n"
#define CLEAR_SCREEN "\033[H\033[J"

/* What is kept from one update to the next. A descriptor would keep the queue alive. */
struct reading {
	struct msgqueue_status status;
	int64_t cpu_time;
};

struct readings {
	struct reading *items;
	size_t count;
};

struct row {
	const struct looper *looper;
	struct verdict verdict;
	const struct reading *before; /* NULL for a new looper */
	double run_rate;
};

static struct readings take_readings(const struct loopers *loopers)
{
	struct readings readings = {};

	while (readings.count < loopers->count) {
		const struct looper *looper = &loopers->items[readings.count];

		*APPEND(readings.items, readings.count) =
			(struct reading){ looper->queue.status, looper->thread.cpu_time };
	}
	return readings;
}

static double per_second(const struct row *row, uint64_t increase)
{
	int64_t time = row->looper->queue.status.clock - row->before->status.clock;

	return (double)increase * SECOND / (double)MAX(time, 1);
}

static struct row make_row(const struct looper *looper, const struct readings *readings,
			   int64_t threshold)
{
	const struct msgqueue_status *now = &looper->queue.status;
	struct row row = { .looper = looper, .verdict = judge(looper, threshold) };
	size_t i;

	for (i = 0; i < readings->count && !row.before; i++) {
		if (readings->items[i].status.id == now->id)
			row.before = &readings->items[i];
	}
	if (row.before)
		row.run_rate = per_second(&row, now->dispatched - row.before->status.dispatched);
	return row;
}

/* Of the oldest due message, and of those in the journal that began since @from. */
static int64_t worst_lateness(const struct looper *looper, int64_t from)
{
	int64_t worst = looper_overdue(looper);
	const struct msgqueue_run *run;
	unsigned int back;

	for (back = 0; (run = looper_past_run(looper, back)) && run->start >= from; back++)
		worst = MAX(worst, looper_run_lateness(looper, run));
	return worst;
}

static const char *rate(const struct row *row, uint64_t increase)
{
	return text("%.0f", per_second(row, increase));
}

static void print_row(const struct row *row)
{
	const struct looper *looper = row->looper;
	const struct msgqueue_status *now = &looper->queue.status, *then;
	const char *pending = text("%u", looper_messages(looper));
	int64_t cpu_time;

	print_identity(looper, row->verdict);
	if (!row->before) {
		printf(COLUMNS, "-", "-", "-", "-", pending, describe_wait(looper_overdue(looper)),
		       "-");
		return;
	}
	then = &row->before->status;
	cpu_time = since(row->before->cpu_time, looper->thread.cpu_time);
	printf(COLUMNS, rate(row, now->enqueued - then->enqueued), text("%.0f", row->run_rate),
	       rate(row, now->dropped - then->dropped),
	       rate(row, now->refused_full + now->refused_quit - then->refused_full -
				 then->refused_quit),
	       pending, describe_wait(worst_lateness(looper, then->clock)),
	       text("%.0f", MIN(100 * per_second(row, cpu_time) / SECOND, 100)));
}

static int by_urgency(const void *first, const void *second)
{
	const struct row *a = first, *b = second;

	return COMPARE(b->verdict.stalled, a->verdict.stalled) ?:
		       COMPARE(b->run_rate, a->run_rate)       ?:
								 COMPARE(a->looper, b->looper);
}

/* Returns how many rows fit below the headings. */
static size_t begin_screen(bool first)
{
	struct winsize window;

	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window)) {
		fputs(first ? "" : "\n", stdout);
		return SIZE_MAX;
	}
	fputs(CLEAR_SCREEN, stdout);
	return window.ws_row > 3 ? window.ws_row - 3U : SIZE_MAX;
}

static void print_update(const struct loopers *loopers, const struct readings *readings,
			 int64_t threshold, bool first)
{
	struct row *rows = allocated(calloc(loopers->count + 1, sizeof(*rows)));
	size_t room = begin_screen(first), stalled = 0, i;

	for (i = 0; i < loopers->count; i++) {
		rows[i] = make_row(&loopers->items[i], readings, threshold);
		stalled += rows[i].verdict.stalled;
	}
	qsort(rows, loopers->count, sizeof(*rows), by_urgency);

	printf("%s, %zu stalled", counted(loopers->count, "looper"), stalled);
	if (loopers->denied)
		printf("; no permission to look into %u of the processes", loopers->denied);
	putchar('\n');
	print_identity_heading();
	printf(COLUMNS, "SENT/s", "RUN/s", "DROP/s", "FAIL/s", "PENDING", "LATE", "CPU%");
	for (i = 0; i < MIN(loopers->count, room); i++)
		print_row(&rows[i]);
	flush_output();
	free(rows);
}

enum exit_status command_top(const struct options *options)
{
	struct loopers loopers = discover(options->pid);
	unsigned int updates;

	for (updates = 0; !options->count || updates < options->count; updates++) {
		struct readings readings = take_readings(&loopers);

		loopers_close(&loopers);
		text_release();
		sleep_for(options->interval);
		loopers = survey(options, DETAIL_LEAST);
		print_update(&loopers, &readings, options->threshold, !updates);
		free(readings.items);
	}
	loopers_close(&loopers);
	return EXIT_HEALTHY;
}
