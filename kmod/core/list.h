/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Intrusive lists. The kernel's are not available to the embedded engine. */
#ifndef MSGQ_CORE_LIST_H
#define MSGQ_CORE_LIST_H

#include "env.h"

/* A circular list, or a place in one. */
struct msgq_list {
	struct msgq_list *next;
	struct msgq_list *prev;
};

static inline void msgq_list_init(struct msgq_list *head)
{
	head->next = head;
	head->prev = head;
}

static inline bool msgq_list_empty(const struct msgq_list *head)
{
	return head->next == head;
}

static inline void msgq_list_add_after(struct msgq_list *link, struct msgq_list *pos)
{
	struct msgq_list *next = pos->next;

	link->next = next;
	link->prev = pos;
	next->prev = link;
	pos->next = link;
}

static inline void msgq_list_append(struct msgq_list *link, struct msgq_list *head)
{
	msgq_list_add_after(link, head->prev);
}

static inline void msgq_list_del(struct msgq_list *link)
{
	link->next->prev = link->prev;
	link->prev->next = link->next;
}

/* After the link has been copied to a new address. */
static inline void msgq_list_moved(struct msgq_list *link)
{
	link->next->prev = link;
	link->prev->next = link;
}

/* A place in a chain whose head is one pointer, as hash buckets need. */
struct msgq_chain {
	struct msgq_chain *next;
	struct msgq_chain **pprev;
};

static inline void msgq_chain_add(struct msgq_chain *link, struct msgq_chain **head)
{
	link->next = *head;
	link->pprev = head;
	if (link->next)
		link->next->pprev = &link->next;
	*head = link;
}

static inline void msgq_chain_moved(struct msgq_chain *link)
{
	*link->pprev = link;
	if (link->next)
		link->next->pprev = &link->next;
}

static inline void msgq_chain_del(struct msgq_chain *link)
{
	*link->pprev = link->next;
	if (link->next)
		link->next->pprev = link->pprev;
}

#endif
