/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The area that an engine shares with libmsgq, so that the common case makes no
 * command. Documentation/architecture.rst explains the protocol, and
 * selftests/model checks it. The layout is not ABI: change MSGQ_AREA_LAYOUT with it.
 *
 * The memory orderings, for both sides:
 *
 * - A sender takes a slot from free[] with acquire; whoever puts it there does so
 *   with release, after its last access to the slot. So a slot is never written
 *   while somebody reads it to any effect.
 * - A sender fills its slot, then swaps top with release. Every later write of top
 *   until the slot is absorbed is a read-modify-write too, so whoever loads top
 *   with acquire sees the whole chain.
 * - The engine writes the deadlines only while top is CLOSED, and reopens with
 *   release; a sender reads them after loading top with acquire. The same holds
 *   for anything that a thread stores before it makes a command, such as that a
 *   handler is dead. Each absorb changes the generation in top, so a sender that
 *   decided on older values fails its swap. A command that does without one (see
 *   inbox.h) publishes nothing to senders.
 * - The looper copies a record, then claims it with release; the engine revokes
 *   with acquire before it reuses a slot. So a copy that is followed by a
 *   successful claim was whole, and any other is thrown away.
 * - A replacing sender sets its bit in replaced[] before its swap. A looper that
 *   happens after that send therefore sees the bit, and no more is promised: the
 *   message counts as fetched from when the looper looked.
 * - window[] and limit are written during NEXT, by the thread that reads them.
 */
#ifndef MSGQ_CORE_AREA_H
#define MSGQ_CORE_AREA_H

#include "env.h"

#define MSGQ_AREA_LAYOUT	1
#define MSGQ_SLOTS		512
#define MSGQ_SLOT_WORDS		(MSGQ_SLOTS / 64)
#define MSGQ_WINDOW		256
#define MSGQ_REPLACED_BITS	4096
#define MSGQ_REPLACED_WORDS	(MSGQ_REPLACED_BITS / 64)
/* Two cache lines, since some processors fetch them in pairs. */
#define MSGQ_LINE		128

/* In a slot's flags: the due time is later than the send. */
#define MSGQ_SLOT_DELAYED	BIT(8)
/* The looper's pass never runs these, but may step over them. */
#define MSGQ_SLOT_FOR_ENGINE	(MSGQ_SLOT_DELAYED | MSGQUEUE_MSG_REPLACE)

enum msgq_mode {
	MSGQ_CLOSED,	/* every send must be a command */
	MSGQ_OPEN,	/* the looper will look before it sleeps */
	MSGQ_ASLEEP,	/* only what is due no earlier than the deadline may be pushed */
};

/* top: generation:34, records pushed in it:16, the newest one's slot:12, mode:2 */
#define MSGQ_TOP_SLOT_SHIFT	2
#define MSGQ_TOP_COUNT_SHIFT	14
#define MSGQ_TOP_GEN_SHIFT	30

static inline enum msgq_mode msgq_top_mode(u64 top)
{
	return top & 3;
}

static inline u32 msgq_top_slot(u64 top)
{
	return (top >> MSGQ_TOP_SLOT_SHIFT) % MSGQ_SLOTS;
}

static inline u32 msgq_top_count(u64 top)
{
	return (u16)(top >> MSGQ_TOP_COUNT_SHIFT);
}

static inline u64 msgq_top_push(u64 top, u32 slot)
{
	top &= ~((u64)(MSGQ_SLOTS - 1) << MSGQ_TOP_SLOT_SHIFT);
	return top + ((u64)slot << MSGQ_TOP_SLOT_SHIFT) + BIT_ULL(MSGQ_TOP_COUNT_SHIFT);
}

/* The looper makes a command after this many records, so that the count cannot wrap. */
#define MSGQ_PASS_MAX		(0xffff - 2 * MSGQ_SLOTS)

/*
 * claim: how far the looper has got since NEXT, as three counts of 16 bits.
 *
 * window:  messages taken from window[].
 * passed:  records of the inbox that it has run or stepped over.
 * retired: how many of those, from the oldest, ran with none stepped over before
 *          them. The looper frees their slots, and the engine never sees them.
 */
#define MSGQ_CLAIM_WINDOW	BIT_ULL(0)
#define MSGQ_CLAIM_PASSED	BIT_ULL(16)
#define MSGQ_CLAIM_RETIRED	BIT_ULL(32)
#define MSGQ_CLAIM_REVOKED	BIT_ULL(48)

static inline u32 msgq_claim_count(u64 claim, u64 field)
{
	return (u16)(claim / field);
}

struct msgq_area {
	/* Written by senders. */
	atomic64_t top __aligned(MSGQ_LINE);
	atomic64_t free[MSGQ_SLOT_WORDS] __aligned(MSGQ_LINE);

	/*
	 * A filter of the keys that were replaced through the inbox since NEXT. The
	 * looper claims no message that hits it, since it may be a victim.
	 */
	atomic64_t any_replaced __aligned(MSGQ_LINE);
	atomic64_t replaced[MSGQ_REPLACED_WORDS] __aligned(MSGQ_LINE);

	/* For synchronous and asynchronous messages, while ASLEEP. */
	atomic64_t deadline[2] __aligned(MSGQ_LINE);

	/* The looper's own line. */
	atomic64_t claim __aligned(MSGQ_LINE);
	s64 limit;		/* it may run records of the inbox that are due earlier */
	u32 window_len;

	struct msgqueue_msg window[MSGQ_WINDOW] __aligned(MSGQ_LINE);
	struct msgqueue_msg slots[MSGQ_SLOTS];	/* runs is the slot of the previous record */
};

/* Reads each field once: the other side may be writing. */
static inline void msgq_slot_read(struct msgqueue_msg *to, const struct msgqueue_msg *slot)
{
	to->when = READ_ONCE(slot->when);
	to->target = READ_ONCE(slot->target);
	to->flags = READ_ONCE(slot->flags);
	to->runs = 0;
	to->what = READ_ONCE(slot->what);
	to->arg1 = READ_ONCE(slot->arg1);
	to->arg2 = READ_ONCE(slot->arg2);
	to->source = READ_ONCE(slot->source);
	to->callback = READ_ONCE(slot->callback);
	to->data = READ_ONCE(slot->data);
	to->token = READ_ONCE(slot->token);
	to->release = READ_ONCE(slot->release);
}

static inline u32 msgq_slot_prev(const struct msgqueue_msg *slot)
{
	return READ_ONCE(slot->runs) % MSGQ_SLOTS;
}

/*
 * For the owner of a slot whose link nobody needs any more. A write takes the line out
 * of the sender's cache. While it is still there, shared, the sender's write prefetch
 * gains nothing on some processors (Zen 4), and each send waits for the line.
 */
static inline void msgq_slot_evict(struct msgqueue_msg *slot)
{
	WRITE_ONCE(slot->runs, 0);
}

/*
 * Before following a chain of @count records back from @slot. Senders mostly take
 * slots in order, and this spares the walk a cache miss at each step.
 */
static inline void msgq_chain_prefetch(const struct msgq_area *area, u32 slot, u32 count)
{
	while (count-- > 1)
		prefetch(&area->slots[--slot % MSGQ_SLOTS]);
}

#endif
