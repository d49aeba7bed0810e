// SPDX-License-Identifier: GPL-2.0
/* msgqctl's list, dump and top; who may look; and that looking does no harm. */
#include "msgqctl/fixture.h"

#define TROUBLE 2

TEST_F(ctl, list)
{
	char tid[16];

	STAGE("two");
	ASSERT_EQ(0, MSGQCTL("list", "--json", "-t1h"));
	ASSERT_EQ(2U, NR_LOOPERS);
	EXPECT_STREQ("calm", STRING("name"));
	EXPECT_TRUE(json_is_null(json_at(self->json, "loopers.0.overdue_ns")));
	EXPECT_EQ(1, number_at(self->json, "loopers.1.pending"));
	EXPECT_LT(0, number_at(self->json, "loopers.1.overdue_ns"));

	/* A thread stands for its process. A stall is no failure of list. */
	EXPECT_NE(self->subject, NUMBER("tid"));
	snprintf(tid, sizeof(tid), "%lld", NUMBER("tid"));
	ASSERT_EQ(0, MSGQCTL("list", "-t1us", tid));
	EXPECT_CONTAINS(self->out, "calm            idle               0         -\n");
	EXPECT_CONTAINS(self->out, "ui              stuck!             1");
}

TEST_F(ctl, dump_is_in_selection_order)
{
	STAGE("order");
	ASSERT_EQ(0, MSGQCTL("dump", "-j", "-t1h", self->pid));
	ASSERT_EQ(6U, json_array_size(json_at(self->json, "loopers.0.entries")));
	EXPECT_EQ(1, NUMBER("entries.0.what"));
	EXPECT_EQ(2, NUMBER("entries.1.what"));
	EXPECT_EQ(3, NUMBER("entries.2.what"));
	EXPECT_TRUE(json_is_false(json_at(self->json, "loopers.0.entries.2.held")));
	EXPECT_STREQ("barrier", STRING("entries.3.kind"));
	EXPECT_EQ(NUMBER("entries.4.arg1"), NUMBER("entries.3.token"));
	EXPECT_TRUE(json_is_true(json_at(self->json, "loopers.0.entries.4.held")));
	EXPECT_STREQ("ui::paint(void*)", STRING("entries.5.callback.name"));
	EXPECT_LT(HOUR / 2, NUMBER("entries.5.due_in_ns"));
	EXPECT_STREQ("redraw", STRING("recent.0.callback.name"));
	EXPECT_STREQ("handle_message", STRING("recent.1.callback.name"));
	EXPECT_EQ(9, NUMBER("recent.1.what"));

	ASSERT_EQ(0, MSGQCTL("dump", "-t1h", self->pid));
	EXPECT_CONTAINS(self->out, "in 59 min  \"view\"           ui::paint(void*) [held]\n");
	ASSERT_EQ(0, MSGQCTL("dump", "--limit=4", "-t1h", self->pid));
	EXPECT_CONTAINS(self->out, "front  \"view\"           what=1\n");
	EXPECT_CONTAINS(self->out, "what=3 [async]\n");
	EXPECT_CONTAINS(self->out, "BARRIER 1 from schedule_frame");
	EXPECT_CONTAINS(self->out, "... and 2 more");
	EXPECT_CONTAINS(self->out, "handle_message what=9\n");
}

TEST_F(ctl, later_callbacks_are_never_older)
{
	json_t *runs;
	size_t i;

	STAGE("alternating");
	ASSERT_EQ(0, MSGQCTL("dump", "-j", "-t1h", self->pid));
	runs = json_at(self->json, "loopers.0.recent");
	ASSERT_EQ(MSGQUEUE_JOURNAL_RUNS - 1U, json_array_size(runs));
	for (i = 1; i < json_array_size(runs); i++)
		ASSERT_GE(number_at(json_array_get(runs, i - 1), "age_ns"),
			  number_at(json_array_get(runs, i), "age_ns"));
}

TEST_F(ctl, a_callback_keeps_its_age_across_a_nested_loop)
{
	STAGE("nested");
	ASSERT_EQ(0, MSGQCTL("dump", "-j", "-t1h", self->pid));
	EXPECT_STREQ("handle_message", STRING("recent.1.callback.name"));
	EXPECT_STREQ("show_dialog", STRING("recent.2.callback.name"));
	EXPECT_LE(NUMBER("recent.1.age_ns") + DIALOG_DELAY_MS * MSEC, NUMBER("recent.2.age_ns"));
}

TEST_F_TIMEOUT(ctl, hostile_names, LONG_TEST)
{
	static const char *const commands[] = { "list", "why", "dump" };
	size_t i;

	STAGE("hostile");
	play_second_act(THIS_TEST);
	for (i = 0; i < ARRAY_SIZE(commands); i++) {
		ASSERT_EQ(0, MSGQCTL(commands[i], "-t1h", self->pid));
		EXPECT_TRUE(is_harmless(self->out));
		EXPECT_CONTAINS(self->out, HOSTILE_ESCAPED);

		ASSERT_EQ(0, MSGQCTL(commands[i], "-t1h", "-j", self->pid));
		EXPECT_TRUE(is_harmless(self->out));
		EXPECT_STREQ(HOSTILE_ESCAPED, STRING("name"));
		EXPECT_STREQ("a) R (\\x1b[2J\\x0a", STRING("command"));
		EXPECT_STREQ("held", STRING("state"));
	}
	EXPECT_STREQ(HOSTILE_ESCAPED, STRING("entries.0.handler.name"));
	ASSERT_EQ(0, MSGQCTL("top", "-n1", "-i1ms", "-t1h"));
	EXPECT_TRUE(is_harmless(self->out));
	EXPECT_CONTAINS(self->out, HOSTILE_ESCAPED);
}

