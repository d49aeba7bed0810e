/* SPDX-License-Identifier: MIT */
#ifndef MSGQ_LOOPER_H
#define MSGQ_LOOPER_H

#include "backend.h"
#include "frame.h"
#include "hooks.h"
#include "pace.h"
#include "process.h"
#include "watch.h"

/* Handlers by id, in blocks that double in size and never move. */
#define MSGQ_FIRST_BLOCK_SHIFT 4
#define MSGQ_NR_BLOCKS 17

/* What is added to the wake eventfd. A kick, sent once in a looper's life, is no wake. */
#define MSGQ_EVENT_KICK 1
#define MSGQ_EVENT_WAKE 2

/* What the last NEXT granted, and how much of that has been used; see core/area.h. */
struct msgq_grant {
	bool valid;
	bool stepped_over; /* a record of the inbox, so later slots are the engine's to free */
	u64 claim;
	s64 limit;
	u32 window_len;
	u32 scanned; /* records of the inbox found so far */
	u32 last_found; /* by the last look */
	u32 nr_found; /* those not yet looked at */
	u32 free_word;
	u64 free_bits; /* slots to give back, in that word */
	u16 found[MSGQ_SLOTS]; /* newest first */
};

/* See journal.h. */
struct msgq_journal_clock {
	s64 time;
	u64 shared_until; /* the journal's count at which to read the clock again */
	u32 streak; /* readings in a row that gave that time */
};

struct msgq_looper {
	/* Constant, but for the manual clock, and read by every send. */
	struct msgq_backend backend;
	unsigned int generation;
	u32 flags;
	_Atomic s64 manual_now; /* 0 on the real clock */
	int wake_fd;
	const struct msgq_thread *started; /* NULL for a prepared looper */
	pthread_t started_thread;

	/*
	 * Guards the handler table, hooks, watches, host_fd and releasing. It is
	 * taken before the engine's lock, and by a send only to run room callbacks,
	 * so that a frozen sender cannot hold it. No callback runs under it.
	 */
	pthread_mutex_t lock __aligned(MSGQ_LINE);
	/*
	 * The loop reads a handler's entry without the lock, but only for a message
	 * that it has fetched, and the entry stands from before the send until
	 * after the dispatch.
	 */
	union msgq_handler_entry *blocks[MSGQ_NR_BLOCKS];
	u32 nr_ids;
	u32 first_free_id; /* plus 1, or 0 */
	struct msgq_hooks hooks[MSGQ_NR_HOOK_KINDS];
	s64 last_hook_id;
	struct msgq_watches watches;
	atomic_int host_fd;
	/* Quits that are running releases, and the destroyed handlers that wait for them. */
	atomic_uint releasing;
	struct msgq_list deferred;

	atomic_uint refs;
	atomic_int tid; /* 0 once unbound */
	atomic_bool quitting;
	atomic_bool destroyed;
	atomic_uint nr_room_waiters;
	atomic_uint room_changes;
	/* Something has happened that bears on the idle pass; see fetch.c. */
	atomic_bool idle_disturbed;

	/*
	 * The number of reasons for the loop to do more between two messages than
	 * fetch and dispatch: waiters, observers, watches and so on.
	 */
	atomic_uint attention __aligned(MSGQ_LINE);
	/* Which message or descriptor is being served, or 0; see handler.h. */
	_Atomic u64 running;

	/* The rest is the looper thread's, but that anybody may read journal.at. */
	u32 depth;
	bool armed; /* the engine's descriptors tell whether there is work */
	bool armed_early; /* and were made to while a message was still to run */
	bool finished;
	bool disowned; /* destroyed by its own callback */
	void *parcels;
	struct msgq_pace pace;
	struct msgq_grant grant;
	struct msgq_journal_clock journal_clock;
	struct msgqueue_journal journal;
};

static inline bool msgq_looper_is_inherited(const struct msgq_looper *looper)
{
	return unlikely(looper->generation !=
			atomic_load_explicit(&msgq_process->generation, memory_order_relaxed));
}

static inline int msgq_looper_check(const struct msgq_looper *looper)
{
	if (unlikely(!looper))
		return -EINVAL;
	return msgq_looper_is_inherited(looper) ? -ECHILD : 0;
}

static inline s64 msgq_looper_clock(const struct msgq_looper *looper)
{
	return atomic_load_explicit(&looper->manual_now, memory_order_relaxed) ?: msgq_monotonic();
}

static inline int msgq_looper_command(const struct msgq_looper *looper, unsigned int cmd, void *arg)
{
	return looper->backend.command(&looper->backend, cmd, arg);
}

static inline bool msgq_looper_needs_attention(const struct msgq_looper *looper)
{
	return unlikely(atomic_load_explicit(&looper->attention, memory_order_relaxed));
}

int msgq_looper_read_opts(struct msgq_looper_opts *to, const struct msgq_looper_opts *from);
/* Makes a looper from options that have been read, and binds it. */
int msgq_looper_create(const struct msgq_looper_opts *opts, struct msgq_looper **out);
/* On its own thread, outside any loop: drops what is left, and lets go of the looper. */
void msgq_looper_unbind(struct msgq_looper *looper);
int msgq_looper_status(const struct msgq_looper *looper, struct msgqueue_status *status);

/* start.c */
int msgq_looper_join(struct msgq_looper *looper);

#endif
