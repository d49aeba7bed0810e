// SPDX-License-Identifier: GPL-2.0
/* The tracepoints, and the file that "msgqctl trace" makes of them. */
#include <glob.h>
#include <sys/stat.h>

#include "msgqctl/fixture.h"

#define TRACE_FILE "/tmp/msgqctl-trace.json"
#define TRACE_FIFO "/tmp/msgqctl-trace.fifo"
#define INSTANCES "/sys/kernel/tracing/instances"

static size_t count_instances(void)
{
	glob_t found = {};

	glob(INSTANCES "/msgqctl-*", 0, NULL, &found);
	return found.gl_pathc;
}

static void start_trace(TEST_STATE, const char *option)
{
	KEEP_OFF_OTHER_CPUS();
	START_MSGQCTL("trace", option, "-o", TRACE_FILE, self->pid);
	/* Making an instance can take very long under emulation. Any failure prints too. */
	while (!strchr(contents(self->err_fd), '\n'))
		usleep(20000);
	EXPECT_CONTAINS(contents(self->err_fd), "recording");
	ASSERT_EQ(1U, count_instances());
}

static void finish_trace(TEST_STATE)
{
	ASSERT_EQ(0, finish_tool(self));
	EXPECT_EQ(0U, count_instances());
	self->json = json_load_file(TRACE_FILE, JSON_REJECT_DUPLICATES, NULL);
	ASSERT_NE(NULL, self->json);
}

static void trace_second_act(TEST_STATE, const char *scene)
{
	STAGE(scene);
	start_trace(THIS_TEST, "-d1h");
	play_second_act(THIS_TEST);
	kill(self->tool, SIGINT);
	finish_trace(THIS_TEST);
}

/* The records of one phase, in the file's order; only those called @name, if that is given. */
static json_t *records(json_t *trace, const char *phase, const char *name)
{
	json_t *found = json_array(), *record;
	size_t i;

	for (i = 0; (record = json_array_get(json_at(trace, "traceEvents"), i)); i++) {
		if (!strcmp(phase, string_at(record, "ph")) &&
		    (!name || !strcmp(name, string_at(record, "name"))))
			json_array_append(found, record);
	}
	return found;
}

#define RECORDS(phase, name) records(self->json, phase, name)

static double time_of(json_t *record)
{
	return json_number_value(json_at(record, "ts"));
}

TEST_F_TIMEOUT(ctl, slices_and_flows, LONG_TEST)
{
	json_t *sends, *begins, *ends;
	size_t i;

	trace_second_act(THIS_TEST, "frames");
	EXPECT_EQ(0, number_at(self->json, "otherData.lost_events"));
	sends = RECORDS("X", "send redraw");
	begins = RECORDS("B", NULL);
	ends = RECORDS("E", NULL);
	ASSERT_EQ((size_t)FRAMES, json_array_size(sends));
	ASSERT_EQ(FRAMES + 1U, json_array_size(begins));
	ASSERT_EQ(FRAMES + 1U, json_array_size(ends));

	/* The first was sent before the trace began. */
	EXPECT_STREQ("view what=1", string_at(begins, "0.name"));
	EXPECT_EQ(NULL, json_at(begins, "0.flow_in"));
	for (i = 0; i < FRAMES; i++) {
		json_t *send = json_array_get(sends, i), *next = json_array_get(sends, i + 1);
		json_t *begin = json_array_get(begins, i + 1), *end = json_array_get(ends, i + 1);

		ASSERT_STREQ("redraw", string_at(begin, "name"));
		ASSERT_STREQ("view", string_at(begin, "args.handler"));
		ASSERT_EQ(self->subject, number_at(send, "tid"));
		ASSERT_NE(self->subject, number_at(begin, "tid"));
		ASSERT_EQ(number_at(begin, "tid"), number_at(end, "tid"));
		ASSERT_TRUE(json_is_true(json_at(send, "flow_out")));
		ASSERT_TRUE(json_is_true(json_at(begin, "flow_in")));
		ASSERT_TRUE(json_equal(json_at(send, "bind_id"), json_at(begin, "bind_id")));
		ASSERT_FALSE(json_equal(json_at(send, "bind_id"), json_at(next, "bind_id")));
		ASSERT_TRUE(time_of(send) <= time_of(begin) && time_of(begin) <= time_of(end));
		/* The looper was asleep before the next was sent. */
		ASSERT_TRUE(!next || time_of(end) < time_of(next));
	}
	EXPECT_LE((size_t)FRAMES - 1, json_array_size(RECORDS("i", "wake")));
	EXPECT_STREQ("ui", string_at(RECORDS("M", "thread_name"), "1.args.name"));
}

