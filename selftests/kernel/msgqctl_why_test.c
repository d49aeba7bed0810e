// SPDX-License-Identifier: GPL-2.0
/* Each verdict of "msgqctl why", on a real process. */
#include <sys/ptrace.h>

#include "msgqctl/fixture.h"

enum outcome {
	HEALTHY,
	STALLED
};

static void expect_verdict(TEST_STATE, const char *threshold, enum outcome outcome,
			   const char *state)
{
	int status = MSGQCTL("why", "--json", "--threshold", threshold, self->pid);

	if (status != (int)outcome || strcmp(state, STRING("state")) != 0)
		TH_LOG("%s%s", self->out, self->err);
	ASSERT_EQ((int)outcome, status);
	ASSERT_STREQ(state, STRING("state"));
	EXPECT_EQ(json_boolean(outcome), json_at(self->json, "stalled"));
	EXPECT_EQ(json_boolean(outcome), json_at(self->json, "loopers.0.stalled"));
	EXPECT_EQ(self->subject, NUMBER("pid"));
}

/* What has lasted 150 ms is a stall at the first threshold. Nothing is at the second. */
#define EXPECT_STALLED(state) (usleep(150000), expect_verdict(THIS_TEST, "100ms", STALLED, state))
#define EXPECT_WITHIN_BOUNDS(state) expect_verdict(THIS_TEST, "1h", HEALTHY, state)
#define EXPECT_NEVER_STALLED(state) expect_verdict(THIS_TEST, "1us", HEALTHY, state)

TEST_F(ctl, idle)
{
	STAGE("idle");
	EXPECT_NEVER_STALLED("idle");
	EXPECT_STREQ("ui", STRING("name"));
	EXPECT_EQ(1, NUMBER("dispatched"));
	EXPECT_CONTAINS(STRING("evidence.1"), "redraw");
}

TEST_F(ctl, not_yet_due)
{
	STAGE("waiting");
	EXPECT_NEVER_STALLED("waiting");
	EXPECT_CONTAINS(STRING("summary"), "not due for another 59 min");
	EXPECT_CONTAINS(STRING("evidence.0"), "redraw for handler \"view\"");
}

TEST_F(ctl, stuck_in_a_posted_callback)
{
	STAGE("stuck_post");
	EXPECT_STALLED("stuck");
	EXPECT_STREQ("message", STRING("running.kind"));
	EXPECT_STREQ("load_file", STRING("running.callback.function"));
	EXPECT_CONTAINS(STRING("running.callback.file"), "subject.c");
	EXPECT_STREQ("view", STRING("running.handler.name"));
	EXPECT_LE(150 * MSEC, NUMBER("running.age_ns"));
	EXPECT_LE(150 * MSEC, NUMBER("overdue_ns"));
	EXPECT_CONTAINS(STRING("evidence.0"), "asleep");
	EXPECT_WITHIN_BOUNDS("running");
}

TEST_F(ctl, stuck_in_a_handler)
{
	STAGE("stuck_message");
	EXPECT_STALLED("stuck");
	EXPECT_STREQ("handle_message", STRING("running.callback.function"));
	EXPECT_EQ(WHAT_HANG, NUMBER("running.what"));
}

static void expect_stuck_loading(TEST_STATE)
{
	EXPECT_STALLED("stuck");
	EXPECT_STREQ("load_file", STRING("running.callback.function"));
	EXPECT_WITHIN_BOUNDS("running");
}

TEST_F(ctl, stuck_amid_quick_callbacks)
{
	STAGE("stuck_in_stream");
	expect_stuck_loading(THIS_TEST);
}

TEST_F(ctl, stuck_after_quick_callbacks_and_a_sleep)
{
	STAGE("stuck_after_stream");
	expect_stuck_loading(THIS_TEST);
}

TEST_F(ctl, stuck_in_an_idle_callback)
{
	STAGE("stuck_idle");
	EXPECT_STALLED("stuck");
	EXPECT_STREQ("idle", STRING("running.kind"));
	EXPECT_STREQ("trim_cache", STRING("running.callback.function"));
	EXPECT_CONTAINS(STRING("summary"), "the idle callback of handler \"view\"");
}

