/* SPDX-License-Identifier: MIT */
/* What a trace has gathered: events, and the names that they need. */
#ifndef MSGQCTL_RECORDING_H
#define MSGQCTL_RECORDING_H

#include <linux/msgqueue.h>

#include "msgqctl.h"

enum event_type {
	EVENT_ENQUEUE,
	EVENT_DISPATCH,
	EVENT_DROP,
	EVENT_BARRIER,
	EVENT_QUIT,
	EVENT_REST,
	EVENT_WAKE,
	EVENT_TYPES
};

/* A field is 0 where the tracepoint has no such thing. */
struct event {
	int64_t time;
	uint64_t queue;
	int64_t key; /* a message's seq, or a barrier's token */
	uint64_t address; /* a message's callback, or a barrier's site */
	uint32_t target;
	int32_t what;
	uint32_t detail; /* the tracepoint's flags, posted, how or timer */
	uint32_t pending;
	pid_t tid;
	enum event_type type;
};

struct recorded_queue {
	uint64_t id;
	char name[MSGQUEUE_NAME_SIZE];
	pid_t tid;
	uint32_t first_pending;
	int64_t first_seen;
	int64_t caught_up; /* from then on, its tracepoints fire as things happen */
	struct msgqueue_target *handlers; /* indexed by id; the latest name of each */
	size_t nr_handlers;
};

struct recorded_thread {
	pid_t pid, tid; /* a sender to a port may be of another process */
	char name[16]; /* empty if it exited unseen */
};

struct recording {
	pid_t pid;
	int64_t start, end;
	uint64_t lost;
	struct event *events;
	size_t nr_events;
	size_t nr_attributed; /* the first events, whose threads have been noted */
	struct recorded_queue *queues;
	size_t nr_queues;
	struct recorded_thread *threads;
	size_t nr_threads;
};

static inline struct recorded_queue *recording_queue(const struct recording *recording, uint64_t id)
{
	size_t i;

	for (i = 0; i < recording->nr_queues; i++) {
		if (recording->queues[i].id == id)
			return &recording->queues[i];
	}
	return NULL;
}

static inline struct recorded_thread *recording_thread(const struct recording *recording, pid_t tid)
{
	size_t i;

	for (i = 0; i < recording->nr_threads; i++) {
		if (recording->threads[i].tid == tid)
			return &recording->threads[i];
	}
	return NULL;
}

/*
 * When tracing begins, a queue has sends and dispatches yet to account for. They are
 * reported late, by whichever thread enters it next: often msgqctl's own.
 */
static inline bool is_belated(const struct recording *recording, const struct event *event)
{
	return (event->type == EVENT_ENQUEUE || event->type == EVENT_DISPATCH) &&
	       event->time < recording_queue(recording, event->queue)->caught_up;
}

#endif
