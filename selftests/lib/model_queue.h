/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The queue's rules, written as naively as possible: one sorted list, scanned for
 * everything. It shares no code with the real queue.
 */
#ifndef SELFTESTS_LIB_MODEL_QUEUE_H
#define SELFTESTS_LIB_MODEL_QUEUE_H

#include <stdlib.h>
#include <sys/queue.h>

#include "helpers.h"

#define BY_EQUALITY (MSGQ_BY_WHAT | MSGQ_BY_CALLBACK | MSGQ_BY_TOKEN)

struct entry {
	TAILQ_ENTRY(entry) link;
	int64_t when;
	int64_t period;
	int64_t barrier; /* its token; 0 for a message */
	int handler;
	struct msgq_msg msg; /* if it has a release, data points to an int that counts those owed */
};

struct model {
	TAILQ_HEAD(entries, entry) entries;
	int64_t now;
	int messages;
	int barriers;
	int cap;
	bool quitting;
	int releases_owed;
	/* A periodic message that is running and still pending. */
	const struct entry *repeating;
};

static void model_owe_release(struct model *model, const struct msgq_msg *msg)
{
	if (msg->release) {
		++*(int *)msg->data;
		model->releases_owed++;
	}
}

static struct entry *model_insert(struct model *model, const struct entry *value)
{
	struct entry *before = value->when ? TAILQ_LAST(&model->entries, entries) : NULL;
	struct entry *entry = malloc(sizeof(*entry));

	CHECK(entry);
	*entry = *value;
	while (before && before->when > entry->when)
		before = TAILQ_PREV(before, entries, link);
	if (before)
		TAILQ_INSERT_AFTER(&model->entries, before, entry, link);
	else
		TAILQ_INSERT_HEAD(&model->entries, entry, link);
	++*(entry->barrier ? &model->barriers : &model->messages);
	return entry;
}

static void model_erase(struct model *model, struct entry *entry)
{
	--*(entry->barrier ? &model->barriers : &model->messages);
	TAILQ_REMOVE(&model->entries, entry, link);
	free(entry);
}

/* What a drop or a query selects. */
struct filter {
	bool (*selects)(const struct filter *filter, const struct entry *entry);
	int handler;
	const struct msgq_msg *like;
	unsigned int by;
	int64_t value;
};

static bool is_match(const struct filter *filter, const struct entry *entry)
{
	const struct msgq_msg *msg = &entry->msg, *like = filter->like;
	const unsigned int by = filter->by;

	if (entry->barrier || entry->handler != filter->handler)
		return false;
	if ((by & MSGQ_BY_WHAT) && !(by & MSGQ_BY_CALLBACK) && msg->callback)
		return false;
	return (!(by & MSGQ_BY_WHAT) || msg->what == like->what) &&
	       (!(by & MSGQ_BY_CALLBACK) || msg->callback == like->callback) &&
	       (!(by & MSGQ_BY_DATA) || msg->data == like->data) &&
	       (!(by & MSGQ_BY_TOKEN) || msg->token == like->token);
}

static bool is_owned(const struct filter *filter, const struct entry *entry)
{
	return entry->handler == filter->handler;
}

static bool is_that_barrier(const struct filter *filter, const struct entry *entry)
{
	return entry->barrier && entry->barrier == filter->value && is_owned(filter, entry);
}

static bool is_later(const struct filter *filter, const struct entry *entry)
{
	return entry->when > filter->value;
}

static bool model_has(const struct model *model, const struct filter *filter)
{
	const struct entry *entry;

	TAILQ_FOREACH(entry, &model->entries, link)
		if (filter->selects(filter, entry))
			return true;
	return false;
}

static int model_drop(struct model *model, const struct filter *filter)
{
	struct entry *next;
	int count = 0;

	for (struct entry *entry = TAILQ_FIRST(&model->entries); entry; entry = next) {
		next = TAILQ_NEXT(entry, link);
		if (!filter->selects(filter, entry))
			continue;
		if (entry == model->repeating)
			model->repeating = NULL; /* released when its run ends */
		else
			model_owe_release(model, &entry->msg);
		model_erase(model, entry);
		count++;
	}
	return count;
}

static void model_drop_after(struct model *model, int64_t time)
{
	model_drop(model, &(struct filter){ .selects = is_later, .value = time });
}

static void model_drop_all(struct model *model)
{
	model_drop_after(model, -1);
}

static bool model_is_full(const struct model *model)
{
	return model->cap && model->messages + model->barriers >= model->cap;
}

static int model_refusal(const struct model *model)
{
	if (model->quitting)
		return -ESHUTDOWN;
	return model_is_full(model) ? -ENOBUFS : 0;
}

static int model_send(struct model *model, const struct entry *entry)
{
	const struct filter equals = { is_match, entry->handler, &entry->msg, BY_EQUALITY, 0 };
	int refusal;

	if (!model->quitting) {
		if ((entry->msg.flags & MSGQ_UNIQUE) && model_has(model, &equals))
			return -EEXIST;
		if (entry->msg.flags & MSGQ_REPLACE)
			model_drop(model, &equals);
	}
	refusal = model_refusal(model);
	if (!refusal)
		model_insert(model, entry);
	return refusal;
}

static void model_quit(struct model *model, bool safely)
{
	if (!model->quitting)
		model_drop_after(model, safely ? model->now : -1);
	model->quitting = true;
}

/* The message that runs next, due or not. */
static struct entry *model_candidate(const struct model *model)
{
	struct entry *entry = TAILQ_FIRST(&model->entries);

	if (entry && entry->barrier)
		while (entry && !(entry->msg.flags & MSGQ_ASYNC))
			entry = TAILQ_NEXT(entry, link);
	return entry;
}

static int64_t model_next_due(const struct model *model)
{
	const struct entry *candidate = model_candidate(model);

	return candidate ? candidate->when : MSGQ_FOREVER;
}

static bool model_is_idle(const struct model *model)
{
	return TAILQ_EMPTY(&model->entries) || TAILQ_FIRST(&model->entries)->when > model->now;
}

/* Takes the candidate, which must be due, and returns a copy of it. */
static struct entry model_start_run(struct model *model)
{
	struct entry *candidate = model_candidate(model);
	const struct entry running = *candidate;

	model_erase(model, candidate);
	if (running.period) {
		struct entry again = running;

		/* During a drain it stays pending too, but never falls due again. */
		if (model->quitting)
			again.when = MSGQ_FOREVER;
		while (again.when <= model->now)
			again.when += again.period;
		model->repeating = model_insert(model, &again);
	}
	return running;
}

static void model_end_run(struct model *model, const struct entry *running)
{
	if (!model->repeating)
		model_owe_release(model, &running->msg);
	model->repeating = NULL;
}

#endif /* SELFTESTS_LIB_MODEL_QUEUE_H */
