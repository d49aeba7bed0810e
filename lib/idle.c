// SPDX-License-Identifier: MIT
/* Idle callbacks, and flush callbacks, which the loop runs before it polls. */
#include "handler.h"
#include "journal.h"
#include "observe.h"

static struct msgq_hook hook_for(struct msgq_handler *handler, enum msgq_hook_kind kind,
				 void (*function)(void), void *data)
{
	return (struct msgq_hook){ .kind = kind,
				   .handler = handler,
				   .function = function,
				   .data = data };
}

static int add(struct msgq_hook hook)
{
	s64 id = hook.function ? msgq_hook_add(&hook) : -EINVAL;

	return id < 0 ? (int)id : 0;
}

static int remove_one(struct msgq_hook hook)
{
	return hook.function ? msgq_hook_remove(&hook) : -EINVAL;
}

int msgq_idle_add(struct msgq_handler *handler, msgq_idle_fn *callback, void *data)
{
	return add(hook_for(handler, MSGQ_HOOK_IDLE, (void (*)(void))callback, data));
}

int msgq_idle_remove(struct msgq_handler *handler, msgq_idle_fn *callback, void *data)
{
	return remove_one(hook_for(handler, MSGQ_HOOK_IDLE, (void (*)(void))callback, data));
}

int msgq_flush_add(struct msgq_handler *handler, msgq_fn *callback, void *data)
{
	return add(hook_for(handler, MSGQ_HOOK_FLUSH, (void (*)(void))callback, data));
}

int msgq_flush_remove(struct msgq_handler *handler, msgq_fn *callback, void *data)
{
	return remove_one(hook_for(handler, MSGQ_HOOK_FLUSH, (void (*)(void))callback, data));
}

static void add_to_journal(const struct msgq_hook *hook, u32 kind)
{
	struct msgq_looper *looper = hook->handler->looper;
	const struct msgqueue_run run = {
		.start = msgq_journal_clock(looper),
		.function = (uintptr_t)hook->function,
		.target = hook->handler->id,
		.kind = kind,
	};

	msgq_journal_add(looper, run);
}

static bool call_idle(struct msgq_hook_pass *pass, struct msgq_hook *hook)
{
	struct msgq_observation observation = {
		.looper = hook->handler->looper,
		.event = { .kind = MSGQ_EVENT_IDLE,
			   .fd = -1,
			   .handler = hook->handler,
			   .function = hook->function },
	};
	bool keep;

	add_to_journal(hook, MSGQUEUE_RUN_IDLE);
	keep = !msgq_observe_begin(&observation) || ((msgq_idle_fn *)hook->function)(hook->data);
	msgq_observe_end(&observation);
	return keep;
}

bool msgq_run_idle(struct msgq_looper *looper)
{
	struct msgq_hook_pass pass = { .call = call_idle };

	msgq_hooks_run(looper, MSGQ_HOOK_IDLE, &pass);
	msgq_journal_at(looper, MSGQUEUE_AT_LOOP);
	return pass.called_any;
}

static bool call_flush(struct msgq_hook_pass *pass, struct msgq_hook *hook)
{
	add_to_journal(hook, MSGQUEUE_RUN_FLUSH);
	((msgq_fn *)hook->function)(hook->data);
	return true;
}

void msgq_run_flush(struct msgq_looper *looper)
{
	struct msgq_hook_pass pass = { .call = call_flush };

	msgq_hooks_run(looper, MSGQ_HOOK_FLUSH, &pass);
	msgq_journal_at(looper, MSGQUEUE_AT_LOOP);
}
