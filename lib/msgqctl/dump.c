// SPDX-License-Identifier: MIT
/* msgqctl dump */
#include "describe.h"
#include "json.h"
#include "survey.h"
#include "text.h"

#define HANDLER_COLUMNS 16

/* The order in which a queue would run: what passes the first barrier, and then the rest. */
struct selection {
	const struct msgqueue_entry *next, *end, *barrier;
	bool past_barrier;
	uint32_t left;
	uint32_t omitted;
};

static struct selection select_entries(const struct looper *looper, unsigned int limit)
{
	uint32_t pending = looper->queue.status.pending;
	uint32_t shown = limit && limit < pending ? limit : pending;

	return (struct selection){
		.next = looper->queue.entries,
		.end = looper->queue.entries + pending,
		.barrier = looper_barrier(looper),
		.left = shown,
		.omitted = pending - shown,
	};
}

static const struct msgqueue_entry *select_next(struct selection *selection)
{
	while (selection->left) {
		const struct msgqueue_entry *entry;

		if (selection->next == selection->end) {
			if (!selection->barrier)
				break;
			selection->next = selection->barrier;
			selection->past_barrier = true;
		}
		entry = selection->next++;
		if ((entry_is_barrier(entry) || entry_is_held(entry, selection->barrier)) ==
		    selection->past_barrier) {
			selection->left--;
			return entry;
		}
	}
	return NULL;
}

static const char *due(int64_t when, int64_t now)
{
	if (!when)
		return "front";
	if (when == MSGQUEUE_FOREVER)
		return "never";
	return when > now ? text("in %s", duration(when - now)) :
			    text("%s ago", duration(now - when));
}

static const char *handler_column(const struct looper *looper, uint32_t target)
{
	return padded(describe_handler(looper_handler(looper, target), target), HANDLER_COLUMNS);
}

static void print_message(const struct msgqueue_entry *entry, bool held)
{
	const struct msgqueue_msg *msg = &entry->msg;

	fputs(describe_message(msg->callback, msg->what), stdout);
	if (msg->callback && msg->what)
		printf(" what=%d", msg->what);
	if (msg->arg1 || msg->arg2)
		printf(" args=%d,%d", msg->arg1, msg->arg2);
	if (msg->data)
		printf(" data=%#llx", msg->data);
	if (msg->token)
		printf(" token=%#llx", msg->token);
	if (entry->period)
		printf(" [every %s]", duration(entry->period));
	if (msg->flags & MSGQUEUE_MSG_ASYNC)
		fputs(" [async]", stdout);
	if (msg->flags & MSGQUEUE_MSG_REMOTE)
		fputs(" [remote]", stdout);
	if (held)
		fputs(" [held]", stdout);
}

static void print_queue(const struct looper *looper, unsigned int limit)
{
	struct selection selection = select_entries(looper, limit);
	const struct msgqueue_entry *entry;

	if (!selection.left) {
		puts("\nNothing is pending.");
		return;
	}
	printf("\nPending, in the order of running:\n%13s  %-*s MESSAGE\n", "DUE", HANDLER_COLUMNS,
	       "HANDLER");
	while ((entry = select_next(&selection))) {
		const struct msgqueue_msg *msg = &entry->msg;

		printf("%13s  %s ", due(msg->when, looper->queue.status.now),
		       handler_column(looper, msg->target));
		if (!entry_is_barrier(entry))
			print_message(entry, selection.past_barrier);
		else if (msg->callback)
			printf("BARRIER %llu from %s", msg->token,
			       symbol_with_source(symbol_calling(msg->callback)));
		else
			printf("BARRIER %llu", msg->token);
		putchar('\n');
		text_release();
	}
	if (selection.omitted)
		printf("... and %u more; --limit=0 shows all.\n", selection.omitted);
}

