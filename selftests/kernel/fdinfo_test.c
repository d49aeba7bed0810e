// SPDX-License-Identifier: GPL-2.0
/* A queue's summary in /proc/PID/fdinfo. */
#include "guest_fixture.h"

ROOT_FIXTURE(fdinfo)

/* The value lasts until the next call. */
static const char *value_of(int fd, const char *key)
{
	static char line[256];
	const char *value = NULL;
	char path[64];
	FILE *file;

	snprintf(path, sizeof(path), "/proc/self/fdinfo/%d", fd);
	file = fopen(path, "r");
	if (!file)
		return "(no file)";
	while (!value && fgets(line, sizeof(line), file)) {
		char *rest = line;

		if (!strcmp(strsep(&rest, ":"), key) && rest)
			value = strsep(&rest, "\n") + 1;
	}
	fclose(file);
	return value ?: "(no key)";
}

static long long number_of(int fd, const char *key)
{
	char *end;
	long long number = strtoll(value_of(fd, key), &end, 10);

	return *end ? -1 : number;
}

TEST_F(fdinfo, nothing_before_setup)
{
	int fd = raw_open();

	EXPECT_STREQ("(no key)", value_of(fd, "queue"));
	EXPECT_LE(0, number_of(fd, "mnt_id"));
}

TEST_F(fdinfo, states)
{
	int fd = raw_queue(MSGQUEUE_SETUP_MANUAL_CLOCK, 0);
	struct msgqueue_next next;

	EXPECT_STREQ("unstarted", value_of(fd, "state"));
	ASSERT_EQ(MSGQUEUE_GOT_NOTHING, raw_got(fd));
	EXPECT_STREQ("waiting", value_of(fd, "state"));
	ASSERT_EQ(0, SEND(fd, .what = 1));
	EXPECT_STREQ("ready", value_of(fd, "state"));
	ASSERT_EQ(MSGQUEUE_GOT_MESSAGE, raw_next(fd, MSGQUEUE_NEXT_STAY_AWAKE, &next));
	EXPECT_STREQ("running", value_of(fd, "state"));
	ASSERT_LT(0, raw_barrier(fd, 0));
	ASSERT_EQ(MSGQUEUE_GOT_HELD, raw_got(fd));
	EXPECT_STREQ("held", value_of(fd, "state"));
	ASSERT_EQ(0, raw_quit(fd, 0));
	EXPECT_STREQ("quitting", value_of(fd, "state"));
	ASSERT_EQ(MSGQUEUE_GOT_FINISHED, raw_got(fd));
	EXPECT_STREQ("finished", value_of(fd, "state"));
}

TEST_F(fdinfo, numbers)
{
	int fd = raw_queue(MSGQUEUE_SETUP_MANUAL_CLOCK, 6), i;
	struct msgqueue_status status;

	EXPECT_EQ(0, number_of(fd, "overdue_ns"));
	for (i = 0; i < 6; i++)
		ASSERT_EQ(0, SEND(fd, .what = i / 2));
	ASSERT_EQ(-ENOBUFS, SEND(fd, .what = 9));
	ASSERT_EQ(MSGQUEUE_GOT_MESSAGE, raw_got(fd));
	ASSERT_EQ(2, REMOVE(fd, .by = MSGQUEUE_BY_WHAT, .what = 2));
	ASSERT_LT(0, raw_barrier(fd, 0));
	ASSERT_EQ(0, raw_set_clock(fd, EPOCH + 77));
	ASSERT_EQ(0, raw_quit(fd, MSGQUEUE_QUIT_SAFELY));
	for (i = 0; i < 3; i++)
		ASSERT_EQ(-ESHUTDOWN, SEND(fd, .what = 9));

	status = raw_status(fd);
	EXPECT_EQ((long long)status.id, number_of(fd, "queue"));
	EXPECT_EQ(gettid(), number_of(fd, "tid"));
	EXPECT_EQ(4, number_of(fd, "pending"));
	EXPECT_EQ(1, number_of(fd, "barriers"));
	EXPECT_EQ(6, number_of(fd, "max_pending"));
	EXPECT_EQ(77, number_of(fd, "overdue_ns"));
	EXPECT_EQ(2, number_of(fd, "targets"));
	EXPECT_EQ(6, number_of(fd, "enqueued"));
	EXPECT_EQ(1, number_of(fd, "dispatched"));
	EXPECT_EQ(2, number_of(fd, "dropped"));
	EXPECT_EQ(1, number_of(fd, "refused_full"));
	EXPECT_EQ(3, number_of(fd, "refused_quit"));
	EXPECT_EQ((long long)status.commands, number_of(fd, "commands"));
	EXPECT_EQ((long long)status.wakes, number_of(fd, "wakes"));
	EXPECT_EQ((long long)status.memory, number_of(fd, "memory"));
	EXPECT_EQ(MSGQUEUE_GOT_MESSAGE, raw_got(fd));
}

TEST_F(fdinfo, a_name_cannot_forge_a_line)
{
	struct msgqueue_setup setup = { .name = "a\ntid:\t1\\\033\233" };
	int fd = raw_create(&setup);

	EXPECT_STREQ("a\\012tid:\\0111\\134\\033\\233", value_of(fd, "name"));
	EXPECT_EQ(gettid(), number_of(fd, "tid"));
}

TEST_F(fdinfo, another_user_cannot_read_it)
{
	int fd = raw_queue(0, 0);
	char path[64];
	pid_t child;

	snprintf(path, sizeof(path), "/proc/%d/fdinfo/%d", getpid(), fd);
	ASSERT_LT(0, guest_read(path, "queue:"));
	in_child(child) {
		ASSERT_EQ(0, guest_become(BOB));
		EXPECT_EQ(-EACCES, guest_read(path, "queue:"));
	}
	EXPECT_EQ(0, guest_wait(child));
}

TEST_HARNESS_MAIN
