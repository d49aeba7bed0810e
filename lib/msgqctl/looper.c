// SPDX-License-Identifier: MIT
#include <errno.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/uio.h>
#include <unistd.h>

#include "looper.h"

struct source {
	int fd;
	uint32_t *pending;
};

static int dump_all(const void *context, struct msgqueue_dump *arg)
{
	const struct source *source = context;

	if (ioctl(source->fd, MSGQUEUE_IOC_DUMP, arg))
		return -errno;
	*source->pending = arg->status.pending;
	return 0;
}

/* Passes the queue off as empty, so that the snapshot makes no room for its entries. */
static int dump_summary(const void *context, struct msgqueue_dump *arg)
{
	int err;

	arg->max_entries = 0;
	err = dump_all(context, arg);
	arg->status.pending = 0;
	return err;
}

static bool read_journal(struct looper *looper)
{
	const struct iovec to = { &looper->journal, sizeof(looper->journal) };
	const struct iovec from = { (void *)(uintptr_t)looper->queue.status.journal, to.iov_len };

	return from.iov_base &&
	       process_vm_readv(looper->pid, &to, 1, &from, 1, 0) == (ssize_t)to.iov_len &&
	       !looper->journal.reserved;
}

static bool has_real_due_time(const struct looper *looper, const struct msgqueue_run *run)
{
	return run->kind == MSGQUEUE_RUN_MESSAGE && run->when > 0 &&
	       !looper_is(looper, MSGQUEUE_STATE_MANUAL_CLOCK);
}

static unsigned int run_slot(const struct looper *looper, unsigned int back)
{
	return (looper->journal.count - 1 - back) % MSGQUEUE_JOURNAL_RUNS;
}

/*
 * The journal's clock is coarse, but no callback starts before its due time or before
 * the one ahead of it. One that resumes after a nested loop keeps its first start.
 */
static void sharpen_starts(struct looper *looper)
{
	unsigned int back = looper_past_runs(looper);
	int64_t latest_stamp = 0, latest_start = 0;

	while (back--) {
		struct msgqueue_run *run = &looper->journal.runs[run_slot(looper, back)];
		int64_t stamp = run->start;

		if (has_real_due_time(looper, run))
			run->start = MAX(run->start, run->when);
		if (stamp < latest_stamp)
			continue;
		run->start = MAX(run->start, latest_start);
		latest_start = run->start;
		latest_stamp = stamp;
	}
}

int looper_look(struct looper *looper, bool with_entries)
{
	uint32_t pending;
	const struct source source = { looper->fd, &pending };
	int err;

	msgq_snapshot_free(&looper->queue);
	err = msgq_snapshot_take(&looper->queue, with_entries ? dump_all : dump_summary, &source);
	if (err)
		return err;
	looper->queue.status.pending = pending;
	looper->has_entries = with_entries;
	looper->has_journal = read_journal(looper);
	sharpen_starts(looper);
	looper->thread = procfs_thread(looper->pid, looper->queue.status.tid);
	return 0;
}

void looper_close(struct looper *looper)
{
	msgq_snapshot_free(&looper->queue);
	close(looper->fd);
}

unsigned int looper_past_runs(const struct looper *looper)
{
	/* The oldest slot may be half overwritten. */
	return looper->has_journal ? MIN(looper->journal.count, MSGQUEUE_JOURNAL_RUNS - 1) : 0;
}

const struct msgqueue_run *looper_past_run(const struct looper *looper, unsigned int back)
{
	if (back >= looper_past_runs(looper))
		return NULL;
	return &looper->journal.runs[run_slot(looper, back)];
}

static bool infer_run(const struct looper *looper, struct msgqueue_run *run)
{
	const struct msgqueue_status *status = &looper->queue.status;

	*run = (struct msgqueue_run){ .start = status->last_next, .kind = MSGQUEUE_RUN_IDLE };
	if (status->last_got == MSGQUEUE_GOT_MESSAGE) {
		run->kind = MSGQUEUE_RUN_MESSAGE;
		run->when = status->last_msg.when;
		run->function = status->last_msg.callback;
		run->target = status->last_msg.target;
		run->what = status->last_msg.what;
	} else if (status->last_got != MSGQUEUE_GOT_IDLE) {
		return false;
	}
	/* A thread that was free to poll is presumed asleep, unless it has reason to wake. */
	return !looper_is(looper, MSGQUEUE_STATE_WAITING) ||
	       (status->next_due <= status->now && looper_lateness(looper) > 100 * MSEC);
}

bool looper_current_run(const struct looper *looper, struct msgqueue_run *run)
{
	const struct msgqueue_run *latest = looper_past_run(looper, 0);

	if (!looper->has_journal)
		return infer_run(looper, run);
	if (!latest || looper->journal.at != MSGQUEUE_AT_CALLBACK)
		return false;
	*run = *latest;
	return true;
}

int64_t looper_run_lateness(const struct looper *looper, const struct msgqueue_run *run)
{
	return has_real_due_time(looper, run) ? since(run->when, run->start) : -1;
}

int64_t looper_run_age(const struct looper *looper, const struct msgqueue_run *run)
{
	return since(run->start, looper->queue.status.clock);
}

int64_t looper_silence(const struct looper *looper)
{
	const struct msgqueue_run *latest = looper_past_run(looper, 0);
	int64_t silence = since(looper->queue.status.last_next, looper->queue.status.clock);

	return latest ? MIN(silence, looper_run_age(looper, latest)) : silence;
}

/* A message sent to the front has no time, but has waited at most since the loop last moved. */
static int64_t waited(const struct looper *looper, int64_t when)
{
	int64_t now = looper->queue.status.now;

	if (when > now)
		return -1;
	return when ? now - when : looper_silence(looper);
}

/* Looks past the messages at the front, which would hide how long the others have waited. */
static int64_t longest_wait(const struct looper *looper, int64_t first, bool count_held)
{
	const struct msgqueue_entry *barrier = count_held ? NULL : looper_barrier(looper);
	int64_t wait = waited(looper, first);
	uint32_t i;

	for (i = 0; !first && looper->has_entries && i < looper->queue.status.pending; i++) {
		const struct msgqueue_entry *entry = &looper->queue.entries[i];

		if (entry->msg.when && !entry_is_barrier(entry) && !entry_is_held(entry, barrier))
			return MAX(wait, waited(looper, entry->msg.when));
	}
	return wait;
}

int64_t looper_overdue(const struct looper *looper)
{
	return longest_wait(looper, looper->queue.status.oldest, true);
}

int64_t looper_lateness(const struct looper *looper)
{
	return longest_wait(looper, looper->queue.status.next_due, false);
}

const struct msgqueue_entry *looper_barrier(const struct looper *looper)
{
	const struct msgq_snapshot *queue = &looper->queue;
	uint32_t i;

	if (!looper->has_entries || !queue->status.barriers)
		return NULL;
	for (i = 0; i < queue->status.pending; i++) {
		if (entry_is_barrier(&queue->entries[i]))
			return &queue->entries[i];
	}
	return NULL;
}

const char *looper_handler(const struct looper *looper, uint32_t target)
{
	return msgq_snapshot_target_name(&looper->queue, target);
}
