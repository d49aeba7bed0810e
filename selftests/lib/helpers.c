// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "helpers.h"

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

void await_asleep(struct msgq_looper *looper)
{
	WAIT_UNTIL(msgq_looper_is_polling(looper) == 1 && is_blocked(msgq_looper_tid(looper)));
}