TEST_F_TIMEOUT(ctl, each_message_has_a_flow_of_its_own, LONG_TEST)
{
	json_t *sends, *begins;
	size_t i, j;

	trace_second_act(THIS_TEST, "twins");
	sends = RECORDS("X", NULL);
	begins = RECORDS("B", NULL);
	ASSERT_EQ(4U, json_array_size(sends));
	ASSERT_EQ(4U, json_array_size(begins));
	for (i = 0; i < 4; i++) {
		json_t *flow = json_at(json_array_get(sends, i), "bind_id");

		for (j = 0; j < 4; j++)
			EXPECT_EQ(i == j,
				  json_equal(flow, json_at(json_array_get(begins, j), "bind_id")));
	}
}

TEST_F_TIMEOUT(ctl, barriers_drops_and_depth, LONG_TEST)
{
	static const int last_depths[] = { 0, 1, 2, 3, 2, 2 };
	json_t *begins, *ends, *depths;
	size_t i, first;

	trace_second_act(THIS_TEST, "frames");
	begins = RECORDS("b", NULL);
	ends = RECORDS("e", NULL);
	ASSERT_EQ(2U, json_array_size(begins));
	ASSERT_EQ(2U, json_array_size(ends));
	EXPECT_CONTAINS(string_at(begins, "0.args.site"), "schedule_frame");
	EXPECT_CONTAINS(string_at(begins, "1.args.site"), "schedule_frame");
	EXPECT_TRUE(json_equal(json_at(begins, "0.id"), json_at(ends, "0.id")));
	EXPECT_FALSE(json_equal(json_at(begins, "0.id"), json_at(begins, "1.id")));
	EXPECT_EQ(NULL, json_at(ends, "0.args.never_removed"));
	EXPECT_TRUE(json_is_true(json_at(ends, "1.args.never_removed")));

	EXPECT_STREQ(string_at(RECORDS("X", "send view what=8"), "0.bind_id"),
		     string_at(RECORDS("X", "drop view what=8"), "0.bind_id"));
	EXPECT_EQ(1U, json_array_size(RECORDS("X", "drop view what=8")));

	depths = RECORDS("C", NULL);
	EXPECT_EQ(2, number_at(depths, "0.args.depth"));
	first = json_array_size(depths) - ARRAY_SIZE(last_depths);
	for (i = 0; i < ARRAY_SIZE(last_depths); i++)
		EXPECT_EQ(last_depths[i],
			  number_at(json_array_get(depths, first + i), "args.depth"));
}

TEST_F_TIMEOUT(ctl, hostile_names, LONG_TEST)
{
	trace_second_act(THIS_TEST, "hostile");
	EXPECT_TRUE(is_harmless(contents(open(TRACE_FILE, O_RDONLY))));
	EXPECT_STREQ(HOSTILE_ESCAPED, string_at(RECORDS("B", "redraw"), "0.args.handler"));
	EXPECT_STREQ(HOSTILE_ESCAPED, string_at(RECORDS("B", "redraw"), "0.args.looper"));
	EXPECT_STREQ("a) R (\\x1b[2J\\x0a", string_at(RECORDS("M", "process_name"), "0.args.name"));
}

