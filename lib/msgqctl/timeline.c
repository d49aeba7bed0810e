// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "describe.h"
#include "json.h"
#include "text.h"
#include "timeline.h"

/* Enough digits for nanoseconds in a trace of eleven days. */
#define FORMAT (JSON_COMPACT | JSON_REAL_PRECISION(15))

/* A flow's id is its queue's index above this many bits of the message's seq. */
#define SEQ_BITS 48

/* What has been written of one queue so far. */
struct track {
	const struct recorded_queue *queue;
	pid_t tid; /* the looper's */
	bool dispatching, has_quit;
	uint32_t depth;
	/* The first seq sent in the trace: they count up, or down for the front of the queue. */
	int64_t first_seq, first_front_seq;
	struct event *barriers; /* those in the queue */
	size_t nr_barriers;
};

struct timeline {
	FILE *out;
	const struct recording *recording;
	struct track *tracks;
	int64_t now;
	bool begun;
};

static json_t *new_record(const struct timeline *timeline, const char *phase, pid_t tid,
			  const char *name)
{
	const struct recorded_thread *thread = recording_thread(timeline->recording, tid);

	return PACK("{ss ss ss* si si sf}", "ph", phase, "cat", "msgqueue", "name", name, "pid",
		    thread ? thread->pid : timeline->recording->pid, "tid", tid, "ts",
		    (double)(timeline->now - timeline->recording->start) / 1000);
}

static void write_record(struct timeline *timeline, json_t *record, json_t *args)
{
	if (args)
		put(record, "args", args);
	fputs(timeline->begun ? ",\n" : "\n", timeline->out);
	timeline->begun = true;
	emit(timeline->out, record, FORMAT);
}

static void write_instant(struct timeline *timeline, pid_t tid, const char *name)
{
	json_t *record = new_record(timeline, "i", tid, name);

	put(record, "s", json_string("t"));
	write_record(timeline, record, NULL);
}

static const char *queue_name(const struct track *track)
{
	return text("%s (queue %" PRIu64 ")", escaped(track->queue->name), track->queue->id);
}

static const char *handler_name(const struct track *track, uint32_t target)
{
	const struct recorded_queue *queue = track->queue;

	if (target >= queue->nr_handlers || !*queue->handlers[target].name)
		return describe_handler(NULL, target);
	return escaped(queue->handlers[target].name);
}

static void write_depth(struct timeline *timeline, struct track *track, uint32_t depth)
{
	track->depth = depth;
	write_record(timeline, new_record(timeline, "C", track->tid, queue_name(track)),
		     PACK("{sI}", "depth", INTEGER(depth)));
}

/* False for a message that was sent before the trace began. */
static bool has_flow(struct track *track, const struct event *event)
{
	if (event->type == EVENT_ENQUEUE && event->key < 0)
		track->first_front_seq = MAX(track->first_front_seq, event->key);
	else if (event->type == EVENT_ENQUEUE)
		track->first_seq = MIN(track->first_seq, event->key);
	return event->key >= track->first_seq || event->key <= track->first_front_seq;
}

/* A send or a drop is a slice too, though a tiny one, since only slices can anchor a flow. */
static void write_message(struct timeline *timeline, struct track *track, const struct event *event,
			  const char *verb)
{
	const char *handler = handler_name(track, event->target);
	const char *name = text("%s%s%s%s", verb, event->address ? "" : handler,
				event->address ? "" : " ",
				describe_message(event->address, event->what));
	json_t *record = new_record(timeline, *verb ? "X" : "B", event->tid, name);
	uint64_t flow = (uint64_t)(track - timeline->tracks) << SEQ_BITS |
			(event->key & ((UINT64_C(1) << SEQ_BITS) - 1));

	if (*verb)
		put(record, "dur", json_real(0.001));
	if (has_flow(track, event)) {
		put(record, "bind_id", address_to_json(flow));
		put(record, event->type == EVENT_ENQUEUE ? "flow_out" : "flow_in", json_true());
	}
	write_record(timeline, record,
		     PACK("{ss ss si sb}", "looper", escaped(track->queue->name), "handler",
			  handler, "what", event->what, "async",
			  event->detail & MSGQUEUE_MSG_ASYNC));
}

static void end_dispatch(struct timeline *timeline, struct track *track)
{
	if (track->dispatching)
		write_record(timeline, new_record(timeline, "E", track->tid, NULL), NULL);
	track->dispatching = false;
}

static void write_barrier(struct timeline *timeline, const struct track *track,
			  const struct event *event, const char *phase, bool pending)
{
	json_t *record = new_record(timeline, phase, track->tid,
				    text("barrier on %s", queue_name(track)));
	const char *site = event->address ? symbol_with_source(symbol_calling(event->address)) :
					    NULL;

	put(record, "id", json_string(text("%" PRIu64 ".%" PRId64, event->queue, event->key)));
	write_record(timeline, record,
		     PACK("{sI ss ss* so*}", "token", INTEGER(event->key), "handler",
			  handler_name(track, event->target), "site", site, "never_removed",
			  pending ? json_true() : NULL));
}

