/* SPDX-License-Identifier: MIT */
/* One looper of another process, as it was at the latest look. */
#ifndef MSGQCTL_LOOPER_H
#define MSGQCTL_LOOPER_H

#include "../snapshot.h"
#include "procfs.h"

struct looper {
	pid_t pid;
	char command[64];
	int fd; /* msgqctl's copy */
	int owner_fd;

	/* Its entries are there only if has_entries is set; its targets always are. */
	struct msgq_snapshot queue;
	bool has_entries;
	struct msgqueue_journal journal;
	bool has_journal;
	struct thread thread;

	/* Between the last two looks, if they were far enough apart to tell. */
	struct {
		int64_t time;
		int64_t cpu_time;
		uint64_t enqueued, dispatched;
		bool always_runnable;
	} watched;
};

/*
 * Returns 0 or -errno. Copying the entries holds up the queue's own commands for a
 * time in proportion to their number.
 */
int looper_look(struct looper *looper, bool with_entries);
void looper_close(struct looper *looper);

static inline bool looper_is(const struct looper *looper, uint32_t state)
{
	return looper->queue.status.state & state;
}

/* The kernel counts barriers among what is pending. */
static inline uint32_t looper_messages(const struct looper *looper)
{
	return looper->queue.status.pending - looper->queue.status.barriers;
}

/* How many callbacks the journal tells of. */
unsigned int looper_past_runs(const struct looper *looper);
/* The callback that began @back callbacks before the latest, or NULL. */
const struct msgqueue_run *looper_past_run(const struct looper *looper, unsigned int back);

/* The callback in progress. Without a journal, the last thing that NEXT handed out. */
bool looper_current_run(const struct looper *looper, struct msgqueue_run *run);

/* How long after its time a message began, or -1 if that is not known. */
int64_t looper_run_lateness(const struct looper *looper, const struct msgqueue_run *run);
/* How long ago a callback began. */
int64_t looper_run_age(const struct looper *looper, const struct msgqueue_run *run);

/* The time since the loop last asked for a message or began a callback. */
int64_t looper_silence(const struct looper *looper);

/* How long the oldest due message has waited, or -1 if none is due. */
int64_t looper_overdue(const struct looper *looper);
/* The same, for the messages that no barrier holds. */
int64_t looper_lateness(const struct looper *looper);

/* The first barrier among the entries, or NULL. */
const struct msgqueue_entry *looper_barrier(const struct looper *looper);

static inline bool entry_is_barrier(const struct msgqueue_entry *entry)
{
	return entry->msg.flags & MSGQUEUE_MSG_BARRIER;
}

static inline bool entry_is_held(const struct msgqueue_entry *entry,
				 const struct msgqueue_entry *barrier)
{
	return barrier && entry > barrier && !entry_is_barrier(entry) &&
	       !(entry->msg.flags & MSGQUEUE_MSG_ASYNC);
}

/* The handler's name, or NULL if the handler is gone. */
const char *looper_handler(const struct looper *looper, uint32_t target);

#endif
