/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Helpers for the library suite. The harness gives each test a process of its
 * own, so they may keep global state. Any thread may call them, and they abort
 * the test when something that they rely on fails.
 */
#ifndef SELFTESTS_LIB_HELPERS_H
#define SELFTESTS_LIB_HELPERS_H

#include <errno.h>
#include <msgq.h>
#include <stdatomic.h>

/* Only a hang takes this long, even under emulation on a loaded machine. */
#define HANG_GUARD MSGQ_SEC(20)
/* Where a manual clock starts. */
#define EPOCH MSGQ_SEC(1)
#define HOUR MSGQ_SEC(3600)

#define UNUSED __attribute__((unused))
#define MSG(...) (&(const struct msgq_msg){ __VA_ARGS__ })

/* The harness's ASSERT works only on the test's own thread. These work anywhere. */
#define CHECK(cond) ((cond) ? (void)0 : check_failed(__FILE__, __LINE__, #cond))
#define CHECK_EQ(expected, seen) check_equal(__FILE__, __LINE__, #seen, expected, seen)

#define WAIT_UNTIL(cond)                                                  \
	do {                                                              \
		const int64_t give_up = real_now() + HANG_GUARD;          \
		while (!(cond))                                           \
			keep_waiting(__FILE__, __LINE__, #cond, give_up); \
	} while (0)

_Noreturn void check_failed(const char *file, int line, const char *text);
void check_equal(const char *file, int line, const char *text, int64_t expected, int64_t seen);
void keep_waiting(const char *file, int line, const char *text, int64_t give_up);

int64_t real_now(void);
void sleep_for(int64_t duration);

/* The run log: words in the order in which they were noted, with spaces between. */
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Empties the log. The result is valid until the next call. */
const char *take_log(void);
/* Waits until the log has at least @words words, then takes it. */
const char *await_log(int words);

/* A handler function that notes the message's what. */
void note_what(void *context, const struct msgq_msg *msg);
/* A task that notes its string, and a release that notes it after a "~". */
void note_text(void *text);
void note_release(void *text);
/* An idle callback that notes its string and stays, and an fd callback that does not stay. */
bool note_and_stay(void *text);
unsigned int note_fd_once(int fd, unsigned int events, void *text);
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
/* Returns once a thread of this process is blocked in the kernel. */
void await_blocked(int tid);
/* Returns once a looper on another thread is blocked, waiting for work. */
void await_asleep(struct msgq_looper *looper);

bool is_readable(int fd, int64_t timeout);
/* A new eventfd that is readable and writable. */
int ready_fd(void);
int count_fds(void);

pthread_t spawn(msgq_fn *function, void *data);
void join(pthread_t thread);

#endif /* SELFTESTS_LIB_HELPERS_H */
