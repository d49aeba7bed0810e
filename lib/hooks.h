/* SPDX-License-Identifier: MIT */
/* Callbacks that a handler registers with its looper, other than fd watches. */
#ifndef MSGQ_HOOKS_H
#define MSGQ_HOOKS_H

#include "frame.h"

struct msgq_dispatch;

enum msgq_hook_kind {
	MSGQ_HOOK_IDLE,
	MSGQ_HOOK_FLUSH,
	MSGQ_HOOK_OBSERVER,
	MSGQ_HOOK_ROOM, /* removed as it is called */
	MSGQ_NR_HOOK_KINDS
};

struct msgq_hook {
	/* Under the looper's lock. A removed hook stays linked while it is being called. */
	struct msgq_list link;
	struct msgq_list handler_link;
	u32 calls;
	bool removed;

	enum msgq_hook_kind kind;
	s64 id;
	struct msgq_handler *handler;
	void (*function)(void);
	void *data;

	struct msgq_observer_opts observer;
	bool backlog_reported; /* the looper thread's */
};

struct msgq_hooks {
	struct msgq_list list; /* by ascending id */
	atomic_uint count; /* of those not removed; may be read without the lock */
};

/* A call of each hook of one kind, in order. Hooks added meanwhile are left out. */
struct msgq_hook_pass {
	struct msgq_frame frame;
	/* False removes the hook, or rather the earliest that equals it. */
	bool (*call)(struct msgq_hook_pass *pass, struct msgq_hook *hook);
	/* The newest hook to call. If 0, it is set as the pass starts. */
	s64 last_id;
	bool called_any;

	/* private */
	struct msgq_hook *hook;
	bool keep;
};

void msgq_hooks_init(struct msgq_looper *looper);
void msgq_hooks_free(struct msgq_looper *looper);
/* Registers a copy of @like for its handler. Returns the id. */
s64 msgq_hook_add(const struct msgq_hook *like);
/* Removes the earliest hook with the id of @like or, if that is 0, its function and data. */
int msgq_hook_remove(const struct msgq_hook *like);
/* Under the looper's lock. */
void msgq_hooks_drop(struct msgq_handler *handler);
/* The caller keeps @looper alive. */
void msgq_hooks_run(struct msgq_looper *looper, enum msgq_hook_kind kind,
		    struct msgq_hook_pass *pass);

/* idle.c. True if any ran. */
bool msgq_run_idle(struct msgq_looper *looper);
void msgq_run_flush(struct msgq_looper *looper);

/* room.c. After anything that may have made room or quit. The caller keeps @looper alive. */
void msgq_room_changed(struct msgq_looper *looper);

#endif