TEST_F_TIMEOUT(ctl, a_sender_to_a_port_is_its_own_process, LONG_TEST)
{
	json_t *sends, *processes;

	STAGE("remote");
	start_trace(THIS_TEST, "-d1h");
	/* So that the first sender is gone before msgqctl can look it up. */
	ASSERT_EQ(0, guest_stop(self->tool));
	play_second_act(THIS_TEST);
	kill(self->tool, SIGINT);
	kill(self->tool, SIGCONT);
	finish_trace(THIS_TEST);

	sends = RECORDS("X", NULL);
	ASSERT_EQ(2U, json_array_size(sends));
	EXPECT_NE(self->subject, number_at(sends, "0.pid"));
	EXPECT_EQ(number_at(sends, "0.tid"), number_at(sends, "0.pid"));
	EXPECT_EQ(self->subject, number_at(RECORDS("B", NULL), "0.pid"));
	processes = RECORDS("M", "process_name");
	ASSERT_EQ(2U, json_array_size(processes));
	EXPECT_STREQ("client", string_at(processes, "1.args.name"));
	EXPECT_EQ(number_at(sends, "1.pid"), number_at(processes, "1.pid"));
}

TEST_F_TIMEOUT(ctl, a_looper_quits_once, LONG_TEST)
{
	json_t *instants, *instant;
	size_t i, quits = 0;

	trace_second_act(THIS_TEST, "teardown");
	instants = RECORDS("i", NULL);
	for (i = 0; (instant = json_array_get(instants, i)); i++)
		quits += !!strstr(string_at(instant, "name"), "quit ui");
	EXPECT_EQ(1U, quits);
}

TEST_F_TIMEOUT(ctl, what_came_before_stays_out, LONG_TEST)
{
	json_t *trace;

	STAGE("midstream");
	KEEP_OFF_OTHER_CPUS();
	/* This holds msgqctl up after it has found the looper, and before it records. */
	ASSERT_EQ(0, mkfifo(TRACE_FIFO, 0600));
	START_MSGQCTL("trace", "-d1ms", "-o", TRACE_FIFO, self->pid);
	while (!count_instances())
		usleep(20000);
	play_second_act(THIS_TEST);
	trace = json_load_file(TRACE_FIFO, 0, NULL);
	unlink(TRACE_FIFO);
	ASSERT_EQ(0, finish_tool(self));

	self->json = trace;
	EXPECT_EQ(0U, json_array_size(RECORDS("X", NULL)));
	EXPECT_EQ(0U, json_array_size(RECORDS("B", NULL)));
	EXPECT_EQ(1U, json_array_size(RECORDS("M", "process_name")));
}

TEST_F_TIMEOUT(ctl, other_processes_stay_out, LONG_TEST)
{
	int fd = raw_queue(0, 0), i;

	STAGE("idle");
	start_trace(THIS_TEST, "--buffer=8");
	ASSERT_EQ(0, guest_stop(self->tool));
	for (i = 0; i < BURST; i++)
		ASSERT_EQ(0, SEND(fd, .what = 1));
	kill(self->tool, SIGTERM);
	kill(self->tool, SIGCONT);
	finish_trace(THIS_TEST);
	EXPECT_EQ(0U, json_array_size(RECORDS("X", NULL)));
	EXPECT_EQ(0, number_at(self->json, "otherData.lost_events"));
}

TEST_F_TIMEOUT(ctl, lost_events_are_counted, LONG_TEST)
{
	long long lost;

	STAGE("burst");
	start_trace(THIS_TEST, "--buffer=8");
	ASSERT_EQ(0, guest_stop(self->tool));
	play_second_act(THIS_TEST);
	kill(self->tool, SIGHUP);
	kill(self->tool, SIGCONT);
	finish_trace(THIS_TEST);
	lost = number_at(self->json, "otherData.lost_events");
	EXPECT_LT(0, lost);
	EXPECT_LE(BURST, lost + (long long)json_array_size(RECORDS("X", NULL)));
	EXPECT_CONTAINS(self->err, "lost");
}

