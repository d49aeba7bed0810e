// SPDX-License-Identifier: GPL-2.0
/*
 * Sending through a port. A sender takes its quota first, copies its bytes with no
 * lock held, and only then enters the queue. So one that stalls in a page fault
 * delays nobody, and holds no more of the receiver's memory than the quota allows.
 */
#include <linux/cred.h>
#include <linux/pid_namespace.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/uio.h>

#include "port.h"

#define ONE_MESSAGE	BIT_ULL(32)

/* The messages of one call share an allocation, and their payloads follow this. */
struct bundle {
	struct msgq_port *port;
	size_t size;
	/* Of letters that found the queue full. They keep their quota as long as their space. */
	u32 unsent_bytes;
	u32 pending;			/* under the engine's lock */
} __aligned(8);

struct batch {
	const struct msgqueue_letter *letters;
	u32 count;
	struct iov_iter *from;		/* if set, the source of the only letter's bytes */
};

static bool quota_allows(const struct msgq_port *port, u64 used, u32 size)
{
	return used / ONE_MESSAGE < port->opts.max_messages &&
	       size <= port->opts.max_bytes - (u32)used;
}

bool msgq_port_has_room(struct msgq_port *port, u32 size)
{
	return quota_allows(port, atomic64_read(&port->used), size) &&
	       !READ_ONCE(port->engine->full);
}

/* Shortens the batch to the letters that got their quota, and returns that quota. */
static u64 take_quota(struct msgq_port *port, struct batch *batch)
{
	s64 old = atomic64_read(&port->used);
	u64 used;
	u32 count;

	do {
		used = old;
		for (count = 0; count < batch->count; count++) {
			u32 size = batch->letters[count].size;

			if (size > MSGQUEUE_PORT_MAX_SIZE || !quota_allows(port, used, size))
				break;
			used += ONE_MESSAGE + size;
		}
	} while (count && !atomic64_try_cmpxchg(&port->used, &old, used));
	batch->count = count;
	return used - old;
}

static void return_quota(struct msgq_port *port, u64 quota)
{
	atomic64_sub(quota, &port->used);
	msgq_port_wake(port);
}

static struct bundle *bundle_alloc(struct msgq_port *port, const struct batch *batch)
{
	size_t size = sizeof(struct bundle);
	struct bundle *bundle;
	u32 i;

	for (i = 0; i < batch->count; i++)
		size += msgq_payload_size(batch->letters[i].size);
	bundle = msgq_env_alloc(&port->engine->queue.memory, size);
	if (!IS_ERR(bundle)) {
		*bundle = (struct bundle){ .port = port, .size = size };
		kref_get(&port->ref);
	}
	return bundle;
}

static void bundle_free(struct bundle *bundle)
{
	struct msgq_port *port = bundle->port;

	if (bundle->unsent_bytes)
		return_quota(port, bundle->unsent_bytes);
	msgq_env_free(&port->engine->queue.memory, bundle, bundle->size);
	msgq_port_put(port);
}

static struct bundle *bundle_of(const struct msgq_payload *payload)
{
	return (void *)payload - payload->offset;
}

void msgq_ports_refund(struct msgq_engine *engine)
{
	if (engine->refund)
		return_quota(engine->refund_port, engine->refund);
	engine->refund = 0;
}

/* Under the engine's lock. The refund must not outlive the bundle, which holds its port. */
static void bundle_put(struct bundle *bundle)
{
	if (!--bundle->pending) {
		msgq_ports_refund(bundle->port->engine);
		bundle_free(bundle);
	}
}

void msgq_env_payload_free(struct msgq_queue *q, struct msgq_payload *payload)
{
	struct msgq_engine *engine = msgq_engine_of(q);
	struct bundle *bundle = bundle_of(payload);

	if (engine->refund_port != bundle->port)
		msgq_ports_refund(engine);
	engine->refund_port = bundle->port;
	engine->refund += ONE_MESSAGE + payload->parcel.size;
	bundle_put(bundle);
}

/* Returns how many letters were copied. */
static u32 bundle_fill(struct bundle *bundle, const struct batch *batch)
{
	const struct msgq_engine *engine = bundle->port->engine;
	struct msgqueue_parcel parcel = {
		.uid = from_kuid_munged(engine->cred->user_ns, current_uid()),
		.pid = pid_nr_ns(task_tgid(current), ns_of_pid(engine->owner_tgid)),
	};
	struct msgq_payload *payload = (void *)(bundle + 1);
	u32 i;

	for (i = 0; i < batch->count; i++) {
		const struct msgqueue_letter *letter = &batch->letters[i];
		u64 *end = (void *)payload + msgq_payload_size(letter->size);

		end[-1] = 0;	/* the padding */
		parcel.size = letter->size;
		payload->offset = (void *)payload - (void *)bundle;
		payload->parcel = parcel;
		if (batch->from ? !copy_from_iter_full(payload + 1, parcel.size, batch->from) :
		    copy_from_user(payload + 1, u64_to_user_ptr(letter->bytes), parcel.size))
			break;
		payload = (void *)end;
	}
	return i;
}

