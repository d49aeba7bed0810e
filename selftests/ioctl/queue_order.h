/* SPDX-License-Identifier: GPL-2.0 */
/* The order of a dump's entries, as the ABI states it. The tests do not trust libmsgq's. */
#ifndef IOCTL_QUEUE_ORDER_H
#define IOCTL_QUEUE_ORDER_H

#include <linux/msgqueue.h>

/* For qsort(). */
static inline int by_queue_order(const void *left, const void *right)
{
	const struct msgqueue_entry *a = left, *b = right;

	if (a->msg.when != b->msg.when)
		return a->msg.when < b->msg.when ? -1 : 1;
	return (a->seq > b->seq) - (a->seq < b->seq);
}

#endif
