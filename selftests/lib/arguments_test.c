// SPDX-License-Identifier: GPL-2.0
/* Bad arguments: each gets its errno and leaves the queue as it was. */
#include "fixtures.h"

#define EXPECT_INVALID(call) EXPECT_EQ(-EINVAL, call)
#define UNKNOWN_FLAG (1u << 31)

static void load_queue(struct msgq_handler *handler)
{
	send_now(handler, 1);
	send_after(handler, 2, 1);
}

#define EXPECT_QUEUE_UNCHANGED() EXPECT_STREQ("1 2", run_for(self->looper, HOUR))

TEST_F(manual, null_looper)
{
	EXPECT_INVALID(msgq_looper_loop(NULL));
	EXPECT_INVALID(msgq_looper_poll_once(NULL, 0));
	EXPECT_INVALID(msgq_looper_fd(NULL));
	EXPECT_INVALID(msgq_looper_wake(NULL));
	EXPECT_INVALID(msgq_looper_now(NULL));
	EXPECT_INVALID(msgq_looper_advance(NULL, 0));
	EXPECT_INVALID(msgq_looper_quit(NULL));
	EXPECT_INVALID(msgq_looper_quit_safely(NULL));
	EXPECT_INVALID(msgq_looper_is_idle(NULL));
	EXPECT_INVALID(msgq_looper_is_current(NULL));
	EXPECT_INVALID(msgq_looper_is_polling(NULL));
	EXPECT_INVALID(msgq_looper_is_quitting(NULL));
	EXPECT_INVALID(msgq_looper_pending(NULL));
	EXPECT_INVALID(msgq_looper_next_due(NULL));
	EXPECT_INVALID(msgq_looper_tid(NULL));
	EXPECT_INVALID(msgq_looper_dump(NULL, stderr));
	EXPECT_EQ(MSGQ_ENGINE_AUTO, (int)msgq_looper_engine(NULL));
	EXPECT_EQ(0, msgq_looper_destroy(NULL));
	EXPECT_NULL(msgq_looper_ref(NULL));
	msgq_looper_unref(NULL);
	EXPECT_EQ(0, msgq_looper_is_quitting(self->looper));
}

static void expect_every_send_invalid(struct msgq_handler *handler, const struct msgq_msg *msg)
{
	CHECK_EQ(-EINVAL, msgq_send(handler, msg));
	CHECK_EQ(-EINVAL, msgq_send_delayed(handler, msg, 1));
	CHECK_EQ(-EINVAL, msgq_send_at(handler, msg, EPOCH));
	CHECK_EQ(-EINVAL, msgq_send_at_front(handler, msg));
	CHECK_EQ(-EINVAL, msgq_send_periodic(handler, msg, 0, HOUR));
	CHECK_EQ(-EINVAL, msgq_execute_or_send(handler, msg));
}

TEST_F(manual, null_handler)
{
	const struct msgq_observer_opts observer = MSGQ_OBSERVER_OPTS();

	load_queue(self->handler);
	expect_every_send_invalid(NULL, MSG(.data = "refused", .release = note_release));
	EXPECT_INVALID(msgq_post(NULL, note_text, "x"));
	EXPECT_INVALID(msgq_post_delayed(NULL, note_text, "x", 1));
	EXPECT_INVALID(msgq_run_sync(NULL, note_text, "x", 1));
	EXPECT_INVALID(msgq_wait_room(NULL, 0));
	EXPECT_INVALID(msgq_notify_room(NULL, note_text, "x"));
	EXPECT_INVALID(msgq_remove(NULL, NULL, 0));
	EXPECT_INVALID(msgq_has(NULL, NULL, 0));
	EXPECT_INVALID(msgq_barrier_post(NULL));
	EXPECT_INVALID(msgq_barrier_remove(NULL, 1));
	EXPECT_INVALID(msgq_idle_add(NULL, note_and_stay, "x"));
	EXPECT_INVALID(msgq_idle_remove(NULL, note_and_stay, "x"));
	EXPECT_INVALID(msgq_flush_add(NULL, note_text, "x"));
	EXPECT_INVALID(msgq_flush_remove(NULL, note_text, "x"));
	EXPECT_INVALID(msgq_fd_add(NULL, 0, MSGQ_FD_INPUT, note_fd_once, "x"));
	EXPECT_INVALID(msgq_fd_remove(NULL, 0));
	EXPECT_INVALID(msgq_observer_add(NULL, &observer));
	EXPECT_INVALID(msgq_observer_remove(NULL, 1));
	EXPECT_INVALID(msgq_handler_wait(NULL, 0));
	EXPECT_INVALID(msgq_handler_dump(NULL, stderr));
	EXPECT_EQ(0, msgq_handler_destroy(NULL));
	EXPECT_NULL(msgq_handler_ref(NULL));
	EXPECT_NULL(msgq_handler_looper(NULL));
	EXPECT_NULL(msgq_handler_context(NULL));
	msgq_handler_unref(NULL);
	EXPECT_QUEUE_UNCHANGED();
}

