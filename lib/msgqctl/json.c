// SPDX-License-Identifier: MIT
#include <err.h>
#include <inttypes.h>

#include "describe.h"
#include "json.h"
#include "text.h"

void put(json_t *object, const char *key, json_t *value)
{
	if (json_object_set_new(object, key, value))
		allocated(NULL);
}

void push(json_t *array, json_t *value)
{
	if (json_array_append_new(array, value))
		allocated(NULL);
}

void emit(FILE *out, json_t *value, size_t flags)
{
	if (json_dumpf(value, out, flags))
		err(EXIT_TROUBLE, "cannot write the output");
	json_decref(value);
}

json_t *address_to_json(uint64_t address)
{
	return PACK("s", text("0x%" PRIx64, address));
}

/* Null if @wait is negative. */
static json_t *wait_to_json(int64_t wait)
{
	return wait < 0 ? json_null() : PACK("I", INTEGER(wait));
}

static json_t *symbol_to_json(const struct symbol *symbol)
{
	json_t *json = PACK("{ss so ss* ss* ss*}", "name", symbol->name, "address",
			    address_to_json(symbol->address), "function", symbol->function,
			    "module", symbol->module, "file", symbol->file);

	if (symbol->module)
		put(json, "offset", address_to_json(symbol->offset));
	if (symbol->file)
		put(json, "line", json_integer(symbol->line));
	return json;
}

json_t *callback_to_json(uint64_t callback)
{
	return callback ? symbol_to_json(symbol_at(callback)) : json_null();
}

json_t *handler_to_json(const struct looper *looper, uint32_t target)
{
	const char *name = looper_handler(looper, target);

	return PACK("{sI ss?}", "id", INTEGER(target), "name", name ? escaped(name) : NULL);
}

json_t *run_to_json(const struct looper *looper, const struct msgqueue_run *run)
{
	json_t *json = PACK("{ss so sI}", "kind", run_kind_name(run), "callback",
			    callback_to_json(run->function), "age_ns",
			    INTEGER(looper_run_age(looper, run)));

	if (run->function || run->kind == MSGQUEUE_RUN_MESSAGE)
		put(json, "handler", handler_to_json(looper, run->target));
	if (run->kind == MSGQUEUE_RUN_FD)
		put(json, "fd", json_integer(run->what));
	if (run->kind == MSGQUEUE_RUN_MESSAGE) {
		put(json, "what", json_integer(run->what));
		put(json, "late_ns", wait_to_json(looper_run_lateness(looper, run)));
	}
	return json;
}

json_t *barrier_to_json(const struct looper *looper, const struct msgqueue_entry *barrier)
{
	const struct msgqueue_msg *msg = &barrier->msg;
	pid_t tid = procfs_outer_tid(looper->pid, msg->arg1);

	return PACK("{ss sI so so so sI}", "kind", "barrier", "token", INTEGER(msg->token),
		    "handler", handler_to_json(looper, msg->target), "tid",
		    tid ? json_integer(tid) : json_null(), "site",
		    msg->callback ? symbol_to_json(symbol_calling(msg->callback)) : json_null(),
		    "age_ns", INTEGER(since(msg->when, looper->queue.status.now)));
}

json_t *looper_to_json(const struct looper *looper, struct verdict verdict)
{
	const struct msgqueue_status *status = &looper->queue.status;
	json_t *json = PACK("{si si ss ss sI si ss sb}", "pid", looper->pid, "tid", status->tid,
			    "command", escaped(looper->command), "name", escaped(status->name),
			    "queue", INTEGER(status->id), "fd", looper->owner_fd, "state",
			    state_name(verdict.state), "stalled", verdict.stalled);

	put(json, "pending", json_integer(looper_messages(looper)));
	put(json, "barriers", json_integer(status->barriers));
	put(json, "max_pending", json_integer(status->max_pending));
	put(json, "overdue_ns", wait_to_json(looper_overdue(looper)));
	put(json, "enqueued", json_integer(status->enqueued));
	put(json, "dispatched", json_integer(status->dispatched));
	put(json, "dropped", json_integer(status->dropped));
	put(json, "refused_full", json_integer(status->refused_full));
	put(json, "refused_quit", json_integer(status->refused_quit));
	return json;
}
