// SPDX-License-Identifier: GPL-2.0
#include "../../ioctl/queue_order.h"
#include "../check.h"
#include "model.h"

#define EVERY_KEY (MSGQUEUE_BY_WHAT | MSGQUEUE_BY_CALLBACK | MSGQUEUE_BY_DATA | MSGQUEUE_BY_TOKEN)
#define SENDER_FLAGS                                                                               \
	(MSGQUEUE_MSG_ASYNC | MSGQUEUE_MSG_REPLACE | MSGQUEUE_MSG_UNIQUE | MSGQUEUE_MSG_ABSOLUTE | \
	 MSGQUEUE_MSG_USER_BITS)

typedef bool filter_fn(const struct msgqueue_msg *msg, const void *key);

void model_init(struct model *model, const struct msgqueue_setup *setup)
{
	memset(model, 0, offsetof(struct model, entries));
	model->status.now = MSGQUEUE_MANUAL_EPOCH;
	model->status.max_pending = setup->max_pending;
	model->status.state = MSGQUEUE_STATE_WAITING | MSGQUEUE_STATE_MANUAL_CLOCK |
			      (setup->area_layout ? MSGQUEUE_STATE_MAPPED : 0);
	model->idle_owed = true;
}

bool model_has_target(const struct model *model, u32 id)
{
	return id < MODEL_TARGETS && model->has_target[id];
}

static bool same(const struct msgqueue_msg *a, const struct msgqueue_msg *b)
{
	return !memcmp(a, b, sizeof(*a));
}

static bool is_barrier(const struct msgqueue_msg *msg)
{
	return msg->flags & MSGQUEUE_MSG_BARRIER;
}

static bool is_quitting(const struct model *model)
{
	return model->status.state & MSGQUEUE_STATE_QUITTING;
}

static u32 room(const struct model *model)
{
	return max_t(s32, model->status.max_pending - model->status.pending - model->nr_victims, 0);
}

static s64 saturate(__int128 time)
{
	return time > MSGQUEUE_FOREVER ? MSGQUEUE_FOREVER : (s64)time;
}

static void insert(struct model *model, struct msgqueue_entry entry)
{
	u32 pos = 0;

	while (entry.msg.when && pos < model->status.pending &&
	       model->entries[pos].msg.when <= entry.msg.when)
		pos++;
	memmove(&model->entries[pos + 1], &model->entries[pos],
		(model->status.pending++ - pos) * sizeof(entry));
	model->entries[pos] = entry;
}

/* The position of the first message that no barrier holds, or -1. */
static int candidate(const struct model *model)
{
	bool held = false;

	for (u32 i = 0; i < model->status.pending; i++) {
		const struct msgqueue_msg *msg = &model->entries[i].msg;

		if (is_barrier(msg))
			held = true;
		else if (!held || msg->flags & MSGQUEUE_MSG_ASYNC)
			return i;
	}
	return -1;
}

static s64 next_due(const struct model *model)
{
	int pos = candidate(model);

	return pos < 0 ? MSGQUEUE_FOREVER : model->entries[pos].msg.when;
}

static bool is_idle(const struct model *model)
{
	return !model->status.barriers && next_due(model) > model->status.now;
}

static int answer(const struct model *model)
{
	if (next_due(model) <= model->status.now)
		return MSGQUEUE_GOT_MESSAGE;
	if (is_quitting(model))
		return MSGQUEUE_GOT_FINISHED;
	if (model->status.barriers)
		return MSGQUEUE_GOT_HELD;
	return model->idle_owed && model->idle_wanted ? MSGQUEUE_GOT_IDLE : MSGQUEUE_GOT_NOTHING;
}

bool model_is_readable(const struct model *model)
{
	int got = answer(model);

	return got != MSGQUEUE_GOT_NOTHING && got != MSGQUEUE_GOT_HELD;
}

static bool anything(const struct msgqueue_msg *msg, const void *key)
{
	return true;
}

static bool is_later(const struct msgqueue_msg *msg, const void *time)
{
	return msg->when > *(const s64 *)time;
}

