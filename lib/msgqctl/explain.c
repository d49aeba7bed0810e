// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <sched.h>

#include "describe.h"
#include "explain.h"
#include "symbols.h"
#include "text.h"

#define note(why, ...) add_evidence(why, text(__VA_ARGS__))

static void add_evidence(struct explanation *why, const char *sentence)
{
	*APPEND(why->evidence, why->nr_evidence) = sentence;
}

static const char *handler(const struct looper *looper, uint32_t target)
{
	return text("handler %s", describe_handler(looper_handler(looper, target), target));
}

static const char *message(const struct looper *looper, uint64_t callback, int32_t what,
			   uint32_t target)
{
	return text("%s for %s", describe_message(callback, what), handler(looper, target));
}

static const char *callback(const struct looper *looper, const struct msgqueue_run *run)
{
	const char *function = run->function ? symbol_with_source(symbol_at(run->function)) : NULL;
	const char *owner = handler(looper, run->target);

	if (run->kind == MSGQUEUE_RUN_MESSAGE && !function)
		return text("message what=%d of %s", run->what, owner);
	if (run->kind == MSGQUEUE_RUN_MESSAGE)
		return text("%s, for a message%s of %s", function,
			    run->what ? text(" (what=%d)", run->what) : "", owner);
	if (!function)
		return "an idle pass";
	if (run->kind == MSGQUEUE_RUN_FD)
		return text("%s, the callback of %s for fd %d", function, owner, run->what);
	return text("%s, the %s callback of %s", function, run_kind_name(run), owner);
}

static const char *stack_command(const struct looper *looper)
{
	return text("\"eu-stack -1 -p %d\"", looper->queue.status.tid);
}

static int64_t cpu_percent(const struct looper *looper)
{
	int64_t percent = 100 * looper->watched.cpu_time / (looper->watched.time ?: 1);

	return percent < 100 ? percent : 100;
}

static void note_thread(struct explanation *why, const struct looper *looper)
{
	const struct thread *thread = &looper->thread;
	const char *where = *thread->wchan ? text(", in the kernel's %s", escaped(thread->wchan)) :
					     "";

	if (thread->state != 'R')
		note(why, "The thread is %s%s.",
		     thread->state == 'D' ? "in uninterruptible sleep" : "asleep", where);
	else if (looper->watched.time)
		note(why, "The thread is running, on %" PRId64 "%% of a CPU.", cpu_percent(looper));
}

static void note_waiting(struct explanation *why, const struct looper *looper)
{
	uint32_t messages = looper_messages(looper);
	int64_t overdue = looper_overdue(looper);

	if (overdue >= 0)
		note(why, "%s pending; the oldest has been due for %s.",
		     counted(messages, "message"), duration(overdue));
	else if (messages)
		note(why, "%s pending, and none due.", counted(messages, "message"));
	else
		note(why, "No message is pending.");
}

static void note_kinds(struct explanation *why, const struct looper *looper)
{
	const struct census *census = &why->census;
	unsigned int i;

	for (i = 0; i < census->nr_kinds; i++) {
		const struct kind *kind = &census->kinds[i];

		note(why, "- %u (%" PRIu64 "%%) %s", kind->count,
		     100 * (uint64_t)kind->count / census->total,
		     message(looper, kind->callback, kind->what, kind->target));
	}
}

static void note_current_run(struct explanation *why, const struct looper *looper)
{
	struct msgqueue_run run;

	if (looper_current_run(looper, &run))
		note(why, "For %s it has been in %s.", duration(looper_run_age(looper, &run)),
		     callback(looper, &run));
}

static void note_last_run(struct explanation *why, const struct looper *looper)
{
	const struct msgqueue_run *run = looper_past_run(looper, 0);

	if (run)
		note(why, "The last callback began %s ago: %s.",
		     duration(looper_run_age(looper, run)), callback(looper, run));
}

static void note_rates(struct explanation *why, const struct looper *looper)
{
	if (looper->watched.time)
		note(why, "In %s, %s arrived and %" PRIu64 " ran.", duration(looper->watched.time),
		     counted(looper->watched.enqueued, "message"), looper->watched.dispatched);
}

static void explain_idle(struct explanation *why, const struct looper *looper)
{
	const struct msgqueue_status *status = &looper->queue.status;

	why->summary = "Idle: there is nothing to run.";
	note(why, "Of %s sent, %llu ran and %llu were removed or replaced.",
	     counted(status->enqueued, "message"), status->dispatched, status->dropped);
	if (status->pending)
		note(why, "%s will never be due.", counted(status->pending, "message"));
	note_last_run(why, looper);
	why->advice = "If you expected a message, check what its send returned, which looper "
		      "its handler is on, and whether something removed it.";
}

