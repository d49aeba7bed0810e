// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "drop.h"
#include "fetch.h"

/* Room for the largest parcel, or for a window of small ones. */
#define PARCELS_SIZE (MSGQUEUE_PARCELS_MIN + 32768)
#define GOOD_BATCH 64
#define RELAX_PER_LOOK 3

void msgq_grant_free_slots(struct msgq_grant *grant, struct msgq_area *area)
{
	u64 left;

	if (!grant->free_bits)
		return;
	for (left = grant->free_bits; left; left &= left - 1)
		msgq_slot_evict(&area->slots[grant->free_word * 64 + __builtin_ctzll(left)]);
	atomic64_fetch_or_release(grant->free_bits, &area->free[grant->free_word]);
	grant->free_bits = 0;
}

bool msgq_fetch_scan(struct msgq_looper *looper, struct msgqueue_msg *record)
{
	return looper->grant.valid && msgq_find_records(&looper->grant, looper->backend.area) &&
	       msgq_fetch_claim(looper, record);
}

/*
 * Each look at the inbox costs its sender a cache miss. So a looper that is
 * outrunning a stream lets a batch gather, unless it may be waiting for an answer.
 */
bool msgq_fetch_spin(struct msgq_looper *looper, struct msgqueue_msg *record)
{
	const struct msgq_area *area = looper->backend.area;
	const struct msgq_grant *grant = &looper->grant;
	bool look_at_once = msgq_self.has_sent || grant->last_found >= GOOD_BATCH;
	s64 now, look_from, end;
	int i;

	if (look_at_once && msgq_fetch_scan(looper, record))
		return true;
	now = msgq_monotonic();
	look_from = look_at_once ? now : now + msgq_pace_gather_time(&looper->pace);

	for (end = now + msgq_pace_spin_time(&looper->pace); now < end; now = msgq_monotonic()) {
		if (now >= look_from && msgq_fetch_scan(looper, record)) {
			msgq_pace_spun(&looper->pace, true);
			return true;
		}
		if (!grant->valid || now >= grant->limit ||
		    atomic64_read(&area->claim) != grant->claim)
			return false;
		for (i = 0; i < RELAX_PER_LOOK; i++)
			msgq_cpu_relax();
	}
	/* The thread may have been preempted throughout. */
	msgq_pace_spun(&looper->pace, msgq_fetch_scan(looper, record));
	return looper->pace.spinning_pays;
}

void msgq_fetch_arm(struct msgq_looper *looper)
{
	struct msgqueue_next next = { .flags = MSGQUEUE_NEXT_PEEK };

	msgq_looper_command(looper, MSGQUEUE_IOC_NEXT, &next);
}

/* A command that comes between the two loads is seen by the next call. */
bool msgq_fetch_has_nothing(const struct msgq_looper *looper)
{
	const struct msgq_area *area = looper->backend.area;

	return area && msgq_top_mode(atomic64_read_acquire(&area->top)) == MSGQ_ASLEEP &&
	       msgq_monotonic() < (s64)atomic64_read(&area->deadline[MSGQUEUE_MSG_ASYNC]);
}

static void take_grant(struct msgq_grant *grant, const struct msgq_area *area)
{
	grant->valid = atomic64_read(&area->claim) != MSGQ_CLAIM_REVOKED;
	grant->stepped_over = false;
	grant->claim = 0;
	grant->limit = area->limit;
	grant->window_len = area->window_len;
	grant->scanned = 0;
	grant->nr_found = 0;
}

static int command_next(struct msgq_looper *looper, struct msgqueue_next *next)
{
	int got;

	next->ticket = msgq_to_u64(looper);
	next->parcels = msgq_to_u64(looper->parcels);
	next->parcels_size = looper->parcels ? PARCELS_SIZE : 0;
	pthread_mutex_lock(&looper->lock);
	got = msgq_looper_command(looper, MSGQUEUE_IOC_NEXT, next);
	if (got == MSGQUEUE_GOT_MESSAGE)
		msgq_set_running(looper, next->msg.target);
	else if (got == MSGQUEUE_GOT_FINISHED)
		msgq_releasing_begin(looper);
	pthread_mutex_unlock(&looper->lock);
	return got;
}

/*
 * Arming the descriptors along with a message saves the NEXT that would find
 * nothing. But then the engine spends the idle pass before the message has run. If
 * the callback does something that would have kept the pass, the loop asks for it.
 */
static u32 choose_flags(struct msgq_looper *looper, bool expect_sleep)
{
	u32 flags = looper->armed_early ? MSGQUEUE_NEXT_OWE_IDLE : 0;

	if (expect_sleep) {
		looper->idle_disturbed = false;
		if (!looper->hooks[MSGQ_HOOK_IDLE].count)
			return flags;
	}
	return flags | MSGQUEUE_NEXT_STAY_AWAKE;
}

int msgq_fetch_next(struct msgq_looper *looper, struct msgqueue_msg *msg, bool expect_sleep)
{
	struct msgqueue_next next = { .flags = choose_flags(looper, expect_sleep) };
	bool stay_awake = next.flags & MSGQUEUE_NEXT_STAY_AWAKE;
	struct msgq_area *area = looper->backend.area;
	int got;

	msgq_announce_end(looper);
	looper->grant.valid = false;
	msgq_grant_free_slots(&looper->grant, area);

	got = command_next(looper, &next);
	if (got == -EMSGSIZE) {
		looper->parcels = malloc(PARCELS_SIZE);
		got = looper->parcels ? command_next(looper, &next) : -ENOMEM;
	}
	*msg = next.msg;

	looper->armed_early = got == MSGQUEUE_GOT_MESSAGE && !stay_awake;
	looper->armed = looper->armed_early || got == MSGQUEUE_GOT_NOTHING ||
			got == MSGQUEUE_GOT_HELD;
	if (got == MSGQUEUE_GOT_FINISHED) {
		looper->finished = true;
		msgq_drop_leftovers(looper);
	}
	if (got != MSGQUEUE_GOT_MESSAGE)
		return got;
	if (area && stay_awake)
		take_grant(&looper->grant, area);
	if (looper->pace.slept_at)
		msgq_pace_woke(&looper->pace, next.msg.when, next.now);
	return got;
}
