// SPDX-License-Identifier: GPL-2.0
/* Time namespaces, and steps of the wall clock. */
#include <msgq.h>
#include <sched.h>

#include "guest_fixture.h"

#define DAY (24 * HOUR)
#define DELAY (30 * MSEC)

/* A message due at @due on the caller's clock wakes poll() then, and no sooner. */
static void check_wake(struct __test_metadata *_metadata, int fd, __s64 due)
{
	struct msgqueue_next next;

	ASSERT_EQ(POLLIN, raw_poll(fd, POLLIN, HANG_MS));
	ASSERT_LE(due, monotonic_now());
	ASSERT_EQ(MSGQUEUE_GOT_MESSAGE, raw_next(fd, 0, &next));
	ASSERT_EQ('a', next.msg.what);
	ASSERT_EQ(0, raw_poll(fd, POLLIN, 0));
}

FIXTURE(timens)
{
	/* Opened before the test moved into the namespace. */
	int outside;
	__s64 offset;
};

FIXTURE_VARIANT(timens)
{
	/* What the clock reads as the test begins. */
	__s64 start;
};

FIXTURE_VARIANT_ADD(timens, ahead){ 3650 * DAY };
FIXTURE_VARIANT_ADD(timens, behind){ 0 };

FIXTURE_SETUP(timens)
{
	__s64 fraction;

	SKIP_UNLESS_ROOT_WITH_MODULE();
	self->outside = raw_queue(0, 0);
	self->offset = variant->start - monotonic_now();
	fraction = (self->offset % SECOND + SECOND) % SECOND;
	/* The kernel checks whole seconds only, so leave it one. */
	self->offset += SECOND;
	ASSERT_EQ(0, unshare(CLONE_NEWTIME));
	ASSERT_EQ(0, guest_write("/proc/self/timens_offsets", "monotonic %lld %lld",
				 (self->offset - fraction) / SECOND, fraction));
	ASSERT_EQ(0, setns(open("/proc/self/ns/time_for_children", O_RDONLY), CLONE_NEWTIME));
}

FIXTURE_TEARDOWN(timens)
{
}

TEST_F(timens, queue_keeps_its_openers_time)
{
	__s64 before = monotonic_now();
	__s64 inside = raw_status(raw_queue(0, 0)).now;
	__s64 outside = raw_status(self->outside).clock;

	ASSERT_LE(before, inside);
	ASSERT_LE(inside, outside + self->offset);
	ASSERT_LE(outside + self->offset, monotonic_now());

	before = monotonic_now();
	ASSERT_EQ(0, SEND_AT(self->outside, before + DELAY - self->offset, .what = 'a'));
	check_wake(_metadata, self->outside, before + DELAY);
}

TEST_F(timens, deadlines_are_met)
{
	int fd = raw_queue(0, 0);
	__s64 due = monotonic_now() + DELAY;

	ASSERT_EQ(0, SEND_AT(fd, due, .what = 'a'));
	check_wake(_metadata, fd, due);
	due = monotonic_now() + DELAY;
	ASSERT_EQ(0, SEND(fd, .what = 'a', .when = DELAY));
	check_wake(_metadata, fd, due);
}

TEST_F(timens, extreme_times_do_not_wrap)
{
	int fd = raw_queue(0, 0);

	ASSERT_EQ(0, SEND_AT(fd, MSGQUEUE_FOREVER - 1, .what = 'x'));
	ASSERT_EQ(0, raw_poll(fd, POLLIN, 10));
	ASSERT_EQ(0, SEND_AT(fd, 1, .what = 'a'));
	check_wake(_metadata, fd, 1);
}

static void note_time(void *time)
{
	*(__s64 *)time = monotonic_now();
}

TEST_F(timens, library_and_kernel_agree)
{
	__s64 start = monotonic_now(), plain = 0, delayed = 0, never = 0;
	struct msgq_handler *handler;
	struct msgq_looper *looper;

	ASSERT_EQ(0, msgq_looper_prepare(NULL, &looper));
	ASSERT_EQ(0, msgq_handler_create(looper, NULL, &handler));
	ASSERT_EQ(0, msgq_post_delayed(handler, note_time, &never, HOUR));
	ASSERT_EQ(0, msgq_post(handler, note_time, &plain));
	ASSERT_EQ(0, msgq_post_delayed(handler, note_time, &delayed, DELAY));
	while (!delayed) {
		ASSERT_EQ(MSGQ_POLL_RAN, msgq_looper_poll_once(looper, HANG_MS * MSEC));
	}
	ASSERT_LE(start, plain);
	ASSERT_LE(plain, delayed);
	ASSERT_LE(start + DELAY, delayed);
	ASSERT_EQ(0, never);
}

static int step_wall_clock(__s64 by)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	now.tv_sec += by / SECOND;
	return or_errno(clock_settime(CLOCK_REALTIME, &now));
}

FIXTURE(wall_clock)
{
	__s64 stepped;
};

FIXTURE_VARIANT(wall_clock)
{
	__s64 step;
};

FIXTURE_VARIANT_ADD(wall_clock, forwards){ DAY };
FIXTURE_VARIANT_ADD(wall_clock, backwards){ -DAY };

FIXTURE_SETUP(wall_clock)
{
	SKIP_UNLESS_ROOT_WITH_MODULE();
}

FIXTURE_TEARDOWN_PARENT(wall_clock)
{
	EXPECT_EQ(0, step_wall_clock(-self->stepped));
}

TEST_F(wall_clock, step_changes_no_delay)
{
	__s64 due = monotonic_now() + 3 * DELAY;
	int fd = raw_queue(0, 0);

	ASSERT_EQ(0, SEND(fd, .what = 'x', .when = HOUR));
	ASSERT_EQ(0, SEND(fd, .what = 'a', .when = 3 * DELAY));
	ASSERT_EQ(0, step_wall_clock(variant->step));
	self->stepped = variant->step;
	check_wake(_metadata, fd, due);
	ASSERT_LE(due - 3 * DELAY + HOUR, raw_status(fd).next_due);
	ASSERT_GE(monotonic_now() + HOUR, raw_status(fd).next_due);
}

TEST_HARNESS_MAIN