static void explain_waiting(struct explanation *why, const struct looper *looper)
{
	const struct msgqueue_status *status = &looper->queue.status;
	const struct msgqueue_msg *next = &looper->queue.entries->msg;

	why->summary = text("Waiting: the next message is not due for another %s.",
			    duration(since(status->now, status->next_due)));
	if (looper->has_entries)
		note(why, "It is %s.", message(looper, next->callback, next->what, next->target));
	note_waiting(why, looper);
	why->advice = "If that is later than you meant, check the delay: it is in nanoseconds, "
		      "and absolute times are on CLOCK_MONOTONIC.";
}

static void explain_running(struct explanation *why, const struct looper *looper)
{
	why->summary = "Running, with no delay beyond the threshold.";
	note_current_run(why, looper);
	note_waiting(why, looper);
}

static void explain_stuck(struct explanation *why, const struct looper *looper)
{
	struct msgqueue_run run = {};

	looper_current_run(looper, &run);
	why->summary = text("Stuck for %s in %s.", duration(looper_run_age(looper, &run)),
			    callback(looper, &run));
	if (!looper->has_journal)
		note(why, "The program keeps no journal: that is the last thing it took from "
			  "the queue, and it has not asked for more.");
	note_thread(why, looper);
	note_waiting(why, looper);
	why->advice =
		text("Nothing else runs until it returns. %s shows %s", stack_command(looper),
		     looper->thread.state == 'R' ?
			     "where it spins; split long work, or move it to another thread." :
			     "what it waits for: a lock, I/O or another looper.");
}

static const char *poster(const struct looper *looper, pid_t inner_tid)
{
	pid_t tid = procfs_outer_tid(looper->pid, inner_tid);

	if (!tid)
		return "a thread that has since exited";
	return text("thread %d %s", tid, quoted(procfs_thread(looper->pid, tid).name));
}

static void explain_held(struct explanation *why, const struct looper *looper)
{
	const struct msgqueue_status *status = &looper->queue.status;
	const struct msgqueue_entry *barrier = looper_barrier(looper);
	const struct msgqueue_msg *msg;

	why->summary = "Held by a barrier.";
	/* It was posted on a long queue just as msgqctl had decided not to copy that. */
	if (!barrier)
		return;
	msg = &barrier->msg;
	why->census = census_take(looper, CENSUS_HELD);
	why->summary = text("Held by a barrier that %s posted %s ago.",
			    handler(looper, msg->target), duration(since(msg->when, status->now)));
	note(why, "Barrier %llu was posted%s by %s.", msg->token,
	     msg->callback ? text(" in %s", symbol_with_source(symbol_calling(msg->callback))) : "",
	     poster(looper, msg->arg1));
	if (status->barriers > 1)
		note(why, "Behind it: %s.", counted(status->barriers - 1, "more barrier"));
	if (why->census.total)
		note(why, "It holds back %s, the oldest for %s:",
		     counted(why->census.total, "due message"), duration(looper_overdue(looper)));
	else
		note(why, "It holds back no due message yet.");
	note_kinds(why, looper);
	why->advice = "Only asynchronous messages run until msgq_barrier_remove() gets that "
		      "token. Look for a path that skips the call, or overwrites the token.";
}

static void explain_backlog(struct explanation *why, const struct looper *looper)
{
	why->summary = text("Backlog: the loop is running, but %s behind.",
			    duration(looper_lateness(looper)));
	note_rates(why, looper);
	note_thread(why, looper);
	why->census = census_take(looper, CENSUS_RUNNABLE);
	if (why->census.total)
		note(why, "%s due, mostly:", counted(why->census.total, "message"));
	note_kinds(why, looper);
	why->advice = text("Send fewer (MSGQ_REPLACE coalesces; a cap slows senders down) or make "
			   "them cheaper. \"msgqctl trace %d -o FILE\" shows where the time goes.",
			   looper->pid);
}

static const char *scheduling(const struct thread *thread)
{
	if (thread->policy == SCHED_IDLE)
		return "under SCHED_IDLE";
	if (thread->policy == SCHED_FIFO || thread->policy == SCHED_RR)
		return "at a real-time priority";
	if (thread->policy == SCHED_DEADLINE)
		return "under SCHED_DEADLINE";
	return text("at nice %lld", thread->nice);
}

static void explain_starved(struct explanation *why, const struct looper *looper)
{
	why->summary = "Starved: the thread is runnable, but gets almost no CPU.";
	note(why, "In %s it never slept, and had %" PRId64 "%% of a CPU.",
	     duration(looper->watched.time), cpu_percent(looper));
	note(why, "It is queued on CPU %lld, %s.", looper->thread.cpu, scheduling(&looper->thread));
	note_current_run(why, looper);
	note_waiting(why, looper);
	why->advice = "See what else runs on that CPU, then the thread's priority and affinity, "
		      "and its cgroup's cpu.max.";
}

