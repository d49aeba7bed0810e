/* SPDX-License-Identifier: MIT */
#ifndef MSGQ_H
#define MSGQ_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/**
 * DOC: Conventions
 *
 * Calls return 0 or a count on success and -errno on failure. An unknown flag,
 * or NULL where an object is needed, is -EINVAL. Any thread may call anything,
 * also from a callback, unless "looper thread" is stated; other threads then
 * get -EPERM. Callbacks run with no lock held, and may end their thread with
 * pthread_exit(), but must not longjmp() or throw. Only msgq_looper_wake() is
 * async-signal-safe.
 *
 * Times are nanoseconds on CLOCK_MONOTONIC, or on the looper's manual clock.
 * Timeouts are always real time. A negative duration means 0, only MSGQ_FOREVER
 * means no limit, and sums saturate.
 *
 * An opts pointer may be NULL. Otherwise its size field is sizeof(*opts), which
 * the MSGQ_*_OPTS() macros fill in, and a zero field means its default. A size
 * that is too small is -EINVAL, and nonzero bytes that the library does not know
 * are -E2BIG. Names are copied, and cut to 31 bytes.
 *
 * In a forked child, inherited loopers and handlers give -ECHILD, destroying
 * them does nothing to the parent, and msgq_looper_current() and
 * msgq_looper_main() are NULL. A thread's exit quits its looper.
 */

#define MSGQ_US(n) ((int64_t)((n)*INT64_C(1000)))
#define MSGQ_MS(n) ((int64_t)((n)*INT64_C(1000000)))
#define MSGQ_SEC(n) ((int64_t)((n)*INT64_C(1000000000)))
#define MSGQ_FOREVER INT64_MAX

#define MSGQ_MUST_CHECK __attribute__((__warn_unused_result__))

/* Initialisers: struct msgq_looper_opts opts = MSGQ_LOOPER_OPTS(.name = "io"); */
#define MSGQ_OPTS(type, ...)                             \
	{                                                \
		.size = sizeof(struct type), __VA_ARGS__ \
	}
#define MSGQ_LOOPER_OPTS(...) MSGQ_OPTS(msgq_looper_opts, __VA_ARGS__)
#define MSGQ_HANDLER_OPTS(...) MSGQ_OPTS(msgq_handler_opts, __VA_ARGS__)
#define MSGQ_OBSERVER_OPTS(...) MSGQ_OPTS(msgq_observer_opts, __VA_ARGS__)

struct msgq_looper;
struct msgq_handler;

/**
 * typedef msgq_fn - a task, a release or a hook
 * @data: The pointer that was given with it.
 */
typedef void msgq_fn(void *data);

/* ---- Looper ---- */

/**
 * enum msgq_engine - where a looper's queue lives
 * @MSGQ_ENGINE_AUTO: Follow $MSGQ_ENGINE, which is kernel, kernel-direct or
 *	embedded (anything else is -EINVAL). If it is unset or empty, take the
 *	kernel engine, or the embedded one if the device is absent or forbidden.
 * @MSGQ_ENGINE_KERNEL: In /dev/msgqueue. An engine asked for by name never falls back.
 * @MSGQ_ENGINE_EMBEDDED: In this process.
 */
enum msgq_engine {
	MSGQ_ENGINE_AUTO,
	MSGQ_ENGINE_KERNEL,
	MSGQ_ENGINE_EMBEDDED
};

#define MSGQ_LOOPER_MAIN (1u << 0)
#define MSGQ_LOOPER_MANUAL_CLOCK (1u << 1)
#define MSGQ_LOOPER_DIRECT (1u << 2)
#define MSGQ_LOOPER_NO_SPIN (1u << 3)

/**
 * struct msgq_looper_opts - how to make a looper
 * @size: sizeof(struct msgq_looper_opts).
 * @name: For diagnostics. Its first 15 bytes also name a started thread.
 * @flags: MSGQ_LOOPER_MAIN makes it the process's one main looper, which cannot
 *	be quit; a looper on the main thread does not need it. With
 *	MSGQ_LOOPER_MANUAL_CLOCK, time starts at 1 s and moves only in
 *	msgq_looper_advance(). MSGQ_LOOPER_DIRECT makes every send and fetch a
 *	command to the engine. MSGQ_LOOPER_NO_SPIN forbids the spinning, for about
 *	the cost of a sleep and a wake, with which a busy looper avoids them.
 * @engine: An &enum msgq_engine.
 * @max_pending: The exact cap on pending messages and barriers, those of all its
 *	handlers together and timers included; by default 1,048,576.
 * @reserved: Zero.
 * @attr: Stack, scheduling policy and affinity of a started thread. It must be
 *	joinable. This and the fields below are for msgq_looper_start() only.
 * @context: Passed to the two hooks.
 * @on_start: Runs once on the new thread, before any message or idle callback.
 * @on_exit: Runs on that thread once its loop has ended.
 */
