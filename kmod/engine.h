/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel engine: one open of /dev/msgqueue. */
#ifndef MSGQ_ENGINE_H
#define MSGQ_ENGINE_H

#include <linux/fs.h>
#include <linux/hrtimer.h>
#include <linux/kref.h>
#include <linux/poll.h>
#include <linux/rtmutex.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "account.h"
#include "core/command.h"

struct msgq_mapping;
struct msgq_port;

/*
 * The file holds one reference and each port another. The queue itself ends with
 * the file, which hangs up the ports.
 *
 * There is one lock. It inherits priority, so that a low-priority sender cannot
 * hold up a real-time looper, and it is never held across a page fault on user
 * memory, so that nobody can hold it for as long as they like.
 */
struct msgq_engine {
	struct rt_mutex lock;

	/* Under the lock. */
	struct msgq_queue queue;
	struct list_head ports;		/* those not hung up */
	struct msgq_port *refund_port;	/* is owed refund, to be paid before the unlock */
	u64 refund;
	struct pid *looper;
	s64 published;			/* the last queue.readable_at acted on */
	s64 timer_at;			/* what the timer was last started for */
	void __user *fault_address;	/* the last copy out that failed */
	size_t fault_size;

	/*
	 * Written under the lock, and read without it by pollers, who look after
	 * joining the wait queue. The writer wakes the queue after writing, so a
	 * poller either sees the new value or is woken. The timer only wakes, so a
	 * late callback cannot make the file readable by mistake.
	 */
	atomic64_t readable_at;		/* on the host's clock */
	bool full;			/* wakes the ports */
	wait_queue_head_t wait;
	struct hrtimer timer;
	struct delayed_work window_work;

	/* Set once, with release, after the queue and the mapping. */
	bool ready;
	struct msgq_mapping *mapping;

	struct kref ref;

	/* Constant from open. */
	struct mm_struct *owner;
	struct pid *owner_tgid;
	const struct cred *cred;
	s64 time_offset;
	struct msgq_account account;
};

static inline struct msgq_engine *msgq_engine_of(struct msgq_queue *q)
{
	return container_of(q, struct msgq_engine, queue);
}

static inline bool msgq_engine_is_ready(struct msgq_engine *engine)
{
	/* Pairs with the release in install_queue(). */
	return smp_load_acquire(&engine->ready);
}

/* Records hold user pointers, so only their own address space may touch them. */
static inline bool msgq_engine_is_mine(const struct msgq_engine *engine)
{
	return current->mm == engine->owner;
}

struct msgq_engine *msgq_engine_create(void);
int msgq_engine_setup(struct msgq_engine *engine, struct msgqueue_setup __user *user);
/* Ends the queue and drops the file's reference. */
void msgq_engine_close(struct msgq_engine *engine);
void msgq_engine_put(struct msgq_engine *engine);

/* CLOCK_MONOTONIC in the opener's time namespace. */
s64 msgq_engine_clock(const struct msgq_engine *engine);
/* For frequent commands: spins briefly before it blocks. */
int msgq_engine_lock_killable(struct msgq_engine *engine);
/* Publishes what the core decided, unlocks, and wakes the looper if need be. */
void msgq_engine_unlock(struct msgq_engine *engine);
__poll_t msgq_engine_poll(struct msgq_engine *engine, struct file *file, poll_table *table);

long msgq_ioctl(struct file *file, unsigned int cmd, unsigned long arg);
void msgq_show_fdinfo(struct seq_file *m, struct file *file);

#endif