static bool is_for(const struct msgqueue_msg *msg, const void *target)
{
	return msg->target == *(const u32 *)target;
}

static bool is_that_barrier(const struct msgqueue_msg *msg, const void *key)
{
	const struct msgqueue_barrier *barrier = key;

	return is_barrier(msg) && msg->target == barrier->target &&
	       msg->token == (u64)barrier->token;
}

static bool is_equal(const struct msgqueue_msg *msg, const void *key)
{
	const struct msgqueue_msg *other = key;

	return !is_barrier(msg) && msg->target == other->target && msg->what == other->what &&
	       msg->callback == other->callback && msg->token == other->token;
}

static bool is_equal_with_release(const struct msgqueue_msg *msg, const void *key)
{
	return msg->release && is_equal(msg, key);
}

static bool matches(const struct msgqueue_msg *msg, const void *key)
{
	const struct msgqueue_match *match = key;
	u32 equal = (msg->callback == match->callback ? MSGQUEUE_BY_CALLBACK : 0) |
		    (msg->data == match->data ? MSGQUEUE_BY_DATA : 0) |
		    (msg->token == match->token ? MSGQUEUE_BY_TOKEN : 0);

	if (msg->what == match->what && (!msg->callback || match->by & MSGQUEUE_BY_CALLBACK))
		equal |= MSGQUEUE_BY_WHAT;
	return !is_barrier(msg) && msg->target == match->target && !(match->by & ~equal);
}

static bool has(const struct model *model, filter_fn *filter, const void *key)
{
	for (u32 i = 0; i < model->status.pending; i++) {
		if (filter(&model->entries[i].msg, key))
			return true;
	}
	return false;
}

bool model_replaces_release(const struct model *model, const struct msgqueue_msg *msg)
{
	return msg->flags & MSGQUEUE_MSG_REPLACE && has(model, is_equal_with_release, msg);
}

static int drop(struct model *model, filter_fn *filter, const void *key, u64 ticket)
{
	u32 kept = 0, messages = 0;

	for (u32 i = 0; i < model->status.pending; i++) {
		const struct msgqueue_msg *msg = &model->entries[i].msg;

		if (!filter(msg, key)) {
			if (kept++ != i)
				model->entries[kept - 1] = model->entries[i];
		} else if (is_barrier(msg)) {
			model->status.barriers--;
		} else {
			messages++;
			if (msg->release)
				model->victims[model->nr_victims++] = (struct model_victim){ ticket,
											     *msg };
		}
	}
	model->status.pending = kept;
	model->status.dropped += messages;
	return messages;
}

static int add(struct model *model, const struct msgqueue_enqueue *arg)
{
	struct msgqueue_entry entry = { .msg = arg->msg, .period = arg->period };
	struct msgqueue_msg *msg = &entry.msg;
	int replaced = 0;

	if (msg->flags & MSGQUEUE_MSG_REPLACE)
		replaced = drop(model, is_equal, msg, arg->ticket);
	if (!(msg->flags & MSGQUEUE_MSG_ABSOLUTE))
		msg->when = saturate((__int128)model->status.now + max_t(s64, msg->when, 0));
	msg->flags &= ~MSGQUEUE_MSG_ABSOLUTE;
	msg->flags |= arg->period ? MSGQUEUE_MSG_PERIODIC : 0;
	insert(model, entry);
	model->status.enqueued++;
	return replaced;
}

void model_pushed(struct model *model, const struct msgqueue_msg *msg)
{
	CHECK(!is_quitting(model));
	CHECK(room(model));
	add(model, &(struct msgqueue_enqueue){ .msg = *msg });
}

static bool is_too_full(const struct model *model, const struct msgqueue_msg *msg, int result)
{
	if (room(model))
		return false;
	if (!(msg->flags & MSGQUEUE_MSG_REPLACE) || !has(model, is_equal, msg))
		return true;
	/* An owner that never reaps may be refused a replacement. */
	return result == -ENOBUFS && model_replaces_release(model, msg) &&
	       model->nr_victims >= model->status.max_pending + MSGQUEUE_REAP_MAX;
}