struct msgq_looper_opts {
	size_t size;
	const char *name;
	uint32_t flags;
	uint32_t engine;
	uint32_t max_pending;
	uint32_t reserved;
	const pthread_attr_t *attr;
	void *context;
	msgq_fn *on_start;
	msgq_fn *on_exit;
};

/**
 * msgq_looper_prepare() - bind a new looper to the calling thread
 * @opts: Options, or NULL.
 * @out: Receives the looper, to be closed with msgq_looper_destroy().
 *
 * Nothing runs until the thread calls msgq_looper_loop() or
 * msgq_looper_poll_once(). A failed call leaves nothing behind.
 *
 * Return: 0; -EEXIST if the thread has a looper, or if a main looper is asked
 * for and the process has one; -EINVAL if a thread option is set; -ERANGE if
 * max_pending is above the engine's limit; -ENOENT or -EACCES if the kernel
 * engine is asked for and absent or forbidden; -EDQUOT, -ENOMEM or -EMFILE.
 */
MSGQ_MUST_CHECK int msgq_looper_prepare(const struct msgq_looper_opts *opts,
					struct msgq_looper **out);

/**
 * msgq_looper_start() - start a thread that prepares a looper and loops
 * @opts: Options, or NULL.
 * @out: Receives the looper, to be closed with msgq_looper_destroy().
 *
 * The thread has signals blocked. The call returns once the looper exists, which
 * may be before the on_start hook has run.
 *
 * Return: 0; an error of msgq_looper_prepare() or of pthread_create(); -EINVAL
 * for MSGQ_LOOPER_MAIN, since that thread could never be joined.
 */
MSGQ_MUST_CHECK int msgq_looper_start(const struct msgq_looper_opts *opts,
				      struct msgq_looper **out);

/**
 * msgq_looper_destroy() - close a looper
 * @looper: The looper; NULL does nothing.
 *
 * The creator's one closing call: quits, releases what is left, unbinds the
 * thread and drops the creator's reference. A started thread is joined, after
 * any drain that msgq_looper_quit_safely() began. From the looper's own callback,
 * or from another thread for a prepared looper, it does not wait: the looper's
 * thread finishes the work as its loop returns. Surviving handlers get
 * -ESHUTDOWN and must still be destroyed.
 *
 * Return: 0; -EPERM for the main looper from another thread; -EDEADLK if the
 * looper is closed but its thread was not joined, because it waits for the caller.
 */
int msgq_looper_destroy(struct msgq_looper *looper);

/**
 * msgq_looper_ref() - keep a looper's memory valid past its destruction
 * @looper: The looper, or NULL.
 *
 * Return: @looper, to be passed to msgq_looper_unref().
 */
struct msgq_looper *msgq_looper_ref(struct msgq_looper *looper);

/**
 * msgq_looper_unref() - drop a reference from msgq_looper_ref()
 * @looper: The looper; NULL does nothing.
 */
void msgq_looper_unref(struct msgq_looper *looper);

/**
 * msgq_looper_current() - the calling thread's looper
 *
 * Return: The looper, with no reference taken, or NULL.
 */
struct msgq_looper *msgq_looper_current(void);

/**
 * msgq_looper_main() - the process's main looper
 *
 * Return: The looper, with no reference taken, or NULL.
 */
struct msgq_looper *msgq_looper_main(void);

/**
 * msgq_looper_engine() - which engine a looper runs on
 * @looper: The looper.
 *
 * Return: MSGQ_ENGINE_KERNEL or MSGQ_ENGINE_EMBEDDED; MSGQ_ENGINE_AUTO for NULL.
 */
enum msgq_engine msgq_looper_engine(const struct msgq_looper *looper);

/**
 * msgq_looper_now() - read a looper's clock
 * @looper: The looper.
 *
 * Return: The time in nanoseconds, as msgq_send_at() takes it.
 */
int64_t msgq_looper_now(const struct msgq_looper *looper);

/**
 * msgq_looper_loop() - run messages until the looper quits
 * @looper: The calling thread's looper.
 *
 * Looper thread. Signals and wakes do not end it. A callback may loop again: the
 * inner loop serves the same queue, and a quit ends every level.
 *
 * Return: 0 once the looper has quit, at once if it had before.
 */
int msgq_looper_loop(struct msgq_looper *looper);

#define MSGQ_POLL_RAN (1 << 0)
#define MSGQ_POLL_WOKEN (1 << 1)
#define MSGQ_POLL_QUIT (1 << 2)

