// SPDX-License-Identifier: GPL-2.0
/* /dev/msgqueue: time-ordered message queues for event loops. */
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/sched/signal.h>

#include "engine.h"
#include "mapping.h"
#include "uring.h"

static int msgq_open(struct inode *inode, struct file *file)
{
	struct msgq_engine *engine = msgq_engine_create();

	if (IS_ERR(engine))
		return PTR_ERR(engine);
	file->private_data = engine;
	return stream_open(inode, file);
}

/* The owner's files are being closed because it has exited or exec'd. */
static bool owner_is_leaving(const struct msgq_engine *engine)
{
	return task_tgid(current) == engine->owner_tgid &&
	       (current->in_execve || !atomic_read(&current->signal->live));
}

/* A forked child can keep the file open, but ports must learn that the owner is gone. */
static int msgq_flush(struct file *file, fl_owner_t id)
{
	static const struct msgqueue_quit abort = { .flags = MSGQUEUE_QUIT_ABORT };
	struct msgq_engine *engine = file->private_data;

	if (msgq_engine_is_ready(engine) && owner_is_leaving(engine)) {
		rt_mutex_lock(&engine->lock);
		msgq_command(&engine->queue, msgq_engine_clock(engine), MSGQUEUE_IOC_QUIT,
			     &abort, 0);
		msgq_engine_unlock(engine);
	}
	return 0;
}

static int msgq_release(struct inode *inode, struct file *file)
{
	msgq_engine_close(file->private_data);
	return 0;
}

static __poll_t msgq_poll(struct file *file, poll_table *table)
{
	return msgq_engine_poll(file->private_data, file, table);
}

static const struct file_operations msgq_fops = {
	.owner		= THIS_MODULE,
	.open		= msgq_open,
	.flush		= msgq_flush,
	.release	= msgq_release,
	.unlocked_ioctl	= msgq_ioctl,
	.compat_ioctl	= compat_ptr_ioctl,
	.poll		= msgq_poll,
	.mmap		= msgq_mmap,
	.show_fdinfo	= msgq_show_fdinfo,
	.uring_cmd	= msgq_uring_cmd,
};

static struct miscdevice msgq_device = {
	.minor	= MISC_DYNAMIC_MINOR,
	.name	= "msgqueue",
	.fops	= &msgq_fops,
	.mode	= 0666,
};
module_misc_device(msgq_device);

MODULE_DESCRIPTION("Time-ordered message queues for event loops");
MODULE_LICENSE("GPL");
