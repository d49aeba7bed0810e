/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The fixtures of the library suite; a test program includes only this.
 *
 *   bare      nothing but the check that the engine is there
 *   manual    a looper on the test's thread, on a manual clock
 *   prepared  a looper on the test's thread, on the real clock
 *   started   a looper on a thread of its own
 *
 * The last three have a handler that notes each what in the run log, and a gate
 * that teardown opens. A test that destroys the looper or the handler itself
 * sets the field to NULL.
 */
#ifndef SELFTESTS_LIB_FIXTURES_H
#define SELFTESTS_LIB_FIXTURES_H

#include "kselftest_harness.h"

#include "helpers.h"

/* Returns false, with the test marked as skipped, if its engine is missing. */
static inline bool require_engine(struct __test_metadata *_metadata)
{
	const char *reason = engine_missing();

	if (reason)
		SKIP(return false, "%s", reason);
	return true;
}

FIXTURE(bare){};

FIXTURE_SETUP(bare)
{
	require_engine(_metadata);
}

FIXTURE_TEARDOWN(bare)
{
}

/* The arguments after @make initialise the looper's options, and may use variant. */
#define LOOPER_FIXTURE_STEPS(fixture, make, ...)                                    \
	FIXTURE_SETUP(fixture)                                                      \
	{                                                                           \
		const struct msgq_looper_opts opts = MSGQ_LOOPER_OPTS(__VA_ARGS__); \
		if (require_engine(_metadata)) {                                    \
			self->looper = make(&opts);                                 \
			self->handler = create_handler(self->looper, NULL);         \
		}                                                                   \
	}                                                                           \
	FIXTURE_TEARDOWN(fixture)                                                   \
	{                                                                           \
		gate_open(&self->gate);                                             \
		CHECK_EQ(0, msgq_handler_destroy(self->handler));                   \
		CHECK_EQ(0, msgq_looper_destroy(self->looper));                     \
		/* A pointer left here would hide a leak. */                        \
		explicit_bzero(self, sizeof(*self));                                \
	}

#define LOOPER_FIXTURE(fixture)               \
	FIXTURE(fixture)                      \
	{                                     \
		struct msgq_looper *looper;   \
		struct msgq_handler *handler; \
		struct gate gate;             \
	}

LOOPER_FIXTURE(manual);
LOOPER_FIXTURE_STEPS(manual, prepare_looper, .name = "manual", .flags = MSGQ_LOOPER_MANUAL_CLOCK)

LOOPER_FIXTURE(prepared);
LOOPER_FIXTURE_STEPS(prepared, prepare_looper, .name = "prepared")

LOOPER_FIXTURE(started);
LOOPER_FIXTURE_STEPS(started, start_looper, .name = "started")

#endif /* SELFTESTS_LIB_FIXTURES_H */