static void print_runs(const struct looper *looper)
{
	unsigned int back = looper_past_runs(looper);

	if (!back) {
		puts(looper->has_journal ? "\nNo callback has run." :
					   "\nThe program keeps no journal of its callbacks.");
		return;
	}
	printf("\nLatest callbacks, oldest first:\n%13s %9s  %-*s CALLBACK\n", "BEGAN", "LATE",
	       HANDLER_COLUMNS, "HANDLER");
	while (back--) {
		const struct msgqueue_run *run = looper_past_run(looper, back);

		printf("%9s ago %9s  %s %s", duration(looper_run_age(looper, run)),
		       describe_wait(looper_run_lateness(looper, run)),
		       handler_column(looper, run->target),
		       describe_message(run->function, run->what));
		if (run->kind == MSGQUEUE_RUN_FD)
			printf(" [fd %d]", run->what);
		else if (run->kind != MSGQUEUE_RUN_MESSAGE)
			printf(" [%s]", run_kind_name(run));
		else if (run->function && run->what)
			printf(" what=%d", run->what);
		puts(!back && looper->journal.at == MSGQUEUE_AT_CALLBACK ? " [running]" : "");
	}
}

static void print_text(const struct looper *looper, const struct options *options)
{
	printf("%s: %s\n", describe_looper(looper),
	       describe_verdict(judge(looper, options->threshold)));
	print_queue(looper, options->limit);
	print_runs(looper);
}

static json_t *message_to_json(const struct looper *looper, const struct msgqueue_entry *entry,
			       bool held)
{
	const struct msgqueue_msg *msg = &entry->msg;
	bool timed = msg->when && msg->when != MSGQUEUE_FOREVER;

	return PACK("{ss so so si si si si so so so sI sb sb sb sb}", "kind", "message", "handler",
		    handler_to_json(looper, msg->target), "callback",
		    callback_to_json(msg->callback), "what", msg->what, "arg1", msg->arg1, "arg2",
		    msg->arg2, "source", msg->source, "data", address_to_json(msg->data), "token",
		    address_to_json(msg->token), "due_in_ns",
		    timed ? json_integer(msg->when - looper->queue.status.now) : json_null(),
		    "period_ns", INTEGER(entry->period), "front", !msg->when, "async",
		    msg->flags & MSGQUEUE_MSG_ASYNC, "remote", msg->flags & MSGQUEUE_MSG_REMOTE,
		    "held", held);
}

/* The entries go out one by one, since a million of them as a tree would take gigabytes. */
static void print_json(const struct looper *looper, const struct options *options)
{
	struct selection selection = select_entries(looper, options->limit);
	json_t *json = looper_to_json(looper, judge(looper, options->threshold));
	unsigned int back = looper_past_runs(looper);
	const struct msgqueue_entry *entry;
	const char *separator = "\n";
	json_t *runs = PACK("[]");

	while (back--)
		push(runs, run_to_json(looper, looper_past_run(looper, back)));
	put(json, "recent", runs);
	put(json, "omitted", json_integer(selection.omitted));
	putchar('{');
	emit(stdout, json, JSON_EMBED);

	fputs(", \"entries\": [", stdout);
	while ((entry = select_next(&selection))) {
		fputs(separator, stdout);
		separator = ",\n";
		emit(stdout,
		     entry_is_barrier(entry) ?
			     barrier_to_json(looper, entry) :
			     message_to_json(looper, entry, selection.past_barrier),
		     0);
		text_release();
	}
	fputs("]}", stdout);
}

enum exit_status command_dump(const struct options *options)
{
	struct loopers loopers = survey(options, DETAIL_ALL);
	size_t i;

	symbols_open(options->pid);
	if (options->json)
		puts("{\"loopers\": [");
	for (i = 0; i < loopers.count; i++) {
		if (i)
			puts(options->json ? "," : "");
		(options->json ? print_json : print_text)(&loopers.items[i], options);
	}
	if (options->json)
		puts("]}");
	loopers_close(&loopers);
	return EXIT_HEALTHY;
}