/**
 * msgq_looper_poll_once() - wait for work and run a bounded share of it
 * @looper: The calling thread's looper.
 * @timeout: How many nanoseconds to wait if nothing is ready, or MSGQ_FOREVER.
 *	Unlike in poll(2), a negative one means 0.
 *
 * Looper thread. One call runs at most 128 messages, and starts none after 5 ms.
 *
 * Return: MSGQ_POLL_RAN if a message, fd or idle callback ran, MSGQ_POLL_WOKEN
 * after msgq_looper_wake(), and MSGQ_POLL_QUIT, which stays set, once the looper
 * has finished; 0 on a timeout or a signal.
 */
int msgq_looper_poll_once(struct msgq_looper *looper, int64_t timeout);

/**
 * msgq_looper_fd() - a descriptor with which another event loop can host a looper
 * @looper: The looper.
 *
 * It is level-triggered: readable while msgq_looper_poll_once() has something to
 * do (a due message, a ready fd, an idle callback, a wake, a quit) and otherwise
 * not, except that a replaced deadline may fire once. Do not read or close it.
 *
 * Return: The descriptor, the same each time, or -errno.
 */
int msgq_looper_fd(struct msgq_looper *looper);

/**
 * msgq_looper_wake() - make msgq_looper_poll_once() return
 * @looper: The looper.
 *
 * The current or the next call reports MSGQ_POLL_WOKEN. Several wakes count as
 * one. Async-signal-safe.
 *
 * Return: 0 or -errno.
 */
int msgq_looper_wake(struct msgq_looper *looper);

/**
 * msgq_looper_advance() - move a manual clock and run what falls due
 * @looper: The calling thread's looper.
 * @by: How far, in nanoseconds.
 *
 * Looper thread. Runs, each at its own time, every message due up to and
 * including now + @by, those sent meanwhile too, with idle passes as a loop
 * would. The clock ends at now + @by. It does not poll watched descriptors. A
 * delay that another thread sends meanwhile counts from either side of a step.
 *
 * Return: How many messages ran; -EOPNOTSUPP without a manual clock.
 */
int msgq_looper_advance(struct msgq_looper *looper, int64_t by);

/**
 * msgq_looper_quit() - drop every pending message and end the loop
 * @looper: The looper.
 *
 * A running callback finishes; the call does not wait for it. From now on every
 * send fails. Only the first request to quit, of either kind, counts.
 *
 * Return: 0; -EPERM for the main looper.
 */
int msgq_looper_quit(struct msgq_looper *looper);

/**
 * msgq_looper_quit_safely() - run what is due, then end the loop
 * @looper: The looper.
 *
 * Like msgq_looper_quit(), but drops only messages that are not yet due. Those
 * that a barrier still holds when the rest have run are dropped then.
 *
 * Return: 0; -EPERM for the main looper.
 */
int msgq_looper_quit_safely(struct msgq_looper *looper);

/**
 * msgq_looper_is_idle() - whether nothing is due
 * @looper: The looper.
 *
 * A barrier counts as due, and a running message does not.
 *
 * Return: 1, 0 or -errno.
 */
int msgq_looper_is_idle(struct msgq_looper *looper);

/**
 * msgq_looper_is_current() - whether a looper is the calling thread's
 * @looper: The looper.
 *
 * Return: 1, 0 or -errno.
 */
int msgq_looper_is_current(const struct msgq_looper *looper);

/**
 * msgq_looper_is_polling() - whether a looper's thread is waiting for work
 * @looper: The looper.
 *
 * A snapshot. It is 0 before the loop starts, in a callback and after a quit.
 *
 * Return: 1, 0 or -errno.
 */
int msgq_looper_is_polling(const struct msgq_looper *looper);

/**
 * msgq_looper_is_quitting() - whether a looper has been told to quit
 * @looper: The looper.
 *
 * Return: 1, 0 or -errno.
 */
int msgq_looper_is_quitting(const struct msgq_looper *looper);

/**
 * msgq_looper_pending() - count a looper's pending messages
 * @looper: The looper.
 *
 * Return: The count, held and future messages included and barriers not, or -errno.
 */
int msgq_looper_pending(struct msgq_looper *looper);

/**
 * msgq_looper_next_due() - when a looper's next message can run
 * @looper: The looper.
 *
 * Return: The due time of the first message that no barrier holds, which may be
 * in the past; MSGQ_FOREVER if there is none; or -errno.
 */
int64_t msgq_looper_next_due(struct msgq_looper *looper);

/**
 * msgq_looper_tid() - the id of a looper's thread
 * @looper: The looper.
 *
 * Return: The id as gettid(2) gives it; -ESRCH once the thread has exited or has
 * given the looper up.
 */
int msgq_looper_tid(const struct msgq_looper *looper);

/* ---- Message ---- */

