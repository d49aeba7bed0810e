// SPDX-License-Identifier: GPL-2.0
/* A queue's summary in /proc/PID/fdinfo. */
#include <linux/seq_file.h>
#include <linux/string_helpers.h>

#include "engine.h"

static const char *state_name(const struct msgqueue_status *status)
{
	if (status->state & MSGQUEUE_STATE_FINISHED)
		return "finished";
	if (status->state & MSGQUEUE_STATE_QUITTING)
		return "quitting";
	if (!(status->state & MSGQUEUE_STATE_STARTED))
		return "unstarted";
	if (!(status->state & MSGQUEUE_STATE_WAITING))
		return "running";
	if (status->next_due <= status->now)
		return "ready";
	return status->state & MSGQUEUE_STATE_HELD ? "held" : "waiting";
}

void msgq_show_fdinfo(struct seq_file *m, struct file *file)
{
	struct msgq_engine *engine = file->private_data;
	struct msgqueue_status status;

	if (!msgq_engine_is_ready(engine) || rt_mutex_lock_killable(&engine->lock))
		return;
	msgq_command_begin(&engine->queue, msgq_engine_clock(engine));
	msgq_status(&engine->queue, &status);
	msgq_command_end(&engine->queue);
	msgq_engine_unlock(engine);

	seq_printf(m, "queue:\t%llu\nname:\t", status.id);
	seq_escape_str(m, status.name, ESCAPE_OCTAL | ESCAPE_NAP | ESCAPE_APPEND, "\\");
	seq_printf(m, "\ntid:\t%d\n", status.tid);
	seq_printf(m, "state:\t%s\n", state_name(&status));
	seq_printf(m, "pending:\t%u\n", status.pending);
	seq_printf(m, "barriers:\t%u\n", status.barriers);
	seq_printf(m, "max_pending:\t%u\n", status.max_pending);
	seq_printf(m, "overdue_ns:\t%lld\n", max_t(s64, status.now - status.oldest, 0));
	seq_printf(m, "targets:\t%u\n", status.targets);
	seq_printf(m, "enqueued:\t%llu\n", status.enqueued);
	seq_printf(m, "dispatched:\t%llu\n", status.dispatched);
	seq_printf(m, "dropped:\t%llu\n", status.dropped);
	seq_printf(m, "refused_full:\t%llu\n", status.refused_full);
	seq_printf(m, "refused_quit:\t%llu\n", status.refused_quit);
	seq_printf(m, "commands:\t%llu\n", status.commands);
	seq_printf(m, "wakes:\t%llu\n", status.wakes);
	seq_printf(m, "memory:\t%llu\n", status.memory);
}
