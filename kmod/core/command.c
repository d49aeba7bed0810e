// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "command.h"
#include "replace.h"
#include "victims.h"

#define ENQUEUE_FLAGS	(MSGQUEUE_MSG_ASYNC | MSGQUEUE_MSG_REPLACE | MSGQUEUE_MSG_UNIQUE | \
			 MSGQUEUE_MSG_ABSOLUTE | MSGQUEUE_MSG_USER_BITS)
#define MATCH_FIELDS	(MSGQUEUE_BY_WHAT | MSGQUEUE_BY_CALLBACK | MSGQUEUE_BY_DATA | \
			 MSGQUEUE_BY_TOKEN)

static void close_inbox(struct msgq_queue *q)
{
	if (msgq_inbox_is_open(q))
		msgq_inbox_absorb(q, MSGQ_CLOSED);
}

/*
 * The clock was read before the inbox was found or left empty, so whatever is pushed
 * from now on was still being sent at that time, and may be ordered after it.
 */
static void catch_up_with(struct msgq_queue *q, s64 clock)
{
	q->clock = clock;
	if (!q->manual_clock && clock > q->now)
		q->now = clock;
}

void msgq_command_begin(struct msgq_queue *q, s64 clock)
{
	/* Senders carry on through a command, unless the deadline is about to be stale. */
	if (q->inbox)
		msgq_inbox_absorb(q, q->inbox->mode == MSGQ_OPEN ? MSGQ_OPEN : MSGQ_CLOSED);
	catch_up_with(q, clock);
}

void msgq_command_begin_append(struct msgq_queue *q, s64 clock)
{
	if (msgq_inbox_keep_window(q))
		catch_up_with(q, clock);
	else
		msgq_command_begin(q, clock);
}

/*
 * A looper that is a little behind leaves the absorbing to the senders, who do it when
 * the inbox is full. If it did their share too, it could stay behind for as long as they
 * send. One that is far behind does better to absorb while they go on sending.
 */
static void begin_next(struct msgq_queue *q, s64 clock, u32 flags)
{
	if (flags == MSGQUEUE_NEXT_STAY_AWAKE && msgq_inbox_skip_absorb(q)) {
		q->clock = clock;
		return;
	}
	msgq_inbox_forget_replaced(q->inbox);
	msgq_command_begin(q, clock);
}

/* When NEXT will have something to give: 0 if it has now. */
static s64 next_event(struct msgq_queue *q)
{
	const struct msgq_node *candidate = msgq_queue_candidate(q);

	if (q->quitting || q->rest_owed || q->backlog.count || msgq_due_time(candidate) <= q->now)
		return 0;
	if (q->idle_owed && msgq_queue_is_idle(q, candidate)) {
		if (q->idle_wanted)
			return 0;
		q->idle_owed = !q->started;
	}
	return msgq_due_time(candidate);
}

static bool inbox_can_open(struct msgq_queue *q)
{
	/* Tracepoints see only the messages that go through the engine. */
	return q->inbox && !q->quitting && !msgq_env_tracing() && msgq_inbox_restock(q);
}

static void publish_event(struct msgq_queue *q, s64 event)
{
	if (!event && q->readable_at) {
		q->count.wakes++;
		trace_msgqueue_wake(q->id, false);
	}
	q->readable_at = event && q->manual_clock ? MSGQUEUE_FOREVER : event;
}

void msgq_command_end(struct msgq_queue *q)
{
	bool can_open = inbox_can_open(q);
	s64 event = 0;

	/* A send cannot wake the looper from the inbox, so it must be empty before a sleep. */
	if (!can_open || (q->waiting && msgq_inbox_is_open(q) && next_event(q))) {
		close_inbox(q);
		can_open = can_open && inbox_can_open(q);
	}
	if (q->waiting) {
		event = next_event(q);
		publish_event(q, event);
	}
	if (can_open && !msgq_inbox_is_open(q))
		msgq_inbox_reopen(q, event ? MSGQ_ASLEEP : MSGQ_OPEN, event);

	if (event || (q->quitting && q->waiting))
		msgq_queue_trim(q, q->inbox ? MSGQ_SLOTS : 1);
	else if (!q->inbox || !q->inbox->claimable)
		msgq_queue_trim(q, MSGQ_SPARE_WHEN_BUSY);
}

