// SPDX-License-Identifier: MIT
#include "frame.h"
#include "handler.h"

__thread struct msgq_thread msgq_self = { .source = MSGQ_NO_SOURCE };

static void pop_frame(void *arg)
{
	struct msgq_frame *frame = arg;

	msgq_self.frame = frame->outer;
	if (frame->entered)
		msgq_handler_leave(frame->handler);
}

static void finish_frame(void *arg)
{
	struct msgq_frame *frame = arg;

	frame->finish(frame);
}

static void run_and_finish(struct msgq_frame *frame, void (*body)(struct msgq_frame *frame))
{
	pthread_cleanup_push(finish_frame, frame);
	body(frame);
	pthread_cleanup_pop(1);
}

/* Finishing can call the user's code too, so popping has a cleanup handler of its own. */
void msgq_frame_run(struct msgq_frame *frame, void (*body)(struct msgq_frame *frame))
{
	frame->outer = msgq_self.frame;
	msgq_self.frame = frame;
	pthread_cleanup_push(pop_frame, frame);
	if (frame->finish)
		run_and_finish(frame, body);
	else
		body(frame);
	pthread_cleanup_pop(1);
}

int32_t msgq_set_work_source(int32_t source)
{
	s32 previous = msgq_self.source;

	msgq_self.source = source;
	return previous;
}

int32_t msgq_work_source(void)
{
	return msgq_self.source;
}
