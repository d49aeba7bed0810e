// SPDX-License-Identifier: MIT
#include "drop.h"
#include "message.h"

#define REAP_BATCH 32

struct drop {
	struct msgq_frame frame;
	struct msgq_looper *looper;
	unsigned int cmd;
	void *arg;
	u64 ticket;
	int result;
	bool more; /* the engine may have victims yet */
	bool done;
	int count;
	int next;
	struct msgqueue_msg victims[REAP_BATCH];
};

static bool reap(struct drop *drop)
{
	struct msgqueue_reap arg = {
		.ticket = drop->ticket,
		.msgs = msgq_to_u64(drop->victims),
		.count = REAP_BATCH,
	};

	if (!drop->more)
		return false;
	drop->count = msgq_looper_command(drop->looper, MSGQUEUE_IOC_REAP, &arg);
	drop->next = 0;
	drop->more = drop->count == REAP_BATCH;
	return drop->count > 0;
}

/* Picks up where it was if the thread exits inside a callback. */
static void release_victims(struct drop *drop)
{
	if (drop->done)
		return;
	while (!msgq_looper_is_inherited(drop->looper) && (drop->next < drop->count || reap(drop)))
		msgq_message_release(&drop->victims[drop->next++], MSGQ_DROPPED);
	/* A quit or a destroy ends waits for room, and may have dropped barriers. */
	if (drop->result > 0 || drop->frame.quitting || drop->cmd == MSGQUEUE_IOC_TARGET_DEL)
		msgq_room_changed(drop->looper);
	drop->done = true;
}

static void run_drop(struct msgq_frame *frame)
{
	struct drop *drop = container_of(frame, struct drop, frame);

	drop->result = msgq_looper_command(drop->looper, drop->cmd, drop->arg);
	drop->more = drop->result > 0 && (!frame->handler || frame->handler->release_keys);
	release_victims(drop);
}

static void finish_drop(struct msgq_frame *frame)
{
	struct drop *drop = container_of(frame, struct drop, frame);

	release_victims(drop);
	if (frame->quitting) {
		frame->quitting = NULL;
		msgq_releasing_end(drop->looper);
	}
}

static void drop_init(struct drop *drop, struct msgq_looper *looper, unsigned int cmd, void *arg,
		      __u64 *ticket)
{
	memset(drop, 0, offsetof(struct drop, victims));
	drop->frame.finish = finish_drop;
	drop->looper = looper;
	drop->cmd = cmd;
	drop->arg = arg;
	/* No other drop under way can have this address. */
	drop->ticket = msgq_to_u64(drop);
	*ticket = drop->ticket;
}

int msgq_drop_by_command(struct msgq_handler *handler, unsigned int cmd, void *arg, __u64 *ticket)
{
	struct drop drop;

	drop_init(&drop, handler->looper, cmd, arg, ticket);
	/* Before the command, so that a destroy waits for the releases. */
	if (!msgq_handler_enter(handler, &drop.frame))
		return -ESHUTDOWN;
	msgq_frame_run(&drop.frame, run_drop);
	return drop.result == -ENXIO ? -ESHUTDOWN : drop.result;
}

void msgq_drop_target(struct msgq_handler *handler)
{
	struct msgqueue_target_del arg = { .id = handler->id };
	struct drop drop;

	drop_init(&drop, handler->looper, MSGQUEUE_IOC_TARGET_DEL, &arg, &arg.ticket);
	msgq_handler_reenter(handler, &drop.frame);
	msgq_frame_run(&drop.frame, run_drop);
}

int msgq_drop_by_quit(struct msgq_looper *looper, u32 how)
{
	struct msgqueue_quit arg = { .flags = how };
	struct drop drop;

	drop_init(&drop, looper, MSGQUEUE_IOC_QUIT, &arg, &arg.ticket);
	drop.frame.quitting = looper;
	looper->quitting = true;
	msgq_releasing_begin(looper);
	msgq_frame_run(&drop.frame, run_drop);
	return min_t(int, drop.result, 0);
}

static void run_leftovers(struct msgq_frame *frame)
{
	release_victims(container_of(frame, struct drop, frame));
}

void msgq_drop_leftovers(struct msgq_looper *looper)
{
	struct drop drop = {
		.frame = { .quitting = looper, .finish = finish_drop },
		.looper = looper,
		.ticket = msgq_to_u64(looper),
		.more = true,
	};

	msgq_frame_run(&drop.frame, run_leftovers);
}
