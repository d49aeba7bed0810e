/* SPDX-License-Identifier: GPL-2.0 */
/* Ports: send-only files through which other processes reach one target. */
#ifndef MSGQ_PORT_H
#define MSGQ_PORT_H

#include "engine.h"

/* The file holds one reference, and each bundle of pending messages another. */
struct msgq_port {
	struct kref ref;
	struct msgq_engine *engine;
	struct msgqueue_port opts;

	/* Under the engine's lock, until the port is hung up. */
	struct list_head engine_link;
	struct msgq_list target_link;
	struct msgq_node *hangup;	/* set aside, so that a close cannot fail to report */

	/*
	 * Senders and pollers read these after joining the wait queue, and whoever
	 * changes them for the better wakes it afterwards.
	 */
	bool connected;			/* written under the engine's lock */
	atomic64_t used;		/* of the quota: messages << 32 | bytes */
	wait_queue_head_t wait;
};

int msgq_port_open(struct msgq_engine *engine, const struct msgqueue_port __user *user);
void msgq_port_put(struct msgq_port *port);
void msgq_port_wake(struct msgq_port *port);
/* Adds @node to the queue as a message from @port. */
void msgq_port_deliver(struct msgq_port *port, struct msgq_node *node,
		       const struct msgqueue_letter *letter, u16 flags);
/* After a command, under the lock: tells the ports of a quit, or of room. */
void msgq_ports_update(struct msgq_engine *engine);

/* Returns the quota of the messages that the looper has claimed. */
void msgq_ports_collect(struct msgq_engine *engine);
void msgq_ports_window_expired(struct work_struct *work);
/* Under the lock: returns the quota that the last payloads to be freed took up. */
void msgq_ports_refund(struct msgq_engine *engine);
/* Whether a message of @size bytes could be sent now. */
bool msgq_port_has_room(struct msgq_port *port, u32 size);
int msgq_port_send(struct msgq_port *port, const struct msgqueue_port_send __user *user,
		   bool may_wait);
ssize_t msgq_port_write(struct kiocb *iocb, struct iov_iter *from);

static inline u32 msgq_port_max_size(const struct msgq_port *port)
{
	return min_t(u32, port->opts.max_bytes, MSGQUEUE_PORT_MAX_SIZE);
}

#endif