/* Reserves a node, and closes the inbox if its slots have a claim on the last ones. */
static int reserve_node(struct msgq_queue *q)
{
	if (msgq_inbox_is_open(q)) {
		u32 needed = q->inbox->granted + 1;

		if (msgq_queue_room(q) >= needed &&
		    !msgq_pool_reserve(&q->pool, &q->memory, needed))
			return 0;
		close_inbox(q);
	}
	return msgq_pool_reserve(&q->pool, &q->memory, 1);
}

int msgq_command_admit(struct msgq_queue *q)
{
	int err;

	if (q->quitting)
		return -ESHUTDOWN;
	err = reserve_node(q);
	return msgq_queue_room(q) ? err : -ENOBUFS;
}

/*
 * A replacement needs no room if it has a victim. It needs a node unless the victim
 * frees one, and then the victims that nobody reaps must not pile up without end.
 */
static int admit_replacement(struct msgq_queue *q, const struct msgqueue_msg *msg, int refusal)
{
	const struct msgq_node *victim = msgq_replace_find(q, msg);

	if (!victim)
		return refusal;
	if (!victim->msg.release)
		return 0;
	if (q->unreaped >= q->max_pending + MSGQUEUE_REAP_MAX)
		return -ENOBUFS;
	return msgq_pool_reserve(&q->pool, &q->memory, 1);
}

static int admit_message(struct msgq_queue *q, const struct msgqueue_msg *msg)
{
	int err = msgq_command_admit(q);

	if (err == -ESHUTDOWN) {
		q->count.refused_quit++;
		return err;
	}
	if ((msg->flags & MSGQUEUE_MSG_UNIQUE) && msgq_replace_find(q, msg))
		return -EEXIST;
	if (err && (msg->flags & MSGQUEUE_MSG_REPLACE))
		err = admit_replacement(q, msg, err);
	if (err)
		q->count.refused_full++;
	return err;
}

static bool enqueue_is_valid(const struct msgqueue_enqueue *arg)
{
	const struct msgqueue_msg *msg = &arg->msg;

	return !(msg->flags & ~ENQUEUE_FLAGS) && !msg->runs && arg->period >= 0 &&
	       !((msg->flags & MSGQUEUE_MSG_REPLACE) && (msg->flags & MSGQUEUE_MSG_UNIQUE)) &&
	       !((msg->flags & MSGQUEUE_MSG_ABSOLUTE) && msg->when < 0);
}

/* A sender that finds the inbox full must not cost the backlog its form. */
static bool join_backlog(struct msgq_queue *q, const struct msgqueue_msg *msg)
{
	if (!q->backlog.count || msg->when != q->now ||
	    (msg->flags & (MSGQUEUE_MSG_REPLACE | MSGQUEUE_MSG_PERIODIC)) ||
	    !msgq_queue_has_record_room(q, q->inbox->granted))
		return false;
	*q->backlog.tail = *msg;
	msgq_queue_add_records(q, 1, msgq_name_bit(msg->what, msg->callback));
	return true;
}

