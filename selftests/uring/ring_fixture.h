/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The fixture "ring": a looper on the test's thread, a handler that notes each what,
 * a ring of RING_ENTRIES on it, and an empty pipe.
 */
#ifndef SELFTESTS_URING_RING_FIXTURE_H
#define SELFTESTS_URING_RING_FIXTURE_H

#include <msgq/uring.h>

#include "../lib/fixtures.h"

#define RING_ENTRIES 4

FIXTURE(ring)
{
	struct msgq_looper *looper;
	struct msgq_handler *handler;
	struct msgq_uring *ring;
	int pipe[2];
	char byte;
};

FIXTURE_SETUP(ring)
{
	if (!require_engine(_metadata))
		return;
	self->looper = prepare_looper(NULL);
	self->handler = create_handler(self->looper, NULL);
	CHECK_EQ(0, msgq_uring_attach(self->handler, RING_ENTRIES, &self->ring));
	CHECK_EQ(0, pipe(self->pipe));
}

FIXTURE_TEARDOWN(ring)
{
	CHECK_EQ(0, msgq_uring_detach(self->ring));
	CHECK_EQ(0, msgq_handler_destroy(self->handler));
	CHECK_EQ(0, msgq_looper_destroy(self->looper));
	explicit_bzero(self, sizeof(*self));
}

/* Notes "text=result", with a "+" if more will follow. */
static inline void note_result(void *text, int result, unsigned int flags)
{
	const char *more = flags & IORING_CQE_F_MORE ? "+" : "";

	if (result < 0)
		note("%s=%s%s", (const char *)text, strerrorname_np(-result), more);
	else
		note("%s=%d%s", (const char *)text, result, more);
}

/* A no-op that notes its result, and its release as "~text". */
static inline struct msgq_uring_request noted(const char *text)
{
	struct msgq_uring_request request = { .complete = note_result,
					      .data = (void *)text,
					      .release = note_release };

	io_uring_prep_nop(&request.sqe);
	return request;
}

static inline struct msgq_uring_request noted_read(const char *text, FIXTURE_DATA(ring) * self)
{
	struct msgq_uring_request request = noted(text);

	io_uring_prep_read(&request.sqe, self->pipe[0], &self->byte, 1, 0);
	return request;
}

static inline struct msgq_uring_request linked(struct msgq_uring_request request)
{
	request.sqe.flags |= IOSQE_IO_LINK;
	return request;
}

#define TRY_QUEUE(ring, ...)                                                    \
	msgq_uring_queue(ring, (struct msgq_uring_request[]){ __VA_ARGS__ },    \
			 sizeof((struct msgq_uring_request[]){ __VA_ARGS__ }) / \
				 sizeof(struct msgq_uring_request))
#define QUEUE(ring, ...) CHECK_EQ(0, TRY_QUEUE(ring, __VA_ARGS__))

static inline void feed(FIXTURE_DATA(ring) * self)
{
	CHECK_EQ(1, write(self->pipe[1], "x", 1));
}

/* Sleeps as a loop would, so that a wake-up that is lost ends at the hang guard. */
static inline void take_turn(void)
{
	const int64_t give_up = real_now() + HANG_GUARD;

	CHECK(msgq_looper_poll_once(msgq_looper_current(), HANG_GUARD) >= 0);
	CHECK(real_now() < give_up);
}

/* Runs the thread's looper until it has noted @words words, and returns them. */
static inline const char *run_until(int words)
{
	static char log[1024];
	size_t length = 0;

	while (words > 0) {
		const char *more = take_log();

		if (!*more) {
			take_turn();
			continue;
		}
		length += snprintf(log + length, sizeof(log) - length, " %s", more);
		CHECK(length < sizeof(log));
		for (; more; more = strchr(more + 1, ' '))
			words--;
	}
	return log + 1;
}

#endif /* SELFTESTS_URING_RING_FIXTURE_H */
