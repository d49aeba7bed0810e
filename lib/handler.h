/* SPDX-License-Identifier: MIT */
/*
 * Handlers, and how another thread knows that one of their callbacks is running.
 *
 * Most kinds of callback enter the handler, which counts them in its state and fails
 * once it is destroyed. Those of messages and descriptors are too frequent for that:
 * the loop only stores which one it is about to run in looper->running. For a message
 * it does so before its claim, which is a release, or together with NEXT under the
 * looper's lock. So a thread that has made a command, and then reads the word under
 * that lock, sees every message that the command was too late for. watch_run.c has
 * the argument for descriptors. A thread that is about to block or loop again pins
 * its running callback, which turns it into an entry.
 *
 * The loop clears the word and looks for waiters with no fence between. A waiter
 * therefore revokes the loop's grant after announcing itself, and the loop has a
 * fence wherever it finds itself without one.
 */
#ifndef MSGQ_HANDLER_H
#define MSGQ_HANDLER_H

#include "looper.h"

/*
 * state: how often it has fallen quiet:32, dead:1, held:1, entries:30. It is held
 * until the end of destroy. After that, the last entry to leave releases the context.
 */
#define MSGQ_HANDLER_HELD BIT_ULL(30)
#define MSGQ_HANDLER_DEAD BIT_ULL(31)
#define MSGQ_HANDLER_QUIET BIT_ULL(32)

struct msgq_handler {
	struct msgq_looper *looper;
	u32 id;
	u32 flags;
	_Atomic u64 state;
	/*
	 * A filter of the whats and callbacks that were ever sent with a release,
	 * set before the send. Replacing any others leaves nothing to reap.
	 */
	_Atomic u64 release_keys;
	void *context;
	bool (*intercept)(void *context, const struct msgq_msg *msg);
	void (*handle)(void *context, const struct msgq_msg *msg);
	msgq_fn *release;
	atomic_uint refs;

	/* Under the looper's lock. */
	struct msgq_list hooks;
	struct msgq_list watches;
	struct msgq_list deferred;
};

union msgq_handler_entry {
	struct msgq_handler *handler;
	u32 next_free_id; /* plus 1, or 0 */
};

static inline unsigned int msgq_handler_block(u32 id)
{
	return 31 - __builtin_clz((id >> MSGQ_FIRST_BLOCK_SHIFT) + 1);
}

static inline union msgq_handler_entry *msgq_handler_entry(const struct msgq_looper *looper, u32 id)
{
	unsigned int block = msgq_handler_block(id);

	return &looper->blocks[block][id - ((BIT(block) - 1) << MSGQ_FIRST_BLOCK_SHIFT)];
}

static inline u32 msgq_quiet_spells(u64 state)
{
	return state / MSGQ_HANDLER_QUIET;
}

static inline bool msgq_handler_is_dead(const struct msgq_handler *handler)
{
	return unlikely(atomic_load_explicit(&handler->state, memory_order_relaxed) &
			MSGQ_HANDLER_DEAD);
}

static inline int msgq_handler_check(const struct msgq_handler *handler)
{
	if (unlikely(!handler))
		return -EINVAL;
	if (msgq_looper_is_inherited(handler->looper))
		return -ECHILD;
	return msgq_handler_is_dead(handler) ? -ESHUTDOWN : 0;
}

/* The engine no longer knows a handler that another thread has just destroyed. */
static inline int msgq_handler_command(const struct msgq_handler *handler, unsigned int cmd,
				       void *arg)
{
	int ret = msgq_looper_command(handler->looper, cmd, arg);

	return ret == -ENXIO ? -ESHUTDOWN : ret;
}

void msgq_handler_table_free(struct msgq_looper *looper);
/* The last entry has left. */
void msgq_handler_finalize(struct msgq_handler *handler);

/* busy.c */

/* Makes @frame an entry of the handler. False if it has been destroyed. */
bool msgq_handler_enter(struct msgq_handler *handler, struct msgq_frame *frame);
/* The same, for a caller that knows that the handler is still held. */
void msgq_handler_reenter(struct msgq_handler *handler, struct msgq_frame *frame);
/* The handler may be gone afterwards. */
void msgq_handler_leave(struct msgq_handler *handler);
void msgq_pin_running(void);
/* Wakes msgq_handler_wait() to look again. */
void msgq_callback_ended(void);
/* Around the releases of a quit, which count as every handler's. */
void msgq_releasing_begin(struct msgq_looper *looper);
void msgq_releasing_end(struct msgq_looper *looper);
/* The end of destroy: waits, and lets go once no quit can have a release of it to run. */
int msgq_handler_let_go(struct msgq_handler *handler);

/* The count makes each callback's value differ from the last. */
static inline u64 msgq_running_word(const struct msgq_looper *looper, u32 id)
{
	return looper->journal.count << 32 | (id + 1);
}

static inline void msgq_set_running(struct msgq_looper *looper, u32 id)
{
	atomic_store_explicit(&looper->running, msgq_running_word(looper, id),
			      memory_order_release);
}

/* The running callback has returned, and may have been pinned. */
static __always_inline void msgq_end_running(struct msgq_looper *looper, struct msgq_frame *frame)
{
	struct msgq_handler *handler = frame->handler;

	frame->handler = NULL;
	atomic_store_explicit(&looper->running, 0, memory_order_release);
	if (unlikely(frame->entered)) {
		frame->entered = false;
		msgq_handler_leave(handler);
	}
}

/* With the fence that waiters are promised. */
static inline void msgq_announce_end(struct msgq_looper *looper)
{
	looper->running = 0;
	msgq_callback_ended();
}

#endif
