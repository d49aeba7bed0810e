/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SELFTESTS_IOCTL_FIXTURE_H
#define SELFTESTS_IOCTL_FIXTURE_H

#include "kselftest_harness.h"
#include "snapshot.h"

/* A fixture whose fd is an empty queue with the targets 0 and 1. */
#define QUEUE_FIXTURE(name, flags, max_pending)           \
	FIXTURE(name)                                     \
	{                                                 \
		int fd;                                   \
	};                                                \
	FIXTURE_SETUP(name)                               \
	{                                                 \
		SKIP_WITHOUT_MODULE();                    \
		self->fd = raw_queue(flags, max_pending); \
		ASSERT_LE(0, self->fd);                   \
	}                                                 \
	FIXTURE_TEARDOWN(name)                            \
	{                                                 \
		close(self->fd);                          \
	}

#define MANUAL_FIXTURE(name) QUEUE_FIXTURE(name, MSGQUEUE_SETUP_MANUAL_CLOCK, 0)

/* @call fails with exactly @error, and leaves the fixture's queue as it was. */
#define ASSERT_REFUSED(error, call)                             \
	do {                                                    \
		struct snapshot before;                         \
                                                                \
		ASSERT_EQ(0, take_snapshot(self->fd, &before)); \
		ASSERT_EQ(-(error), call);                      \
		ASSERT_TRUE(is_unchanged(self->fd, &before));   \
	} while (0)

/* Queues one message for each letter, with these other fields. */
#define ASSERT_SENT(letters, ...)                                                   \
	do {                                                                        \
		for (const char *letter = letters; *letter; letter++) {             \
			ASSERT_EQ(0, SEND(self->fd, .what = *letter, __VA_ARGS__)); \
		}                                                                   \
	} while (0)

#define ASSERT_DRAINS(letters) ASSERT_STREQ(letters, raw_drain(self->fd))
#define ASSERT_REAPS(letters) ASSERT_STREQ(letters, reap_letters(self->fd, TICKET))
#define ASSERT_GOT(what) ASSERT_EQ(MSGQUEUE_GOT_##what, raw_got(self->fd))
#define ASSERT_SAME_BYTES(a, b) ASSERT_EQ(0, memcmp(&(a), &(b), sizeof(a)))

#endif
