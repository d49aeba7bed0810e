// SPDX-License-Identifier: GPL-2.0 OR MIT
/* NEXT: what the looper does now, and what it may then do without asking. */
#include "command.h"

#define NEXT_FLAGS	(MSGQUEUE_NEXT_PEEK | MSGQUEUE_NEXT_STAY_AWAKE | MSGQUEUE_NEXT_OWE_IDLE)

/* The leading, output part of struct msgqueue_next. */
struct answer {
	struct msgqueue_msg msg;
	s64 now;
};

/* The caller's buffer for parcels, and a run of adjoining ones that is yet to be copied. */
struct parcels {
	u64 address;			/* of the run */
	u32 space;			/* from there on */
	u32 run_size;
	const void *run;
	const struct msgq_payload *next;	/* would extend the run */
};

static int copy_run(struct msgq_queue *q, struct parcels *parcels)
{
	u32 size = parcels->run_size;
	int err = size ? msgq_env_copy_out(q, parcels->address, parcels->run, size) : 0;

	size = min_t(u32, ALIGN(size, 8), parcels->space);
	*parcels = (struct parcels){
		.address = parcels->address + size,
		.space = parcels->space - size,
	};
	return err;
}

/* Adds a parcel to the run, which is empty or adjoins it. Its address goes to *@data. */
static int place_parcel(struct parcels *parcels, const struct msgq_payload *payload, __u64 *data)
{
	const struct msgqueue_parcel *parcel = &payload->parcel;
	u32 offset = parcels->run ? (const char *)parcel - (const char *)parcels->run : 0;
	u32 end = offset + sizeof(*parcel) + parcel->size;

	if (end > parcels->space)
		return -EMSGSIZE;
	*data = parcels->address + offset;
	parcels->run = parcels->run ?: parcel;
	parcels->run_size = end;
	parcels->next = (const void *)((const char *)payload + msgq_payload_size(parcel->size));
	return 0;
}

/* Returns how many of the window's @len messages have their parcels. */
static u32 deliver_parcels(struct msgq_queue *q, struct parcels *parcels, u32 len)
{
	struct msgq_inbox *inbox = q->inbox;
	u32 run_start = 0, i;

	for (i = 0; i < len; i++) {
		const struct msgq_node *node = inbox->window[i];

		if (!node || !msgq_node_has_payload(node))
			continue;
		if (!parcels->run || node->payload != parcels->next) {
			if (copy_run(q, parcels))
				return run_start;
			run_start = i;
		}
		if (place_parcel(parcels, node->payload, &inbox->area->window[i].data))
			break;
	}
	return copy_run(q, parcels) ? run_start : i;
}

static void fill_window(struct msgq_queue *q, struct parcels *parcels)
{
	struct msgq_backlog_cursor backlog = msgq_backlog_walk(&q->backlog);
	struct msgq_inbox *inbox = q->inbox;
	struct msgqueue_msg *window = inbox->area->window;
	u32 goal = inbox->window_goal, len;
	struct msgq_cursor cursor;
	struct msgq_node *node;
	u16 flags = 0;

	msgq_queue_trim(q, MSGQ_SPARE_WHEN_BUSY);
	msgq_cursor_init(q, &cursor);
	node = msgq_cursor_peek(q, &cursor);
	for (len = 0; len < goal; len++) {
		if (msgq_record_is_first(backlog.record, node)) {
			window[len] = *backlog.record;
			inbox->window[len] = NULL;
			msgq_backlog_step(&backlog);
			continue;
		}
		/* A periodic message's next time depends on when it starts. */
		if (msgq_due_time(node) > q->now || (node->msg.flags & MSGQUEUE_MSG_PERIODIC))
			break;
		flags |= node->msg.flags;
		window[len] = node->msg;
		inbox->window[len] = node;
		msgq_cursor_step(q, &cursor, node);
		node = msgq_cursor_peek(q, &cursor);
	}

	inbox->window_is_remote = flags & MSGQUEUE_MSG_REMOTE;
	if (inbox->window_is_remote)
		msgq_inbox_grant(inbox, deliver_parcels(q, parcels, len), 0);
	else if (backlog.record || q->nr_barriers || msgq_due_time(node) <= q->now)
		/* All that is in the inbox is behind every barrier and all that is due. */
		msgq_inbox_grant(inbox, len, 0);
	else
		msgq_inbox_grant(inbox, len, msgq_due_time(node));
}

static int decide(struct msgq_queue *q, const struct msgq_node *candidate, bool idle_owed)
{
	if (q->backlog.count || msgq_due_time(candidate) <= q->now)
		return MSGQUEUE_GOT_MESSAGE;
	if (q->quitting)
		return MSGQUEUE_GOT_FINISHED;
	if (q->nr_barriers)
		return MSGQUEUE_GOT_HELD;
	return idle_owed && q->idle_wanted ? MSGQUEUE_GOT_IDLE : MSGQUEUE_GOT_NOTHING;
}

static void finish(struct msgq_queue *q, u64 ticket)
{
	struct msgq_drop drop = { .ticket = ticket };

	msgq_queue_drop_all(q, &drop);
	q->finished = true;
}

int msgq_next(struct msgq_queue *q, const struct msgqueue_next *arg, u64 reply)
{
	struct parcels parcels = { .address = arg->parcels, .space = arg->parcels_size };
	bool idle_owed = q->idle_owed || (arg->flags & MSGQUEUE_NEXT_OWE_IDLE);
	bool peek = arg->flags & MSGQUEUE_NEXT_PEEK;
	struct answer answer = { .now = q->now };
	struct msgq_node *node;
	int got, err = 0;

	if ((arg->flags & ~NEXT_FLAGS) || arg->parcels % 8)
		return -EINVAL;

	if (msgq_env_tracing())
		msgq_queue_unpack(q);
	node = msgq_queue_candidate(q);
	got = decide(q, node, idle_owed);
	if (msgq_record_is_first(msgq_backlog_first(&q->backlog), node)) {
		answer.msg = *msgq_backlog_first(&q->backlog);
		node = NULL;
	} else if (got == MSGQUEUE_GOT_MESSAGE) {
		answer.msg = node->msg;
		if (msgq_node_has_payload(node) && !peek)
			err = place_parcel(&parcels, node->payload, &answer.msg.data) ?:
			      copy_run(q, &parcels);
	} else {
		answer.msg.when = msgq_due_time(node);
	}
	err = err ?: msgq_env_copy_out(q, reply, &answer, sizeof(answer));
	if (err)
		return err;

	q->idle_owed = idle_owed;
	q->waiting = true;
	if (peek)
		return got;

	q->started = true;
	q->last_next = q->clock;
	q->last_got = got;
	q->rest_owed = got == MSGQUEUE_GOT_MESSAGE && msgq_env_tracing();
	switch (got) {
	case MSGQUEUE_GOT_MESSAGE:
		q->last_msg = answer.msg;
		q->idle_owed = true;
		q->waiting = !(arg->flags & MSGQUEUE_NEXT_STAY_AWAKE);
		msgq_queue_retire(q, &node, 1);
		if (q->inbox && !q->waiting && !msgq_env_tracing())
			fill_window(q, &parcels);
		return got;
	case MSGQUEUE_GOT_IDLE:
		q->idle_owed = false;
		q->waiting = !(arg->flags & MSGQUEUE_NEXT_STAY_AWAKE);
		break;
	case MSGQUEUE_GOT_FINISHED:
		finish(q, arg->ticket);
		break;
	default:
		break;
	}
	trace_msgqueue_rest(q->id, got, q->pending);
	return got;
}
