/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Driving loopers in the library suite. The harness gives each test a process of
 * its own, so this and the other helpers may keep global state. Any thread may call
 * them, and they abort the test when something that they rely on fails.
 */
#ifndef SELFTESTS_LIB_HELPERS_H
#define SELFTESTS_LIB_HELPERS_H

#include "check.h"
#include "os.h"
#include "run_log.h"

/* Where a manual clock starts. */
#define EPOCH MSGQ_SEC(1)
#define HOUR MSGQ_SEC(3600)

#define MSG(...) (&(const struct msgq_msg){ __VA_ARGS__ })

/* A task or release that increments an atomic_int. */
void count_call(void *counter);
/* A task that quits a looper. */
void quit_looper(void *looper);

/* A gate blocks callbacks until the test opens it. A zeroed gate is shut. */
struct gate {
	atomic_int arrived;
	atomic_bool open;
};

/* Blocks until the gate is open. It has the type of a task or release. */
void gate_pass(void *data);
void gate_await_arrival(struct gate *gate);
void gate_open(struct gate *gate);
/* Returns once the handler's looper is blocked at the gate. */
void stall_looper(struct msgq_handler *handler, struct gate *gate);

/* Why the engine that $MSGQ_ENGINE names cannot be had, or NULL. */
const char *engine_missing(void);

/* These take NULL for default options, and check that the engine is the one asked for. */
struct msgq_looper *prepare_looper(const struct msgq_looper_opts *opts);
struct msgq_looper *start_looper(const struct msgq_looper_opts *opts);
/* With NULL options, the handler's function is note_what(). */
struct msgq_handler *create_handler(struct msgq_looper *looper,
				    const struct msgq_handler_opts *opts);

/* Sends that must be accepted. */
void send_now(struct msgq_handler *handler, int what);
void send_after(struct msgq_handler *handler, int what, int64_t delay);
void send_async(struct msgq_handler *handler, int what, int64_t delay);
/* Its dispatch notes "text", and its release "~text". */
void send_owned(struct msgq_handler *handler, const char *text, int64_t delay);
int64_t post_barrier(struct msgq_handler *handler);
/* Registers note_and_stay(). */
void add_idle(struct msgq_handler *handler, const char *text);

/* Advances a manual clock and takes the log. */
const char *run_for(struct msgq_looper *looper, int64_t duration);
/* Polls the thread's looper until nothing is ready, and takes the log. */
const char *drain(struct msgq_looper *looper);
/* Quits the thread's looper safely, loops, and takes the log. */
const char *finish(struct msgq_looper *looper);
/* Returns once a looper on another thread has run all that was due. */
void settle(struct msgq_handler *handler);
/* Returns once a looper on another thread is blocked, waiting for work. */
void await_asleep(struct msgq_looper *looper);

#endif /* SELFTESTS_LIB_HELPERS_H */
