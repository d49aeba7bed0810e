// SPDX-License-Identifier: GPL-2.0
/* Carries commands between user memory and the core. */
#include <linux/pagemap.h>
#include <linux/sched/signal.h>
#include <linux/uaccess.h>

#include "engine.h"
#include "port.h"

/* Enough for each page of the largest reply that is not faulted in at once. */
#define MAX_FAULTS	16

/*
 * The lock is held, so this must not sleep. It notes what was missing; the
 * command fails having changed nothing, and is run again once the page is in.
 */
int msgq_env_copy_out(struct msgq_queue *q, u64 to, const void *from, size_t size)
{
	struct msgq_engine *engine = msgq_engine_of(q);

	if (likely(!copy_to_user_nofault(u64_to_user_ptr(to), from, size)))
		return 0;
	engine->fault_address = u64_to_user_ptr(to);
	engine->fault_size = size;
	return -EFAULT;
}

/* A dump's arrays are faulted in whole, or each of their pages would restart it. */
static void widen_fault(struct msgq_engine *engine, u64 array, u64 size)
{
	u64 offset = (unsigned long)engine->fault_address - array;

	if (offset < size)
		engine->fault_size = size - offset;
}

static void widen_dump_fault(struct msgq_engine *engine, const struct msgqueue_dump *dump)
{
	const struct msgq_queue *q = &engine->queue;

	if (q->pending <= dump->max_entries)
		widen_fault(engine, dump->entries, (u64)q->pending * sizeof(struct msgqueue_entry));
	if (q->nr_targets <= dump->max_targets)
		widen_fault(engine, dump->targets,
			    (u64)q->nr_targets * sizeof(struct msgqueue_target));
}

static void note_looper(struct msgq_engine *engine, const struct msgqueue_next *next)
{
	if (likely(engine->looper == task_pid(current)) || (next->flags & MSGQUEUE_NEXT_PEEK))
		return;
	put_pid(engine->looper);
	engine->looper = get_pid(task_pid(current));
}

static int run_command(struct msgq_engine *engine, unsigned int cmd,
		       const union msgq_command_arg *arg, unsigned long reply)
{
	unsigned int faults = 0;
	char __user *missing;
	size_t size;
	int ret;

	do {
		ret = msgq_engine_lock_killable(engine);
		if (ret)
			return ret;
		engine->fault_size = 0;
		ret = msgq_command(&engine->queue, msgq_engine_clock(engine), cmd, arg, reply);
		if (cmd == MSGQUEUE_IOC_NEXT && ret >= 0)
			note_looper(engine, &arg->next);
		if (cmd == MSGQUEUE_IOC_DUMP && engine->fault_size)
			widen_dump_fault(engine, &arg->dump);
		missing = engine->fault_address;
		size = engine->fault_size;
		msgq_engine_unlock(engine);

		/* Also after a success: a missing page cuts NEXT's window short. */
	} while (size && !fault_in_writeable(missing, size) && ret == -EFAULT &&
		 ++faults < MAX_FAULTS);
	return ret;
}

long msgq_ioctl(struct file *file, unsigned int cmd, unsigned long address)
{
	struct msgq_engine *engine = file->private_data;
	void __user *user = (void __user *)address;
	union msgq_command_arg arg;

	if (!msgq_command_exists(cmd) && cmd != MSGQUEUE_IOC_SETUP && cmd != MSGQUEUE_IOC_PORT_OPEN)
		return -ENOTTY;
	if (cmd != MSGQUEUE_IOC_DUMP && !msgq_engine_is_mine(engine))
		return -EPERM;
	if (cmd == MSGQUEUE_IOC_SETUP)
		return msgq_engine_setup(engine, user);
	if (!msgq_engine_is_ready(engine))
		return -EBADFD;
	if (cmd == MSGQUEUE_IOC_PORT_OPEN)
		return msgq_port_open(engine, user);

	if (copy_from_user(&arg, user, _IOC_SIZE(cmd)))
		return -EFAULT;
	return run_command(engine, cmd, &arg, address);
}
