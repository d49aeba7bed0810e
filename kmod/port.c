// SPDX-License-Identifier: GPL-2.0
/* A port's file, and its life from open to hang-up. */
#include <linux/anon_inodes.h>
#include <linux/file.h>
#include <linux/module.h>
#include <linux/seq_file.h>
#include <linux/uaccess.h>

#include "port.h"
#include "uring.h"

static void port_free(struct kref *ref)
{
	struct msgq_port *port = container_of(ref, struct msgq_port, ref);
	struct msgq_engine *engine = port->engine;

	msgq_env_free(&engine->queue.memory, port, sizeof(*port));
	msgq_engine_put(engine);
}

void msgq_port_put(struct msgq_port *port)
{
	kref_put(&port->ref, port_free);
}

void msgq_port_wake(struct msgq_port *port)
{
	if (wq_has_sleeper(&port->wait))
		wake_up_interruptible_poll(&port->wait, EPOLLOUT | EPOLLWRNORM);
}

void msgq_port_deliver(struct msgq_port *port, struct msgq_node *node,
		       const struct msgqueue_letter *letter, u16 flags)
{
	struct msgq_queue *q = &port->engine->queue;

	if (port->opts.flags & MSGQUEUE_PORT_ASYNC)
		flags |= MSGQUEUE_MSG_ASYNC;
	node->msg = (struct msgqueue_msg){
		.when = q->now,
		.target = port->opts.target,
		.flags = MSGQUEUE_MSG_REMOTE | flags,
		.what = letter->what,
		.arg1 = letter->arg1,
		.arg2 = letter->arg2,
		.source = MSGQUEUE_NO_SOURCE,
		.token = port->opts.token,
	};
	msgq_queue_add(q, node);
}

/* Returns the node that was set aside. */
static struct msgq_node *disconnect(struct msgq_port *port)
{
	lockdep_assert_held(&port->engine->lock);
	list_del(&port->engine_link);
	msgq_list_del(&port->target_link);
	port->engine->queue.reserved--;
	WRITE_ONCE(port->connected, false);
	wake_up_interruptible_all(&port->wait);
	return port->hangup;
}

static void hang_up(struct msgq_port *port)
{
	msgq_pool_put(&port->engine->queue.pool, disconnect(port));
	cond_resched();
}

void msgq_env_target_gone(struct msgq_queue *q, struct msgq_target *target)
{
	while (!msgq_list_empty(&target->ports))
		hang_up(container_of(target->ports.next, struct msgq_port, target_link));
}

/* Claiming a message from the window returns no quota until the next command. */
static void collect(struct msgq_engine *engine, void (*begin)(struct msgq_queue *q, s64 clock))
{
	rt_mutex_lock(&engine->lock);
	if (!msgq_inbox_has_remote_window(&engine->queue)) {
		rt_mutex_unlock(&engine->lock);
		return;
	}
	begin(&engine->queue, msgq_engine_clock(engine));
	msgq_command_end(&engine->queue);
	msgq_engine_unlock(engine);
}

void msgq_ports_collect(struct msgq_engine *engine)
{
	collect(engine, msgq_command_begin_append);
}

/*
 * The next command comes soon, unless a callback is slow, perhaps because it waits for a
 * sender that waits for quota. So such a window is taken back after a tick.
 */
void msgq_ports_window_expired(struct work_struct *work)
{
	struct msgq_engine *engine = container_of(work, struct msgq_engine, window_work.work);

	collect(engine, msgq_command_begin);
}

void msgq_ports_update(struct msgq_engine *engine)
{
	bool was_full = engine->full;
	struct msgq_port *port, *next;

	msgq_ports_refund(engine);
	if (msgq_inbox_has_remote_window(&engine->queue))
		schedule_delayed_work(&engine->window_work, 1);
	WRITE_ONCE(engine->full, !msgq_queue_room(&engine->queue));
	if (engine->queue.quitting) {
		list_for_each_entry_safe(port, next, &engine->ports, engine_link)
			hang_up(port);
	} else if (was_full && !engine->full) {
		list_for_each_entry(port, &engine->ports, engine_link) {
			msgq_port_wake(port);
			cond_resched();
		}
	}
}

static int port_release(struct inode *inode, struct file *file)
{
	struct msgq_port *port = file->private_data;
	const struct msgqueue_letter notice = { .what = port->opts.hangup_what };
	struct msgq_engine *engine = port->engine;

	rt_mutex_lock(&engine->lock);
	if (port->connected) {
		msgq_command_begin(&engine->queue, msgq_engine_clock(engine));
		msgq_port_deliver(port, disconnect(port), &notice, MSGQUEUE_MSG_HANGUP);
		msgq_command_end(&engine->queue);
		msgq_engine_unlock(engine);
	} else {
		rt_mutex_unlock(&engine->lock);
	}
	msgq_port_put(port);
	return 0;
}

