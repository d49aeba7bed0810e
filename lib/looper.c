// SPDX-License-Identifier: MIT
/* A looper's life, and its tie to a thread. */
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "drop.h"
#include "handler.h"
#include "opts.h"

#define LOOPER_FLAGS \
	(MSGQ_LOOPER_MAIN | MSGQ_LOOPER_MANUAL_CLOCK | MSGQ_LOOPER_DIRECT | MSGQ_LOOPER_NO_SPIN)

/* Its destructor is how a looper learns that its thread is exiting. */
static pthread_key_t binding;
static int binding_error;

static void thread_exiting(void *looper)
{
	if (!msgq_looper_is_inherited(looper))
		msgq_looper_unbind(looper);
}

static void create_binding_key(void)
{
	binding_error = -pthread_key_create(&binding, thread_exiting);
}

void msgq_looper_unbind(struct msgq_looper *looper)
{
	msgq_drop_by_quit(looper, MSGQUEUE_QUIT_ABORT);
	/* One of the releases may have destroyed the looper, and so done the rest. */
	if (msgq_self.looper != looper)
		return;
	msgq_self.looper = NULL;
	pthread_setspecific(binding, NULL);
	looper->tid = 0;
	msgq_looper_unref(looper);
}

static void looper_free(struct msgq_looper *looper)
{
	if (looper->backend.close)
		looper->backend.close(&looper->backend);
	msgq_close(looper->wake_fd);
	msgq_close(looper->host_fd);
	msgq_watches_free(&looper->watches);
	msgq_hooks_free(looper);
	msgq_handler_table_free(looper);
	pthread_mutex_destroy(&looper->lock);
	free(looper->parcels);
	free(looper);
}

struct msgq_looper *msgq_looper_ref(struct msgq_looper *looper)
{
	if (looper)
		looper->refs++;
	return looper;
}

void msgq_looper_unref(struct msgq_looper *looper)
{
	/* A child may have closed the descriptors and reused their numbers. */
	if (!msgq_looper_check(looper) && !--looper->refs)
		looper_free(looper);
}

static struct msgq_looper *looper_alloc(u32 flags)
{
	struct msgq_looper *looper = aligned_alloc(MSGQ_LINE, sizeof(*looper));

	if (!looper)
		return NULL;
	*looper = (struct msgq_looper){
		.generation = msgq_process->generation,
		.flags = flags,
		.manual_now = flags & MSGQ_LOOPER_MANUAL_CLOCK ? MSGQUEUE_MANUAL_EPOCH : 0,
		.wake_fd = -1,
		.host_fd = -1,
		.watches.epoll_fd = -1,
		.refs = 2, /* the creator's and the thread's */
		.tid = gettid(),
	};
	msgq_mutex_init(&looper->lock);
	msgq_hooks_init(looper);
	msgq_list_init(&looper->deferred);
	return looper;
}

static int open_descriptors(struct msgq_looper *looper, const struct msgq_looper_opts *opts)
{
	struct msgqueue_setup setup = {
		.journal = msgq_to_u64(&looper->journal),
		.flags = looper->manual_now ? MSGQUEUE_SETUP_MANUAL_CLOCK : 0,
		.max_pending = opts->max_pending,
		.area_layout = opts->flags & MSGQ_LOOPER_DIRECT ? 0 : MSGQ_AREA_LAYOUT,
	};
	struct msgq_backend backend;
	int err;

	strscpy_pad(setup.name, opts->name ?: "", sizeof(setup.name));
	err = msgq_backend_open(&backend, opts->engine, &setup);
	if (err)
		return err;
	looper->backend = backend;
	looper->wake_fd = msgq_result(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
	return min_t(int, looper->wake_fd, 0);
}

static int bind_looper(struct msgq_looper *looper)
{
	struct msgq_looper *none = NULL;
	int err = -pthread_setspecific(binding, looper);

	if (err)
		return err;
	if ((looper->flags & MSGQ_LOOPER_MAIN) &&
	    !atomic_compare_exchange_strong(&msgq_process->main_looper, &none, looper)) {
		pthread_setspecific(binding, NULL);
		return -EEXIST;
	}
	msgq_self.looper = looper;
	return 0;
}

int msgq_looper_create(const struct msgq_looper_opts *opts, struct msgq_looper **out)
{
	static pthread_once_t key_created = PTHREAD_ONCE_INIT;
	struct msgq_looper *looper = msgq_looper_current();
	int err;

	/* Another thread destroyed it while this one was not looping. */
	if (looper && looper->destroyed && !looper->depth)
		msgq_looper_unbind(looper);
	if (msgq_looper_current())
		return -EEXIST;
	pthread_once(&key_created, create_binding_key);
	err = binding_error ?: msgq_process_init();
	if (err)
		return err;

	looper = looper_alloc(opts->flags);
	if (!looper)
		return -ENOMEM;
	err = open_descriptors(looper, opts) ?: bind_looper(looper);
	if (err)
		looper_free(looper);
	else
		*out = looper;
	return err;
}

int msgq_looper_read_opts(struct msgq_looper_opts *to, const struct msgq_looper_opts *from)
{
	int err = msgq_opts_read(to, sizeof(*to), offsetof(struct msgq_looper_opts, attr), from);

	if (!err &&
	    ((to->flags & ~LOOPER_FLAGS) || to->engine > MSGQ_ENGINE_EMBEDDED || to->reserved))
		return -EINVAL;
	return err;
}

int msgq_looper_prepare(const struct msgq_looper_opts *user_opts, struct msgq_looper **out)
{
	struct msgq_looper_opts opts;
	int err = msgq_looper_read_opts(&opts, user_opts);

	if (err)
		return err;
	if (!out || opts.attr || opts.context || opts.on_start || opts.on_exit)
		return -EINVAL;
	return msgq_looper_create(&opts, out);
}

int msgq_looper_destroy(struct msgq_looper *looper)
{
	int err = msgq_looper_check(looper);

	if (err)
		return looper ? err : 0;
	if ((looper->flags & MSGQ_LOOPER_MAIN) && msgq_self.looper != looper && looper->tid)
		return -EPERM;
	if (atomic_exchange(&looper->destroyed, true))
		return -ESHUTDOWN;
	if (looper->flags & MSGQ_LOOPER_MAIN)
		msgq_process->main_looper = NULL;

	msgq_drop_by_quit(looper, 0);
	if (looper->started)
		err = msgq_looper_join(looper);
	if (msgq_self.looper == looper && looper->depth)
		looper->disowned = true;
	else if (msgq_self.looper == looper)
		msgq_looper_unbind(looper);
	/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): unbinding dropped another reference */
	msgq_looper_unref(looper);
	return err;
}

static int request_quit(struct msgq_looper *looper, u32 how)
{
	int err = msgq_looper_check(looper);

	if (err)
		return err;
	return looper->flags & MSGQ_LOOPER_MAIN ? -EPERM : msgq_drop_by_quit(looper, how);
}

int msgq_looper_quit(struct msgq_looper *looper)
{
	return request_quit(looper, 0);
}

int msgq_looper_quit_safely(struct msgq_looper *looper)
{
	return request_quit(looper, MSGQUEUE_QUIT_SAFELY);
}

struct msgq_looper *msgq_looper_current(void)
{
	return msgq_looper_check(msgq_self.looper) ? NULL : msgq_self.looper;
}

struct msgq_looper *msgq_looper_main(void)
{
	return msgq_process_init() ? NULL : msgq_process->main_looper;
}