static int enqueue(struct msgq_queue *q, const struct msgqueue_enqueue *arg)
{
	struct msgq_drop drop = { .ticket = arg->ticket };
	struct msgqueue_msg msg = arg->msg;
	struct msgq_node *node;
	int err;

	if (!enqueue_is_valid(arg))
		return -EINVAL;
	if (!msgq_target_find(q, msg.target))
		return -ENXIO;
	err = admit_message(q, &msg);
	if (err)
		return err;

	if (!(msg.flags & MSGQUEUE_MSG_ABSOLUTE))
		msg.when = msgq_time_add(q->now, msg.when);
	msg.flags &= ~MSGQUEUE_MSG_ABSOLUTE;
	if (arg->period)
		msg.flags |= MSGQUEUE_MSG_PERIODIC;

	if (join_backlog(q, &msg))
		return 0;
	if (msg.flags & MSGQUEUE_MSG_REPLACE) {
		node = msgq_replace(q, &msg, &drop);
	} else {
		node = msgq_pool_get(&q->pool);
		node->msg = msg;
		msgq_queue_add(q, node);
	}
	node->period = arg->period;
	return drop.messages;
}

static int match(struct msgq_queue *q, const struct msgqueue_match *arg, bool remove)
{
	struct msgq_target *target = msgq_target_find(q, arg->target);
	struct msgq_drop drop = { .ticket = arg->ticket };
	struct msgq_search search = {
		.by = arg->by,
		.what = arg->what,
		.callback = arg->callback,
		.data = arg->data,
		.token = arg->token,
	};

	if ((arg->by & ~MATCH_FIELDS) || arg->reserved)
		return -EINVAL;
	if (!target)
		return -ENXIO;

	msgq_queue_search(q, &target->index, &search);
	if (!remove)
		return !!msgq_search_next(&search);
	msgq_queue_drop_matches(q, target, &search, &drop);
	return drop.messages;
}

static int barrier_post(struct msgq_queue *q, const struct msgqueue_barrier *arg, u64 reply)
{
	s64 token = q->last_token + 1;
	struct msgq_node *node;
	int err;

	if (arg->reserved)
		return -EINVAL;
	if (!msgq_target_find(q, arg->target))
		return -ENXIO;
	err = msgq_command_admit(q) ?: msgq_env_copy_out(q, reply, &token, sizeof(token));
	if (err)
		return err;

	q->last_token = token;
	node = msgq_pool_get(&q->pool);
	node->msg = (struct msgqueue_msg){
		.when = q->now,
		.target = arg->target,
		.flags = MSGQUEUE_MSG_BARRIER,
		.arg1 = msgq_env_caller(q),
		.callback = arg->site,
		.token = token,
	};
	msgq_queue_add_barrier(q, node);
	return 0;
}

static int barrier_remove(struct msgq_queue *q, const struct msgqueue_barrier *arg)
{
	struct msgq_target *target = msgq_target_find(q, arg->target);
	struct msgq_search search = {
		.by = MSGQ_FIND_BARRIERS | MSGQUEUE_BY_TOKEN,
		.token = arg->token,
	};
	struct msgq_drop drop = {};
	struct msgq_node *node;

	if (arg->reserved)
		return -EINVAL;
	if (!target)
		return -ENXIO;
	if (!q->nr_barriers)
		return -ENOENT;

	msgq_queue_search(q, &target->index, &search);
	node = msgq_search_next(&search);
	if (!node)
		return -ENOENT;
	msgq_queue_drop(q, node, &drop);
	return 0;
}

static int target_add(struct msgq_queue *q, const struct msgqueue_target *arg)
{
	return arg->reserved ? -EINVAL : msgq_target_add(q, arg->id, arg->name);
}

static int target_del(struct msgq_queue *q, const struct msgqueue_target_del *arg)
{
	struct msgq_drop drop = { .ticket = arg->ticket };

	if (arg->reserved)
		return -EINVAL;
	if (!msgq_target_find(q, arg->id))
		return -ENXIO;
	msgq_target_del(q, arg->id, &drop);
	return drop.messages;
}

