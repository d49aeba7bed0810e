// SPDX-License-Identifier: GPL-2.0
/* The calls that no race covers. Each checks its result. */
#include "calls.h"

static void count_run(void *opaque)
{
	struct scene *scene = opaque;

	scene->ran++;
}

/* Its keys are new each time, and the crowd has none of them. It must never run. */
static struct msgq_msg probe(struct scene *scene, unsigned int by)
{
	const bool what_alone = (by & (MSGQ_BY_WHAT | MSGQ_BY_CALLBACK)) == MSGQ_BY_WHAT;
	const uintptr_t even = (uintptr_t)random_pointer(&scene->random) + 1;

	return (struct msgq_msg){
		.what = -1 - (int32_t)random_below(&scene->random, INT32_MAX),
		.callback = what_alone ? NULL : (msgq_fn *)even,
		.data = scene,
		.token = (void *)even,
	};
}

static void has(struct scene *scene, unsigned int by)
{
	const struct msgq_msg msg = probe(scene, by);

	verify(msgq_has(scene->handler, &msg, by) == !by, "has by %#x is wrong", by);
}

static void remove_one(struct msgq_handler *handler, const struct msgq_msg *msg, unsigned int by)
{
	verify(msgq_remove(handler, msg, by) == 1, "remove by %#x is wrong", by);
}

static void send_and_remove(struct scene *scene, unsigned int by)
{
	struct msgq_handler *handler = by ? scene->handler : scene->bystander;
	const struct msgq_msg msg = probe(scene, by);

	must(msgq_send_delayed(handler, &msg, random_long_delay(&scene->random)));
	remove_one(handler, &msg, by);
}

static void send_flagged_twice(struct scene *scene, unsigned int flag)
{
	struct msgq_msg msg = probe(scene, 0);

	msg.flags = flag;
	must(msgq_send_delayed(scene->handler, &msg, random_long_delay(&scene->random)));
	/* The second is refused or replaces the first, as the removal shows. */
	msgq_send_delayed(scene->handler, &msg, random_long_delay(&scene->random));
	remove_one(scene->handler, &msg, MSGQ_BY_TOKEN);
}

#define CALL(name) \
	static void name(struct scene *scene, unsigned int argument __attribute__((unused)))

CALL(send_periodic)
{
	const struct msgq_msg msg = probe(scene, 0);

	must(msgq_send_periodic(scene->handler, &msg, random_long_delay(&scene->random), 1));
	remove_one(scene->handler, &msg, MSGQ_BY_TOKEN);
}

static struct msgq_msg counted(struct scene *scene, uint32_t flags)
{
	scene->sent++;
	return (struct msgq_msg){ .flags = flags, .callback = count_run, .data = scene };
}

static void send_now(struct scene *scene, unsigned int flags)
{
	const struct msgq_msg msg = counted(scene, flags);

	must(msgq_send(scene->handler, &msg));
}

CALL(send_at_front)
{
	const struct msgq_msg msg = counted(scene, 0);

	must(msgq_send_at_front(scene->handler, &msg));
}

CALL(send_at_past_time)
{
	const struct msgq_msg msg = counted(scene, 0);

	must(msgq_send_at(scene->handler, &msg, 1 + random_below(&scene->random, 1000000)));
}

CALL(run_sync)
{
	scene->sent++;
	must(msgq_run_sync(scene->handler, count_run, scene, MSGQ_FOREVER));
}

CALL(barrier)
{
	must(msgq_barrier_remove(scene->handler, must(msgq_barrier_post(scene->handler))));
}

CALL(pending)
{
	must(msgq_looper_pending(scene->looper));
}

CALL(next_due)
{
	must(msgq_looper_next_due(scene->looper));
}

CALL(is_idle)
{
	must(msgq_looper_is_idle(scene->looper));
}

CALL(wake)
{
	must(msgq_looper_wake(scene->looper));
}

CALL(wait_room)
{
	must(msgq_wait_room(scene->handler, MSGQ_FOREVER));
}

CALL(handler_wait)
{
	must(msgq_handler_wait(scene->handler, MSGQ_FOREVER));
}

static bool stay_idle(void *unused)
{
	(void)unused;
	return true;
}

CALL(idle)
{
	must(msgq_idle_add(scene->handler, stay_idle, NULL));
	verify(msgq_idle_remove(scene->handler, stay_idle, NULL) == 1, "no idle callback");
}

CALL(flush)
{
	must(msgq_flush_add(scene->handler, free, NULL));
	verify(msgq_flush_remove(scene->handler, free, NULL) == 1, "no flush callback");
}