#define MSGQ_ASYNC (1u << 0)
#define MSGQ_REPLACE (1u << 1)
#define MSGQ_UNIQUE (1u << 2)

/**
 * struct msgq_msg - a message: a plain value, copied by every send
 * @what: What it means to the handler.
 * @arg1: For the handler.
 * @arg2: For the handler.
 * @flags: MSGQ_ASYNC passes sync barriers. Two messages of a handler are equal if
 *	their @what, @callback and @token are. MSGQ_REPLACE atomically drops the
 *	pending equals; MSGQ_UNIQUE refuses the send with -EEXIST if there is one.
 *	The two exclude each other.
 * @callback: If set, callback(data) runs in place of the handler's functions.
 * @data: For the handler or the callback.
 * @token: An identity to remove by; never dereferenced.
 * @release: If set, release(data) runs exactly once for an accepted message: on
 *	the looper's thread after dispatch, or else inside the call that drops the
 *	message (remove, replace, quit, destroy), on that caller's thread.
 *
 * This structure never grows.
 */
struct msgq_msg {
	int32_t what;
	int32_t arg1;
	int32_t arg2;
	uint32_t flags;
	msgq_fn *callback;
	void *data;
	const void *token;
	msgq_fn *release;
};

/**
 * msgq_take_data() - take over the running message's data
 *
 * The message's release is then not called.
 *
 * Return: The data, or NULL outside the dispatch of a message.
 */
MSGQ_MUST_CHECK void *msgq_take_data(void);

#define MSGQ_NO_SOURCE (-1)

/**
 * msgq_set_work_source() - say on whose behalf the calling thread works
 * @source: Any number, such as a uid or a request id. A thread starts with
 *	MSGQ_NO_SOURCE.
 *
 * A send stamps the thread's source on the message, and the looper installs it
 * for the length of the dispatch, so that it follows a chain of sends.
 *
 * Return: The previous source.
 */
int32_t msgq_set_work_source(int32_t source);

/**
 * msgq_work_source() - the calling thread's work source
 *
 * Return: What msgq_set_work_source() or the running message installed.
 */
int32_t msgq_work_source(void);

/**
 * struct msgq_info - about the running message
 * @when: Its due time; 0 if it was sent to the front.
 * @period: Its period, or 0.
 * @source: The work source that it was sent with.
 * @flags: The flags of its &struct msgq_msg.
 * @handler: Its handler.
 */
struct msgq_info {
	int64_t when;
	int64_t period;
	int32_t source;
	uint32_t flags;
	struct msgq_handler *handler;
};

/**
 * msgq_current_info() - describe the message that the calling thread is running
 * @info: Receives the description.
 * @size: sizeof(*info). Bytes that the library does not know are zeroed.
 *
 * Return: 0; -ENOENT outside the dispatch of a message; -EINVAL if @size is too small.
 */
int msgq_current_info(struct msgq_info *info, size_t size);

/* ---- Handler ---- */

/**
 * struct msgq_handler_opts - how to make a handler
 * @size: sizeof(struct msgq_handler_opts).
 * @name: For diagnostics.
 * @flags: MSGQ_ASYNC marks every message that is sent to the handler.
 * @reserved: Zero.
 * @context: Passed to the three functions.
 * @intercept: Sees each message without a callback first; true means handled.
 * @handle: Gets each message without a callback that was not intercepted.
 * @release: Gets @context after msgq_handler_destroy(), once no callback or
 *	release of this handler can run.
 */
struct msgq_handler_opts {
	size_t size;
	const char *name;
	uint32_t flags;
	uint32_t reserved;
	void *context;
	bool (*intercept)(void *context, const struct msgq_msg *msg);
	void (*handle)(void *context, const struct msgq_msg *msg);
	msgq_fn *release;
};

/**
 * msgq_handler_create() - make a target for messages
 * @looper: Its looper for life; NULL means the calling thread's.
 * @opts: Options, or NULL.
 * @out: Receives the handler, to be closed with msgq_handler_destroy().
 *
 * The handler holds a reference to its looper, and is the lifetime of everything
 * that is sent or registered through it.
 *
 * Return: 0; -ESRCH if @looper is NULL and the thread has none; -ENOSPC at
 * 1,048,576 handlers on one looper; -EDQUOT or -ENOMEM.
 */
MSGQ_MUST_CHECK int msgq_handler_create(struct msgq_looper *looper,
					const struct msgq_handler_opts *opts,
					struct msgq_handler **out);

