// SPDX-License-Identifier: MIT
#include "verdict.h"

/* A runnable thread that gets less than one part in this many of a CPU is starved. */
#define STARVED_SHARE 10

const char *state_name(enum state state)
{
	static const char *const names[] = {
		[STATE_IDLE] = "idle",		 [STATE_WAITING] = "waiting",
		[STATE_RUNNING] = "running",	 [STATE_STUCK] = "stuck",
		[STATE_HELD] = "held",		 [STATE_BACKLOG] = "backlog",
		[STATE_STARVED] = "starved",	 [STATE_STOPPED] = "stopped",
		[STATE_UNSTARTED] = "unstarted", [STATE_UNATTENDED] = "unattended",
		[STATE_FULL] = "full",		 [STATE_QUIT] = "quit",
		[STATE_EXITED] = "exited",
	};

	return names[state];
}

static bool is_starved(const struct looper *looper)
{
	return looper->watched.always_runnable &&
	       looper->watched.cpu_time < looper->watched.time / STARVED_SHARE;
}

/* The barrier's own age counts, since a message that keeps being replaced never gets old. */
static bool is_held_too_long(const struct looper *looper, int64_t threshold)
{
	const struct msgqueue_entry *barrier = looper_barrier(looper);
	int64_t overdue = looper_overdue(looper);

	if (!looper_is(looper, MSGQUEUE_STATE_HELD) || overdue < 0)
		return false;
	return (barrier ? since(barrier->msg.when, looper->queue.status.now) : overdue) >=
	       threshold;
}

static struct verdict stalled(enum state state)
{
	return (struct verdict){ state, true };
}

static enum state healthy_state(const struct looper *looper, bool in_callback)
{
	if (looper_is(looper, MSGQUEUE_STATE_HELD))
		return STATE_HELD;
	if (in_callback || looper_lateness(looper) >= 0)
		return STATE_RUNNING;
	return looper->queue.status.next_due == MSGQUEUE_FOREVER ? STATE_IDLE : STATE_WAITING;
}

/* Causes come before their effects: a stuck callback also makes a backlog, then a full queue. */
struct verdict judge(const struct looper *looper, int64_t threshold)
{
	const struct msgqueue_status *status = &looper->queue.status;
	struct msgqueue_run run;
	bool in_callback = looper_current_run(looper, &run);
	bool stuck = in_callback && looper_run_age(looper, &run) >= threshold;
	bool late = looper_lateness(looper) >= threshold;
	bool losing = status->refused_quit || !status->room || looper_overdue(looper) >= threshold;

	if (looper_is(looper, MSGQUEUE_STATE_FINISHED))
		return (struct verdict){ STATE_QUIT, status->refused_quit };
	if (!looper->thread.state)
		return (struct verdict){ STATE_EXITED, losing };
	if (looper->thread.state == 'T' || looper->thread.state == 't')
		return stalled(STATE_STOPPED);
	if ((stuck || late) && is_starved(looper))
		return stalled(STATE_STARVED);
	if (stuck)
		return stalled(STATE_STUCK);
	if (looper_is(looper, MSGQUEUE_STATE_QUITTING))
		return (struct verdict){ STATE_QUIT, status->refused_quit || late };
	if (!looper_is(looper, MSGQUEUE_STATE_STARTED))
		return (struct verdict){ STATE_UNSTARTED, losing };
	if (late && looper_silence(looper) >= threshold)
		return stalled(STATE_UNATTENDED);
	if (is_held_too_long(looper, threshold))
		return stalled(STATE_HELD);
	if (!status->room)
		return stalled(STATE_FULL);
	if (late)
		return stalled(STATE_BACKLOG);
	return (struct verdict){ healthy_state(looper, in_callback), false };
}