static int enqueue(struct model *model, const struct msgqueue_enqueue *arg, int result)
{
	const struct msgqueue_msg *msg = &arg->msg;
	bool unique = msg->flags & MSGQUEUE_MSG_UNIQUE;

	if (msg->flags & ~SENDER_FLAGS || (unique && msg->flags & MSGQUEUE_MSG_REPLACE))
		return -EINVAL;
	if (msg->runs || arg->period < 0 || (msg->when < 0 && msg->flags & MSGQUEUE_MSG_ABSOLUTE))
		return -EINVAL;
	if (!model_has_target(model, msg->target))
		return -ENXIO;
	if (is_quitting(model)) {
		model->status.refused_quit++;
		return -ESHUTDOWN;
	}
	if (unique && has(model, is_equal, msg))
		return -EEXIST;
	if (is_too_full(model, msg, result)) {
		model->status.refused_full++;
		return -ENOBUFS;
	}
	return add(model, arg);
}

void model_claimed(struct model *model, const struct msgqueue_msg *msg)
{
	const s64 now = model->status.now;
	int pos = candidate(model);
	struct msgqueue_entry entry;

	CHECK(pos >= 0);
	entry = model->entries[pos];
	CHECK_EQ(entry.msg.arg2, msg->arg2);
	CHECK(same(&entry.msg, msg) && msg->when <= now);
	memmove(&model->entries[pos], &model->entries[pos + 1],
		(--model->status.pending - pos) * sizeof(entry));
	model->status.dispatched++;
	model->idle_owed = true;
	if (!entry.period)
		return;
	entry.msg.when = saturate(msg->when +
				  ((__int128)(now - msg->when) / entry.period + 1) * entry.period);
	if (is_quitting(model))
		entry.msg.when = MSGQUEUE_FOREVER;
	entry.msg.runs++;
	insert(model, entry);
}

static int next(struct model *model, const struct msgqueue_next *arg, int result)
{
	int got;

	if (arg->flags > (MSGQUEUE_NEXT_PEEK | MSGQUEUE_NEXT_STAY_AWAKE | MSGQUEUE_NEXT_OWE_IDLE) ||
	    arg->parcels % 8)
		return -EINVAL;
	model->idle_owed |= !!(arg->flags & MSGQUEUE_NEXT_OWE_IDLE);
	model->status.state |= MSGQUEUE_STATE_WAITING;
	got = answer(model);
	CHECK_EQ(got, result);
	CHECK_EQ(model->status.now, arg->now);
	if (got == MSGQUEUE_GOT_MESSAGE)
		CHECK(same(&model->entries[candidate(model)].msg, &arg->msg));
	else if (!model_is_readable(model))
		CHECK(same(&(struct msgqueue_msg){ .when = next_due(model) }, &arg->msg));
	if (arg->flags & MSGQUEUE_NEXT_PEEK)
		return got;

	model->status.state |= MSGQUEUE_STATE_STARTED;
	model->status.last_got = got;
	if (got == MSGQUEUE_GOT_MESSAGE) {
		model_claimed(model, &arg->msg);
	} else if (got == MSGQUEUE_GOT_IDLE) {
		model->idle_owed = false;
	} else {
		if (got == MSGQUEUE_GOT_FINISHED) {
			drop(model, anything, NULL, arg->ticket);
			model->status.state |= MSGQUEUE_STATE_FINISHED;
		}
		return got;
	}
	if (arg->flags & MSGQUEUE_NEXT_STAY_AWAKE)
		model->status.state &= ~MSGQUEUE_STATE_WAITING;
	return got;
}

static int match(struct model *model, const struct msgqueue_match *arg, bool remove)
{
	if (arg->by & ~EVERY_KEY || arg->reserved)
		return -EINVAL;
	if (!model_has_target(model, arg->target))
		return -ENXIO;
	return remove ? drop(model, matches, arg, arg->ticket) : has(model, matches, arg);
}