/**
 * msgq_handler_destroy() - close a handler
 * @handler: The handler; NULL does nothing.
 *
 * The creator's one closing call: drops the handler's messages, barriers, watches,
 * observers and idle, flush and room callbacks, waits as msgq_handler_wait() does,
 * and drops the creator's reference. The handler's own callback may call it.
 * Holders of another reference get -ESHUTDOWN from then on.
 *
 * Return: 0, after which the context may be freed; -EDEADLK if the handler is
 * closed but a callback is still running, because it waits for the caller.
 */
int msgq_handler_destroy(struct msgq_handler *handler);

/**
 * msgq_handler_wait() - wait for a handler's callbacks that are running now
 * @handler: The handler.
 * @timeout: How many nanoseconds at most, or MSGQ_FOREVER.
 *
 * Waits for callbacks and releases on other threads, not for pending messages.
 * A removal or a replacing send that is under way may count as a release, and
 * while a quit runs releases, they count as every handler's.
 *
 * Return: 0; -ETIMEDOUT; -EDEADLK if one of them waits for the caller.
 */
int msgq_handler_wait(struct msgq_handler *handler, int64_t timeout);

/**
 * msgq_handler_ref() - keep a handler's memory valid past its destruction
 * @handler: The handler, or NULL.
 *
 * A thread that may send while another destroys the handler needs a reference.
 *
 * Return: @handler, to be passed to msgq_handler_unref().
 */
struct msgq_handler *msgq_handler_ref(struct msgq_handler *handler);

/**
 * msgq_handler_unref() - drop a reference from msgq_handler_ref()
 * @handler: The handler; NULL does nothing.
 */
void msgq_handler_unref(struct msgq_handler *handler);

/**
 * msgq_handler_looper() - a handler's looper
 * @handler: The handler.
 *
 * Return: The looper, valid for as long as @handler is; NULL for NULL.
 */
struct msgq_looper *msgq_handler_looper(const struct msgq_handler *handler);

/**
 * msgq_handler_context() - a handler's context
 * @handler: The handler.
 *
 * Return: The context that it was created with; NULL for NULL.
 */
void *msgq_handler_context(const struct msgq_handler *handler);

/* ---- Sending ---- */

/**
 * msgq_send() - queue a message to run now
 * @handler: The target.
 * @msg: The message, which is copied.
 *
 * Messages run in order of due time, and equal times in order of sending. A send
 * never waits for room. On failure nothing is dropped and the data stays the
 * caller's. A replacing send that has a victim succeeds on a full queue. Once the
 * message can run, its callback may destroy the handler and the looper, even if
 * this call has not returned.
 *
 * Return: 0; -ESHUTDOWN after a quit or msgq_handler_destroy(); -ENOBUFS if the
 * queue is full; -EDQUOT at the per-user cap; -ENOMEM; -EEXIST for MSGQ_UNIQUE.
 */
int msgq_send(struct msgq_handler *handler, const struct msgq_msg *msg);

/**
 * msgq_send_delayed() - queue a message to run after a delay
 * @handler: The target.
 * @msg: The message, which is copied.
 * @delay: In nanoseconds, as from MSGQ_MS(). It never runs earlier, and with
 *	MSGQ_FOREVER it never runs.
 *
 * Return: As msgq_send().
 */
int msgq_send_delayed(struct msgq_handler *handler, const struct msgq_msg *msg, int64_t delay);

/**
 * msgq_send_at() - queue a message to run at a given time
 * @handler: The target.
 * @msg: The message, which is copied.
 * @when: A time on the looper's clock. A past time is kept, so that the message
 *	overtakes those due later; 0 is the front; negative is -EINVAL.
 *
 * Return: As msgq_send().
 */
int msgq_send_at(struct msgq_handler *handler, const struct msgq_msg *msg, int64_t when);

/**
 * msgq_send_at_front() - queue a message ahead of everything, barriers included
 * @handler: The target.
 * @msg: The message, which is copied.
 *
 * Return: As msgq_send().
 */
int msgq_send_at_front(struct msgq_handler *handler, const struct msgq_msg *msg);

/**
 * msgq_send_periodic() - queue a message that repeats without drift
 * @handler: The target.
 * @msg: The message, which is copied.
 * @delay: Nanoseconds until the first run.
 * @period: In nanoseconds; positive, or else -EINVAL.
 *
 * Every due time is the first plus a whole number of periods. As each run starts,
 * the message moves to the next such time that is in the future, so missed periods
 * are skipped. It stays pending, also while it runs, until it is dropped like any
 * other, as by msgq_remove(). Its release runs once: inside the call that drops it
 * or, if it is running then, on the looper's thread after that run. After
 * msgq_looper_quit_safely() it runs at most once more, and is dropped as the drain ends.
 *
 * Return: As msgq_send().
 */
int msgq_send_periodic(struct msgq_handler *handler, const struct msgq_msg *msg, int64_t delay,
		       int64_t period);

