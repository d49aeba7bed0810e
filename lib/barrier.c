// SPDX-License-Identifier: MIT
#include "handler.h"

int64_t msgq_barrier_post(struct msgq_handler *handler)
{
	struct msgqueue_barrier barrier = { .site = msgq_to_u64(__builtin_return_address(0)) };
	int err = msgq_handler_check(handler);

	if (err)
		return err;
	barrier.target = handler->id;
	handler->looper->idle_disturbed = true;
	return msgq_handler_command(handler, MSGQUEUE_IOC_BARRIER_POST, &barrier) ?: barrier.token;
}

int msgq_barrier_remove(struct msgq_handler *handler, int64_t token)
{
	struct msgqueue_barrier barrier = { .token = token };
	struct msgq_looper *looper;
	int err = msgq_handler_check(handler);

	if (err)
		return err;
	barrier.target = handler->id;
	/* A message that this lets through may destroy both. */
	looper = msgq_looper_ref(handler->looper);
	err = msgq_handler_command(handler, MSGQUEUE_IOC_BARRIER_REMOVE, &barrier);
	if (!err)
		msgq_room_changed(looper);
	msgq_looper_unref(looper);
	return err;
}
