// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <time.h>
#include <unistd.h>

#include "helpers.h"

#define LOG_SIZE 16384

static pthread_mutex_t log_lock = PTHREAD_MUTEX_INITIALIZER;
static char log_text[LOG_SIZE];
static size_t log_length;
static atomic_int log_words;

void check_failed(const char *file, int line, const char *text)
{
	fprintf(stderr, "# %s:%d: failed: %s\n", file, line, text);
	abort();
}

void check_equal(const char *file, int line, const char *text, int64_t expected, int64_t seen)
{
	if (expected == seen)
		return;
	fprintf(stderr, "# expected %" PRId64 ", saw %" PRId64 "\n", expected, seen);
	check_failed(file, line, text);
}

void keep_waiting(const char *file, int line, const char *text, int64_t give_up)
{
	if (real_now() > give_up) {
		fprintf(stderr, "# gave up waiting; the log is '%s'\n", take_log());
		check_failed(file, line, text);
	}
	sleep_for(MSGQ_US(100));
}

int64_t real_now(void)
{
	struct timespec now;

	CHECK_EQ(0, clock_gettime(CLOCK_MONOTONIC, &now));
	return MSGQ_SEC(now.tv_sec) + now.tv_nsec;
}

static struct timespec to_timespec(int64_t duration)
{
	return (struct timespec){ duration / MSGQ_SEC(1), duration % MSGQ_SEC(1) };
}

void sleep_for(int64_t duration)
{
	struct timespec left = to_timespec(duration);

	while (nanosleep(&left, &left))
		CHECK_EQ(EINTR, errno);
}

void note(const char *format, ...)
{
	va_list args;

	pthread_mutex_lock(&log_lock);
	if (log_length)
		log_text[log_length++] = ' ';
	va_start(args, format);
	log_length += vsnprintf(log_text + log_length, LOG_SIZE - log_length, format, args);
	va_end(args);
	CHECK(log_length < LOG_SIZE - 1);
	log_words++;
	pthread_mutex_unlock(&log_lock);
}

const char *take_log(void)
{
	static char taken[LOG_SIZE];

	pthread_mutex_lock(&log_lock);
	memcpy(taken, log_text, log_length);
	taken[log_length] = '\0';
	log_length = 0;
	log_words = 0;
	pthread_mutex_unlock(&log_lock);
	return taken;
}

const char *await_log(int words)
{
	WAIT_UNTIL(log_words >= words);
	return take_log();
}

void note_what(void *context UNUSED, const struct msgq_msg *msg)
{
	note("%d", msg->what);
}

void note_text(void *text)
{
	note("%s", (const char *)text);
}

void note_release(void *text)
{
	note("~%s", (const char *)text);
}

bool note_and_stay(void *text)
{
	note_text(text);
	return true;
}

unsigned int note_fd_once(int fd UNUSED, unsigned int events UNUSED, void *text)
{
	note_text(text);
	return 0;
}

void count_call(void *counter)
{
	atomic_fetch_add((atomic_int *)counter, 1);
}

void quit_looper(void *looper)
{
	CHECK_EQ(0, msgq_looper_quit(looper));
}

void gate_pass(void *data)
{
	struct gate *gate = data;

	gate->arrived++;
	WAIT_UNTIL(gate->open);
}

void gate_await_arrival(struct gate *gate)
{
	WAIT_UNTIL(gate->arrived);
}

void gate_open(struct gate *gate)
{
	gate->open = true;
}

void stall_looper(struct msgq_handler *handler, struct gate *gate)
{
	CHECK_EQ(0, msgq_post(handler, gate_pass, gate));
	gate_await_arrival(gate);
}

static enum msgq_engine wanted_engine(void)
{
	const char *name = getenv("MSGQ_ENGINE");

	if (!name || !*name)
		return MSGQ_ENGINE_AUTO;
	return strcmp(name, "embedded") ? MSGQ_ENGINE_KERNEL : MSGQ_ENGINE_EMBEDDED;
}

const char *engine_missing(void)
{
	if (wanted_engine() == MSGQ_ENGINE_KERNEL && access("/dev/msgqueue", F_OK))
		return "the msgqueue module is not loaded";
	return NULL;
}

static struct msgq_looper *make_looper(typeof(msgq_looper_start) *make,
				       const struct msgq_looper_opts *opts)
{
	struct msgq_looper *looper = NULL;

	CHECK_EQ(0, make(opts, &looper));
	if (wanted_engine() != MSGQ_ENGINE_AUTO)
		CHECK_EQ(wanted_engine(), msgq_looper_engine(looper));
	return looper;
}

