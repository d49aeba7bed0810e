// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The victims of a ticket form a ring, and the first of them stands for the ticket
 * in q->tickets. Dropping therefore needs no memory. There are as many tickets as
 * threads that are between a drop and its REAP, so a chain of them is enough.
 */
#include "victims.h"

static struct msgq_node *find_ticket(const struct msgq_queue *q, u64 ticket)
{
	struct msgq_chain *link;

	for (link = q->tickets; link; link = link->next) {
		struct msgq_node *first = msgq_node_by_key(link, 0);

		if ((u64)first->seq == ticket)
			return first;
		cond_resched();
	}
	return NULL;
}

static void stand_for_ticket(struct msgq_queue *q, struct msgq_node *node, u64 ticket)
{
	node->seq = (s64)ticket;
	msgq_chain_add(&node->keys[0], &q->tickets);
}

void msgq_victims_add(struct msgq_queue *q, struct msgq_node *node, struct msgq_drop *drop)
{
	if (!drop->first_victim)
		drop->first_victim = find_ticket(q, drop->ticket);
	if (drop->first_victim) {
		msgq_list_append(&node->order, &drop->first_victim->order);
	} else {
		msgq_list_init(&node->order);
		stand_for_ticket(q, node, drop->ticket);
		drop->first_victim = node;
	}
	q->unreaped++;
}

/* Returns the ticket's new first victim, if it has one. */
static struct msgq_node *free_first(struct msgq_queue *q, struct msgq_node *first)
{
	struct msgq_node *next = msgq_node_first(&first->order);

	msgq_chain_del(&first->keys[0]);
	msgq_list_del(&first->order);
	if (next)
		stand_for_ticket(q, next, first->seq);
	msgq_pool_put(&q->pool, first);
	q->unreaped--;
	return next;
}

int msgq_victims_reap(struct msgq_queue *q, const struct msgqueue_reap *arg)
{
	struct msgq_node *first, *node;
	u32 count = 0, i;
	int err;

	if (!arg->count || arg->count > MSGQUEUE_REAP_MAX || arg->reserved)
		return -EINVAL;

	first = find_ticket(q, arg->ticket);
	for (node = first; node && count < arg->count; count++) {
		err = msgq_env_copy_out(q, arg->msgs + count * sizeof(node->msg), &node->msg,
					sizeof(node->msg));
		if (err)
			return err;
		node = msgq_node_after(&first->order, &node->order);
	}
	for (i = 0; i < count; i++)
		first = free_first(q, first);
	return (int)count;
}

void msgq_victims_discard(struct msgq_queue *q)
{
	while (q->tickets) {
		free_first(q, msgq_node_by_key(q->tickets, 0));
		cond_resched();
	}
}