TEST_F(ctl, only_the_same_user_may_look)
{
	self->subject_uid = ALICE;
	STAGE("idle");

	self->tool_uid = BOB;
	EXPECT_EQ(TROUBLE, MSGQCTL("why", self->pid));
	EXPECT_STREQ("", self->out);
	EXPECT_CONTAINS(self->err, "no permission to look into process");
	EXPECT_EQ(0, MSGQCTL("list"));
	EXPECT_EQ(NULL, strstr(self->out, "subject"));
	EXPECT_CONTAINS(self->err, "no permission");

	self->tool_uid = ALICE;
	EXPECT_EQ(0, MSGQCTL("why", self->pid));
	EXPECT_CONTAINS(self->out, "Idle");
}

TEST_F(ctl, no_kernel_looper)
{
	STAGE("embedded");
	EXPECT_EQ(TROUBLE, MSGQCTL("why", self->pid));
	EXPECT_CONTAINS(self->err, "has no kernel looper");
	EXPECT_CONTAINS(self->err, "MSGQ_ENGINE=kernel");
}

TEST_F(ctl, a_forked_child_owns_no_looper)
{
	STAGE("forked");
	self->line[strcspn(self->line, "\n")] = '\0';
	EXPECT_EQ(TROUBLE, MSGQCTL("why", self->line));
	EXPECT_CONTAINS(self->err, "has no kernel looper");
	ASSERT_EQ(0, MSGQCTL("list", "-j"));
	EXPECT_EQ(1U, NR_LOOPERS);
	EXPECT_EQ(self->subject, NUMBER("pid"));
}

TEST_F(ctl, bad_requests)
{
	static const struct {
		const char *argv[5], *complaint;
	} requests[] = {
		{ { "msgqctl" }, "Usage" },
		{ { "msgqctl", "how" }, "\"how\" is not a command" },
		{ { "msgqctl", "why" }, "needs a PID" },
		{ { "msgqctl", "why", "12x" }, "is not a number" },
		{ { "msgqctl", "why", "1", "2" }, "too many" },
		{ { "msgqctl", "why", "-tnan", "1" }, "is not a positive time" },
		{ { "msgqctl", "why", "2147483647" }, "there is no process" },
		{ { "msgqctl", "top", "--json" }, "top does not take --json" },
		{ { "msgqctl", "trace", "1" }, "needs -o FILE" },
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(requests); i++) {
		start_tool(self, requests[i].argv);
		EXPECT_EQ(TROUBLE, finish_tool(self));
		EXPECT_CONTAINS(self->err, requests[i].complaint);
	}
}

TEST_F(ctl, top_shows_rates)
{
	const char *row;
	char *end;

	STAGE("stream");
	ASSERT_EQ(0, MSGQCTL("top", "--count=2", "--interval=500ms", "-t1h", self->pid));
	EXPECT_EQ(NULL, strchr(self->out, '\033'));
	row = strstr(self->out, "\n\n1 looper, 0 stalled\n");
	ASSERT_NE(NULL, row);
	row = strstr(row, " ui ");
	ASSERT_NE(NULL, row);
	/* Sent, run and dropped. */
	EXPECT_LT(0, strtol(row + strcspn(row, "0123456789"), &end, 10));
	EXPECT_LT(0, strtol(end, &end, 10));
	EXPECT_EQ(0, strtol(end, &end, 10));
}

TEST_F_TIMEOUT(ctl, looking_changes_no_order_and_loses_nothing, LONG_TEST)
{
	long long dispatched = 0;
	int i;

	STAGE("stream");
	for (i = 0; i < guest_scaled(4); i++) {
		ASSERT_EQ(0, MSGQCTL("dump", "-j", "-t1h", "-l10", self->pid));
		EXPECT_EQ(NUMBER("enqueued"), NUMBER("dispatched") + NUMBER("pending"));
		EXPECT_LE(dispatched, NUMBER("dispatched"));
		dispatched = NUMBER("dispatched");
	}
	ASSERT_EQ(0, MSGQCTL("top", "-n20", "-i1ms", "-t1h", self->pid));
	/* The subject checks every message, and does not get this far after a fault. */
	play_second_act(THIS_TEST);
}

TEST_F_TIMEOUT(ctl, tracing_changes_no_order_and_loses_nothing, LONG_TEST)
{
	KEEP_OFF_OTHER_CPUS();
	STAGE("stream");
	ASSERT_EQ(0, MSGQCTL("trace", "-d20ms", "-b16", "-o/dev/null", self->pid));
	play_second_act(THIS_TEST);
}

TEST_HARNESS_MAIN
