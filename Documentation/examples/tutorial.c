// SPDX-License-Identifier: MIT
/*
 * The tutorial's program: a log writer on a thread of its own, which flushes once
 * lines stop coming. The manual quotes it by its numbered comments.
 */
#include <errno.h>
#include <msgq.h>

#include "check.h"

/* 1. The writer. */
enum what {
	LINE,
	FLUSH,
	FLUSHED,
	GIVE_UP
};

struct writer {
	struct msgq_looper *looper;
	struct msgq_handler *handler;
	struct msgq_handler *listener;
	int lines;
};

/* 2. On the writer's thread. */
static void flush_later(struct writer *writer)
{
	const struct msgq_msg flush = { .what = FLUSH, .flags = MSGQ_REPLACE };
	int err = msgq_send_delayed(writer->handler, &flush, MSGQ_MS(50));

	/* After a quit, stop_writer() flushes. */
	REQUIRE(!err || err == -ESHUTDOWN);
}

static void handle_writer(void *context, const struct msgq_msg *msg)
{
	struct writer *writer = context;

	if (msg->what == LINE) {
		printf("%d: %s\n", ++writer->lines, (const char *)msg->data);
		flush_later(writer);
	} else if (msg->what == FLUSH) {
		fflush(stdout);
		/* It is no error if the listener has quit. */
		msgq_send(writer->listener, &(struct msgq_msg){ .what = FLUSHED });
	}
}

/* 3. Starting it. */
static void start_writer(struct writer *writer)
{
	const struct msgq_looper_opts thread = MSGQ_LOOPER_OPTS(.name = "writer");
	const struct msgq_handler_opts log = MSGQ_HANDLER_OPTS(.name = "log", .context = writer,
							       .handle = handle_writer);

	CHECK(msgq_looper_start(&thread, &writer->looper));
	CHECK(msgq_handler_create(writer->looper, &log, &writer->handler));
}

/* 4. On any thread. */
static int write_line(struct writer *writer, const char *text)
{
	const struct msgq_msg line = { .what = LINE, .data = strdup(text), .release = free };
	int err = line.data ? msgq_send(writer->handler, &line) : -ENOMEM;

	if (err)
		free(line.data);
	return err;
}

/* 5. On the main thread. */
static void handle_listener(void *context, const struct msgq_msg *msg)
{
	if (msg->what == GIVE_UP)
		errx(EXIT_FAILURE, "the writer has not flushed");
	CHECK(msgq_looper_quit(msgq_looper_current()));
}

static void wait_for_flush(struct msgq_handler *listener)
{
	CHECK(msgq_send_delayed(listener, &(struct msgq_msg){ .what = GIVE_UP }, MSGQ_SEC(60)));
	CHECK(msgq_looper_loop(msgq_handler_looper(listener)));
}

/* 6. Stopping it. */
static void stop_writer(struct writer *writer)
{
	CHECK(msgq_looper_quit_safely(writer->looper));
	CHECK(msgq_looper_destroy(writer->looper));
	CHECK(msgq_handler_destroy(writer->handler));
	fflush(stdout);
}

/* 7. Together. */
int main(void)
{
	const struct msgq_handler_opts listen = MSGQ_HANDLER_OPTS(.handle = handle_listener);
	struct writer writer = { 0 };
	struct msgq_looper *looper;

	CHECK(msgq_looper_prepare(NULL, &looper));
	CHECK(msgq_handler_create(looper, &listen, &writer.listener));
	start_writer(&writer);

	CHECK(write_line(&writer, "hello"));
	CHECK(write_line(&writer, "world"));
	wait_for_flush(writer.listener);
	CHECK(write_line(&writer, "goodbye"));

	stop_writer(&writer);
	REQUIRE(writer.lines == 3);
	CHECK(msgq_handler_destroy(writer.listener));
	CHECK(msgq_looper_destroy(looper));
	return 0;
}
