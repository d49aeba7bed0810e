// SPDX-License-Identifier: GPL-2.0
/* An engine's life, and how it wakes its looper. */
#include <linux/cred.h>
#include <linux/module.h>
#include <linux/pid_namespace.h>
#include <linux/random.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>
#include <linux/time_namespace.h>
#include <linux/uaccess.h>

#include "engine.h"
#include "mapping.h"
#include "port.h"

#define LOCK_SPINS	100

static unsigned int max_pending = MSGQUEUE_DEFAULT_MAX_PENDING;

static int set_max_pending(const char *value, const struct kernel_param *param)
{
	return param_set_uint_minmax(value, param, 1, MSGQ_MAX_PENDING_LIMIT);
}

static const struct kernel_param_ops max_pending_ops = {
	.set = set_max_pending,
	.get = param_get_uint,
};
module_param_cb(max_pending, &max_pending_ops, &max_pending, 0644);
MODULE_PARM_DESC(max_pending, "The default and the highest cap on one queue's entries");

static atomic64_t last_queue_id;

s64 msgq_engine_clock(const struct msgq_engine *engine)
{
	return ktime_get_ns() + engine->time_offset;
}

static s64 host_time(const struct msgq_engine *engine, s64 time)
{
	if (!time || time == MSGQUEUE_FOREVER)
		return time;
	if (engine->time_offset < 0)
		return msgq_time_add(time, -engine->time_offset);
	return max_t(s64, time - engine->time_offset, 0);
}

static void wake_looper(struct msgq_engine *engine)
{
	if (wq_has_sleeper(&engine->wait))
		wake_up_interruptible_poll(&engine->wait, EPOLLIN | EPOLLRDNORM);
}

static enum hrtimer_restart deadline_reached(struct hrtimer *timer)
{
	struct msgq_engine *engine = container_of(timer, struct msgq_engine, timer);

	trace_msgqueue_wake(engine->queue.id, true);
	wake_looper(engine);
	return HRTIMER_NORESTART;
}

/* True if the looper must be woken. */
static bool publish_readiness(struct msgq_engine *engine)
{
	s64 at = engine->queue.readable_at;

	lockdep_assert_held(&engine->lock);
	if (at == engine->published)
		return false;
	engine->published = at;
	at = host_time(engine, at);
	atomic64_set(&engine->readable_at, at);

	/* The timer is left running, since the looper often goes back to the same deadline. */
	if (!at)
		return true;
	if (at == engine->timer_at)
		return false;
	engine->timer_at = at;
	if (at == MSGQUEUE_FOREVER)
		hrtimer_try_to_cancel(&engine->timer);
	else
		hrtimer_start(&engine->timer, at, HRTIMER_MODE_ABS);
	return false;
}

/*
 * A command is far shorter than a sleep and a wake. The rt_mutex's own spinning is not
 * enough: a waiter sleeps if the lock is on its way to an earlier one, and between a
 * busy sender and its looper it usually is.
 */
int msgq_engine_lock_killable(struct msgq_engine *engine)
{
	unsigned int spins = num_online_cpus() > 1 ? LOCK_SPINS : 0;

	for (; spins && !need_resched(); spins--) {
		if (rt_mutex_trylock(&engine->lock))
			return 0;
		cpu_relax();
	}
	return rt_mutex_lock_killable(&engine->lock);
}

void msgq_engine_unlock(struct msgq_engine *engine)
{
	bool wake = publish_readiness(engine);

	msgq_ports_update(engine);
	rt_mutex_unlock(&engine->lock);
	/* Last, or the looper would wake only to wait for the lock. */
	if (wake)
		wake_looper(engine);
}

__poll_t msgq_engine_poll(struct msgq_engine *engine, struct file *file, poll_table *table)
{
	s64 at;

	poll_wait(file, &engine->wait, table);
	if (!msgq_engine_is_ready(engine))
		return EPOLLERR;
	/* Pairs with wq_has_sleeper() in wake_looper(). */
	smp_mb();
	at = atomic64_read(&engine->readable_at);
	if (at == MSGQUEUE_FOREVER || (at && at > ktime_get()))
		return 0;
	return EPOLLIN | EPOLLRDNORM;
}

s32 msgq_env_caller(struct msgq_queue *q)
{
	return pid_nr_ns(task_pid(current), ns_of_pid(msgq_engine_of(q)->owner_tgid));
}

s32 msgq_env_looper(struct msgq_queue *q)
{
	return pid_vnr(msgq_engine_of(q)->looper);
}

struct msgq_engine *msgq_engine_create(void)
{
	struct timespec64 offset = {};
	struct msgq_account account;
	struct msgq_engine *engine;
	int err;

	if (!current->mm)
		return ERR_PTR(-EPERM);
	err = msgq_account_open(&account);
	if (err)
		return ERR_PTR(err);
	engine = msgq_account_alloc(&account, sizeof(*engine));
	if (IS_ERR(engine)) {
		msgq_account_close(&account);
		return engine;
	}

