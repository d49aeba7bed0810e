// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "inbox.h"
#include "replace.h"

#define MIN_WINDOW	16
#define PREFETCH_FROM	8192	/* pending messages */
#define BACKLOG_FROM	32	/* records absorbed at once */
#define CATCH_UP_MAX	(4 * MSGQ_SLOTS)	/* records in the backlog */
#define SLOT_FLAGS	(MSGQUEUE_MSG_ASYNC | MSGQUEUE_MSG_REPLACE | MSGQUEUE_MSG_USER_BITS)

void msgq_inbox_attach(struct msgq_queue *q, struct msgq_inbox *inbox, struct msgq_area *area)
{
	inbox->area = area;
	inbox->window_goal = MSGQ_WINDOW;
	memset(inbox->withheld, 0xff, sizeof(inbox->withheld));
	atomic64_set(&area->claim, MSGQ_CLAIM_REVOKED);
	q->inbox = inbox;
}

/*
 * A sender whose bit is wiped here loaded top before the absorb that follows, so
 * either its record is absorbed or its swap fails and it sets the bit again.
 */
void msgq_inbox_forget_replaced(struct msgq_inbox *inbox)
{
	struct msgq_area *area = inbox->area;
	u32 i;

	if (!atomic64_read(&area->any_replaced))
		return;
	atomic64_set(&area->any_replaced, 0);
	for (i = 0; i < MSGQ_REPLACED_WORDS; i++)
		atomic64_set(&area->replaced[i], 0);
}

void msgq_inbox_grant(struct msgq_inbox *inbox, u32 len, s64 limit)
{
	inbox->claimable = true;
	inbox->window_len = len;
	inbox->window_retired = 0;
	WRITE_ONCE(inbox->area->window_len, len);
	WRITE_ONCE(inbox->area->limit, limit);
	atomic64_set(&inbox->area->claim, 0);
}

static void retire_claimed(struct msgq_queue *q, u64 claim)
{
	struct msgq_inbox *inbox = q->inbox;
	u32 taken = min_t(u32, msgq_claim_count(claim, MSGQ_CLAIM_WINDOW), inbox->window_len);

	if (taken <= inbox->window_retired)
		return;
	msgq_queue_retire(q, inbox->window + inbox->window_retired, taken - inbox->window_retired);
	inbox->window_retired = taken;
}

bool msgq_inbox_keep_window(struct msgq_queue *q)
{
	if (!msgq_inbox_has_remote_window(q) || q->backlog.count ||
	    msgq_top_count(atomic64_read_acquire(&q->inbox->area->top)))
		return false;
	retire_claimed(q, atomic64_read(&q->inbox->area->claim));
	return true;
}

/* Returns the final claim. */
static u64 revoke_grant(struct msgq_queue *q)
{
	struct msgq_inbox *inbox = q->inbox;
	u32 taken;
	u64 claim;

	if (!inbox->claimable)
		return 0;
	inbox->claimable = false;
	claim = atomic64_xchg(&inbox->area->claim, MSGQ_CLAIM_REVOKED);

	retire_claimed(q, claim);
	taken = inbox->window_retired;
	/* Under frequent commands, most of a long window would be filled in vain. */
	if (taken < inbox->window_len || taken == inbox->window_goal)
		inbox->window_goal = min_t(u32, 2 * taken + MIN_WINDOW, MSGQ_WINDOW);
	return claim;
}

bool msgq_inbox_skip_absorb(struct msgq_queue *q)
{
	struct msgq_inbox *inbox = q->inbox;

	if (!inbox->claimable || q->backlog.count <= inbox->window_len ||
	    q->backlog.count > CATCH_UP_MAX)
		return false;
	revoke_grant(q);
	return !atomic64_read(&inbox->area->any_replaced) &&
	       msgq_record_is_first(msgq_backlog_first(&q->backlog), msgq_queue_candidate(q));
}