static unsigned int never_ready(int fd, unsigned int events, void *data)
{
	errx(EXIT_FAILURE, "descriptor %d of %p has events %#x", fd, data, events);
}

CALL(watch)
{
	must(msgq_fd_add(scene->handler, scene->readable_never, MSGQ_FD_INPUT, never_ready, scene));
	verify(msgq_fd_remove(scene->handler, scene->readable_never) == 1, "no watch");
}

CALL(observer)
{
	const struct msgq_observer_opts opts = MSGQ_OBSERVER_OPTS(.context = scene);
	const int64_t id = must(msgq_observer_add(scene->handler, &opts));

	verify(msgq_observer_remove(scene->handler, id) == 1, "no observer");
}

CALL(handler_life)
{
	struct msgq_handler *handler;

	must(msgq_handler_create(scene->looper, NULL, &handler));
	must(msgq_handler_destroy(handler));
}

static void looper_life(struct scene *scene, unsigned int started)
{
	struct msgq_looper *looper;

	must((started ? msgq_looper_start : msgq_looper_prepare)(&scene->opts, &looper));
	must(msgq_looper_destroy(looper));
}

CALL(quit)
{
	must(msgq_looper_quit(scene->looper));
}

CALL(quit_safely)
{
	must(msgq_looper_quit_safely(scene->looper));
	must(msgq_looper_destroy(scene->looper));
}

#define W MSGQ_BY_WHAT
#define C MSGQ_BY_CALLBACK
#define D MSGQ_BY_DATA
#define T MSGQ_BY_TOKEN

/* clang-format off */
#define EACH_MASK(name, function)					\
	{ name " by what", function, .argument = W },				\
	{ name " by callback", function, .argument = C },			\
	{ name " by token", function, .argument = T },			\
	{ name " by data (a scan)", function, .argument = D },		\
	{ name " by what, callback", function, .argument = W | C },		\
	{ name " by what, data", function, .argument = W | D },		\
	{ name " by what, token", function, .argument = W | T },		\
	{ name " by callback, data", function, .argument = C | D },		\
	{ name " by callback, token", function, .argument = C | T },		\
	{ name " by data, token", function, .argument = D | T },		\
	{ name " by all but token", function, .argument = W | C | D },	\
	{ name " by all but data", function, .argument = W | C | T },		\
	{ name " by all but callback", function, .argument = W | D | T },	\
	{ name " by all but what", function, .argument = C | D | T },		\
	{ name " by all four", function, .argument = W | C | D | T }
/* clang-format on */

const struct call calls[] = {
	{ "first has by what (indexes)", has, .argument = W, .once = true },
	{ "has any", has, .argument = 0 },
	EACH_MASK("has", has),
	{ "send + remove all of another handler", send_and_remove, .argument = 0 },
	EACH_MASK("send + remove", send_and_remove),
	{ "2 replacing sends + remove", send_flagged_twice, .argument = MSGQ_REPLACE },
	{ "2 unique sends + remove", send_flagged_twice, .argument = MSGQ_UNIQUE },
	{ "periodic send + remove", .run = send_periodic },
	{ "send, and its dispatch", .run = send_now },
	{ "front send, and its dispatch", .run = send_at_front },
	{ "absolute send, and its dispatch", .run = send_at_past_time },
	{ "run_sync", .run = run_sync },
	{ "barrier post + remove", .run = barrier },
	{ "pending", .run = pending },
	{ "next_due", .run = next_due },
	{ "is_idle", .run = is_idle },
	{ "wake", .run = wake },
	{ "wait_room", .run = wait_room },
	{ "handler_wait", .run = handler_wait },
	{ "idle add + remove", .run = idle },
	{ "flush add + remove", .run = flush },
	{ "fd add + remove", .run = watch },
	{ "observer add + remove", .run = observer },
	{ "handler create + destroy", .run = handler_life },
	{ "looper prepare + destroy", looper_life, .argument = false },
	{ "looper start + destroy", looper_life, .argument = true },
	{ "quit (drops all)", quit, .once = true },
	{ "held: async send, and its dispatch", send_now, .argument = MSGQ_ASYNC, .crowd = HELD },
	{ "held: front send, and its dispatch", send_at_front, .crowd = HELD },
	{ "held: barrier post + remove", barrier, .crowd = HELD },
	{ "held: next_due", next_due, .crowd = HELD },
	{ "held: quit_safely + destroy (drops all)", quit_safely, .crowd = HELD, .once = true },
	{},
};

_Static_assert(ARRAY_LENGTH(calls) <= MAX_CALLS, "raise MAX_CALLS");