TEST_F(manual, null_message_function_or_output)
{
	load_queue(self->handler);
	expect_every_send_invalid(self->handler, NULL);
	EXPECT_INVALID(msgq_post(self->handler, NULL, NULL));
	EXPECT_INVALID(msgq_post_delayed(self->handler, NULL, NULL, 1));
	EXPECT_INVALID(msgq_run_sync(self->handler, NULL, NULL, 1));
	EXPECT_INVALID(msgq_notify_room(self->handler, NULL, NULL));
	EXPECT_INVALID(msgq_idle_add(self->handler, NULL, NULL));
	EXPECT_INVALID(msgq_flush_add(self->handler, NULL, NULL));
	EXPECT_INVALID(msgq_looper_dump(self->looper, NULL));
	EXPECT_INVALID(msgq_handler_dump(self->handler, NULL));
	EXPECT_INVALID(msgq_handler_create(self->looper, NULL, NULL));
	EXPECT_INVALID(msgq_looper_start(NULL, NULL));
	EXPECT_QUEUE_UNCHANGED();
}

TEST_F(manual, bad_message_flags)
{
	struct msgq_msg msg = { .what = 1, .data = "refused", .release = note_release };

	load_queue(self->handler);
	for (uint32_t flag = MSGQ_UNIQUE << 1; flag; flag <<= 1) {
		msg.flags = flag | MSGQ_REPLACE;
		expect_every_send_invalid(self->handler, &msg);
		msg.flags = flag;
		expect_every_send_invalid(self->handler, &msg);
	}
	msg.flags = MSGQ_REPLACE | MSGQ_UNIQUE;
	expect_every_send_invalid(self->handler, &msg);
	EXPECT_QUEUE_UNCHANGED();
}

TEST_F(manual, bad_times)
{
	const struct msgq_msg msg = { .what = 1, .flags = MSGQ_REPLACE };

	load_queue(self->handler);
	EXPECT_INVALID(msgq_send_at(self->handler, &msg, -1));
	EXPECT_INVALID(msgq_send_at(self->handler, &msg, INT64_MIN));
	EXPECT_INVALID(msgq_send_periodic(self->handler, &msg, 0, 0));
	EXPECT_INVALID(msgq_send_periodic(self->handler, &msg, 0, -1));
	EXPECT_INVALID(msgq_run_sync(self->handler, note_text, "x", 0));
	EXPECT_INVALID(msgq_run_sync(self->handler, note_text, "x", -1));
	EXPECT_QUEUE_UNCHANGED();
}

TEST_F(manual, bad_match)
{
	load_queue(self->handler);
	EXPECT_INVALID(msgq_remove(self->handler, NULL, MSGQ_BY_TOKEN));
	EXPECT_INVALID(msgq_has(self->handler, NULL, MSGQ_BY_WHAT));
	for (uint32_t by = MSGQ_BY_TOKEN << 1; by; by <<= 1) {
		EXPECT_INVALID(msgq_remove(self->handler, MSG(.what = 1), by));
		EXPECT_INVALID(msgq_has(self->handler, MSG(.what = 1), by | MSGQ_BY_WHAT));
	}
	EXPECT_QUEUE_UNCHANGED();
}

/* Each of these makes an object from the options and, if that works, ends it again. */
static int try_prepare(const void *opts)
{
	struct msgq_looper *looper;

	return msgq_looper_prepare(opts, &looper) ?: msgq_looper_destroy(looper);
}

static int try_start(const void *opts)
{
	struct msgq_looper *looper;

	return msgq_looper_start(opts, &looper) ?: msgq_looper_destroy(looper);
}

