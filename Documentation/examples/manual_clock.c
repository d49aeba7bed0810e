// SPDX-License-Identifier: MIT
/*
 * A unit test of timing logic that never sleeps. The code under test uses an
 * ordinary handler; the test gives it one whose looper has a manual clock.
 */
#include <errno.h>
#include <msgq.h>

#include "check.h"

/* Under test: save 2 s after the last edit, but at most 30 s after the first. */
struct autosave {
	struct msgq_handler *handler;
	int saves;
};

enum {
	MSG_PAUSED,
	MSG_OVERDUE
};

static void autosave_edited(const struct autosave *autosave)
{
	const struct msgq_msg paused = { .what = MSG_PAUSED, .flags = MSGQ_REPLACE };
	const struct msgq_msg overdue = { .what = MSG_OVERDUE, .flags = MSGQ_UNIQUE };
	const int result = msgq_send_delayed(autosave->handler, &overdue, MSGQ_SEC(30));

	REQUIRE(result == 0 || result == -EEXIST);
	CHECK(msgq_send_delayed(autosave->handler, &paused, MSGQ_SEC(2)));
}

static void autosave_handle(void *context, const struct msgq_msg *msg)
{
	struct autosave *autosave = context;

	printf("saving: %s\n", msg->what == MSG_PAUSED ? "typing paused" : "overdue");
	autosave->saves++;
	CHECK(msgq_remove(autosave->handler, NULL, 0));
}

static void saves_once_typing_pauses(struct msgq_looper *looper, const struct autosave *autosave)
{
	autosave_edited(autosave);
	CHECK(msgq_looper_advance(looper, MSGQ_SEC(2) - 1));
	REQUIRE(autosave->saves == 0);
	CHECK(msgq_looper_advance(looper, 1));
	REQUIRE(autosave->saves == 1);
	CHECK(msgq_looper_advance(looper, MSGQ_SEC(3600)));
	REQUIRE(autosave->saves == 1);
}

static void saves_if_typing_goes_on(struct msgq_looper *looper, const struct autosave *autosave)
{
	for (int second = 0; second < 30; second++) {
		REQUIRE(autosave->saves == 0);
		autosave_edited(autosave);
		CHECK(msgq_looper_advance(looper, MSGQ_SEC(1)));
	}
	REQUIRE(autosave->saves == 1);
}

static void run(void (*test)(struct msgq_looper *, const struct autosave *))
{
	struct autosave autosave = { 0 };
	const struct msgq_looper_opts looper_opts =
		MSGQ_LOOPER_OPTS(.flags = MSGQ_LOOPER_MANUAL_CLOCK);
	const struct msgq_handler_opts handler_opts = MSGQ_HANDLER_OPTS(.context = &autosave,
									.handle = autosave_handle);
	struct msgq_looper *looper;

	CHECK(msgq_looper_prepare(&looper_opts, &looper));
	CHECK(msgq_handler_create(looper, &handler_opts, &autosave.handler));
	test(looper, &autosave);
	CHECK(msgq_handler_destroy(autosave.handler));
	CHECK(msgq_looper_destroy(looper));
}

int main(void)
{
	run(saves_once_typing_pauses);
	run(saves_if_typing_goes_on);
	return 0;
}
