// SPDX-License-Identifier: GPL-2.0
/* Uses of the mapped area, from honest through plausible to random. */
#include "fuzzer.h"

void push_records(struct thread *self, int index)
{
	struct msgq_area *area = area_of(index);
	s64 now = monotonic_now();

	for (u32 left = 1 + below(self, one_in(self, 200) ? 2 * MSGQ_SLOTS : 4); left; left--) {
		struct msgqueue_msg msg = random_message(self);

		msg.flags |= msg.when > 0 ? MSGQ_SLOT_DELAYED : 0;
		msg.when = (u64)msg.when + now;
		if (one_in(self, 50))
			msg.flags = any_word(self);
		count(PUSH, area_push(area, area_take_slot(area), &msg));
	}
}

void claim_records(struct thread *self, int index)
{
	struct msgqueue_next next = { .flags = MSGQUEUE_NEXT_STAY_AWAKE };
	struct msgqueue_msg msg;
	bool claimed = true;

	next.parcels = address_of(self->buffer);
	next.parcels_size = BUFFER_SIZE;
	count_call(IOCTL, raw_ioctl(QUEUE_FD(index), MSGQUEUE_IOC_NEXT, &next));
	if (one_in(self, 2))
		push_records(self, index);
	for (u32 left = below(self, 2 * MSGQ_WINDOW); left && claimed; left--) {
		claimed = area_claim(area_of(index), &msg);
		count(CLAIM, claimed);
	}
}

static u64 plausible_count(struct thread *self)
{
	return below(self, ONE_OF(self, 1, 4, MSGQ_WINDOW + 2, MSGQ_SLOTS + 2, 0x10000));
}

static u64 plausible_top(struct thread *self)
{
	u64 top = plausible_count(self) << MSGQ_TOP_COUNT_SHIFT;

	return top | below(self, BIT(MSGQ_TOP_COUNT_SHIFT));
}

static u64 plausible_claim(struct thread *self)
{
	u64 claim = 0;

	for (int field = 0; field < 3; field++)
		claim = claim << 16 | plausible_count(self);
	return claim;
}

/* Chains through every slot, granted or not, or loops. */
static void forge_chain(struct thread *self, struct msgq_area *area)
{
	u32 stride = ONE_OF(self, 0, 1, 2, MSGQ_SLOTS / 2, MSGQ_SLOTS - 1);
	struct msgqueue_msg msg = random_message(self);

	for (u32 slot = 0; slot < MSGQ_SLOTS; slot++) {
		msg.runs = slot + stride;
		area->slots[slot] = msg;
	}
	atomic64_set(&area->top, plausible_top(self));
}

static void spray(struct thread *self, struct msgq_area *area, size_t size)
{
	u64 *words = (u64 *)area;

	for (u32 left = 1 + below(self, 30); left; left--)
		WRITE_ONCE(words[below(self, size / sizeof(*words))], any_word(self));
}

/* Half of the queues are spared, so that they reach states which take time to build. */
void write_garbage(struct thread *self, int index)
{
	struct msgq_area *area = area_of(index / 2);

	count(GARBAGE, true);
	switch (below(self, 8)) {
	case 0:
		atomic64_set(&area->top, plausible_top(self));
		break;
	case 1:
		atomic64_set(&area->claim, plausible_claim(self));
		break;
	case 2:
		atomic64_set(&area->free[below(self, MSGQ_SLOT_WORDS)], any_word(self));
		break;
	case 3:
		area_take_slot(area);
		break;
	case 4:
		spray(self, area, offsetof(struct msgq_area, window));
		break;
	case 5:
		if (one_in(self, 8))
			forge_chain(self, area);
		break;
	case 6:
		if (one_in(self, 30))
			memset(area, ONE_OF(self, 0, 1, 0xff, below(self, 256)), AREA_SIZE);
		break;
	default:
		spray(self, area, AREA_SIZE);
		break;
	}
}
