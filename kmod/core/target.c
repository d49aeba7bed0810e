// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The table of targets, by the ids that the owner chooses. */
#include "queue.h"

#define MIN_SLOTS	16

static int grow_table(struct msgq_queue *q, u32 id)
{
	const size_t slot_size = sizeof(struct msgq_target *);
	u32 slots = max_t(u32, q->target_slots, MIN_SLOTS);
	struct msgq_target **targets;

	while (slots <= id)
		slots *= 2;
	targets = msgq_env_alloc(&q->memory, slots * slot_size);
	if (IS_ERR(targets))
		return PTR_ERR(targets);
	memset(targets, 0, slots * slot_size);
	if (q->targets)
		memcpy(targets, q->targets, q->target_slots * slot_size);
	msgq_env_free(&q->memory, q->targets, q->target_slots * slot_size);
	q->targets = targets;
	q->target_slots = slots;
	return 0;
}

int msgq_target_add(struct msgq_queue *q, u32 id, const char name[MSGQUEUE_NAME_SIZE])
{
	struct msgq_target *target;
	int err;

	if (id >= MSGQUEUE_MAX_TARGETS || !msgq_name_is_valid(name))
		return -EINVAL;
	if (msgq_target_find(q, id))
		return -EEXIST;
	if (id >= q->target_slots) {
		err = grow_table(q, id);
		if (err)
			return err;
	}

	target = msgq_env_alloc(&q->memory, sizeof(*target));
	if (IS_ERR(target))
		return PTR_ERR(target);
	target->index = (struct msgq_index){};
	msgq_list_init(&target->ports);
	strscpy_pad(target->name, name, sizeof(target->name));
	q->targets[id] = target;
	q->nr_targets++;
	return 0;
}

void msgq_target_del(struct msgq_queue *q, u32 id, struct msgq_drop *drop)
{
	struct msgq_search everything = { .by = MSGQ_FIND_ANY_KIND };
	struct msgq_target *target = msgq_target_find(q, id);

	msgq_env_target_gone(q, target);
	msgq_queue_search(q, &target->index, &everything);
	msgq_queue_drop_matches(q, target, &everything, drop);
	msgq_index_free(&target->index, &q->memory);
	msgq_env_free(&q->memory, target, sizeof(*target));
	q->targets[id] = NULL;
	q->nr_targets--;
}
