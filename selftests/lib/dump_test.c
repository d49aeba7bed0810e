// SPDX-License-Identifier: GPL-2.0
/* Dumps, and printing nothing else. The wording is free, so these look for facts. */
#include <sys/mman.h>

#include "fixtures.h"

static char text[1 << 18];

/* Dumps the handler if there is one, else the looper, and returns the number of entries. */
static int dump(struct msgq_looper *looper, struct msgq_handler *handler)
{
	FILE *out = fmemopen(text, sizeof(text), "w");
	int entries = 0;

	CHECK(out);
	CHECK_EQ(0, handler ? msgq_handler_dump(handler, out) : msgq_looper_dump(looper, out));
	CHECK_EQ(0, fclose(out));
	for (const char *end = text; (end = strchr(end, '\n')); end++)
		entries += end[1] == ' ' || end[1] == '\t';
	return entries;
}

static bool line_has(int number, const char *word)
{
	const char *line = text;

	while (number--)
		line = strchrnul(line, '\n') + 1;
	return memmem(line, strcspn(line, "\n"), word, strlen(word));
}

static struct msgq_handler *create_named(struct msgq_looper *looper, const char *name)
{
	const struct msgq_handler_opts opts = MSGQ_HANDLER_OPTS(.name = name);

	return create_handler(looper, &opts);
}

TEST_F(manual, dump_lists_entries_in_queue_order_and_changes_nothing)
{
	struct msgq_handler *painter = create_named(self->looper, "painter");
	int64_t token;

	send_after(self->handler, 7005, HOUR);
	ASSERT_EQ(0, msgq_send(painter, MSG(.what = 7002, .arg1 = 8001, .arg2 = 8002)));
	token = post_barrier(painter);
	send_async(self->handler, 7004, 0);
	ASSERT_EQ(0, msgq_send_at_front(self->handler, MSG(.what = 7001)));
	EXPECT_EQ(5, dump(self->looper, NULL));
	EXPECT_TRUE(line_has(0, "manual"));
	EXPECT_TRUE(line_has(1, "7001"));
	EXPECT_TRUE(line_has(2, "7002") && line_has(2, "painter"));
	EXPECT_TRUE(line_has(2, "8001") && line_has(2, "8002"));
	EXPECT_TRUE(line_has(3, "barrier"));
	EXPECT_TRUE(line_has(4, "7004"));
	EXPECT_TRUE(line_has(5, "7005"));
	EXPECT_EQ(0, msgq_barrier_remove(painter, token));
	EXPECT_STREQ("7001 7004 7005", run_for(self->looper, HOUR));
	msgq_handler_destroy(painter);
}

TEST_F(manual, handler_dump_filters_the_lines_but_not_the_total)
{
	struct msgq_handler *painter = create_named(self->looper, "painter");

	for (int i = 0; i < 1233; i++)
		send_after(self->handler, 1, i % 5);
	send_after(painter, 7001, 3);
	EXPECT_EQ(1234, dump(self->looper, NULL));
	EXPECT_EQ(1, dump(NULL, painter));
	EXPECT_TRUE(line_has(1, "7001"));
	EXPECT_TRUE(line_has(2, "1234"));
	msgq_handler_destroy(painter);
}

TEST_F(started, dump_from_another_thread_shows_the_state)
{
	await_asleep(self->looper);
	EXPECT_EQ(0, dump(self->looper, NULL));
	EXPECT_TRUE(line_has(1, "polling"));
	stall_looper(self->handler, &self->gate);
	send_now(self->handler, 7001);
	ASSERT_EQ(0, msgq_looper_quit_safely(self->looper));
	EXPECT_EQ(1, dump(self->looper, NULL));
	EXPECT_TRUE(line_has(2, "quitting"));
}

TEST_F(bare, names_are_copied_cut_and_escaped)
{
	char name[] = "0123456789012345678901234567890X";
	const struct msgq_looper_opts opts = MSGQ_LOOPER_OPTS(.name = name);
	struct msgq_looper *looper = prepare_looper(&opts);
	struct msgq_handler *hostile = create_named(looper, "a\n b\033[2J\r\177%s%n");
	struct msgq_handler *lengthy = create_named(looper, name);

	memset(name, 0, sizeof(name));
	send_now(hostile, 1);
	send_now(lengthy, 2);
	EXPECT_EQ(2, dump(looper, NULL));
	EXPECT_NULL(strpbrk(text, "\033\r\177X"));
	EXPECT_TRUE(line_has(0, "0123456789012345678901234567890"));
	EXPECT_TRUE(line_has(1, "%s%n"));
	EXPECT_TRUE(line_has(2, "0123456789012345678901234567890"));
	msgq_handler_destroy(hostile);
	msgq_handler_destroy(lengthy);
	msgq_looper_destroy(looper);
}

TEST_F(manual, failed_output_is_reported)
{
	FILE *full = fopen("/dev/full", "we");

	CHECK(full);
	EXPECT_EQ(-EIO, msgq_looper_dump(self->looper, full));
	clearerr(full);
	EXPECT_EQ(-EIO, msgq_handler_dump(self->handler, full));
	fclose(full);
}

static void loop_again(void *looper)
{
	msgq_looper_loop(looper);
}

/* Does what makes Android log a warning, and what makes this library fall back. */
static void provoke(void)
{
	const struct msgq_observer_opts slow = MSGQ_OBSERVER_OPTS(.slow_dispatch = 1,
								  .slow_delivery = 1);
	struct msgq_looper *looper;
	struct msgq_handler *handler;

	msgq_looper_destroy(start_looper(NULL));
	unsetenv("MSGQ_ENGINE");
	looper = prepare_looper(NULL);
	handler = create_handler(looper, NULL);
	msgq_observer_add(handler, &slow);
	msgq_fd_add(handler, -1, MSGQ_FD_INPUT, note_fd_once, "fd");
	msgq_barrier_remove(handler, 1);
	msgq_post(handler, loop_again, looper);
	post_barrier(handler);
	send_now(handler, 1);
	finish(looper);
	msgq_send(handler, MSG(.what = 2));
	msgq_looper_destroy(looper);
	msgq_handler_destroy(handler);
}

TEST_F(bare, library_prints_nothing_unasked)
{
	const int capture = memfd_create("output", 0);
	const int out = dup(STDOUT_FILENO), err = dup(STDERR_FILENO);

	ASSERT_EQ(STDOUT_FILENO, dup2(capture, STDOUT_FILENO));
	ASSERT_EQ(STDERR_FILENO, dup2(capture, STDERR_FILENO));
	provoke();
	fflush(NULL);
	dup2(out, STDOUT_FILENO);
	dup2(err, STDERR_FILENO);
	EXPECT_EQ(0, pread(capture, text, sizeof(text) - 1, 0));
	EXPECT_STREQ("", text);
}

TEST_HARNESS_MAIN
