/* SPDX-License-Identifier: MIT */
/* Something for a hosted looper to do: count down in delayed messages, then quit. */
#ifndef EXAMPLES_COUNTDOWN_H
#define EXAMPLES_COUNTDOWN_H

#include <msgq.h>

#include "check.h"

struct countdown {
	struct msgq_handler *handler;
	int left;
};

static inline void countdown_step(void *data)
{
	struct countdown *countdown = data;

	printf("%d\n", countdown->left);
	if (--countdown->left)
		CHECK(msgq_post_delayed(countdown->handler, countdown_step, data, MSGQ_MS(10)));
	else
		CHECK(msgq_looper_quit(msgq_looper_current()));
}

static inline void countdown_start(struct countdown *countdown, struct msgq_looper *looper)
{
	countdown->left = 3;
	CHECK(msgq_handler_create(looper, NULL, &countdown->handler));
	CHECK(msgq_post(countdown->handler, countdown_step, countdown));
}

static inline void countdown_finish(const struct countdown *countdown)
{
	REQUIRE(countdown->left == 0);
	CHECK(msgq_handler_destroy(countdown->handler));
}

#endif /* EXAMPLES_COUNTDOWN_H */