/* Returns how many were queued, or an error if none. They now own the bundle. */
static int bundle_post(struct bundle *bundle, const struct msgqueue_letter *letters, u32 count)
{
	struct msgq_payload *payload = (void *)(bundle + 1);
	struct msgq_port *port = bundle->port;
	struct msgq_engine *engine = port->engine;
	struct msgq_queue *q = &engine->queue;
	int err = msgq_engine_lock_killable(engine);
	u32 sent = 0;

	if (err)
		return err;
	if (!port->connected) {
		rt_mutex_unlock(&engine->lock);
		return -EPIPE;
	}

	msgq_command_begin_append(q, msgq_engine_clock(engine));
	for (; sent < count; sent++) {
		struct msgq_node *node;

		err = msgq_command_admit(q);
		if (err)
			break;
		node = msgq_pool_get(&q->pool);
		node->payload = payload;
		/* Admitting can absorb a replacement of an earlier letter, so hold the bundle. */
		bundle->pending += sent ? 1 : 2;
		bundle->unsent_bytes -= letters[sent].size;
		msgq_port_deliver(port, node, &letters[sent], 0);
		payload = (void *)payload + msgq_payload_size(letters[sent].size);
	}
	if (sent)
		bundle_put(bundle);
	msgq_command_end(q);
	msgq_engine_unlock(engine);
	return sent ?: err;
}

/*
 * -ENOBUFS if the first letter found no room. If a later one could not be read, it
 * shortens the batch and returns 0, so that bad addresses cannot inflate a bundle.
 */
static int try_send(struct msgq_port *port, struct batch *whole)
{
	struct batch batch = *whole;
	u64 quota = take_quota(port, &batch);
	struct bundle *bundle;
	u32 copied, unsent;
	int ret;

	if (!quota)
		return -ENOBUFS;
	bundle = bundle_alloc(port, &batch);
	if (IS_ERR(bundle)) {
		return_quota(port, quota);
		return PTR_ERR(bundle);
	}
	bundle->unsent_bytes = quota % ONE_MESSAGE;

	copied = bundle_fill(bundle, &batch);
	if (copied == batch.count) {
		ret = bundle_post(bundle, batch.letters, copied);
		if (ret < 0 && batch.from)
			iov_iter_revert(batch.from, batch.letters[0].size);
	} else {
		whole->count = copied;
		ret = copied ? 0 : -EFAULT;
	}
	if (ret <= 0)
		bundle_free(bundle);
	unsent = batch.count - max(ret, 0);
	if (unsent)
		return_quota(port, unsent * ONE_MESSAGE);
	return ret;
}

static int send_batch(struct msgq_port *port, struct batch batch, bool may_wait)
{
	u32 size = batch.letters[0].size;
	bool collected = false;
	int ret;

	if (size > msgq_port_max_size(port))
		return -EMSGSIZE;
	for (;;) {
		if (!READ_ONCE(port->connected))
			return -EPIPE;
		ret = try_send(port, &batch);
		if (!ret)
			continue;
		if (ret != -ENOBUFS)
			return ret;
		if (!may_wait) {
			if (collected)
				return -EAGAIN;
			msgq_ports_collect(port->engine);
			collected = true;
			continue;
		}
		ret = wait_event_interruptible(port->wait, !READ_ONCE(port->connected) ||
					       msgq_port_has_room(port, size));
		if (ret)
			return ret;
	}
}

int msgq_port_send(struct msgq_port *port, const struct msgqueue_port_send __user *user,
		   bool may_wait)
{
	struct msgqueue_letter few[8], *letters = few;
	struct msgqueue_port_send arg;
	int ret = -EFAULT;

	if (copy_from_user(&arg, user, sizeof(arg)))
		return -EFAULT;
	if (!arg.count || arg.count > MSGQUEUE_SEND_MAX || (arg.flags & ~MSGQUEUE_SEND_DONTWAIT))
		return -EINVAL;
	if (arg.count > ARRAY_SIZE(few)) {
		letters = kvmalloc_array(arg.count, sizeof(*letters), GFP_KERNEL_ACCOUNT);
		if (!letters)
			return -ENOMEM;
	}

	if (!copy_from_user(letters, u64_to_user_ptr(arg.letters), arg.count * sizeof(*letters)))
		ret = send_batch(port, (struct batch){ .letters = letters, .count = arg.count },
				 may_wait && !(arg.flags & MSGQUEUE_SEND_DONTWAIT));
	if (letters != few)
		kvfree(letters);
	return ret;
}

ssize_t msgq_port_write(struct kiocb *iocb, struct iov_iter *from)
{
	struct msgq_port *port = iocb->ki_filp->private_data;
	const struct msgqueue_letter letter = {
		.size = min_t(size_t, iov_iter_count(from), U32_MAX),
		.what = port->opts.write_what,
	};
	bool nowait = (iocb->ki_filp->f_flags & O_NONBLOCK) || (iocb->ki_flags & IOCB_NOWAIT);
	int ret = send_batch(port, (struct batch){ &letter, 1, from }, !nowait);

	return ret < 0 ? ret : (ssize_t)letter.size;
}