/**
 * msgq_post() - queue a function to run now
 * @handler: The handler that it belongs to.
 * @callback: The function.
 * @data: Its argument.
 *
 * Return: As msgq_send().
 */
int msgq_post(struct msgq_handler *handler, msgq_fn *callback, void *data);

/**
 * msgq_post_delayed() - queue a function to run after a delay
 * @handler: The handler that it belongs to.
 * @callback: The function.
 * @data: Its argument.
 * @delay: In nanoseconds, as from MSGQ_MS(). It never runs earlier.
 *
 * Return: As msgq_send().
 */
int msgq_post_delayed(struct msgq_handler *handler, msgq_fn *callback, void *data, int64_t delay);

/**
 * msgq_execute_or_send() - run a message at once on its looper's thread, else send it
 * @handler: The target.
 * @msg: The message.
 *
 * On the looper's thread the message is dispatched and released inside this call,
 * whatever is queued, barriers and a quit included. It is not observed, and
 * MSGQ_REPLACE and MSGQ_UNIQUE have no effect on it.
 *
 * Return: As msgq_send().
 */
int msgq_execute_or_send(struct msgq_handler *handler, const struct msgq_msg *msg);

/**
 * msgq_run_sync() - run a function on a looper's thread and wait for it
 * @handler: The handler that it belongs to.
 * @callback: The function.
 * @data: Its argument.
 * @timeout: How many nanoseconds to wait for it to start, or MSGQ_FOREVER; positive,
 *	or else -EINVAL. A timeout withdraws the task. Once started, it is waited for.
 *
 * On the looper's own thread it runs at once, as in msgq_execute_or_send().
 *
 * Return: 0 if it ran. Any error means that it did not and never will:
 * -ETIMEDOUT; -ECANCELED if it was dropped; -EDEADLK if the looper's thread waits
 * for the caller; or an error of msgq_send().
 */
int msgq_run_sync(struct msgq_handler *handler, msgq_fn *callback, void *data, int64_t timeout);

/**
 * msgq_wait_room() - wait until a full queue has room
 * @handler: A handler of the queue.
 * @timeout: How many nanoseconds at most, or MSGQ_FOREVER.
 *
 * The room is not reserved: another sender may take it first.
 *
 * Return: 0; -ETIMEDOUT; -ESHUTDOWN; -EDEADLK if the queue is full and its thread
 * is the caller or waits for the caller.
 */
int msgq_wait_room(struct msgq_handler *handler, int64_t timeout);

/**
 * msgq_notify_room() - ask to be told when a full queue has room
 * @handler: A handler of the full queue. Only destroying it cancels the request.
 * @callback: Runs once, when there is room or the looper has quit, on the thread
 *	that brought that about; inside this call if it is so already.
 * @data: Its argument.
 *
 * For senders that cannot block in msgq_wait_room(), such as other loopers. The
 * callback usually runs on the full queue's thread, so have it send a message to
 * the sender's own handler, which must outlive the request or be held with
 * msgq_handler_ref(). Each request makes one call, and the room is not reserved.
 *
 * Return: 0; -ESHUTDOWN; -ENOMEM.
 */
int msgq_notify_room(struct msgq_handler *handler, msgq_fn *callback, void *data);

/* ---- Removing ---- */

#define MSGQ_BY_WHAT (1u << 0)
#define MSGQ_BY_CALLBACK (1u << 1)
#define MSGQ_BY_DATA (1u << 2)
#define MSGQ_BY_TOKEN (1u << 3)

/**
 * msgq_remove() - drop a handler's matching messages
 * @handler: The handler.
 * @like: The values to match. NULL is a value like any other.
 * @by: MSGQ_BY_* bits naming the fields that must equal those of @like. With 0
 *	all match, and @like may be NULL. MSGQ_BY_WHAT without MSGQ_BY_CALLBACK
 *	matches no message that has a callback.
 *
 * A running message is not pending, and is not waited for; see msgq_handler_wait().
 *
 * Return: How many were dropped; -ESHUTDOWN after msgq_handler_destroy().
 */
int msgq_remove(struct msgq_handler *handler, const struct msgq_msg *like, unsigned int by);

/**
 * msgq_has() - whether a handler has a matching message pending
 * @handler: The handler.
 * @like: As for msgq_remove().
 * @by: As for msgq_remove().
 *
 * Return: 1 or 0; -ESHUTDOWN after msgq_handler_destroy().
 */
int msgq_has(struct msgq_handler *handler, const struct msgq_msg *like, unsigned int by);

/* ---- Barriers ---- */

/**
 * msgq_barrier_post() - hold back a looper's synchronous messages
 * @handler: The owner. The barrier lives no longer than it does.
 *
 * The barrier goes behind everything that is due. Behind it, for every handler of
 * the looper, only MSGQ_ASYNC messages run until it is removed.
 *
 * Return: A positive token, never reused; or an error of msgq_send().
 */
