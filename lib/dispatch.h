/* SPDX-License-Identifier: MIT */
/* Running one message. */
#ifndef MSGQ_DISPATCH_H
#define MSGQ_DISPATCH_H

#include "message.h"

struct msgq_dispatch {
	struct msgq_frame frame;
	struct msgqueue_msg record;
	s32 outer_source;
	enum msgq_fate fate;
};

/* The function that a message is for. */
static inline u64 msgq_dispatch_function(const struct msgq_dispatch *dispatch)
{
	const struct msgq_handler *handler = dispatch->frame.handler;

	return dispatch->record.callback	  ?:
		       (uintptr_t)handler->handle ?:
						    (uintptr_t)handler->intercept;
}

/* The frame has its handler. */
static inline void msgq_dispatch_begin(struct msgq_dispatch *dispatch)
{
	dispatch->frame.msg = &dispatch->record;
	dispatch->fate = MSGQ_SKIPPED;
	dispatch->outer_source = msgq_self.source;
	msgq_self.source = dispatch->record.source;
}

static inline void msgq_dispatch_run(struct msgq_dispatch *dispatch)
{
	const struct msgq_handler *handler = dispatch->frame.handler;
	const struct msgqueue_msg *record = &dispatch->record;
	struct msgq_msg msg;

	dispatch->fate = MSGQ_RAN;
	if (record->callback) {
		msgq_to_fn(record->callback)(msgq_to_ptr(record->data));
		return;
	}
	msg = msgq_message_decode(record);
	/* An interceptor that destroyed the handler may have freed the context. */
	if (handler->intercept && (handler->intercept(handler->context, &msg) ||
				   (dispatch->frame.entered && msgq_handler_is_dead(handler))))
		return;
	if (handler->handle)
		handler->handle(handler->context, &msg);
}

/* May be called again if the thread exits inside the release. */
static inline void msgq_dispatch_end(struct msgq_dispatch *dispatch)
{
	const struct msgqueue_msg *record = dispatch->frame.msg;

	dispatch->frame.msg = NULL;
	if (record && record->release)
		msgq_message_release(record, dispatch->fate);
	msgq_self.source = dispatch->outer_source;
}

/* Runs a checked message at once, on the looper's thread. */
int msgq_dispatch_inline(struct msgq_handler *handler, const struct msgq_msg *msg);

#endif