static int try_handler(const void *opts)
{
	struct msgq_handler *handler;

	return msgq_handler_create(NULL, opts, &handler) ?: msgq_handler_destroy(handler);
}

static int try_observer(const void *opts)
{
	struct msgq_handler *handler = create_handler(NULL, NULL);
	const int64_t id = msgq_observer_add(handler, opts);

	msgq_handler_destroy(handler);
	return id > 0 ? 0 : id ?: 1;
}

#define TRY(try, type, ...) try(&(const struct type)MSGQ_OPTS(type, __VA_ARGS__))

TEST_F(bare, bad_looper_options)
{
	pthread_attr_t attr;

	pthread_attr_init(&attr);
	EXPECT_INVALID(msgq_looper_prepare(NULL, NULL));
	EXPECT_INVALID(TRY(try_prepare, msgq_looper_opts, .flags = UNKNOWN_FLAG));
	EXPECT_INVALID(TRY(try_start, msgq_looper_opts, .flags = MSGQ_LOOPER_NO_SPIN << 1));
	EXPECT_INVALID(TRY(try_prepare, msgq_looper_opts, .engine = MSGQ_ENGINE_EMBEDDED + 1));
	EXPECT_INVALID(TRY(try_prepare, msgq_looper_opts, .reserved = 1));
	EXPECT_INVALID(TRY(try_prepare, msgq_looper_opts, .attr = &attr));
	EXPECT_INVALID(TRY(try_prepare, msgq_looper_opts, .context = &attr));
	EXPECT_INVALID(TRY(try_prepare, msgq_looper_opts, .on_start = note_text));
	EXPECT_INVALID(TRY(try_prepare, msgq_looper_opts, .on_exit = note_text));
	EXPECT_EQ(-ERANGE, TRY(try_prepare, msgq_looper_opts, .max_pending = UINT32_MAX));
	EXPECT_EQ(0, TRY(try_prepare, msgq_looper_opts, .max_pending = 1 << 20));
	pthread_attr_destroy(&attr);
}

TEST_F(manual, bad_handler_and_observer_options)
{
	load_queue(self->handler);
	EXPECT_INVALID(TRY(try_handler, msgq_handler_opts, .flags = UNKNOWN_FLAG));
	EXPECT_INVALID(TRY(try_handler, msgq_handler_opts, .flags = MSGQ_REPLACE));
	EXPECT_INVALID(TRY(try_handler, msgq_handler_opts, .reserved = 1, .context = "refused",
			   .release = note_release));
	EXPECT_INVALID(TRY(try_observer, msgq_observer_opts, .reserved = self));
	EXPECT_QUEUE_UNCHANGED();
}

/* Options of exactly @size bytes, so that reading past them is caught. */
static int try_size(int (*try)(const void *), size_t size, unsigned char last_byte)
{
	const size_t allocated = size > sizeof(size) ? size : sizeof(size);
	unsigned char *opts = calloc(1, allocated);
	int result;

	CHECK(opts);
	opts[allocated - 1] = last_byte;
	memcpy(opts, &size, sizeof(size));
	result = try(opts);
	free(opts);
	return result;
}

static void check_sizes(int (*try)(const void *), size_t known)
{
	CHECK_EQ(-EINVAL, try_size(try, 0, 0));
	CHECK_EQ(-EINVAL, try_size(try, sizeof(size_t), 0));
	CHECK_EQ(-EINVAL, try_size(try, known - 1, 0));
	CHECK_EQ(0, try_size(try, known, 0));
	CHECK_EQ(0, try_size(try, known + 1, 0));
	CHECK_EQ(0, try_size(try, known + 64, 0));
	CHECK_EQ(-E2BIG, try_size(try, known + 1, 1));
	CHECK_EQ(-E2BIG, try_size(try, known + 64, 0x80));
}

TEST_F(bare, looper_options_are_sized)
{
	check_sizes(try_prepare, sizeof(struct msgq_looper_opts));
	check_sizes(try_start, sizeof(struct msgq_looper_opts));
}

TEST_F(manual, handler_and_observer_options_are_sized)
{
	check_sizes(try_handler, sizeof(struct msgq_handler_opts));
	check_sizes(try_observer, sizeof(struct msgq_observer_opts));
}

TEST_HARNESS_MAIN
