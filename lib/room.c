// SPDX-License-Identifier: MIT
/*
 * Learning that a full queue has room. Whoever wants to know says so first, and
 * then asks the engine. That command revokes the loop's grant, so any message that
 * it still counted is fetched by a loop that has seen the request.
 */
#include "handler.h"
#include "wait.h"

/* 0 if there is room, -ENOBUFS if not, or another error. */
static int check_room(const struct msgq_looper *looper)
{
	struct msgqueue_status status;
	int err = msgq_looper_status(looper, &status);

	if (err)
		return err;
	if (status.state & MSGQUEUE_STATE_QUITTING)
		return -ESHUTDOWN;
	return status.room ? 0 : -ENOBUFS;
}

static bool call_room(struct msgq_hook_pass *pass, struct msgq_hook *hook)
{
	((msgq_fn *)hook->function)(hook->data);
	return true;
}

void msgq_room_changed(struct msgq_looper *looper)
{
	struct msgq_hook_pass pass = { .call = call_room };

	if (looper->nr_room_waiters) {
		looper->room_changes++;
		msgq_futex_wake(&looper->room_changes);
	}
	if (looper->hooks[MSGQ_HOOK_ROOM].count && check_room(looper) != -ENOBUFS)
		msgq_hooks_run(looper, MSGQ_HOOK_ROOM, &pass);
}

int msgq_notify_room(struct msgq_handler *handler, msgq_fn *callback, void *data)
{
	const struct msgq_hook hook = {
		.kind = MSGQ_HOOK_ROOM,
		.handler = handler,
		.function = (void (*)(void))callback,
		.data = data,
	};
	struct msgq_looper *looper;
	s64 id = callback ? msgq_handler_check(handler) : -EINVAL;

	if (id)
		return (int)id;
	looper = msgq_looper_ref(handler->looper);
	id = msgq_hook_add(&hook);
	if (id > 0)
		msgq_room_changed(looper);
	msgq_looper_unref(looper);
	return id < 0 ? (int)id : 0;
}

static int wait_for_room(const struct msgq_handler *handler, s64 deadline)
{
	struct msgq_looper *looper = handler->looper;
	struct msgq_wait wait = { .looper = looper, .word = &looper->room_changes };
	bool in_time = true;
	int err;

	for (;;) {
		wait.seen = looper->room_changes;
		err = msgq_handler_check(handler) ?: check_room(looper);
		if (err != -ENOBUFS)
			return err;
		if (!in_time)
			return -ETIMEDOUT;
		err = msgq_wait_begin(&wait);
		if (err)
			return err;
		in_time = msgq_futex_wait(&looper->room_changes, wait.seen, deadline);
		msgq_wait_end(&wait);
	}
}

int msgq_wait_room(struct msgq_handler *handler, int64_t timeout)
{
	struct msgq_looper *looper;
	int err = msgq_handler_check(handler);

	if (err)
		return err;
	looper = msgq_handler_ref(handler)->looper;
	looper->nr_room_waiters++;
	looper->attention++;
	err = wait_for_room(handler, msgq_deadline(timeout));
	looper->attention--;
	looper->nr_room_waiters--;
	msgq_handler_unref(handler);
	return err;
}
