/* SPDX-License-Identifier: MIT */
/* Getting the looper's next message: by a claim in the mapped area, or by NEXT. */
#ifndef MSGQ_FETCH_H
#define MSGQ_FETCH_H

#include "message.h"

void msgq_grant_free_slots(struct msgq_grant *grant, struct msgq_area *area);

/* Makes the looper's descriptors tell whether there is work. Any thread. */
void msgq_fetch_arm(struct msgq_looper *looper);
/* True only if polling the armed descriptors would find nothing. It makes no system call. */
bool msgq_fetch_has_nothing(const struct msgq_looper *looper);
/*
 * Returns MSGQUEUE_GOT_* or an error. A message is marked as running. With
 * @expect_sleep, the loop would rather poll after it than ask again.
 */
int msgq_fetch_next(struct msgq_looper *looper, struct msgqueue_msg *msg, bool expect_sleep);
/* After a claim has failed: looks for new records in the inbox, and claims again. */
bool msgq_fetch_scan(struct msgq_looper *looper, struct msgqueue_msg *record);
/* The same, over and over, until a sleep would have been cheaper. */
bool msgq_fetch_spin(struct msgq_looper *looper, struct msgqueue_msg *record);

static inline bool msgq_may_be_replaced(const struct msgq_area *area,
					const struct msgqueue_msg *msg)
{
	u32 key;

	if (likely(!atomic64_read(&area->any_replaced)))
		return false;
	key = msgq_replaced_key(msg->target, msg->what, msg->callback, msg->token);
	return atomic64_read(&area->replaced[key / 64]) & BIT_ULL(key % 64);
}

/* Takes @msg by advancing the claim to @claim. */
static __always_inline bool msgq_claim(struct msgq_looper *looper, struct msgq_area *area,
				       const struct msgqueue_msg *msg, u64 claim)
{
	struct msgq_grant *grant = &looper->grant;

	if (likely(!msgq_may_be_replaced(area, msg))) {
		msgq_set_running(looper, msg->target);
		if (likely(atomic64_try_cmpxchg(&area->claim, &grant->claim, claim))) {
			grant->claim = claim;
			return true;
		}
	}
	grant->valid = false;
	return false;
}

static __always_inline void msgq_retire_slot(struct msgq_grant *grant, struct msgq_area *area,
					     u32 slot)
{
	if (unlikely(slot / 64 != grant->free_word)) {
		msgq_grant_free_slots(grant, area);
		grant->free_word = slot / 64;
	}
	grant->free_bits |= BIT_ULL(slot % 64);
}

static __always_inline bool msgq_find_records(struct msgq_grant *grant,
					      const struct msgq_area *area)
{
	u64 top = atomic64_read_acquire(&area->top);
	u32 count = msgq_top_count(top) - grant->scanned;
	u32 slot = msgq_top_slot(top), i;

	/* Too many means that a command has emptied the inbox since the last scan. */
	if (unlikely(!grant->limit || count > MSGQ_SLOTS || grant->scanned > MSGQ_PASS_MAX)) {
		grant->valid = false;
		return false;
	}
	msgq_chain_prefetch(area, slot, count);
	for (i = 0; i < count; i++) {
		grant->found[i] = slot;
		if (i + 1 < count)
			slot = msgq_slot_prev(&area->slots[slot]);
	}
	grant->scanned += count;
	grant->nr_found = count;
	grant->last_found = count;
	if (count)
		msgq_self.has_sent = false;
	return count;
}

/* Until the claim succeeds, anything read here may be garbage. */
static __always_inline bool msgq_claim_from_inbox(struct msgq_looper *looper,
						  struct msgq_area *area,
						  struct msgqueue_msg *record)
{
	struct msgq_grant *grant = &looper->grant;
	u32 slot, left;
	u64 claim;

	for (;;) {
		/* Otherwise msgq_fetch_spin() decides when to look. */
		if (!grant->nr_found && !(msgq_self.has_sent && msgq_find_records(grant, area)))
			return false;
		left = --grant->nr_found;
		slot = grant->found[left];
		msgq_slot_read(record, &area->slots[slot]);
		if (likely(!(record->flags & MSGQ_SLOT_FOR_ENGINE)))
			break;
		/* Later records may run only if they are due before this one. */
		grant->limit = min_t(s64, grant->limit,
				     record->flags & MSGQ_SLOT_DELAYED ? record->when : 0);
		grant->stepped_over = true;
	}
	if (unlikely(record->when >= grant->limit)) {
		grant->valid = false;
		return false;
	}

	claim = grant->claim & ~(0xffff * MSGQ_CLAIM_PASSED);
	claim += (grant->scanned - left) * MSGQ_CLAIM_PASSED;
	if (unlikely(grant->stepped_over))
		return msgq_claim(looper, area, record, claim);
	if (!msgq_claim(looper, area, record, claim + MSGQ_CLAIM_RETIRED))
		return false;
	msgq_retire_slot(grant, area, slot);
	return true;
}

/* Gets a message, marked as running, without a command. */
static __always_inline bool msgq_fetch_claim(struct msgq_looper *looper,
					     struct msgqueue_msg *record)
{
	struct msgq_area *area = looper->backend.area;
	const struct msgq_grant *grant = &looper->grant;
	u32 taken = msgq_claim_count(grant->claim, MSGQ_CLAIM_WINDOW);

	if (unlikely(!grant->valid))
		return false;
	if (taken == grant->window_len)
		return msgq_claim_from_inbox(looper, area, record);
	*record = area->window[taken];
	return msgq_claim(looper, area, record, grant->claim + MSGQ_CLAIM_WINDOW);
}

#endif