/* Takes back the slots of the @count newest records, into chain[] newest first. */
static u32 follow_chain(struct msgq_inbox *inbox, u32 slot, u32 count)
{
	u32 len;

	msgq_chain_prefetch(inbox->area, slot, min_t(u32, count, inbox->granted));
	for (len = 0; len < count; len++) {
		struct msgqueue_msg *record = &inbox->area->slots[slot];

		/* Only in a corrupted chain. It also keeps len within what was granted. */
		if (inbox->withheld[slot / 64] & BIT_ULL(slot % 64))
			break;
		inbox->withheld[slot / 64] |= BIT_ULL(slot % 64);
		inbox->chain[len] = slot;
		slot = msgq_slot_prev(record);
		msgq_slot_evict(record);
	}
	inbox->granted -= len;
	return len;
}

/*
 * A record is stamped before it is pushed, so stamps can be out of order. Raising
 * one to that of an earlier record still gives a time within its own send.
 */
static __always_inline bool check_record(struct msgq_queue *q, struct msgqueue_msg *msg)
{
	if (msg->when < q->now)
		msg->when = q->now;
	else if (!(msg->flags & MSGQ_SLOT_DELAYED) && !q->manual_clock)
		q->now = min_t(s64, msg->when, MSGQUEUE_FOREVER - 1);
	msg->flags &= SLOT_FLAGS;
	return msgq_target_find(q, msg->target);
}

static __always_inline void accept_replacement(struct msgq_queue *q,
					       const struct msgqueue_msg *slot)
{
	struct msgq_drop drop = {};
	struct msgqueue_msg msg;

	msgq_slot_read(&msg, slot);
	if (check_record(q, &msg))
		msgq_replace(q, &msg, &drop);
}

static void accept_record(struct msgq_queue *q, const struct msgqueue_msg *slot)
{
	struct msgq_node *node = msgq_pool_get(&q->pool);

	msgq_slot_read(&node->msg, slot);
	if (likely(check_record(q, &node->msg)))
		msgq_queue_add(q, node);
	else
		msgq_pool_put(&q->pool, node);
}

static void count_passed(struct msgq_queue *q, u32 messages)
{
	q->count.enqueued += messages;
	q->count.dispatched += messages;
}

/*
 * Moves the oldest of the @left records in chain[] to the backlog, for as long as they
 * are plain and its last chunk has room. Returns how many it took.
 */
static u32 fill_backlog(struct msgq_queue *q, u32 left)
{
	const struct msgq_inbox *inbox = q->inbox;
	const struct msgqueue_msg *slots = inbox->area->slots;
	struct msgqueue_msg *record;
	u32 limit, count;
	u64 names = 0;

	if ((!q->backlog.count && left < BACKLOG_FROM) ||
	    !msgq_queue_has_record_room(q, inbox->granted + left))
		return 0;

	limit = min_t(u32, left, q->backlog.room);
	for (count = 0, record = q->backlog.tail; count < limit; count++, record++) {
		msgq_slot_read(record, &slots[inbox->chain[--left]]);
		if ((record->flags & MSGQ_SLOT_FOR_ENGINE) || !check_record(q, record) ||
		    record->when != q->now)
			break;
		names |= msgq_name_bit(record->what, record->callback);
	}
	msgq_queue_add_records(q, count, names);
	msgq_backlog_reset_if_empty(&q->backlog, &q->pool);
	return count;
}

/* For the oldest of the @left records in chain[]. Returns how many are not covered. */
static u32 prefetch_group(const struct msgq_queue *q, u32 left)
{
	u32 rest = left - min_t(u32, left, MSGQ_PREFETCH_GROUP);

	msgq_replace_prefetch(q, q->inbox->area->slots, q->inbox->chain + rest, left - rest);
	return rest;
}