struct msgq_looper *prepare_looper(const struct msgq_looper_opts *opts)
{
	return make_looper(msgq_looper_prepare, opts);
}

struct msgq_looper *start_looper(const struct msgq_looper_opts *opts)
{
	return make_looper(msgq_looper_start, opts);
}

struct msgq_handler *create_handler(struct msgq_looper *looper,
				    const struct msgq_handler_opts *opts)
{
	const struct msgq_handler_opts noting = MSGQ_HANDLER_OPTS(.handle = note_what);
	struct msgq_handler *handler = NULL;

	CHECK_EQ(0, msgq_handler_create(looper, opts ?: &noting, &handler));
	return handler;
}

void send_now(struct msgq_handler *handler, int what)
{
	CHECK_EQ(0, msgq_send(handler, MSG(.what = what)));
}

void send_after(struct msgq_handler *handler, int what, int64_t delay)
{
	CHECK_EQ(0, msgq_send_delayed(handler, MSG(.what = what), delay));
}

void send_async(struct msgq_handler *handler, int what, int64_t delay)
{
	CHECK_EQ(0, msgq_send_delayed(handler, MSG(.what = what, .flags = MSGQ_ASYNC), delay));
}

void send_owned(struct msgq_handler *handler, const char *text, int64_t delay)
{
	const struct msgq_msg msg = {
		.callback = note_text,
		.data = (void *)text,
		.release = note_release,
	};

	CHECK_EQ(0, msgq_send_delayed(handler, &msg, delay));
}

int64_t post_barrier(struct msgq_handler *handler)
{
	const int64_t token = msgq_barrier_post(handler);

	CHECK(token > 0);
	return token;
}

void add_idle(struct msgq_handler *handler, const char *text)
{
	CHECK_EQ(0, msgq_idle_add(handler, note_and_stay, (void *)text));
}

const char *run_for(struct msgq_looper *looper, int64_t duration)
{
	CHECK(msgq_looper_advance(looper, duration) >= 0);
	return take_log();
}

const char *drain(struct msgq_looper *looper)
{
	int result;

	do {
		result = msgq_looper_poll_once(looper, 0);
		CHECK(result >= 0);
	} while (result && !(result & MSGQ_POLL_QUIT));
	return take_log();
}

const char *finish(struct msgq_looper *looper)
{
	CHECK_EQ(0, msgq_looper_quit_safely(looper));
	CHECK_EQ(0, msgq_looper_loop(looper));
	return take_log();
}

void settle(struct msgq_handler *handler)
{
	atomic_int ran = 0;

	CHECK_EQ(0, msgq_send(handler,
			      MSG(.flags = MSGQ_ASYNC, .callback = count_call, .data = &ran)));
	WAIT_UNTIL(ran);
}

static bool is_blocked(int tid)
{
	char path[64], stat[512] = "";
	int fd;

	snprintf(path, sizeof(path), "/proc/self/task/%d/stat", tid);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	CHECK(fd >= 0);
	CHECK(read(fd, stat, sizeof(stat) - 1) > 0);
	close(fd);
	return strstr(stat, ") S ");
}

void await_blocked(int tid)
{
	WAIT_UNTIL(is_blocked(tid));
}

void await_asleep(struct msgq_looper *looper)
{
	WAIT_UNTIL(msgq_looper_is_polling(looper) == 1 && is_blocked(msgq_looper_tid(looper)));
}

bool is_readable(int fd, int64_t timeout)
{
	const struct timespec limit = to_timespec(timeout);
	struct pollfd watch = { .fd = fd, .events = POLLIN };

	CHECK(ppoll(&watch, 1, &limit, NULL) >= 0);
	return watch.revents & POLLIN;
}

int ready_fd(void)
{
	const int fd = eventfd(1, EFD_CLOEXEC | EFD_NONBLOCK);

	CHECK(fd >= 0);
	return fd;
}

int count_fds(void)
{
	DIR *dir = opendir("/proc/self/fd");
	int count = 0;

	CHECK(dir);
	while (readdir(dir))
		count++;
	closedir(dir);
	return count;
}

struct call {
	msgq_fn *function;
	void *data;
};

static void *run_call(void *data)
{
	const struct call call = *(struct call *)data;

	free(data);
	call.function(call.data);
	return NULL;
}

pthread_t spawn(msgq_fn *function, void *data)
{
	struct call *call = malloc(sizeof(*call));
	pthread_t thread;

	CHECK(call);
	*call = (struct call){ function, data };
	CHECK_EQ(0, pthread_create(&thread, NULL, run_call, call));
	return thread;
}

void join(pthread_t thread)
{
	CHECK_EQ(0, pthread_join(thread, NULL));
}
