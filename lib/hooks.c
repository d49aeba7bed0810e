// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "handler.h"

static struct msgq_hook *hook_at(struct msgq_list *link)
{
	return container_of(link, struct msgq_hook, link);
}

void msgq_hooks_init(struct msgq_looper *looper)
{
	size_t kind;

	for (kind = 0; kind < MSGQ_NR_HOOK_KINDS; kind++)
		msgq_list_init(&looper->hooks[kind].list);
}

/* Only hooks that a thread exited in can be left. */
void msgq_hooks_free(struct msgq_looper *looper)
{
	size_t kind;

	for (kind = 0; kind < MSGQ_NR_HOOK_KINDS; kind++) {
		struct msgq_list *list = &looper->hooks[kind].list, *link, *next;

		for (link = list->next; link != list; link = next) {
			next = link->next;
			free(hook_at(link));
		}
	}
}

/* The engine wakes the looper for an idle pass, and the loop itself minds the others. */
static void count_hook(struct msgq_looper *looper, enum msgq_hook_kind kind, int change)
{
	unsigned int count = atomic_fetch_add(&looper->hooks[kind].count, change) + change;
	struct msgqueue_want_idle idle = { .wanted = count };

	if (kind != MSGQ_HOOK_IDLE) {
		looper->attention += change;
	} else if (count == (change > 0)) {
		looper->idle_disturbed = true;
		msgq_looper_command(looper, MSGQUEUE_IOC_WANT_IDLE, &idle);
	}
}

s64 msgq_hook_add(const struct msgq_hook *like)
{
	struct msgq_handler *handler = like->handler;
	struct msgq_looper *looper;
	struct msgq_hook *hook;
	s64 id = msgq_handler_check(handler);

	if (id)
		return id;
	hook = malloc(sizeof(*hook));
	if (!hook)
		return -ENOMEM;
	*hook = *like;

	/* Once it is added, the hook may run and destroy both. */
	looper = msgq_looper_ref(handler->looper);
	pthread_mutex_lock(&looper->lock);
	if (msgq_handler_is_dead(handler) || looper->quitting) {
		id = -ESHUTDOWN;
		free(hook);
	} else {
		id = ++looper->last_hook_id;
		hook->id = id;
		msgq_list_append(&hook->link, &looper->hooks[hook->kind].list);
		msgq_list_append(&hook->handler_link, &handler->hooks);
		count_hook(looper, hook->kind, 1);
	}
	pthread_mutex_unlock(&looper->lock);
	msgq_looper_unref(looper);
	return id;
}

static void free_if_unused(struct msgq_hook *hook)
{
	if (hook->removed && !hook->calls) {
		msgq_list_del(&hook->link);
		free(hook);
	}
}

static void unregister(struct msgq_hook *hook)
{
	hook->removed = true;
	msgq_list_del(&hook->handler_link);
	count_hook(hook->handler->looper, hook->kind, -1);
}

static void remove_hook(struct msgq_hook *hook)
{
	unregister(hook);
	free_if_unused(hook);
}

static bool remove_earliest(const struct msgq_hook *like, s64 id)
{
	struct msgq_list *hooks = &like->handler->hooks, *link;

	for (link = hooks->next; link != hooks; link = link->next) {
		struct msgq_hook *hook = container_of(link, struct msgq_hook, handler_link);

		if (hook->kind == like->kind &&
		    (id ? hook->id == id :
			  hook->function == like->function && hook->data == like->data)) {
			remove_hook(hook);
			return true;
		}
	}
	return false;
}

int msgq_hook_remove(const struct msgq_hook *like)
{
	int ret = msgq_handler_check(like->handler);

	if (ret)
		return ret;
	pthread_mutex_lock(&like->handler->looper->lock);
	ret = remove_earliest(like, like->id);
	pthread_mutex_unlock(&like->handler->looper->lock);
	return ret;
}

void msgq_hooks_drop(struct msgq_handler *handler)
{
	struct msgq_list *link, *next;

	for (link = handler->hooks.next; link != &handler->hooks; link = next) {
		next = link->next;
		remove_hook(container_of(link, struct msgq_hook, handler_link));
	}
}

static void call_hook(struct msgq_frame *frame)
{
	struct msgq_hook_pass *pass = container_of(frame, struct msgq_hook_pass, frame);

	pass->keep = pass->call(pass, pass->hook);
}

void msgq_hooks_run(struct msgq_looper *looper, enum msgq_hook_kind kind,
		    struct msgq_hook_pass *pass)
{
	struct msgq_list *list = &looper->hooks[kind].list, *link;

	if (!looper->hooks[kind].count || msgq_looper_is_inherited(looper))
		return;
	pthread_mutex_lock(&looper->lock);
	pass->last_id = pass->last_id ?: looper->last_hook_id;
	for (link = list->next; link != list && hook_at(link)->id <= pass->last_id;) {
		struct msgq_hook *hook = hook_at(link);

		hook->calls++;
		if (!hook->removed && msgq_handler_enter(hook->handler, &pass->frame)) {
			if (kind == MSGQ_HOOK_ROOM)
				unregister(hook);
			pthread_mutex_unlock(&looper->lock);
			pass->hook = hook;
			pass->called_any = true;
			msgq_frame_run(&pass->frame, call_hook);
			if (msgq_looper_is_inherited(looper))
				return;
			pthread_mutex_lock(&looper->lock);
			if (!pass->keep && !hook->removed)
				remove_earliest(hook, 0);
		}
		link = link->next;
		hook->calls--;
		free_if_unused(hook);
	}
	pthread_mutex_unlock(&looper->lock);
}
