/* SPDX-License-Identifier: MIT */
/* How the library uses the engine's message. */
#ifndef MSGQ_MESSAGE_H
#define MSGQ_MESSAGE_H

#include <msgq/port.h>

#include "handler.h"

#define MSGQ_SEND_FLAGS (MSGQ_ASYNC | MSGQ_REPLACE | MSGQ_UNIQUE)
#define MSGQ_VISIBLE_FLAGS (MSGQ_SEND_FLAGS | MSGQ_REMOTE | MSGQ_HANGUP)

MSGQ_ASSERT_SAME(MSGQ_NO_SOURCE, MSGQUEUE_NO_SOURCE);
MSGQ_ASSERT_SAME(MSGQ_ASYNC, MSGQUEUE_MSG_ASYNC);
MSGQ_ASSERT_SAME(MSGQ_REPLACE, MSGQUEUE_MSG_REPLACE);
MSGQ_ASSERT_SAME(MSGQ_UNIQUE, MSGQUEUE_MSG_UNIQUE);
MSGQ_ASSERT_SAME(MSGQ_REMOTE, MSGQUEUE_MSG_REMOTE);
MSGQ_ASSERT_SAME(MSGQ_HANGUP, MSGQUEUE_MSG_HANGUP);

/* One of the user bits: release is not a function but a struct msgq_keeper. */
#define MSGQ_MSG_KEPT BIT(12)

enum msgq_fate {
	MSGQ_DROPPED,
	MSGQ_SKIPPED, /* fetched, but its handler was destroyed before it could start */
	MSGQ_RAN,
};

/* Sees a message to its end, where a plain release is not enough. */
struct msgq_keeper {
	void (*end)(struct msgq_keeper *keeper, const struct msgqueue_msg *msg,
		    enum msgq_fate fate);
	msgq_fn *release; /* the user's */
	s64 period;
};

static inline msgq_fn *msgq_to_fn(u64 value)
{
	return (msgq_fn *)(uintptr_t)value;
}

static inline struct msgq_keeper *msgq_keeper_of(const struct msgqueue_msg *msg)
{
	return unlikely(msg->flags & MSGQ_MSG_KEPT) ? msgq_to_ptr(msg->release) : NULL;
}

/* The message has a release. */
static inline void msgq_message_release(const struct msgqueue_msg *msg, enum msgq_fate fate)
{
	struct msgq_keeper *keeper = msgq_keeper_of(msg);

	if (keeper)
		keeper->end(keeper, msg, fate);
	else
		msgq_to_fn(msg->release)(msgq_to_ptr(msg->data));
}

static inline bool msgq_message_is_valid(const struct msgq_msg *msg)
{
	return msg && !(msg->flags & ~MSGQ_SEND_FLAGS) &&
	       (~msg->flags & (MSGQ_REPLACE | MSGQ_UNIQUE));
}

/* Whether @msg may be sent to @handler. */
static inline int msgq_message_check(const struct msgq_handler *handler, const struct msgq_msg *msg)
{
	return likely(msgq_message_is_valid(msg)) ? msgq_handler_check(handler) : -EINVAL;
}

/* Straight into place and field by field, since @to may be a slot that the looper peeks at. */
static __always_inline void msgq_message_encode(struct msgqueue_msg *to,
						const struct msgq_handler *handler,
						const struct msgq_msg *msg, s64 when, u16 flags)
{
	WRITE_ONCE(to->when, when);
	WRITE_ONCE(to->target, handler->id);
	WRITE_ONCE(to->flags, msg->flags | handler->flags | flags);
	WRITE_ONCE(to->what, msg->what);
	WRITE_ONCE(to->arg1, msg->arg1);
	WRITE_ONCE(to->arg2, msg->arg2);
	WRITE_ONCE(to->source, msgq_self.source);
	WRITE_ONCE(to->callback, (uintptr_t)msg->callback);
	WRITE_ONCE(to->data, msgq_to_u64(msg->data));
	WRITE_ONCE(to->token, msgq_to_u64(msg->token));
	WRITE_ONCE(to->release, (uintptr_t)msg->release);
}

static inline struct msgq_msg msgq_message_decode(const struct msgqueue_msg *msg)
{
	const struct msgq_keeper *keeper = msgq_keeper_of(msg);

	return (struct msgq_msg){
		.what = msg->what,
		.arg1 = msg->arg1,
		.arg2 = msg->arg2,
		.flags = msg->flags & MSGQ_VISIBLE_FLAGS,
		.callback = msgq_to_fn(msg->callback),
		.data = msgq_to_ptr(msg->data),
		.token = msgq_to_ptr(msg->token),
		.release = keeper ? keeper->release : msgq_to_fn(msg->release),
	};
}

static inline struct msgq_msg msgq_message_kept(struct msgq_msg msg, struct msgq_keeper *keeper)
{
	msg.flags |= MSGQ_MSG_KEPT;
	msg.release = msgq_to_fn(msgq_to_u64(keeper));
	return msg;
}

/* A message's bit in handler->release_keys. */
static inline u64 msgq_release_key(const struct msgq_msg *msg)
{
	return msgq_name_bit(msg->what, (uintptr_t)msg->callback);
}

/* Before the send. */
static inline void msgq_note_release(struct msgq_handler *handler, const struct msgq_msg *msg)
{
	if (msg->release && !(handler->release_keys & msgq_release_key(msg)))
		handler->release_keys |= msgq_release_key(msg);
}

/* A message's bit number in area->replaced[]. */
static inline u32 msgq_replaced_key(u32 target, s32 what, u64 callback, u64 token)
{
	u64 key = callback + (token << 1) + ((u64)target << 32 | (u32)what);

	return (key * MSGQ_GOLDEN_RATIO) / (UINT64_MAX / MSGQ_REPLACED_BITS + 1);
}

/* send.c. These take a message that has been checked. */
int msgq_send_checked(struct msgq_handler *handler, const struct msgq_msg *msg);
int msgq_send_command(struct msgq_handler *handler, const struct msgq_msg *msg, s64 when, u16 flags,
		      s64 period);

#endif
