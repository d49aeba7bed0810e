/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * What the core needs from the engine that it is compiled into. The core knows
 * no lock, clock or user pointer: the engine serialises calls, passes the time
 * in, and is the only one to interpret an address from a command.
 */
#ifndef MSGQ_CORE_ENV_H
#define MSGQ_CORE_ENV_H

#include <linux/msgqueue.h>

/*
 * Besides basic kernel vocabulary, these supply msgq_env_tracing() and the
 * trace_msgqueue_*() events.
 */
#ifdef __KERNEL__
#include "../kernel_env.h"
#else
#include "../../lib/embedded_env.h"
#endif

struct msgq_queue;
struct msgq_target;

/*
 * Of a message from a port. Its bytes follow, padded with zeroes. All of it may be
 * shown to the queue's owner, so that payloads that adjoin take one copy.
 */
struct msgq_payload {
	u64 offset;			/* into the engine's allocation */
	struct msgqueue_parcel parcel;
};

static inline size_t msgq_payload_size(u32 bytes)
{
	return sizeof(struct msgq_payload) + ALIGN(bytes, 8);
}

/* The account that a queue's allocations are charged to. */
struct msgq_memory {
	atomic64_t bytes;
};

/* Uninitialised memory, or an ERR_PTR() that names the limit in the way. */
void *msgq_env_alloc(struct msgq_memory *memory, size_t size);
/*
 * For tables that are proportional to what msgq_env_alloc() has already allowed,
 * so that removal stays fast at a cap. NULL on failure, which must be survivable.
 */
void *msgq_env_alloc_table(struct msgq_memory *memory, size_t size);
void msgq_env_free(struct msgq_memory *memory, void *ptr, size_t size);

/* Writes to the caller of the command. Done before acting, so -EFAULT loses nothing. */
int msgq_env_copy_out(struct msgq_queue *q, u64 to, const void *from, size_t size);

/* The thread making the command, as the queue's owner numbers it. */
s32 msgq_env_caller(struct msgq_queue *q);
/* The thread that runs the queue, as the caller numbers it. */
s32 msgq_env_looper(struct msgq_queue *q);

void msgq_env_payload_free(struct msgq_queue *q, struct msgq_payload *payload);
/* Must empty target->ports. */
void msgq_env_target_gone(struct msgq_queue *q, struct msgq_target *target);

#endif
