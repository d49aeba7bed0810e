// SPDX-License-Identifier: MIT
/* A looper's queue as text. */
#include "handler.h"
#include "snapshot.h"

static int dump_looper(const void *looper, struct msgqueue_dump *arg)
{
	return msgq_looper_command(looper, MSGQUEUE_IOC_DUMP, arg);
}

/* UTF-8 passes, but for the C1 controls, which a terminal would act on. */
static void print_name(FILE *out, const char *name)
{
	const unsigned char *c;

	fputc('"', out);
	for (c = (const unsigned char *)name; *c; c++) {
		bool c1 = (*c == 0xc2 && c[1] < 0xa0) ||
			  (*c >= 0x80 && *c < 0xa0 &&
			   ((const char *)c == name || c[-1] < 0x80 || c[-1] == 0xc2));

		if (*c < ' ' || *c == 0x7f || *c == '"' || *c == '\\' || c1)
			fprintf(out, "\\x%02x", *c);
		else
			fputc(*c, out);
	}
	fputc('"', out);
}

static void print_time(FILE *out, s64 when, s64 now)
{
	if (!when)
		fputs("  front", out);
	else if (when == MSGQUEUE_FOREVER)
		fputs("  never", out);
	else
		fprintf(out, "  %+.3fms", (double)(when - now) / MSGQ_MS(1));
}

static void print_message(FILE *out, const struct msgqueue_entry *entry)
{
	const struct msgqueue_msg *msg = &entry->msg;

	if (msg->callback)
		fprintf(out, " callback=%#llx", (unsigned long long)msg->callback);
	if (msg->what || !msg->callback)
		fprintf(out, " what=%d", msg->what);
	if (msg->arg1)
		fprintf(out, " arg1=%d", msg->arg1);
	if (msg->arg2)
		fprintf(out, " arg2=%d", msg->arg2);
	if (msg->data)
		fprintf(out, " data=%#llx", (unsigned long long)msg->data);
	if (msg->token)
		fprintf(out, " token=%#llx", (unsigned long long)msg->token);
	if (entry->period)
		fprintf(out, " period=%.3fms", (double)entry->period / MSGQ_MS(1));
	if (msg->flags & MSGQUEUE_MSG_ASYNC)
		fputs(" async", out);
	if (msg->flags & MSGQUEUE_MSG_REMOTE)
		fputs(" remote", out);
}

static void print_entry(FILE *out, const struct msgq_snapshot *snapshot,
			const struct msgqueue_entry *entry)
{
	print_time(out, entry->msg.when, snapshot->status.now);
	if (entry->msg.flags & MSGQUEUE_MSG_BARRIER)
		fprintf(out, " barrier=%llu", (unsigned long long)entry->msg.token);
	else
		print_message(out, entry);
	fputs(" handler=", out);
	print_name(out, msgq_snapshot_target_name(snapshot, entry->msg.target));
	fputc('\n', out);
}

static int print_queue(FILE *out, const struct msgq_looper *looper, const struct msgq_handler *only)
{
	struct msgq_snapshot snapshot;
	const struct msgqueue_status *status = &snapshot.status;
	int err = out ? msgq_snapshot_take(&snapshot, dump_looper, looper) : -EINVAL;
	u32 i;

	if (err)
		return err;
	fputs("looper ", out);
	print_name(out, status->name);
	fputc('\n', out);
	for (i = 0; i < status->pending; i++) {
		if (!only || snapshot.entries[i].msg.target == only->id)
			print_entry(out, &snapshot, &snapshot.entries[i]);
	}
	fprintf(out, "total=%u polling=%d quitting=%d\n", status->pending,
		msgq_looper_is_polling(looper), !!(status->state & MSGQUEUE_STATE_QUITTING));
	msgq_snapshot_free(&snapshot);
	return fflush(out) || ferror(out) ? -EIO : 0;
}

int msgq_looper_dump(struct msgq_looper *looper, FILE *out)
{
	return msgq_looper_check(looper) ?: print_queue(out, looper, NULL);
}

int msgq_handler_dump(struct msgq_handler *handler, FILE *out)
{
	return msgq_handler_check(handler) ?: print_queue(out, handler->looper, handler);
}