TEST_F(ctl, stuck_in_an_fd_callback)
{
	STAGE("stuck_fd");
	EXPECT_STALLED("stuck");
	EXPECT_STREQ("read_socket", STRING("running.callback.function"));
	EXPECT_EQ(WATCHED_FD, NUMBER("running.fd"));
}

TEST_F(ctl, spinning_is_stuck_and_not_starved)
{
	STAGE("spinning");
	EXPECT_STALLED("stuck");
	EXPECT_CONTAINS(STRING("evidence.0"), "is running");
}

TEST_F(ctl, starved)
{
	STAGE("starved");
	EXPECT_STALLED("starved");
	EXPECT_CONTAINS(STRING("evidence.1"), "SCHED_IDLE");
}

TEST_F(ctl, held_by_a_barrier)
{
	STAGE("barrier");
	EXPECT_STALLED("held");
	EXPECT_STREQ("view", STRING("barrier.handler.name"));
	EXPECT_STREQ("schedule_frame", STRING("barrier.site.function"));
	EXPECT_EQ(self->subject, NUMBER("barrier.tid"));
	EXPECT_LE(150 * MSEC, NUMBER("barrier.age_ns"));
	EXPECT_EQ(4, NUMBER("messages.count"));
	EXPECT_EQ(3, NUMBER("messages.commonest.0.count"));
	EXPECT_STREQ("redraw", STRING("messages.commonest.0.callback.name"));
	EXPECT_STREQ("input", STRING("messages.commonest.1.handler.name"));
	EXPECT_EQ(7, NUMBER("messages.commonest.1.what"));
	EXPECT_WITHIN_BOUNDS("held");

	EXPECT_EQ(STALLED, MSGQCTL("why", "-t100ms", self->pid));
	EXPECT_CONTAINS(self->out, "STALLED   Held by a barrier that handler \"view\" posted");
	EXPECT_CONTAINS(self->out, "schedule_frame (subject.c:");
	EXPECT_CONTAINS(self->out, "3 (75%) redraw for handler \"view\"");
	EXPECT_CONTAINS(self->out, "msgq_barrier_remove()");
}

TEST_F(ctl, a_barrier_that_holds_nothing_is_no_stall)
{
	STAGE("bare_barrier");
	EXPECT_NEVER_STALLED("held");
}

TEST_F(ctl, a_held_message_that_is_always_new_is_a_stall)
{
	STAGE("replacing");
	EXPECT_STALLED("held");
}

/* It is longer than what msgqctl copies without a reason. */
TEST_F(ctl, a_long_queue_is_explained_too)
{
	STAGE("long_queue");
	EXPECT_STALLED("held");
	EXPECT_EQ(BURST, NUMBER("pending"));
	EXPECT_EQ(1, NUMBER("barriers"));
	EXPECT_STREQ("schedule_frame", STRING("barrier.site.function"));
	EXPECT_EQ(BURST, NUMBER("messages.count"));
}

TEST_F(ctl, backlog)
{
	STAGE("backlog");
	/* The messages are as late as the machine is old. */
	ASSERT_TRUE(EVENTUALLY(monotonic_now() > 3 * SECOND));
	expect_verdict(THIS_TEST, "3s", STALLED, "backlog");
	EXPECT_STREQ("decode", STRING("messages.commonest.0.callback.name"));
	EXPECT_LE(99, NUMBER("messages.commonest.0.count"));
	EXPECT_EQ(10, NUMBER("messages.commonest.1.count"));
}

TEST_F(ctl, stopped_by_a_signal)
{
	STAGE("stuck_post");
	ASSERT_EQ(0, guest_stop(self->subject));
	expect_verdict(THIS_TEST, "1h", STALLED, "stopped");
	EXPECT_CONTAINS(STRING("check"), "kill -CONT");
	EXPECT_STREQ("load_file", STRING("running.callback.function"));
}

