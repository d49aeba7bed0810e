// SPDX-License-Identifier: MIT
#include <stdio.h>

#include "describe.h"
#include "symbols.h"
#include "text.h"

#define NAME_COLUMNS 15
#define IDENTITY "%7s %7s %s %s %-11s"

const char *describe_verdict(struct verdict verdict)
{
	return text("%s%s", state_name(verdict.state), verdict.stalled ? "!" : "");
}

const char *describe_looper(const struct looper *looper)
{
	const struct msgqueue_status *status = &looper->queue.status;

	return text("looper %s, thread %d of %s[%d]", quoted(status->name), status->tid,
		    escaped(looper->command), looper->pid);
}

const char *describe_handler(const char *name, uint32_t target)
{
	return name && *name ? quoted(name) : text("#%u", target);
}

const char *describe_message(uint64_t callback, int32_t what)
{
	return callback ? symbol_at(callback)->name : text("what=%d", what);
}

const char *describe_wait(int64_t wait)
{
	return wait < 0 ? "-" : duration(wait);
}

const char *run_kind_name(const struct msgqueue_run *run)
{
	switch (run->kind) {
	case MSGQUEUE_RUN_MESSAGE:
		return "message";
	case MSGQUEUE_RUN_IDLE:
		return "idle";
	case MSGQUEUE_RUN_FD:
		return "fd";
	case MSGQUEUE_RUN_FLUSH:
		return "flush";
	default:
		return "unknown";
	}
}

void print_identity_heading(void)
{
	printf(IDENTITY, "PID", "TID", padded("COMMAND", NAME_COLUMNS),
	       padded("LOOPER", NAME_COLUMNS), "STATE");
}

void print_identity(const struct looper *looper, struct verdict verdict)
{
	const struct msgqueue_status *status = &looper->queue.status;

	printf(IDENTITY, text("%d", looper->pid), text("%d", status->tid),
	       padded(escaped(looper->command), NAME_COLUMNS),
	       padded(*status->name ? escaped(status->name) : "-", NAME_COLUMNS),
	       describe_verdict(verdict));
}
