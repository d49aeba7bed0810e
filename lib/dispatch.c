// SPDX-License-Identifier: MIT
/* Inline dispatch, and what a callback can ask about its message. */
#include "dispatch.h"

static void finish_inline(struct msgq_frame *frame)
{
	msgq_dispatch_end(container_of(frame, struct msgq_dispatch, frame));
}

static void run_inline(struct msgq_frame *frame)
{
	struct msgq_dispatch *dispatch = container_of(frame, struct msgq_dispatch, frame);

	msgq_dispatch_begin(dispatch);
	msgq_dispatch_run(dispatch);
	msgq_dispatch_end(dispatch);
}

int msgq_dispatch_inline(struct msgq_handler *handler, const struct msgq_msg *msg)
{
	struct msgq_dispatch dispatch = { .frame.finish = finish_inline };

	if (!msgq_handler_enter(handler, &dispatch.frame))
		return -ESHUTDOWN;
	msgq_message_encode(&dispatch.record, handler, msg, msgq_looper_clock(handler->looper), 0);
	msgq_frame_run(&dispatch.frame, run_inline);
	return 0;
}

int msgq_execute_or_send(struct msgq_handler *handler, const struct msgq_msg *msg)
{
	int err = msgq_message_check(handler, msg);

	if (err)
		return err;
	if (msgq_self.looper == handler->looper)
		return msgq_dispatch_inline(handler, msg);
	return msgq_send(handler, msg);
}

static struct msgqueue_msg *running_message(void)
{
	return msgq_self.frame ? msgq_self.frame->msg : NULL;
}

void *msgq_take_data(void)
{
	struct msgqueue_msg *msg = running_message();
	struct msgq_keeper *keeper;

	if (!msg)
		return NULL;
	keeper = msgq_keeper_of(msg);
	if (keeper)
		keeper->release = NULL;
	else
		msg->release = 0;
	return msgq_to_ptr(msg->data);
}

int msgq_current_info(struct msgq_info *info, size_t size)
{
	const struct msgqueue_msg *msg = running_message();
	const struct msgq_keeper *keeper;

	if (!info || size < sizeof(*info))
		return -EINVAL;
	if (!msg)
		return -ENOENT;
	keeper = msgq_keeper_of(msg);
	memset(info, 0, size);
	info->when = msg->when;
	info->period = keeper ? keeper->period : 0;
	info->source = msg->source;
	info->flags = msg->flags & MSGQ_VISIBLE_FLAGS;
	info->handler = msgq_self.frame->handler;
	return 0;
}
