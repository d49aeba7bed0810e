// SPDX-License-Identifier: MIT
/* Sending: through the inbox where core/area.h allows it, and otherwise by command. */
#include "drop.h"
#include "message.h"

#define NO_SLOT MSGQ_SLOTS
/* The looper read these slots last, so ask for them well before they are written. */
#define PREFETCH_SLOTS 6

noinline int msgq_send_command(struct msgq_handler *handler, const struct msgq_msg *msg, s64 when,
			       u16 flags, s64 period)
{
	struct msgqueue_enqueue arg = { .period = period };

	msgq_message_encode(&arg.msg, handler, msg, when, flags);
	msgq_note_release(handler, msg);
	if (msg->flags & MSGQ_REPLACE) {
		int ret = msgq_drop_by_command(handler, MSGQUEUE_IOC_ENQUEUE, &arg, &arg.ticket);

		return min_t(int, ret, 0);
	}
	return msgq_handler_command(handler, MSGQUEUE_IOC_ENQUEUE, &arg);
}

/* The looper's own thread has slots in hand, which it was going to give back. */
static __always_inline u32 reuse_slot(struct msgq_grant *grant)
{
	u32 slot = grant->free_word * 64 + __builtin_ctzll(grant->free_bits);

	grant->free_bits &= grant->free_bits - 1;
	return slot;
}

/* Slots are taken in address order, which the caches on both sides like. */
static __always_inline u32 take_slot(struct msgq_area *area, u64 top)
{
	u32 slot = (msgq_top_slot(top) + 1) % MSGQ_SLOTS;
	u32 words_left = MSGQ_SLOT_WORDS + 1;

	for (;;) {
		atomic64_t *word = &area->free[slot / 64];
		u64 ahead = atomic64_read(word) >> slot % 64;
		u64 bit;

		if (unlikely(!ahead)) {
			if (!--words_left)
				return NO_SLOT;
			slot = (slot / 64 + 1) % MSGQ_SLOT_WORDS * 64;
			continue;
		}
		slot += __builtin_ctzll(ahead);
		bit = BIT_ULL(slot % 64);
		if (likely(atomic64_fetch_andnot_acquire(bit, word) & bit))
			break;
	}
	msgq_prefetch_to_write(&area->slots[(slot + PREFETCH_SLOTS) % MSGQ_SLOTS]);
	return slot;
}

static void set_bits(atomic64_t *word, u64 bits)
{
	if (!(atomic64_read(word) & bits))
		atomic64_fetch_or_release(bits, word);
}

/* False if a victim may have a release, which only a command can hand back. */
static __always_inline bool announce_replacement(const struct msgq_handler *handler,
						 struct msgq_area *area, const struct msgq_msg *msg,
						 u64 top)
{
	u32 key;

	if (handler->release_keys & msgq_release_key(msg))
		return false;
	/* A sleeping looper has no grant to claim from. */
	if (msgq_top_mode(top) == MSGQ_ASLEEP)
		return true;
	key = msgq_replaced_key(handler->id, msg->what, (uintptr_t)msg->callback,
				msgq_to_u64(msg->token));
	set_bits(&area->replaced[key / 64], BIT_ULL(key % 64));
	set_bits(&area->any_replaced, 1);
	return true;
}

/* Holds for as long as top is @top. */
static __always_inline bool may_push(const struct msgq_handler *handler, struct msgq_area *area,
				     const struct msgq_msg *msg, s64 when, u64 top)
{
	if (msgq_top_mode(top) != MSGQ_OPEN) {
		unsigned int lane = (msg->flags | handler->flags) & MSGQ_ASYNC;

		if (msgq_top_mode(top) == MSGQ_CLOSED ||
		    when < (s64)atomic64_read(&area->deadline[lane]))
			return false;
	}
	if (msgq_handler_is_dead(handler))
		return false;
	return !(msg->flags & MSGQ_REPLACE) || announce_replacement(handler, area, msg, top);
}

/* The swap is the last access, since from then on the callback may free everything. */
static __always_inline bool push(const struct msgq_handler *handler, struct msgq_area *area,
				 const struct msgq_msg *msg, s64 delay)
{
	struct msgq_looper *looper = handler->looper;
	s64 when = msgq_time_add(msgq_looper_clock(looper), delay);
	u64 top = atomic64_read_acquire(&area->top);
	struct msgqueue_msg *record;
	u32 slot;

	if (unlikely(!may_push(handler, area, msg, when, top)))
		return false;
	if (msgq_self.looper == looper && looper->grant.free_bits)
		slot = reuse_slot(&looper->grant);
	else
		slot = take_slot(area, top);
	if (unlikely(slot == NO_SLOT))
		return false;

	record = &area->slots[slot];
	msgq_message_encode(record, handler, msg, when, delay > 0 ? MSGQ_SLOT_DELAYED : 0);
	do {
		WRITE_ONCE(record->runs, msgq_top_slot(top));
		if (likely(atomic64_try_cmpxchg(&area->top, &top, msgq_top_push(top, slot))))
			return true;
	} while (may_push(handler, area, msg, when, top));
	atomic64_fetch_or_release(BIT_ULL(slot % 64), &area->free[slot / 64]);
	return false;
}

static __always_inline int send_checked(struct msgq_handler *handler, const struct msgq_msg *msg,
					s64 delay)
{
	struct msgq_area *area = handler->looper->backend.area;
	struct msgq_msg copy;

	if (delay <= 0)
		msgq_self.has_sent = true;
	if (likely(area && !(msg->flags & MSGQ_UNIQUE))) {
		msgq_note_release(handler, msg);
		if (likely(push(handler, area, msg, delay)))
			return 0;
	}
	/* Passing a copy lets a post keep its message in registers on the fast path. */
	copy = *msg;
	return msgq_send_command(handler, &copy, delay, 0, 0);
}

int msgq_send_checked(struct msgq_handler *handler, const struct msgq_msg *msg)
{
	return send_checked(handler, msg, 0);
}

int msgq_send(struct msgq_handler *handler, const struct msgq_msg *msg)
{
	return msgq_message_check(handler, msg) ?: msgq_send_checked(handler, msg);
}

int msgq_send_delayed(struct msgq_handler *handler, const struct msgq_msg *msg, int64_t delay)
{
	return msgq_message_check(handler, msg) ?: send_checked(handler, msg, delay);
}

int msgq_post(struct msgq_handler *handler, msgq_fn *callback, void *data)
{
	const struct msgq_msg msg = { .callback = callback, .data = data };

	return callback ? msgq_handler_check(handler) ?: send_checked(handler, &msg, 0) : -EINVAL;
}

int msgq_post_delayed(struct msgq_handler *handler, msgq_fn *callback, void *data, int64_t delay)
{
	const struct msgq_msg msg = { .callback = callback, .data = data };

	return callback ? msgq_send_delayed(handler, &msg, delay) : -EINVAL;
}

int msgq_send_at(struct msgq_handler *handler, const struct msgq_msg *msg, int64_t when)
{
	return msgq_message_check(handler, msg) ?:
		       msgq_send_command(handler, msg, when, MSGQUEUE_MSG_ABSOLUTE, 0);
}

int msgq_send_at_front(struct msgq_handler *handler, const struct msgq_msg *msg)
{
	return msgq_send_at(handler, msg, 0);
}