static __poll_t port_poll(struct file *file, poll_table *table)
{
	struct msgq_port *port = file->private_data;

	poll_wait(file, &port->wait, table);
	/* Pairs with wq_has_sleeper() in msgq_port_wake(). */
	smp_mb();
	if (!READ_ONCE(port->connected))
		return EPOLLHUP;
	return msgq_port_has_room(port, msgq_port_max_size(port)) ? EPOLLOUT | EPOLLWRNORM : 0;
}

static long port_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	if (cmd != MSGQUEUE_IOC_PORT_SEND)
		return -ENOTTY;
	return msgq_port_send(file->private_data, (const void __user *)arg,
			      !(file->f_flags & O_NONBLOCK));
}

/* Only what concerns the holder: nothing of the queue or its owner. */
static void port_show_fdinfo(struct seq_file *m, struct file *file)
{
	const struct msgq_port *port = file->private_data;

	seq_printf(m, "connected:\t%d\n", READ_ONCE(port->connected));
	seq_printf(m, "max_messages:\t%u\n", port->opts.max_messages);
	seq_printf(m, "max_bytes:\t%u\n", port->opts.max_bytes);
}

static const struct file_operations port_fops = {
	.owner		= THIS_MODULE,
	.release	= port_release,
	.write_iter	= msgq_port_write,
	.unlocked_ioctl	= port_ioctl,
	.compat_ioctl	= compat_ptr_ioctl,
	.poll		= port_poll,
	.show_fdinfo	= port_show_fdinfo,
	.uring_cmd	= msgq_port_uring_cmd,
};

static struct file *create_file(struct msgq_engine *engine, const struct msgqueue_port *opts)
{
	int flags = O_WRONLY | (opts->flags & MSGQUEUE_PORT_NONBLOCK ? O_NONBLOCK : 0);
	struct msgq_port *port = msgq_env_alloc(&engine->queue.memory, sizeof(*port));
	struct file *file;

	if (IS_ERR(port))
		return ERR_CAST(port);
	*port = (struct msgq_port){ .engine = engine, .opts = *opts };
	kref_init(&port->ref);
	kref_get(&engine->ref);
	init_waitqueue_head(&port->wait);

	file = anon_inode_getfile("[msgqueue-port]", &port_fops, port, flags);
	if (IS_ERR(file)) {
		msgq_port_put(port);
		return file;
	}
	stream_open(file_inode(file), file);
	file->f_mode |= FMODE_NOWAIT;
	return file;
}

static int connect(struct msgq_port *port)
{
	struct msgq_engine *engine = port->engine;
	struct msgq_queue *q = &engine->queue;
	struct msgq_target *target;
	int err = rt_mutex_lock_killable(&engine->lock);

	if (err)
		return err;
	msgq_command_begin(q, msgq_engine_clock(engine));
	target = msgq_target_find(q, port->opts.target);
	err = target ? msgq_command_admit(q) : -ENXIO;
	if (!err) {
		port->hangup = msgq_pool_get(&q->pool);
		q->reserved++;
		list_add_tail(&port->engine_link, &engine->ports);
		msgq_list_append(&port->target_link, &target->ports);
		port->connected = true;
	}
	msgq_command_end(q);
	msgq_engine_unlock(engine);
	return err;
}

int msgq_port_open(struct msgq_engine *engine, const struct msgqueue_port __user *user)
{
	struct msgqueue_port opts;
	struct file *file;
	int fd, err;

	if (copy_from_user(&opts, user, sizeof(opts)))
		return -EFAULT;
	if (opts.flags & ~(MSGQUEUE_PORT_ASYNC | MSGQUEUE_PORT_NONBLOCK))
		return -EINVAL;
	opts.max_messages = opts.max_messages ?: MSGQUEUE_PORT_DEFAULT_MESSAGES;
	opts.max_bytes = opts.max_bytes ?: MSGQUEUE_PORT_DEFAULT_BYTES;

	fd = get_unused_fd_flags(O_CLOEXEC);
	if (fd < 0)
		return fd;
	file = create_file(engine, &opts);
	if (IS_ERR(file)) {
		err = PTR_ERR(file);
		goto put_fd;
	}
	/* Last, so that a port which failed to open reports no hang-up. */
	err = connect(file->private_data);
	if (err)
		goto put_file;
	fd_install(fd, file);
	return fd;

put_file:
	fput(file);
put_fd:
	put_unused_fd(fd);
	return err;
}
