// SPDX-License-Identifier: GPL-2.0 OR MIT
/* NEXT: what the looper does now, and what it may then do without asking. */
#include "command.h"

#define NEXT_FLAGS	(MSGQUEUE_NEXT_PEEK | MSGQUEUE_NEXT_STAY_AWAKE | MSGQUEUE_NEXT_OWE_IDLE)

/* The leading, output part of struct msgqueue_next. */
struct answer {
	struct msgqueue_msg msg;
	s64 now;
};

/* What is left of the caller's buffer for parcels. */
struct parcel_space {
	u64 address;
	u32 size;
};

/* Copies out the parcel of a message from a port, and returns its address in *@data. */
static int deliver_parcel(struct msgq_queue *q, const struct msgq_node *node,
			  struct parcel_space *space, __u64 *data)
{
	const struct msgqueue_parcel *parcel = msgq_env_parcel(node->payload);
	u32 size = sizeof(*parcel) + parcel->size;
	int err;

	if (size > space->size)
		return -EMSGSIZE;
	err = msgq_env_copy_out(q, space->address, parcel, size);
	if (err)
		return err;
	*data = space->address;
	size = min_t(u32, ALIGN(size, 8), space->size);
	space->address += size;
	space->size -= size;
	return 0;
}

static void fill_window(struct msgq_queue *q, struct parcel_space *space)
{
	struct msgq_inbox *inbox = q->inbox;
	struct msgq_cursor cursor;
	struct msgq_node *node;
	u32 len;

	msgq_queue_trim(q, MSGQ_SPARE_WHEN_BUSY);
	msgq_cursor_init(q, &cursor);
	for (len = 0; (node = msgq_cursor_peek(q, &cursor)); len++) {
		struct msgqueue_msg *msg = &inbox->area->window[len];

		/* A periodic message's next time depends on when it starts. */
		if (len == inbox->window_goal || node->msg.when > q->now ||
		    (node->msg.flags & MSGQUEUE_MSG_PERIODIC))
			break;
		*msg = node->msg;
		/* A claim returns no quota, so a sender would wait for the next command. */
		if (msgq_node_has_payload(node) &&
		    (msgq_env_payload_blocks_sender(node->payload) ||
		     deliver_parcel(q, node, space, &msg->data)))
			break;
		inbox->window[len] = node;
		msgq_cursor_step(q, &cursor, node);
	}
	/* All that is in the inbox is behind every barrier and all that is due. */
	msgq_inbox_grant(inbox, len, msgq_queue_is_idle(q, node) ? msgq_due_time(node) : 0);
}

static int decide(struct msgq_queue *q, const struct msgq_node *candidate, bool idle_owed)
{
	if (msgq_due_time(candidate) <= q->now)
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
	struct parcel_space space = { arg->parcels, arg->parcels_size };
	bool idle_owed = q->idle_owed || (arg->flags & MSGQUEUE_NEXT_OWE_IDLE);
	bool peek = arg->flags & MSGQUEUE_NEXT_PEEK;
	struct msgq_node *node = msgq_queue_candidate(q);
	struct answer answer = { .now = q->now };
	int got = decide(q, node, idle_owed);
	int err = 0;

	if ((arg->flags & ~NEXT_FLAGS) || arg->parcels % 8)
		return -EINVAL;

	if (got == MSGQUEUE_GOT_MESSAGE) {
		answer.msg = node->msg;
		if (msgq_node_has_payload(node) && !peek)
			err = deliver_parcel(q, node, &space, &answer.msg.data);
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
		msgq_queue_retire(q, node);
		if (q->inbox && !q->waiting && !msgq_env_tracing())
			fill_window(q, &space);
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
