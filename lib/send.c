// SPDX-License-Identifier: MIT
/* Sending: through the inbox where core/area.h allows it, and otherwise by command. */
#include "drop.h"
#include "message.h"

#define NO_SLOT MSGQ_SLOTS
/* The looper read these slots last, so ask for them well before they are written. */
#define PREFETCH_SLOTS 6

int msgq_send_command(struct msgq_handler *handler, const struct msgqueue_msg *msg, s64 period)
{
	struct msgqueue_enqueue arg = { .msg = *msg, .period = period };

	msgq_note_release(handler, msg);
	if (msg->flags & MSGQUEUE_MSG_REPLACE) {
		int ret = msgq_drop_by_command(handler, MSGQUEUE_IOC_ENQUEUE, &arg, &arg.ticket);

		return min_t(int, ret, 0);
	}
	return msgq_handler_command(handler, MSGQUEUE_IOC_ENQUEUE, &arg);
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
			return slot;
	}
}

static void set_bits(atomic64_t *word, u64 bits)
{
	if (!(atomic64_read(word) & bits))
		atomic64_fetch_or_release(bits, word);
}

/* False if a victim may have a release, which only a command can hand back. */
static bool announce_replacement(const struct msgq_handler *handler, struct msgq_area *area,
				 const struct msgqueue_msg *msg, u64 top)
{
	u32 key = msgq_replaced_key(msg);

	if (handler->release_keys & msgq_release_key(msg))
		return false;
	/* A sleeping looper has no grant to claim from. */
	if (msgq_top_mode(top) == MSGQ_OPEN) {
		set_bits(&area->replaced[key / 64], BIT_ULL(key % 64));
		set_bits(&area->any_replaced, 1);
	}
	return true;
}

/* Holds for as long as top is @top. */
static __always_inline bool may_push(const struct msgq_handler *handler, struct msgq_area *area,
				     const struct msgqueue_msg *msg, u64 top)
{
	if (msgq_top_mode(top) != MSGQ_OPEN) {
		const atomic64_t *deadline = &area->deadline[msg->flags & MSGQUEUE_MSG_ASYNC];

		if (msgq_top_mode(top) == MSGQ_CLOSED || msg->when < (s64)atomic64_read(deadline))
			return false;
	}
	if (msgq_handler_is_dead(handler))
		return false;
	return !(msg->flags & MSGQUEUE_MSG_REPLACE) ||
	       announce_replacement(handler, area, msg, top);
}

/* The swap is the last access, since from then on the callback may free everything. */
static __always_inline bool push(const struct msgq_handler *handler, struct msgq_area *area,
				 union msgq_slot *record)
{
	u64 top = atomic64_read_acquire(&area->top);
	u32 slot = NO_SLOT;

	while (likely(may_push(handler, area, &record->msg, top))) {
		if (likely(slot == NO_SLOT)) {
			slot = take_slot(area, top);
			if (unlikely(slot == NO_SLOT))
				return false;
			msgq_prefetch_to_write(&area->slots[(slot + PREFETCH_SLOTS) % MSGQ_SLOTS]);
		}
		record->msg.runs = msgq_top_slot(top);
		msgq_slot_write(&area->slots[slot], record);
		if (likely(atomic64_try_cmpxchg(&area->top, &top, msgq_top_push(top, slot))))
			return true;
	}
	if (slot != NO_SLOT)
		atomic64_fetch_or_release(BIT_ULL(slot % 64), &area->free[slot / 64]);
	return false;
}

static __always_inline bool try_inbox(struct msgq_handler *handler, struct msgqueue_msg msg)
{
	struct msgq_area *area = handler->looper->backend.area;
	union msgq_slot record = { .msg = msg };

	if (unlikely(!area || (msg.flags & MSGQUEUE_MSG_UNIQUE)))
		return false;
	msgq_note_release(handler, &msg);
	record.msg.when = msgq_time_add(msgq_looper_clock(handler->looper), msg.when);
	if (msg.when > 0)
		record.msg.flags |= MSGQ_SLOT_DELAYED;
	return push(handler, area, &record);
}

int msgq_send_encoded(struct msgq_handler *handler, const struct msgqueue_msg *msg)
{
	return try_inbox(handler, *msg) ? 0 : msgq_send_command(handler, msg, 0);
}

/* Takes a copy and encodes it afresh, so that the fast path keeps nothing in memory for it. */
static noinline int send_slowly(struct msgq_handler *handler, struct msgq_msg msg, s64 when,
				u16 flags)
{
	struct msgqueue_msg encoded = msgq_message_encode(handler, &msg, when);

	encoded.flags |= flags;
	return msgq_send_command(handler, &encoded, 0);
}

static __always_inline int send_after(struct msgq_handler *handler, const struct msgq_msg *msg,
				      s64 delay)
{
	int err = msgq_message_check(handler, msg);

	if (unlikely(err))
		return err;
	if (likely(try_inbox(handler, msgq_message_encode(handler, msg, delay))))
		return 0;
	return send_slowly(handler, *msg, delay, 0);
}

int msgq_send(struct msgq_handler *handler, const struct msgq_msg *msg)
{
	return send_after(handler, msg, 0);
}

int msgq_send_delayed(struct msgq_handler *handler, const struct msgq_msg *msg, int64_t delay)
{
	return send_after(handler, msg, delay);
}

int msgq_post(struct msgq_handler *handler, msgq_fn *callback, void *data)
{
	const struct msgq_msg msg = { .callback = callback, .data = data };

	return callback ? send_after(handler, &msg, 0) : -EINVAL;
}

int msgq_post_delayed(struct msgq_handler *handler, msgq_fn *callback, void *data, int64_t delay)
{
	const struct msgq_msg msg = { .callback = callback, .data = data };

	return callback ? msgq_send_delayed(handler, &msg, delay) : -EINVAL;
}

int msgq_send_at(struct msgq_handler *handler, const struct msgq_msg *msg, int64_t when)
{
	return msgq_message_check(handler, msg) ?:
		       send_slowly(handler, *msg, when, MSGQUEUE_MSG_ABSOLUTE);
}

int msgq_send_at_front(struct msgq_handler *handler, const struct msgq_msg *msg)
{
	return msgq_send_at(handler, msg, 0);
}
