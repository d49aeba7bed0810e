/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Userspace's side of kmod/core/area.h, written apart from libmsgq's and with no
 * state of its own. Every loop is bounded, so it may be used on garbage.
 */
#ifndef FUZZ_AREA_CLIENT_H
#define FUZZ_AREA_CLIENT_H

#include "core/area.h"

/* Returns the slot, or -1. */
static inline int area_take_slot(struct msgq_area *area)
{
	for (int word = 0; word < MSGQ_SLOT_WORDS; word++) {
		u64 bits = atomic64_read(&area->free[word]);
		u64 bit = bits & -bits;

		if (bit && atomic64_fetch_andnot_acquire(bit, &area->free[word]) & bit)
			return word * 64 + __builtin_ctzll(bit);
	}
	return -1;
}

static inline void area_free_slot(struct msgq_area *area, u32 slot)
{
	atomic64_fetch_or_release(BIT_ULL(slot % 64), &area->free[slot / 64]);
}

/* @msg has its due time. The slot is given back if the push is not allowed. */
static inline bool area_push(struct msgq_area *area, int slot, const struct msgqueue_msg *msg)
{
	const atomic64_t *deadline = &area->deadline[msg->flags & MSGQUEUE_MSG_ASYNC];
	u64 top = atomic64_read_acquire(&area->top);
	struct msgqueue_msg record = *msg;

	if (slot < 0)
		return false;
	if (msgq_top_mode(top) == MSGQ_OPEN ||
	    (msgq_top_mode(top) == MSGQ_ASLEEP && msg->when >= (s64)atomic64_read(deadline))) {
		/* The coarsest filter there is: one replacement stops every claim. */
		if (msg->flags & MSGQUEUE_MSG_REPLACE)
			atomic64_set(&area->any_replaced, 1);
		record.runs = msgq_top_slot(top);
		area->slots[slot] = record;
		if (atomic64_try_cmpxchg(&area->top, &top, msgq_top_push(top, slot)))
			return true;
	}
	area_free_slot(area, slot);
	return false;
}

static inline bool area_claim_record(struct msgq_area *area, u64 claim, struct msgqueue_msg *msg)
{
	u32 retired = msgq_claim_count(claim, MSGQ_CLAIM_RETIRED);
	u32 passed = msgq_claim_count(claim, MSGQ_CLAIM_PASSED);
	u64 top = atomic64_read_acquire(&area->top);
	u32 len = msgq_top_count(top) - retired;
	u32 slot = msgq_top_slot(top);
	s64 limit = READ_ONCE(area->limit);
	u16 oldest_first[MSGQ_SLOTS];

	if (len > MSGQ_SLOTS || passed > MSGQ_PASS_MAX)
		return false;
	for (u32 i = len; i--; slot = msgq_slot_prev(&area->slots[slot]))
		oldest_first[i] = slot;

	for (u32 i = 0; i < len; i++) {
		u64 next = claim + (retired + i + 1 - passed) * MSGQ_CLAIM_PASSED;

		msgq_slot_read(msg, &area->slots[oldest_first[i]]);
		if (msg->flags & MSGQ_SLOT_FOR_ENGINE) {
			limit = min_t(s64, limit, msg->when);
		} else if (retired + i >= passed) {
			next += i ? 0 : MSGQ_CLAIM_RETIRED;
			if (msg->when >= limit || !atomic64_try_cmpxchg(&area->claim, &claim, next))
				return false;
			if (!i)
				area_free_slot(area, oldest_first[0]);
			return true;
		}
	}
	return false;
}

/* Takes the next message without a command, if the last NEXT's grant allows it. */
static inline bool area_claim(struct msgq_area *area, struct msgqueue_msg *msg)
{
	u64 claim = atomic64_read(&area->claim);
	u32 taken = msgq_claim_count(claim, MSGQ_CLAIM_WINDOW);

	if (claim >= MSGQ_CLAIM_REVOKED || atomic64_read(&area->any_replaced))
		return false;
	if (taken >= READ_ONCE(area->window_len))
		return area_claim_record(area, claim, msg);
	*msg = area->window[taken % MSGQ_WINDOW];
	return atomic64_try_cmpxchg(&area->claim, &claim, claim + MSGQ_CLAIM_WINDOW);
}

#endif