	memset(engine, 0, sizeof(*engine));
	engine->account = account;
	atomic64_set(&engine->queue.memory.bytes, sizeof(*engine));
	engine->queue.id = atomic64_inc_return(&last_queue_id);
	get_random_bytes(&engine->queue.secret, sizeof(engine->queue.secret));

	rt_mutex_init(&engine->lock);
	INIT_LIST_HEAD(&engine->ports);
	init_waitqueue_head(&engine->wait);
	INIT_DELAYED_WORK(&engine->window_work, msgq_ports_window_expired);
	hrtimer_setup(&engine->timer, deadline_reached, CLOCK_MONOTONIC, HRTIMER_MODE_ABS);
	engine->published = MSGQUEUE_FOREVER;
	engine->timer_at = MSGQUEUE_FOREVER;
	atomic64_set(&engine->readable_at, MSGQUEUE_FOREVER);

	kref_init(&engine->ref);
	engine->owner = current->mm;
	mmgrab(engine->owner);
	engine->owner_tgid = get_pid(task_tgid(current));
	engine->cred = get_current_cred();
	timens_add_monotonic(&offset);
	engine->time_offset = offset.tv_sec * NSEC_PER_SEC + offset.tv_nsec;
	return engine;
}

static int read_setup(struct msgqueue_setup *setup, const struct msgqueue_setup __user *user)
{
	u32 limit = READ_ONCE(max_pending);

	if (copy_from_user(setup, user, sizeof(*setup)))
		return -EFAULT;
	if ((setup->flags & ~MSGQUEUE_SETUP_MANUAL_CLOCK) || !msgq_name_is_valid(setup->name))
		return -EINVAL;
	if (setup->max_pending > limit)
		return -ERANGE;

	setup->max_pending = setup->max_pending ?: limit;
	setup->features = MSGQUEUE_FEATURE_PORTS;
	if (IS_ENABLED(CONFIG_IO_URING))
		setup->features |= MSGQUEUE_FEATURE_URING;
	/* Emulated 64-bit atomics take a lock, which userspace cannot share. */
	if (setup->area_layout == MSGQ_AREA_LAYOUT && !IS_ENABLED(CONFIG_GENERIC_ATOMIC64))
		setup->features |= MSGQUEUE_FEATURE_AREA;
	return 0;
}

static int install_queue(struct msgq_engine *engine, const struct msgqueue_setup *setup,
			 struct msgq_mapping *mapping)
{
	int err = rt_mutex_lock_killable(&engine->lock);

	if (err)
		return err;
	if (engine->ready) {
		rt_mutex_unlock(&engine->lock);
		return -EBUSY;
	}

	msgq_queue_init(&engine->queue, setup, msgq_engine_clock(engine));
	if (mapping)
		msgq_inbox_attach(&engine->queue, &mapping->inbox, mapping->area);
	msgq_command_end(&engine->queue);
	engine->mapping = mapping;
	engine->looper = get_pid(task_pid(current));
	/* Pairs with msgq_engine_is_ready(). */
	smp_store_release(&engine->ready, true);
	msgq_engine_unlock(engine);
	return 0;
}

int msgq_engine_setup(struct msgq_engine *engine, struct msgqueue_setup __user *user)
{
	struct msgq_mapping *mapping = NULL;
	struct msgqueue_setup setup;
	int err;

	if (msgq_engine_is_ready(engine))
		return -EBUSY;
	err = read_setup(&setup, user);
	if (err)
		return err;
	if (setup.features & MSGQUEUE_FEATURE_AREA) {
		mapping = msgq_mapping_create(engine);
		if (IS_ERR(mapping))
			return PTR_ERR(mapping);
	}

	/* The answer goes first, since a queue cannot be uninstalled. */
	if (copy_to_user(user, &setup, sizeof(setup)))
		err = -EFAULT;
	else
		err = install_queue(engine, &setup, mapping);
	if (err)
		msgq_mapping_free(engine, mapping);
	return err;
}

static void engine_free(struct kref *ref)
{
	struct msgq_engine *engine = container_of(ref, struct msgq_engine, ref);
	struct msgq_account account = engine->account;

	WARN_ON_ONCE(atomic64_read(&engine->queue.memory.bytes) != sizeof(*engine));
	put_cred(engine->cred);
	put_pid(engine->owner_tgid);
	mmdrop(engine->owner);
	msgq_account_free(&account, engine, sizeof(*engine));
	msgq_account_close(&account);
}

void msgq_engine_put(struct msgq_engine *engine)
{
	kref_put(&engine->ref, engine_free);
}

void msgq_engine_close(struct msgq_engine *engine)
{
	if (msgq_engine_is_ready(engine)) {
		/* This hangs up every port, after which none of them makes a command. */
		rt_mutex_lock(&engine->lock);
		msgq_queue_destroy(&engine->queue);
		rt_mutex_unlock(&engine->lock);

		cancel_delayed_work_sync(&engine->window_work);
		hrtimer_cancel(&engine->timer);
		msgq_mapping_free(engine, engine->mapping);
		put_pid(engine->looper);
	}
	msgq_engine_put(engine);
}
