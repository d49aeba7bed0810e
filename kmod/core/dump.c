// SPDX-License-Identifier: GPL-2.0 OR MIT
/* DUMP: a snapshot that changes nothing about what runs, or when. */
#include "command.h"

static u32 state_of(struct msgq_queue *q, const struct msgq_node *candidate)
{
	return (q->started ? MSGQUEUE_STATE_STARTED : 0) |
	       (q->waiting ? MSGQUEUE_STATE_WAITING : 0) |
	       (msgq_queue_is_idle(q, candidate) ? MSGQUEUE_STATE_IDLE : 0) |
	       (msgq_queue_is_held(q) ? MSGQUEUE_STATE_HELD : 0) |
	       (q->quitting ? MSGQUEUE_STATE_QUITTING : 0) |
	       (q->finished ? MSGQUEUE_STATE_FINISHED : 0) |
	       (q->manual_clock ? MSGQUEUE_STATE_MANUAL_CLOCK : 0) |
	       (q->inbox ? MSGQUEUE_STATE_MAPPED : 0);
}

void msgq_status(struct msgq_queue *q, struct msgqueue_status *status)
{
	const struct msgqueue_msg *record = msgq_backlog_first(&q->backlog);
	s64 backlog_due = record ? record->when : MSGQUEUE_FOREVER;
	const struct msgq_node *candidate = msgq_queue_candidate(q);
	s64 oldest = msgq_due_time(msgq_queue_oldest(q));

	*status = (struct msgqueue_status){
		.id = q->id,
		.journal = q->journal,
		.now = q->now,
		.clock = q->clock,
		.next_due = min_t(s64, msgq_due_time(candidate), backlog_due),
		.oldest = min_t(s64, oldest, backlog_due),
		.last_next = q->last_next,
		.last_msg = q->last_msg,
		.enqueued = q->count.enqueued,
		.dispatched = q->count.dispatched,
		.dropped = q->count.dropped,
		.refused_full = q->count.refused_full,
		.refused_quit = q->count.refused_quit,
		.commands = q->count.commands,
		.wakes = q->count.wakes,
		.memory = atomic64_read(&q->memory.bytes),
		.pending = q->pending,
		.barriers = q->nr_barriers,
		.room = msgq_queue_room(q),
		.max_pending = q->max_pending,
		.targets = q->nr_targets,
		.state = state_of(q, candidate),
		.last_got = q->last_got,
		.tid = msgq_env_looper(q),
	};
	memcpy(status->name, q->name, sizeof(status->name));
}

/* The queue is locked for the whole dump, and a copy to the caller costs more than an entry. */
struct writer {
	struct msgq_queue *q;
	u64 to;
	int err;
	u32 count;
	struct msgqueue_entry entries[8];
};

static void flush(struct writer *writer)
{
	size_t size = writer->count * sizeof(writer->entries[0]);

	if (size)
		writer->err = msgq_env_copy_out(writer->q, writer->to, writer->entries, size);
	writer->to += size;
	writer->count = 0;
	cond_resched();
}

static void dump_node(struct writer *writer, const struct msgq_node *node)
{
	struct msgqueue_entry *entry = &writer->entries[writer->count];

	entry->msg = node->msg;
	entry->seq = node->seq;
	entry->period = node->msg.flags & MSGQUEUE_MSG_PERIODIC ? node->period : 0;
	if (++writer->count == ARRAY_SIZE(writer->entries))
		flush(writer);
}

static void dump_list(struct writer *writer, const struct msgq_list *list)
{
	struct msgq_list *pos;

	for (pos = list->next; pos != list && !writer->err; pos = pos->next)
		dump_node(writer, msgq_node_at(pos));
}

static void dump_lane(struct writer *writer, const struct msgq_lane *lane)
{
	u32 i;

	dump_list(writer, &lane->due);
	dump_list(writer, &lane->timers);
	for (i = 0; i < lane->heap.count && !writer->err; i++)
		dump_node(writer, lane->heap.items[i].node);
}

static noinline int dump_entries(struct msgq_queue *q, u64 to)
{
	struct writer writer = { .q = q, .to = to };

	msgq_queue_unpack(q);
	dump_list(&writer, &q->barriers);
	dump_lane(&writer, &q->lanes[0]);
	dump_lane(&writer, &q->lanes[1]);
	flush(&writer);
	return writer.err;
}

static int dump_targets(struct msgq_queue *q, u64 to)
{
	struct msgqueue_target target = {};
	int err = 0;

	for (; target.id < q->target_slots && !err; target.id++) {
		if (!q->targets[target.id])
			continue;
		memcpy(target.name, q->targets[target.id]->name, sizeof(target.name));
		err = msgq_env_copy_out(q, to, &target, sizeof(target));
		to += sizeof(target);
		cond_resched();
	}
	return err;
}

int msgq_dump(struct msgq_queue *q, const struct msgqueue_dump *arg, u64 reply)
{
	struct msgqueue_status status;
	int err = 0;

	if (arg->reserved)
		return -EINVAL;
	msgq_status(q, &status);
	if (status.pending && status.pending <= arg->max_entries)
		err = dump_entries(q, arg->entries);
	if (!err && status.targets && status.targets <= arg->max_targets)
		err = dump_targets(q, arg->targets);
	return err ?: msgq_env_copy_out(q, reply, &status, sizeof(status));
}
