// SPDX-License-Identifier: MIT
/* A handler's life. */
#include <stdlib.h>

#include "drop.h"
#include "handler.h"
#include "opts.h"

static int take_id(struct msgq_looper *looper, u32 *id)
{
	unsigned int block = msgq_handler_block(looper->nr_ids);

	if (looper->first_free_id) {
		*id = looper->first_free_id - 1;
		looper->first_free_id = msgq_handler_entry(looper, *id)->next_free_id;
		return 0;
	}
	if (looper->nr_ids == MSGQUEUE_MAX_TARGETS)
		return -ENOSPC;
	if (!looper->blocks[block]) {
		looper->blocks[block] = calloc(BIT(block + MSGQ_FIRST_BLOCK_SHIFT),
					       sizeof(union msgq_handler_entry));
		if (!looper->blocks[block])
			return -ENOMEM;
	}
	*id = looper->nr_ids++;
	return 0;
}

static void return_id(struct msgq_looper *looper, u32 id)
{
	msgq_handler_entry(looper, id)->next_free_id = looper->first_free_id;
	looper->first_free_id = id + 1;
}

void msgq_handler_table_free(struct msgq_looper *looper)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(looper->blocks); i++)
		free(looper->blocks[i]);
}

static int add_target(struct msgq_handler *handler, const char *name)
{
	struct msgq_looper *looper = handler->looper;
	struct msgqueue_target target = {};
	int err;

	strscpy_pad(target.name, name ?: "", sizeof(target.name));
	pthread_mutex_lock(&looper->lock);
	err = take_id(looper, &target.id);
	if (!err) {
		handler->id = target.id;
		msgq_handler_entry(looper, target.id)->handler = handler;
		err = msgq_looper_command(looper, MSGQUEUE_IOC_TARGET_ADD, &target);
		if (err)
			return_id(looper, target.id);
	}
	pthread_mutex_unlock(&looper->lock);
	return err;
}

int msgq_handler_create(struct msgq_looper *looper, const struct msgq_handler_opts *user_opts,
			struct msgq_handler **out)
{
	struct msgq_handler_opts opts;
	struct msgq_handler *handler;
	int err = msgq_opts_read(&opts, sizeof(opts), sizeof(opts), user_opts);

	if (err)
		return err;
	if (!out || (opts.flags & ~MSGQ_ASYNC) || opts.reserved)
		return -EINVAL;
	looper = looper ?: msgq_looper_current();
	err = looper ? msgq_looper_check(looper) : -ESRCH;
	if (err)
		return err;

	/* Senders read it all the time, so it shares no cache line with the user's data. */
	handler = aligned_alloc(MSGQ_LINE, ALIGN(sizeof(*handler), MSGQ_LINE));
	if (!handler)
		return -ENOMEM;
	*handler = (struct msgq_handler){
		.looper = looper,
		.flags = opts.flags,
		.state = MSGQ_HANDLER_HELD,
		.context = opts.context,
		.intercept = opts.intercept,
		.handle = opts.handle,
		.release = opts.release,
		.refs = 1,
	};
	msgq_list_init(&handler->hooks);
	msgq_list_init(&handler->watches);
	err = add_target(handler, opts.name);
	if (err) {
		free(handler);
		return err;
	}
	msgq_looper_ref(looper);
	*out = handler;
	return 0;
}

int msgq_handler_destroy(struct msgq_handler *handler)
{
	struct msgq_looper *looper;
	int err = msgq_handler_check(handler);

	if (err)
		return handler ? err : 0;
	if (atomic_fetch_or(&handler->state, MSGQ_HANDLER_DEAD) & MSGQ_HANDLER_DEAD)
		return -ESHUTDOWN;

	looper = handler->looper;
	pthread_mutex_lock(&looper->lock);
	msgq_hooks_drop(handler);
	msgq_watches_drop(handler);
	pthread_mutex_unlock(&looper->lock);
	msgq_drop_target(handler);
	return msgq_handler_let_go(handler);
}

void msgq_handler_finalize(struct msgq_handler *handler)
{
	msgq_fn *release = handler->release;
	void *context = handler->context;

	msgq_handler_unref(handler);
	if (release)
		release(context);
}

struct msgq_handler *msgq_handler_ref(struct msgq_handler *handler)
{
	if (handler)
		handler->refs++;
	return handler;
}

void msgq_handler_unref(struct msgq_handler *handler)
{
	struct msgq_looper *looper = msgq_handler_looper(handler);

	if (msgq_looper_check(looper) || --handler->refs)
		return;
	/* Not before now, or a late send could reach the id's next owner. */
	pthread_mutex_lock(&looper->lock);
	return_id(looper, handler->id);
	pthread_mutex_unlock(&looper->lock);
	free(handler);
	msgq_looper_unref(looper);
}

struct msgq_looper *msgq_handler_looper(const struct msgq_handler *handler)
{
	return handler ? handler->looper : NULL;
}

void *msgq_handler_context(const struct msgq_handler *handler)
{
	return handler ? handler->context : NULL;
}