/* Of the @left records in chain[], the looper has passed all but the @unseen newest. */
static void accept_chain(struct msgq_queue *q, u32 left, u32 unseen)
{
	const struct msgq_inbox *inbox = q->inbox;
	u32 not_prefetched = q->pending > PREFETCH_FROM ? left : 0;
	/* Until it first takes nothing, which may have been a slow, failed allocation. */
	bool use_backlog = true;

	while (left) {
		const struct msgqueue_msg *slot = &inbox->area->slots[inbox->chain[left - 1]];
		/* Only to choose the way. If they change meanwhile, any way is safe. */
		u16 kind = READ_ONCE(slot->flags) & MSGQ_SLOT_FOR_ENGINE;
		u32 taken = 0;

		if (kind & MSGQUEUE_MSG_REPLACE) {
			if (left <= not_prefetched)
				not_prefetched = prefetch_group(q, left);
			accept_replacement(q, slot);
		} else if (!kind && left > unseen) {
			count_passed(q, 1);
		} else {
			if (!kind && use_backlog) {
				taken = fill_backlog(q, left);
				use_backlog = taken;
			}
			if (!taken)
				accept_record(q, slot);
		}
		left -= taken ?: 1;
	}
}

static u64 next_top(struct msgq_inbox *inbox, enum msgq_mode mode)
{
	inbox->mode = mode;
	return ++inbox->generation << MSGQ_TOP_GEN_SHIFT | mode;
}

void msgq_inbox_absorb(struct msgq_queue *q, enum msgq_mode mode)
{
	struct msgq_inbox *inbox = q->inbox;
	/* First, or the looper could claim a new record on the old chain's account. */
	u64 claim = revoke_grant(q);
	u32 retired = msgq_claim_count(claim, MSGQ_CLAIM_RETIRED);
	u16 passed_in_chain = msgq_claim_count(claim, MSGQ_CLAIM_PASSED) - retired;
	u32 len;
	u64 top;

	if (inbox->mode == MSGQ_CLOSED)
		return;
	top = atomic64_xchg(&inbox->area->top, next_top(inbox, mode));
	len = follow_chain(inbox, msgq_top_slot(top), (u16)(msgq_top_count(top) - retired));
	count_passed(q, retired);
	accept_chain(q, len, len - min_t(u32, len, passed_in_chain));
}

static void take_back_free_slots(struct msgq_inbox *inbox)
{
	u32 i;

	for (i = 0; i < MSGQ_SLOT_WORDS; i++) {
		u64 slots = atomic64_xchg(&inbox->area->free[i], 0) & ~inbox->withheld[i];

		inbox->withheld[i] |= slots;
		inbox->granted -= hweight64(slots);
	}
}

static void grant_slots(struct msgq_inbox *inbox, u32 goal)
{
	u32 i;

	for (i = 0; i < MSGQ_SLOT_WORDS && inbox->granted < goal; i++) {
		u64 slots = inbox->withheld[i];
		u32 count;

		if (!slots)
			continue;
		for (count = hweight64(slots); count > goal - inbox->granted; count--)
			slots &= slots - 1;
		inbox->withheld[i] &= ~slots;
		inbox->granted += count;
		atomic64_fetch_or_release(slots, &inbox->area->free[i]);
	}
}

bool msgq_inbox_restock(struct msgq_queue *q)
{
	struct msgq_inbox *inbox = q->inbox;
	u32 goal = min_t(u32, msgq_queue_room(q), MSGQ_SLOTS);

	if (msgq_pool_reserve(&q->pool, &q->memory, goal))
		goal = q->pool.spare;
	if (inbox->granted > goal)
		take_back_free_slots(inbox);
	grant_slots(inbox, goal);
	return inbox->granted <= goal;
}

void msgq_inbox_reopen(struct msgq_queue *q, enum msgq_mode mode, s64 deadline)
{
	struct msgq_area *area = q->inbox->area;

	if (mode == MSGQ_ASLEEP) {
		/* Behind a barrier, no synchronous send changes what the looper waits for. */
		atomic64_set(&area->deadline[0], q->nr_barriers ? 0 : deadline);
		atomic64_set(&area->deadline[1], deadline);
	}
	atomic64_set_release(&area->top, next_top(q->inbox, mode));
}