TEST_F_TIMEOUT(ctl, ends_with_the_process, LONG_TEST)
{
	STAGE("hostile");
	start_trace(THIS_TEST, "-d1h");
	play_second_act(THIS_TEST);
	kill(self->subject, SIGKILL);
	finish_trace(THIS_TEST);
	EXPECT_EQ(1U, json_array_size(RECORDS("B", "redraw")));
}

TEST_F_TIMEOUT(ctl, failures_leave_no_instance, LONG_TEST)
{
	self->subject_uid = ALICE;
	STAGE("idle");
	start_trace(THIS_TEST, "-d1h");
	guest_kill(self->tool);
	ASSERT_EQ(1U, count_instances());

	/* This also clears away what the killed one left. */
	EXPECT_EQ(2, MSGQCTL("trace", "-o/no/such/file", self->pid));
	EXPECT_CONTAINS(self->err, "cannot create");
	EXPECT_EQ(2, MSGQCTL("trace", "-d1ms", "-o/dev/full", self->pid));
	EXPECT_CONTAINS(self->err, "No space left");
	self->tool_uid = ALICE;
	EXPECT_EQ(2, MSGQCTL("trace", "-o/dev/null", self->pid));
	EXPECT_CONTAINS(self->err, "takes root");
	EXPECT_EQ(0U, count_instances());
}

#define PLAIN INSTANCES "/plain"

/* What "cat trace" shows, and perf and trace-cmd print from the same formats. */
TEST_F_TIMEOUT(ctl, tracepoints_as_text, LONG_TEST)
{
	static const char *const lines[] = {
		"msgqueue_enqueue: queue=%llu seq=1 target=1 what=5 callback=0xabc when=1000000000 flags=0x0 pending=1\n",
		"msgqueue_dispatch: queue=%llu seq=1 target=1 what=5 callback=0xabc when=1000000000 flags=0x0 pending=0\n",
		"msgqueue_rest: queue=%llu how=0 pending=0\n",
		"msgqueue_barrier: queue=%llu token=1 target=1 site=0x0 posted=1 pending=1\n",
		"msgqueue_barrier: queue=%llu token=1 target=1 site=0x0 posted=0 pending=1\n",
		"msgqueue_wake: queue=%llu timer=0\n",
		"msgqueue_drop: queue=%llu seq=3 target=0 what=6 ",
		"msgqueue_quit: queue=%llu how=1 pending=0\n",
	};
	int fd = raw_queue(MSGQUEUE_SETUP_MANUAL_CLOCK, 0);
	char line[160], *trace = NULL;
	size_t i, size = 0;
	FILE *file;

	KEEP_OFF_OTHER_CPUS();
	ASSERT_EQ(0, mkdir(PLAIN, 0700));
	EXPECT_EQ(0, guest_write(PLAIN "/events/msgqueue/enable", "1"));
	EXPECT_EQ(0, SEND(fd, .target = 1, .what = 5, .callback = 0xabc));
	EXPECT_EQ(MSGQUEUE_GOT_MESSAGE, raw_got(fd));
	EXPECT_EQ(MSGQUEUE_GOT_NOTHING, raw_got(fd));
	EXPECT_EQ(1, raw_barrier(fd, 1));
	EXPECT_EQ(0, SEND(fd, .what = 6));
	EXPECT_EQ(0, raw_unbarrier(fd, 1, 1));
	EXPECT_EQ(1, REMOVE(fd, .target = 0));
	EXPECT_EQ(0, raw_quit(fd, MSGQUEUE_QUIT_SAFELY));

	file = fopen(PLAIN "/trace", "r");
	ASSERT_NE(NULL, file);
	EXPECT_LT(0, getdelim(&trace, &size, '\0', file));
	fclose(file);
	ASSERT_EQ(0, rmdir(PLAIN));
	for (i = 0; i < ARRAY_SIZE(lines); i++) {
		snprintf(line, sizeof(line), lines[i], raw_status(fd).id);
		EXPECT_CONTAINS(trace, line);
	}
	free(trace);
}

TEST_HARNESS_MAIN
