// SPDX-License-Identifier: MIT
/* A ring's life, and its ties to the looper. */
#include <stdlib.h>

#include "ring.h"

#define DEFAULT_ENTRIES 256

/* Removing a watch that cannot exist asks after the handler with no system call. */
static int check_handler(struct msgq_handler *handler)
{
	return msgq_fd_remove(handler, -1);
}

static int check_thread(const struct msgq_uring *ring)
{
	int current = msgq_looper_is_current(msgq_handler_looper(ring->handler));

	if (current < 0)
		return current;
	return current ? 0 : -EPERM;
}

int msgq_ring_check_open(const struct msgq_uring *ring)
{
	return ring->detached ? -ESHUTDOWN : check_handler(ring->handler);
}

int msgq_ring_check(const struct msgq_uring *ring)
{
	if (!ring)
		return -EINVAL;
	return check_thread(ring) ?: msgq_ring_check_open(ring);
}

/*
 * A ring with room to submit is writable, so watching for that wakes the looper, or
 * the loop that hosts it, even where no flush callback is about to run.
 */
int msgq_ring_want_turn(struct msgq_uring *ring, bool wanted)
{
	unsigned int events = MSGQ_FD_INPUT | (wanted ? MSGQ_FD_OUTPUT : 0);
	int err;

	if (events == ring->events)
		return 0;
	err = msgq_fd_add(ring->handler, ring->raw.ring_fd, events, msgq_ring_ready, ring);
	if (!err)
		ring->events = events;
	return err;
}

static int open_raw(struct io_uring *raw, unsigned int entries)
{
	struct io_uring_sync_cancel_reg nothing = { .fd = -1 };
	int err = io_uring_queue_init(entries, raw, 0);

	/* Detaching relies on this call, which came with Linux 6.0. */
	if (!err && io_uring_register_sync_cancel(raw, &nothing) == -EINVAL) {
		io_uring_queue_exit(raw);
		return -ENOSYS;
	}
	return err;
}

static void unhook(struct msgq_uring *ring)
{
	msgq_flush_remove(ring->handler, msgq_ring_flush, ring);
	msgq_fd_remove(ring->handler, ring->raw.ring_fd);
}

void msgq_ring_put(void *arg)
{
	struct msgq_uring *ring = arg;

	if (--ring->refs)
		return;
	io_uring_queue_exit(&ring->raw);
	msgq_handler_unref(ring->handler);
	free(ring);
}

int msgq_uring_attach(struct msgq_handler *handler, unsigned int entries, struct msgq_uring **out)
{
	struct msgq_uring *ring;
	int err = out ? check_handler(handler) : -EINVAL;

	if (err)
		return err;
	ring = calloc(1, sizeof(*ring));
	if (!ring)
		return -ENOMEM;
	err = open_raw(&ring->raw, entries ?: DEFAULT_ENTRIES);
	if (err) {
		free(ring);
		return err;
	}
	ring->handler = msgq_handler_ref(handler);
	ring->refs = 1;
	TAILQ_INIT(&ring->queued);
	TAILQ_INIT(&ring->in_flight);
	TAILQ_INIT(&ring->refused);

	/* The flush callback comes last, since the looper may run it at once. */
	err = msgq_ring_want_turn(ring, false) ?: msgq_flush_add(handler, msgq_ring_flush, ring);
	if (err) {
		unhook(ring);
		msgq_ring_put(ring);
		return err;
	}
	*out = ring;
	return 0;
}

int msgq_uring_detach(struct msgq_uring *ring)
{
	int err;

	if (!ring)
		return 0;
	err = check_thread(ring);
	if (err == -EPERM && check_handler(ring->handler) == -ESHUTDOWN)
		err = msgq_handler_wait(ring->handler, MSGQ_FOREVER);
	if (err)
		return err;

	ring->detached = true;
	unhook(ring);
	err = msgq_ring_drain(ring);
	msgq_ring_put(ring);
	return err;
}

struct io_uring *msgq_uring_raw(struct msgq_uring *ring)
{
	return ring ? &ring->raw : NULL;
}