/* A barrier may be known both from its tracepoint and from the first dump, or from neither. */
static void change_barrier(struct timeline *timeline, struct track *track,
			   const struct event *event)
{
	size_t i = 0;

	while (i < track->nr_barriers && track->barriers[i].key != event->key)
		i++;
	if (i == track->nr_barriers) {
		*APPEND(track->barriers, track->nr_barriers) = *event;
		write_barrier(timeline, track, event, "b", false);
	}
	if (!event->detail) {
		track->barriers[i] = track->barriers[--track->nr_barriers];
		write_barrier(timeline, track, event, "e", false);
	}
}

static void write_event(struct timeline *timeline, const struct event *event)
{
	const struct recording *recording = timeline->recording;
	struct track *track =
		&timeline->tracks[recording_queue(recording, event->queue) - recording->queues];

	timeline->now = event->time;
	switch (event->type) {
	case EVENT_ENQUEUE:
		if (!is_belated(recording, event))
			write_message(timeline, track, event, "send ");
		break;
	case EVENT_DROP:
		write_message(timeline, track, event, "drop ");
		break;
	case EVENT_DISPATCH:
		if (is_belated(recording, event))
			break;
		end_dispatch(timeline, track);
		track->tid = event->tid;
		track->dispatching = true;
		write_message(timeline, track, event, "");
		break;
	case EVENT_REST:
		end_dispatch(timeline, track);
		break;
	case EVENT_BARRIER:
		change_barrier(timeline, track, event);
		break;
	case EVENT_QUIT:
		/* The library and the last close both quit again, to drop what is left. */
		if (!track->has_quit)
			write_instant(timeline, event->tid, text("quit %s", queue_name(track)));
		track->has_quit = true;
		break;
	default:
		/* A timer fires in whichever thread it interrupts. */
		write_instant(timeline, track->tid, event->detail ? "wake (timer)" : "wake");
		return;
	}
	if (event->pending != track->depth)
		write_depth(timeline, track, event->pending);
}

static void write_names(struct timeline *timeline)
{
	const struct recording *recording = timeline->recording;
	size_t i;

	for (i = 0; i < recording->nr_threads; i++) {
		const struct recorded_thread *thread = &recording->threads[i];
		const char *name = escaped(thread->name);

		if (!*name)
			continue;
		write_record(timeline, new_record(timeline, "M", thread->tid, "thread_name"),
			     PACK("{ss}", "name", name));
		if (thread->tid == thread->pid)
			write_record(timeline,
				     new_record(timeline, "M", thread->tid, "process_name"),
				     PACK("{ss}", "name", name));
	}
}

static void begin_track(struct timeline *timeline, size_t index)
{
	const struct recorded_queue *queue = &timeline->recording->queues[index];

	timeline->tracks[index] = (struct track){
		.queue = queue,
		.tid = queue->tid,
		.first_seq = INT64_MAX,
		.first_front_seq = INT64_MIN,
	};
	timeline->now = queue->first_seen;
	write_depth(timeline, &timeline->tracks[index], queue->first_pending);
}

static void end_track(struct timeline *timeline, struct track *track)
{
	end_dispatch(timeline, track);
	while (track->nr_barriers)
		write_barrier(timeline, track, &track->barriers[--track->nr_barriers], "e", true);
	write_depth(timeline, track, track->depth);
	free(track->barriers);
}

/* At equal times, the order of the types puts a send before its dispatch. */
static int by_time(const void *first, const void *second)
{
	const struct event *a = first, *b = second;

	return COMPARE(a->time, b->time) ?: COMPARE(a->type, b->type);
}

void timeline_write(FILE *out, struct recording *recording)
{
	struct timeline timeline = { .out = out, .recording = recording, .now = recording->start };
	size_t i;

	if (recording->nr_events)
		qsort(recording->events, recording->nr_events, sizeof(struct event), by_time);
	timeline.tracks = allocated(calloc(recording->nr_queues, sizeof(struct track)));

	/* The records go out one by one, to keep them from filling memory. */
	fputs("{\"traceEvents\":[", out);
	write_names(&timeline);
	for (i = 0; i < recording->nr_queues; i++)
		begin_track(&timeline, i);
	for (i = 0; i < recording->nr_events; i++) {
		write_event(&timeline, &recording->events[i]);
		text_release();
	}
	timeline.now = MAX(timeline.now, recording->end);
	for (i = 0; i < recording->nr_queues; i++)
		end_track(&timeline, &timeline.tracks[i]);
	fputs("\n],", out);
	emit(out,
	     PACK("{ss s{sI sI}}", "displayTimeUnit", "ns", "otherData", "start_monotonic_ns",
		  INTEGER(recording->start), "lost_events", INTEGER(recording->lost)),
	     FORMAT | JSON_EMBED);
	fputs("}\n", out);
	free(timeline.tracks);
}