static void explain_stopped(struct explanation *why, const struct looper *looper)
{
	bool traced = looper->thread.state == 't';

	why->summary = text("Stopped by %s.", traced ? "a debugger" : "a signal");
	note_current_run(why, looper);
	note_waiting(why, looper);
	why->advice = traced ? text("TracerPid in /proc/%d/status names the debugger.",
				    looper->queue.status.tid) :
			       text("\"kill -CONT %d\" lets it go on.", looper->pid);
}

static void explain_unstarted(struct explanation *why, const struct looper *looper)
{
	why->summary = text("Never started: the looper was made %s ago, and its loop has not run.",
			    duration(looper_silence(looper)));
	note_thread(why, looper);
	note_waiting(why, looper);
	why->advice = text("The thread must call msgq_looper_loop() or msgq_looper_poll_once(). "
			   "%s shows what it does instead.",
			   stack_command(looper));
}

static void explain_unattended(struct explanation *why, const struct looper *looper)
{
	bool inside = looper->has_journal && looper->journal.at != MSGQUEUE_AT_OUTSIDE;

	why->summary = text("Unattended: messages are due, but the thread has not asked for one "
			    "in %s.",
			    duration(looper_silence(looper)));
	if (looper->has_journal)
		note(why,
		     inside ? "It is in the loop, and in no callback." : "It has left the loop.");
	note_thread(why, looper);
	note_waiting(why, looper);
	note_last_run(why, looper);
	why->advice =
		text("%s %s shows where the thread is.",
		     inside ? "Look for a frozen cgroup, or a signal handler that never returned." :
			      "If another event loop drives this one, it must watch the "
			      "looper's descriptor, and not block.",
		     stack_command(looper));
}

static void explain_full(struct explanation *why, const struct looper *looper)
{
	why->summary = text("Full: the queue is at its cap of %u, so sends fail.",
			    looper->queue.status.max_pending);
	note_rates(why, looper);
	note_waiting(why, looper);
	why->census = census_take(looper, CENSUS_ALL);
	note_kinds(why, looper);
	why->advice = "Look for messages that are sent again and again and never removed. "
		      "Otherwise raise max_pending, or have senders use msgq_wait_room().";
}

static void explain_quit(struct explanation *why, const struct looper *looper)
{
	why->summary = text("Quit: the looper takes no more messages, and has refused %s since.",
			    counted(looper->queue.status.refused_quit, "send"));
	if (looper_is(looper, MSGQUEUE_STATE_FINISHED)) {
		note(why, "Its loop ended %s ago.", duration(looper_silence(looper)));
	} else {
		note(why, "Its loop has not ended yet.");
		note_waiting(why, looper);
	}
	note_last_run(why, looper);
	why->advice = "Sends fail with ESHUTDOWN. Stop the senders first, or find who quit it "
		      "too early.";
}

static void explain_exited(struct explanation *why, const struct looper *looper)
{
	const struct msgqueue_status *status = &looper->queue.status;

	why->summary = "Exited: the thread is gone, and its loop never came to an end.";
	if (looper_is(looper, MSGQUEUE_STATE_QUITTING))
		note(why, "The queue has quit, and has refused %s since.",
		     counted(status->refused_quit, "send"));
	note_waiting(why, looper);
	note_last_run(why, looper);
	why->advice = "Look for a return, pthread_exit() or cancellation in that thread, or a "
		      "fork() after the looper was made: loopers stay with the parent.";
}

/* What matters whatever the verdict is. */
static void note_asides(struct explanation *why, const struct looper *looper, enum state state)
{
	const struct msgqueue_status *status = &looper->queue.status;

	if (status->barriers && state != STATE_HELD)
		note(why, "The queue also has %s.", counted(status->barriers, "barrier"));
	if (!status->room && state != STATE_FULL)
		note(why, "The queue is full, at %u.", status->max_pending);
	if (status->refused_full)
		note(why, "%s failed for lack of room.", counted(status->refused_full, "send"));
	if (looper_is(looper, MSGQUEUE_STATE_MANUAL_CLOCK))
		note(why, "Due times are on a manual clock, which only the program moves.");
}

struct explanation explain(const struct looper *looper, struct verdict verdict)
{
	static void (*const explainers[])(struct explanation * why, const struct looper *looper) = {
		[STATE_IDLE] = explain_idle,	       [STATE_WAITING] = explain_waiting,
		[STATE_RUNNING] = explain_running,     [STATE_STUCK] = explain_stuck,
		[STATE_HELD] = explain_held,	       [STATE_BACKLOG] = explain_backlog,
		[STATE_STARVED] = explain_starved,     [STATE_STOPPED] = explain_stopped,
		[STATE_UNSTARTED] = explain_unstarted, [STATE_UNATTENDED] = explain_unattended,
		[STATE_FULL] = explain_full,	       [STATE_QUIT] = explain_quit,
		[STATE_EXITED] = explain_exited,
	};
	struct explanation why = {};

	explainers[verdict.state](&why, looper);
	note_asides(&why, looper, verdict.state);
	return why;
}