static int quit(struct msgq_queue *q, const struct msgqueue_quit *arg)
{
	struct msgq_drop drop = { .ticket = arg->ticket };

	if (arg->reserved ||
	    (arg->flags && arg->flags != MSGQUEUE_QUIT_SAFELY && arg->flags != MSGQUEUE_QUIT_ABORT))
		return -EINVAL;
	if (q->quitting && arg->flags != MSGQUEUE_QUIT_ABORT)
		return 0;

	close_inbox(q);
	q->quitting = true;
	trace_msgqueue_quit(q->id, arg->flags, q->pending);
	if (arg->flags == MSGQUEUE_QUIT_SAFELY)
		msgq_queue_drop_future(q, &drop);
	else
		msgq_queue_drop_all(q, &drop);
	return drop.messages;
}

static int set_clock(struct msgq_queue *q, const struct msgqueue_clock *arg)
{
	if (!q->manual_clock)
		return -EOPNOTSUPP;
	if (arg->now < q->now || arg->now == MSGQUEUE_FOREVER)
		return -EINVAL;
	q->now = arg->now;
	return 0;
}

static int want_idle(struct msgq_queue *q, const struct msgqueue_want_idle *arg)
{
	if (arg->wanted > 1 || arg->reserved)
		return -EINVAL;
	q->idle_wanted = arg->wanted;
	return 0;
}

static int act(struct msgq_queue *q, unsigned int cmd, const void *arg, u64 reply)
{
	switch (cmd) {
	case MSGQUEUE_IOC_TARGET_ADD:
		return target_add(q, arg);
	case MSGQUEUE_IOC_TARGET_DEL:
		return target_del(q, arg);
	case MSGQUEUE_IOC_ENQUEUE:
		return enqueue(q, arg);
	case MSGQUEUE_IOC_REMOVE:
		return match(q, arg, true);
	case MSGQUEUE_IOC_HAS:
		return match(q, arg, false);
	case MSGQUEUE_IOC_BARRIER_POST:
		return barrier_post(q, arg, reply);
	case MSGQUEUE_IOC_BARRIER_REMOVE:
		return barrier_remove(q, arg);
	case MSGQUEUE_IOC_QUIT:
		return quit(q, arg);
	case MSGQUEUE_IOC_NEXT:
		return msgq_next(q, arg, reply);
	case MSGQUEUE_IOC_REAP:
		return msgq_victims_reap(q, arg);
	case MSGQUEUE_IOC_SET_CLOCK:
		return set_clock(q, arg);
	case MSGQUEUE_IOC_WANT_IDLE:
		return want_idle(q, arg);
	case MSGQUEUE_IOC_DUMP:
		return msgq_dump(q, arg, reply);
	default:
		return -ENOTTY;
	}
}

bool msgq_command_exists(unsigned int cmd)
{
	switch (cmd) {
	case MSGQUEUE_IOC_TARGET_ADD:
	case MSGQUEUE_IOC_TARGET_DEL:
	case MSGQUEUE_IOC_ENQUEUE:
	case MSGQUEUE_IOC_REMOVE:
	case MSGQUEUE_IOC_HAS:
	case MSGQUEUE_IOC_BARRIER_POST:
	case MSGQUEUE_IOC_BARRIER_REMOVE:
	case MSGQUEUE_IOC_QUIT:
	case MSGQUEUE_IOC_NEXT:
	case MSGQUEUE_IOC_REAP:
	case MSGQUEUE_IOC_SET_CLOCK:
	case MSGQUEUE_IOC_WANT_IDLE:
	case MSGQUEUE_IOC_DUMP:
		return true;
	default:
		return false;
	}
}

int msgq_command(struct msgq_queue *q, s64 clock, unsigned int cmd, const void *arg, u64 reply)
{
	const struct msgqueue_next *next = arg;
	int ret;

	/* Any thread may peek, also while the looper is claiming. */
	if (cmd == MSGQUEUE_IOC_NEXT && q->inbox && !(next->flags & MSGQUEUE_NEXT_PEEK))
		begin_next(q, clock, next->flags);
	else
		msgq_command_begin(q, clock);
	q->count.commands += cmd != MSGQUEUE_IOC_DUMP;
	ret = act(q, cmd, arg, reply);
	msgq_command_end(q);
	return ret;
}
