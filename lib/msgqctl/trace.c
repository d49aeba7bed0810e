// SPDX-License-Identifier: MIT
/* msgqctl trace */
#include <err.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "discover.h"
#include "recorder.h"
#include "symbols.h"
#include "text.h"
#include "timeline.h"

#define READ_INTERVAL (20 * MSEC)
/* How soon new loopers, handlers and threads are noticed. */
#define SCAN_INTERVAL (200 * MSEC)
/* About a gigabyte of JSON, which is as much as a browser will load. */
#define MAX_EVENTS 3000000

static void note_thread(struct recording *recording, pid_t pid, pid_t tid)
{
	struct recorded_thread *thread;

	if (recording_thread(recording, tid))
		return;
	thread = APPEND(recording->threads, recording->nr_threads);
	thread->pid = pid;
	thread->tid = tid;
	memcpy(thread->name, procfs_thread(pid, tid).name, sizeof(thread->name) - 1);
}

static void note_threads(struct recording *recording)
{
	DIR *tasks = opendir(text("/proc/%d/task", recording->pid));
	pid_t tid;

	if (!tasks)
		return;
	while ((tid = procfs_next_number(tasks)) > 0)
		note_thread(recording, recording->pid, tid);
	closedir(tasks);
}

/* Tracepoints name only the thread. Once that has exited, its use of a port is the one clue. */
static pid_t process_behind(const struct recording *recording, const struct event *event)
{
	bool remote = event->type == EVENT_ENQUEUE && (event->detail & MSGQUEUE_MSG_REMOTE);

	return procfs_process_of(event->tid) ?: remote ? event->tid : recording->pid;
}

static void attribute_events(struct recording *recording)
{
	while (recording->nr_attributed < recording->nr_events) {
		const struct event *event = &recording->events[recording->nr_attributed++];
		pid_t pid;

		/* A wake is shown on the looper's thread, whichever one it happened in. */
		if (!event->tid || event->type == EVENT_WAKE || is_belated(recording, event) ||
		    recording_thread(recording, event->tid))
			continue;
		pid = process_behind(recording, event);
		note_thread(recording, pid, pid);
		note_thread(recording, pid, event->tid);
	}
}

static void note_handlers(struct recorded_queue *queue, const struct msgq_snapshot *snapshot)
{
	uint32_t i;

	for (i = 0; i < snapshot->status.targets; i++) {
		const struct msgqueue_target *target = &snapshot->targets[i];

		while (queue->nr_handlers <= target->id)
			(void)APPEND(queue->handlers, queue->nr_handlers);
		queue->handlers[target->id] = *target;
	}
}

/*
 * This also makes the queue notice that it is being traced, and send every message
 * through the kernel. A leaked barrier is likely older than the trace, so it comes from here.
 */
static void note_beginning(struct recording *recording, struct recorded_queue *queue,
			   struct looper *looper)
{
	const struct msgq_snapshot *snapshot = &looper->queue;
	uint32_t i;

	queue->first_seen = monotonic();
	if (looper_look(looper, snapshot->status.barriers))
		return;
	queue->caught_up = monotonic();
	queue->first_pending = snapshot->status.pending;
	for (i = 0; looper->has_entries && i < snapshot->status.pending; i++) {
		const struct msgqueue_msg *msg = &snapshot->entries[i].msg;

		if (!entry_is_barrier(&snapshot->entries[i]))
			continue;
		*APPEND(recording->events, recording->nr_events) = (struct event){
			.type = EVENT_BARRIER,
			.time = queue->first_seen,
			.queue = queue->id,
			.key = msg->token,
			.address = msg->callback,
			.target = msg->target,
			.detail = true,
			.pending = queue->first_pending,
		};
	}
}

/* Closes the loopers, or the trace would keep their queues alive. */
static void follow(struct recording *recording, struct loopers *loopers)
{
	size_t known = recording->nr_queues, i;
	struct recorded_queue *queue;

	for (i = 0; i < loopers->count; i++) {
		const struct msgqueue_status *status = &loopers->items[i].queue.status;

		if (recording_queue(recording, status->id))
			continue;
		queue = APPEND(recording->queues, recording->nr_queues);
		queue->id = status->id;
		queue->tid = status->tid;
		memcpy(queue->name, status->name, sizeof(queue->name));
	}
	if (recording->nr_queues > known)
		recorder_follow(recording);
	for (i = 0; i < loopers->count; i++) {
		queue = recording_queue(recording, loopers->items[i].queue.status.id);
		if (!queue->first_seen)
			note_beginning(recording, queue, &loopers->items[i]);
		note_handlers(queue, &loopers->items[i].queue);
	}
	loopers_close(loopers);
	note_threads(recording);
}

/* False once the process has exited. */
static bool scan(struct recording *recording)
{
	struct loopers loopers = {};
	int err = discover_process(&loopers, recording->pid);
	bool alive = !err && procfs_thread(recording->pid, recording->pid).state;

	follow(recording, &loopers);
	text_release();
	return alive;
}

static void record(struct recording *recording, int64_t duration, const sigset_t *stops)
{
	int64_t began = monotonic(), scanned = began;
	struct timespec pause = {};

	while (sigtimedwait(stops, NULL, &pause) < 0) {
		int64_t now = monotonic();

		pause = to_timespec(recorder_read(recording) ? MSEC : READ_INTERVAL);
		attribute_events(recording);
		if (recording->nr_events >= MAX_EVENTS) {
			warnx("stopping at %d events", MAX_EVENTS);
			return;
		}
		if (duration && now - began >= duration)
			return;
		if (now - scanned >= SCAN_INTERVAL) {
			if (!scan(recording))
				return;
			scanned = now;
		}
	}
}

/* From here on these only end the recording, so that the instance is always removed. */
static void block_stop_signals(sigset_t *stops)
{
	static const int signals[] = { SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM };
	size_t i;

	sigemptyset(stops);
	for (i = 0; i < ARRAY_SIZE(signals); i++)
		sigaddset(stops, signals[i]);
	sigprocmask(SIG_BLOCK, stops, NULL);
}

enum exit_status command_trace(const struct options *options)
{
	static struct recording recording;
	struct loopers loopers = discover(options->pid);
	sigset_t stops;
	FILE *out;

	symbols_open(options->pid);
	block_stop_signals(&stops);
	recorder_open(options->buffer_kib);
	out = fopen(options->output, "we");
	if (!out)
		err(EXIT_TROUBLE, "cannot create %s", quoted(options->output));

	recording.pid = options->pid;
	recording.start = monotonic();
	follow(&recording, &loopers);
	warnx("recording %s of process %d; Ctrl-C stops", counted(recording.nr_queues, "looper"),
	      options->pid);
	record(&recording, options->duration, &stops);
	recording.end = monotonic();
	scan(&recording);
	recorder_finish(&recording);
	attribute_events(&recording);

	timeline_write(out, &recording);
	if (ferror(out) | fclose(out))
		err(EXIT_TROUBLE, "cannot write %s", quoted(options->output));
	warnx("wrote %s to %s", counted(recording.nr_events, "event"), quoted(options->output));
	if (recording.lost)
		warnx("lost %s, so the trace has gaps; try a larger --buffer",
		      counted(recording.lost, "event"));
	return EXIT_HEALTHY;
}