MSGQ_MUST_CHECK int64_t msgq_barrier_post(struct msgq_handler *handler);

/**
 * msgq_barrier_remove() - remove a barrier
 * @handler: Its owner.
 * @token: From msgq_barrier_post().
 *
 * Return: 0; -ENOENT unless the barrier is pending and this handler's; -ESHUTDOWN
 * after msgq_handler_destroy().
 */
int msgq_barrier_remove(struct msgq_handler *handler, int64_t token);

/* ---- Idle and flush callbacks ---- */

/**
 * typedef msgq_idle_fn - an idle callback
 * @data: The pointer that was given with it.
 *
 * Return: true to stay registered.
 */
typedef bool msgq_idle_fn(void *data);

/**
 * msgq_idle_add() - run a function when the looper runs out of due messages
 * @handler: The handler that it belongs to.
 * @callback: The function.
 * @data: Its argument.
 *
 * Idle callbacks run in order of registration, once as the loop starts and then at
 * most once after each message, when nothing is due and no barrier is pending.
 * Adding one does not wake a looper that is idle already.
 *
 * Return: 0; -ESHUTDOWN; -ENOMEM.
 */
int msgq_idle_add(struct msgq_handler *handler, msgq_idle_fn *callback, void *data);

/**
 * msgq_idle_remove() - remove the earliest matching idle callback
 * @handler: The handler that it belongs to.
 * @callback: The function.
 * @data: Its argument.
 *
 * It is not started again, but a call under way is not waited for.
 *
 * Return: 1, or 0 if there is none; -ESHUTDOWN after msgq_handler_destroy().
 */
int msgq_idle_remove(struct msgq_handler *handler, msgq_idle_fn *callback, void *data);

/**
 * msgq_flush_add() - run a function each time before the looper polls
 * @handler: The handler that it belongs to.
 * @callback: The function.
 * @data: Its argument.
 *
 * For submitting in one batch what callbacks have gathered. It runs between the
 * last of them and the looper's sleep or return to its host, barrier or not, and on
 * a busy looper at least every 128 messages or 5 ms.
 *
 * Return: 0; -ESHUTDOWN; -ENOMEM.
 */
int msgq_flush_add(struct msgq_handler *handler, msgq_fn *callback, void *data);

/**
 * msgq_flush_remove() - remove the earliest matching flush callback
 * @handler: The handler that it belongs to.
 * @callback: The function.
 * @data: Its argument.
 *
 * Return: As msgq_idle_remove().
 */
int msgq_flush_remove(struct msgq_handler *handler, msgq_fn *callback, void *data);

/* ---- File descriptors ---- */

#define MSGQ_FD_INPUT (1u << 0)
#define MSGQ_FD_OUTPUT (1u << 1)
#define MSGQ_FD_ERROR (1u << 2)
#define MSGQ_FD_HANGUP (1u << 3)

/**
 * typedef msgq_fd_fn - an fd callback
 * @fd: The descriptor.
 * @events: The MSGQ_FD_* bits that are ready.
 * @data: The pointer that was given with it.
 *
 * It may close @fd and return 0. If the watch is replaced or removed while it
 * runs, that change stands and its result is ignored.
 *
 * Return: The events to watch next; 0 ends the watch.
 */
typedef unsigned int msgq_fd_fn(int fd, unsigned int events, void *data);

/**
 * msgq_fd_add() - watch a descriptor
 * @handler: The handler that the watch belongs to.
 * @fd: The descriptor, which the library never closes.
 * @events: MSGQ_FD_INPUT and MSGQ_FD_OUTPUT. MSGQ_FD_ERROR and MSGQ_FD_HANGUP are
 *	reported unasked. 0 removes the watch.
 * @callback: Runs while the descriptor is ready, barrier or not.
 * @data: Its argument.
 *
 * A descriptor has one watch per looper: adding replaces it, whichever handler had
 * it. A ready descriptor waits for at most 128 messages or 5 ms, whichever is
 * first, plus the running callback.
 *
 * Return: 0; -EBADF; -EPERM if epoll(7) cannot watch it, as with a regular file;
 * -ESHUTDOWN after a quit or msgq_handler_destroy(); -ENOMEM.
 */
int msgq_fd_add(struct msgq_handler *handler, int fd, unsigned int events, msgq_fd_fn *callback,
		void *data);

/**
 * msgq_fd_remove() - stop watching a descriptor
 * @handler: The handler that the watch belongs to.
 * @fd: The descriptor, which may be closed already.
 *
 * The callback is not started again, but a call under way is not waited for.
 *
 * Return: 1, or 0 if this handler has no such watch; -ESHUTDOWN after
 * msgq_handler_destroy().
 */