static int barrier(struct model *model, const struct msgqueue_barrier *arg, bool post)
{
	struct msgqueue_msg msg = {
		.when = model->status.now,
		.target = arg->target,
		.flags = MSGQUEUE_MSG_BARRIER,
		.callback = arg->site,
		.token = arg->token,
	};

	if (arg->reserved)
		return -EINVAL;
	if (!model_has_target(model, arg->target))
		return -ENXIO;
	if (!post)
		return has(model, is_that_barrier, arg) ? drop(model, is_that_barrier, arg, 0) :
							  -ENOENT;
	if (is_quitting(model))
		return -ESHUTDOWN;
	if (!room(model))
		return -ENOBUFS;
	CHECK(arg->token > model->last_token);
	model->last_token = arg->token;
	msg.arg1 = msgq_env_caller(NULL);
	insert(model, (struct msgqueue_entry){ .msg = msg });
	model->status.barriers++;
	return 0;
}

static int target_add(struct model *model, const struct msgqueue_target *arg)
{
	if (arg->reserved || arg->id >= MSGQUEUE_MAX_TARGETS ||
	    strnlen(arg->name, MSGQUEUE_NAME_SIZE) == MSGQUEUE_NAME_SIZE)
		return -EINVAL;
	if (model_has_target(model, arg->id))
		return -EEXIST;
	model->has_target[arg->id] = true;
	model->status.targets++;
	return 0;
}

static int target_del(struct model *model, const struct msgqueue_target_del *arg)
{
	if (arg->reserved)
		return -EINVAL;
	if (!model_has_target(model, arg->id))
		return -ENXIO;
	model->has_target[arg->id] = false;
	model->status.targets--;
	return drop(model, is_for, &arg->id, arg->ticket);
}

static int quit(struct model *model, const struct msgqueue_quit *arg)
{
	if (arg->flags > MSGQUEUE_QUIT_ABORT || arg->reserved)
		return -EINVAL;
	if (is_quitting(model) && arg->flags != MSGQUEUE_QUIT_ABORT)
		return 0;
	model->status.state |= MSGQUEUE_STATE_QUITTING;
	return drop(model, arg->flags == MSGQUEUE_QUIT_SAFELY ? is_later : anything,
		    &model->status.now, arg->ticket);
}

/* The order of victims is not promised. */
static int reap(struct model *model, const struct msgqueue_reap *arg, int result)
{
	const struct msgqueue_msg *msgs = (const void *)(uintptr_t)arg->msgs;
	u32 owed = 0;

	if (!arg->count || arg->count > MSGQUEUE_REAP_MAX || arg->reserved)
		return -EINVAL;
	for (u32 i = 0; i < model->nr_victims; i++)
		owed += model->victims[i].ticket == arg->ticket;
	for (int n = 0; n < result; n++) {
		u32 i = 0;

		while (i < model->nr_victims && model->victims[i].msg.arg2 != msgs[n].arg2)
			i++;
		CHECK(i < model->nr_victims && same(&model->victims[i].msg, &msgs[n]));
		CHECK_EQ(arg->ticket, model->victims[i].ticket);
		model->victims[i] = model->victims[--model->nr_victims];
	}
	return min_t(u32, owed, arg->count);
}

static void check_status(const struct model *model, const struct msgqueue_status *status)
{
	const struct msgqueue_status *expected = &model->status;
	bool held = expected->pending && is_barrier(&model->entries[0].msg);
	u32 first = 0;

	while (first < expected->pending && is_barrier(&model->entries[first].msg))
		first++;
	CHECK_EQ(first < expected->pending ? model->entries[first].msg.when : MSGQUEUE_FOREVER,
		 status->oldest);
	CHECK_EQ(expected->state | (is_idle(model) ? MSGQUEUE_STATE_IDLE : 0) |
			 (held ? MSGQUEUE_STATE_HELD : 0),
		 status->state);
	CHECK_EQ(next_due(model), status->next_due);
	CHECK_EQ(room(model), status->room);
	CHECK_EQ(expected->now, status->now);
	CHECK_EQ(expected->pending, status->pending);
	CHECK_EQ(expected->barriers, status->barriers);
	CHECK_EQ(expected->targets, status->targets);
	CHECK_EQ(expected->enqueued, status->enqueued);
	CHECK_EQ(expected->dispatched, status->dispatched);
	CHECK_EQ(expected->dropped, status->dropped);
	CHECK_EQ(expected->refused_full, status->refused_full);
	CHECK_EQ(expected->refused_quit, status->refused_quit);
	CHECK_EQ(expected->last_got, status->last_got);
}