TEST_F(ctl, stopped_by_a_debugger)
{
	STAGE("unattended");
	ASSERT_EQ(0, ptrace(PTRACE_ATTACH, self->subject, NULL, NULL));
	ASSERT_TRUE(guest_paused(self->subject));
	expect_verdict(THIS_TEST, "1h", STALLED, "stopped");
	EXPECT_CONTAINS(STRING("summary"), "debugger");
}

TEST_F(ctl, never_started)
{
	STAGE("unstarted");
	EXPECT_STALLED("unstarted");
	EXPECT_WITHIN_BOUNDS("unstarted");
}

TEST_F(ctl, loop_left)
{
	STAGE("unattended");
	EXPECT_STALLED("unattended");
	EXPECT_CONTAINS(STRING("evidence.0"), "left the loop");
}

TEST_F(ctl, quit)
{
	STAGE("quit");
	EXPECT_NEVER_STALLED("quit");
}

TEST_F(ctl, quit_with_sends_refused)
{
	STAGE("quit_refusing");
	expect_verdict(THIS_TEST, "1h", STALLED, "quit");
	EXPECT_EQ(3, NUMBER("refused_quit"));
	EXPECT_CONTAINS(STRING("summary"), "refused 3 sends");
}

TEST_F(ctl, quit_with_messages_left_to_run)
{
	STAGE("draining");
	EXPECT_STALLED("quit");
	EXPECT_CONTAINS(STRING("evidence.0"), "has not ended yet");
	EXPECT_WITHIN_BOUNDS("quit");
}

TEST_F(ctl, full)
{
	STAGE("full");
	expect_verdict(THIS_TEST, "1h", STALLED, "full");
	EXPECT_EQ(2, NUMBER("refused_full"));
	EXPECT_EQ(8, NUMBER("messages.commonest.0.count"));
}

TEST_F(ctl, thread_exited)
{
	STAGE("exited");
	expect_verdict(THIS_TEST, "1h", STALLED, "exited");
	EXPECT_EQ(1, NUMBER("refused_quit"));
}

TEST_F(ctl, raw_program_stuck)
{
	STAGE("raw");
	EXPECT_STALLED("stuck");
	EXPECT_STREQ("load_file", STRING("running.callback.function"));
	EXPECT_STREQ("one", STRING("running.handler.name"));
	EXPECT_EQ(5, NUMBER("running.what"));
	EXPECT_CONTAINS(STRING("evidence.0"), "no journal");
}

TEST_F(ctl, raw_program_idle)
{
	STAGE("raw_idle");
	EXPECT_NEVER_STALLED("idle");
	EXPECT_EQ(1U, NR_LOOPERS);
}

TEST_F(ctl, stripped_program)
{
	const char *offset;

	STAGE("stuck_post");
	EXPECT_WITHIN_BOUNDS("running");
	offset = STRING("running.callback.offset");
	guest_kill(self->subject);

	stage_program(THIS_TEST, "msgqctl/subject-stripped", "stuck_post");
	EXPECT_STALLED("stuck");
	EXPECT_EQ(NULL, json_at(self->json, "loopers.0.running.callback.function"));
	EXPECT_STREQ(offset, STRING("running.callback.offset"));
	EXPECT_CONTAINS(STRING("summary"), "subject-stripped+0x");
	EXPECT_CONTAINS(STRING("summary"), offset);
}

TEST_F(ctl, one_stalled_looper_decides_the_exit_status)
{
	STAGE("two");
	usleep(150000);
	EXPECT_EQ(STALLED, MSGQCTL("why", "-j", "-t100ms", self->pid));
	EXPECT_STREQ("idle", STRING("state"));
	EXPECT_STREQ("stuck", string_at(self->json, "loopers.1.state"));
}

TEST_F(ctl, a_healthy_looper_does_not_hide_an_earlier_stall)
{
	STAGE("stuck_first");
	EXPECT_STALLED("stuck");
	EXPECT_STREQ("idle", string_at(self->json, "loopers.1.state"));
}

TEST_HARNESS_MAIN