int msgq_fd_remove(struct msgq_handler *handler, int fd);

/* ---- Observing ---- */

/**
 * enum msgq_event_kind - which kind of callback an event is about
 * @MSGQ_EVENT_MESSAGE: The dispatch of a message.
 * @MSGQ_EVENT_IDLE: An idle callback.
 * @MSGQ_EVENT_FD: An fd callback.
 */
enum msgq_event_kind {
	MSGQ_EVENT_MESSAGE = 1,
	MSGQ_EVENT_IDLE,
	MSGQ_EVENT_FD
};

/**
 * struct msgq_event - one callback, as an observer sees it
 * @when: A message's due time; otherwise 0.
 * @start: When the callback began, on the looper's clock.
 * @end: When it ended; 0 before that.
 * @kind: An &enum msgq_event_kind.
 * @fd: An fd callback's descriptor; otherwise -1.
 * @handler: The handler that the callback belongs to.
 * @msg: The message, not yet released; otherwise NULL.
 * @function: The callback, or the handler's function for a message that has none.
 *
 * The library may add fields at the end.
 */
struct msgq_event {
	int64_t when;
	int64_t start;
	int64_t end;
	uint32_t kind;
	int32_t fd;
	struct msgq_handler *handler;
	const struct msgq_msg *msg;
	void (*function)(void);
};

/**
 * enum msgq_slow - why an observer's slow function is called
 * @MSGQ_SLOW_DISPATCH: A callback ran for at least slow_dispatch.
 * @MSGQ_SLOW_DELIVERY: A message began at least slow_delivery after its due time.
 *	Front-of-queue messages are exempt. It is reported once per backlog.
 * @MSGQ_SLOW_DRAINED: After that report, a message began within 10 ms of its due time.
 */
enum msgq_slow {
	MSGQ_SLOW_DISPATCH = 1,
	MSGQ_SLOW_DELIVERY,
	MSGQ_SLOW_DRAINED
};

/**
 * struct msgq_observer_opts - what an observer wants to see
 * @size: sizeof(struct msgq_observer_opts).
 * @context: Passed to the three functions, each of which may be NULL.
 * @begin: Runs before each message, idle and fd callback of the looper.
 * @end: Runs after each one whose beginning the observer was there for.
 * @slow: Runs after @end when a threshold is crossed, delivery first.
 * @reserved: NULL.
 * @slow_dispatch: The threshold on a callback's duration, in nanoseconds; 0 is off.
 * @slow_delivery: The threshold on a message's lateness, likewise.
 */
struct msgq_observer_opts {
	size_t size;
	void *context;
	void (*begin)(void *context, const struct msgq_event *event);
	void (*end)(void *context, const struct msgq_event *event);
	void (*slow)(void *context, const struct msgq_event *event, enum msgq_slow why);
	void *reserved;
	int64_t slow_dispatch;
	int64_t slow_delivery;
};

/**
 * msgq_observer_add() - observe a looper's message, idle and fd callbacks
 * @handler: The handler that the observer belongs to. It sees all of the looper's.
 * @opts: What to call.
 *
 * Observers run on the looper's thread, in order of registration. They do not see
 * flush callbacks, or what msgq_execute_or_send() and msgq_run_sync() run at once.
 * A slow callback is reported when it ends; msgqctl(1) finds one that never does.
 *
 * Return: A positive id for msgq_observer_remove(); -ESHUTDOWN; -ENOMEM.
 */
int64_t msgq_observer_add(struct msgq_handler *handler, const struct msgq_observer_opts *opts);

/**
 * msgq_observer_remove() - remove an observer
 * @handler: The handler that it belongs to.
 * @id: From msgq_observer_add().
 *
 * Return: As msgq_idle_remove().
 */
int msgq_observer_remove(struct msgq_handler *handler, int64_t id);

/**
 * msgq_looper_dump() - print a looper's queue
 * @looper: The looper.
 * @out: Where to print.
 *
 * Prints a line that names the looper, one indented line for each message and
 * barrier in queue order, and a line with the total and the looper's state. The
 * text is for people and may change. Control characters in names are escaped.
 *
 * Return: 0; -ENOMEM; -EIO if @out failed.
 */
int msgq_looper_dump(struct msgq_looper *looper, FILE *out);

/**
 * msgq_handler_dump() - print one handler's part of its looper's queue
 * @handler: The handler.
 * @out: Where to print.
 *
 * Like msgq_looper_dump(). The total is still that of the looper.
 *
 * Return: As msgq_looper_dump().
 */
int msgq_handler_dump(struct msgq_handler *handler, FILE *out);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
#endif /* MSGQ_H */