static int dump(const struct model *model, const struct msgqueue_dump *arg)
{
	const struct msgqueue_target *targets = (const void *)(uintptr_t)arg->targets;
	struct msgqueue_entry *entries = (void *)(uintptr_t)arg->entries;
	u32 count = model->status.pending;

	check_status(model, &arg->status);
	if (count <= arg->max_entries) {
		qsort(entries, count, sizeof(*entries), by_queue_order);
		for (u32 i = 0; i < count; i++) {
			CHECK(same(&model->entries[i].msg, &entries[i].msg));
			CHECK_EQ(model->entries[i].period, entries[i].period);
		}
	}
	for (u32 id = 0; id < MODEL_TARGETS && model->status.targets <= arg->max_targets; id++) {
		if (model->has_target[id])
			CHECK_EQ(id, targets++->id);
	}
	return 0;
}

static int follow(struct model *model, unsigned int cmd, const union msgq_command_arg *arg,
		  int result)
{
	switch (cmd) {
	case MSGQUEUE_IOC_TARGET_ADD:
		return target_add(model, &arg->target);
	case MSGQUEUE_IOC_TARGET_DEL:
		return target_del(model, &arg->target_del);
	case MSGQUEUE_IOC_ENQUEUE:
		return enqueue(model, &arg->enqueue, result);
	case MSGQUEUE_IOC_REMOVE:
	case MSGQUEUE_IOC_HAS:
		return match(model, &arg->match, cmd == MSGQUEUE_IOC_REMOVE);
	case MSGQUEUE_IOC_BARRIER_POST:
	case MSGQUEUE_IOC_BARRIER_REMOVE:
		return barrier(model, &arg->barrier, cmd == MSGQUEUE_IOC_BARRIER_POST);
	case MSGQUEUE_IOC_QUIT:
		return quit(model, &arg->quit);
	case MSGQUEUE_IOC_NEXT:
		return next(model, &arg->next, result);
	case MSGQUEUE_IOC_REAP:
		return reap(model, &arg->reap, result);
	case MSGQUEUE_IOC_SET_CLOCK:
		if (arg->clock.now < model->status.now || arg->clock.now == MSGQUEUE_FOREVER)
			return -EINVAL;
		model->status.now = arg->clock.now;
		return 0;
	case MSGQUEUE_IOC_WANT_IDLE:
		if (arg->want_idle.wanted > 1 || arg->want_idle.reserved)
			return -EINVAL;
		model->idle_wanted = arg->want_idle.wanted;
		return 0;
	case MSGQUEUE_IOC_DUMP:
		return dump(model, &arg->dump);
	default:
		return -ENOTTY;
	}
}

static void spend_unwanted_idle_pass(struct model *model)
{
	const u32 asleep = MSGQUEUE_STATE_STARTED | MSGQUEUE_STATE_WAITING;

	if ((model->status.state & asleep) == asleep && !model->idle_wanted && is_idle(model))
		model->idle_owed = false;
}

void model_command(struct model *model, unsigned int cmd, const union msgq_command_arg *arg,
		   int result)
{
	CHECK_EQ(follow(model, cmd, arg, result), result);
	spend_unwanted_idle_pass(model);
}

void model_out_of_memory(struct model *model, unsigned int cmd)
{
	CHECK(cmd == MSGQUEUE_IOC_ENQUEUE || cmd == MSGQUEUE_IOC_BARRIER_POST ||
	      cmd == MSGQUEUE_IOC_TARGET_ADD);
	model->status.refused_full += cmd == MSGQUEUE_IOC_ENQUEUE;
	spend_unwanted_idle_pass(model);
}
