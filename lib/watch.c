// SPDX-License-Identifier: MIT
/*
 * epoll knows a descriptor by its number and its open file together. If one is
 * closed before it is unwatched while a duplicate survives, its entry can no longer
 * be deleted. So events carry a serial number, which tells a stale one from one for
 * the number's new watch, and a stale event that keeps coming makes us start afresh.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "handler.h"

struct msgq_watch {
	struct msgq_list handler_link;
	struct msgq_fd_call call;
	u32 serial; /* of its entry in the epoll set */
};

static struct msgq_watch *find_watch(const struct msgq_watches *watches, int fd)
{
	return (u32)fd < watches->nr_slots ? watches->by_fd[fd] : NULL;
}

static int control(int epoll_fd, int op, const struct msgq_watch *watch)
{
	struct epoll_event event = {
		.events = (watch->call.events & MSGQ_FD_INPUT ? EPOLLIN : 0) |
			  (watch->call.events & MSGQ_FD_OUTPUT ? EPOLLOUT : 0),
		.data.u64 = (u64)watch->serial << 32 | (u32)watch->call.fd,
	};

	return msgq_result(epoll_ctl(epoll_fd, op, watch->call.fd, &event));
}

static unsigned int ready_events(const struct msgq_watch *watch, u32 ready)
{
	return (ready & EPOLLIN ? watch->call.events & MSGQ_FD_INPUT : 0) |
	       (ready & EPOLLOUT ? watch->call.events & MSGQ_FD_OUTPUT : 0) |
	       (ready & EPOLLERR ? MSGQ_FD_ERROR : 0) | (ready & EPOLLHUP ? MSGQ_FD_HANGUP : 0);
}

void msgq_watches_free(struct msgq_watches *watches)
{
	msgq_close(watches->epoll_fd);
	free(watches->by_fd);
}

static void remove_watch(struct msgq_looper *looper, struct msgq_watch *watch)
{
	struct msgq_watches *watches = &looper->watches;

	control(watches->epoll_fd, EPOLL_CTL_DEL, watch);
	watches->by_fd[watch->call.fd] = NULL;
	watches->changes++;
	watches->count--;
	looper->attention--;
	msgq_list_del(&watch->handler_link);
	free(watch);
}

void msgq_watches_drop(struct msgq_handler *handler)
{
	struct msgq_list *link, *next;

	for (link = handler->watches.next; link != &handler->watches; link = next) {
		next = link->next;
		remove_watch(handler->looper, container_of(link, struct msgq_watch, handler_link));
	}
}

static int open_epoll(struct msgq_looper *looper)
{
	int fd, err;

	if (looper->watches.epoll_fd >= 0)
		return 0;
	fd = epoll_create1(EPOLL_CLOEXEC);
	err = fd < 0 ? -errno : msgq_host_add(looper, fd);
	if (err) {
		msgq_close(fd);
		return err;
	}
	looper->watches.epoll_fd = fd;
	/* The thread says that it polls before it reads epoll_fd, so it cannot miss both. */
	if (__atomic_load_n(&looper->journal.at, __ATOMIC_SEQ_CST) == MSGQUEUE_AT_POLL)
		msgq_event_signal(looper->wake_fd, MSGQ_EVENT_KICK);
	return 0;
}

static int make_slot(struct msgq_watches *watches, u32 fd)
{
	const size_t slot_size = sizeof(struct msgq_watch *);
	u32 nr_slots = fd + fd / 2 + 16;
	struct msgq_watch **by_fd;

	if (fd < watches->nr_slots)
		return 0;
	by_fd = reallocarray(watches->by_fd, nr_slots, slot_size);
	if (!by_fd)
		return -ENOMEM;
	memset(by_fd + watches->nr_slots, 0, (nr_slots - watches->nr_slots) * slot_size);
	watches->by_fd = by_fd;
	watches->nr_slots = nr_slots;
	return 0;
}

/* Gives @watch its entry: that of @old if the number still means the same file. */
static int enter_in_epoll(struct msgq_watches *watches, struct msgq_watch *watch,
			  const struct msgq_watch *old)
{
	int err;

	if (old) {
		watch->serial = old->serial;
		if (!control(watches->epoll_fd, EPOLL_CTL_MOD, watch))
			return 0;
	}
	watch->serial = watch->call.version;
	err = control(watches->epoll_fd, EPOLL_CTL_ADD, watch);
	return err == -EEXIST ? control(watches->epoll_fd, EPOLL_CTL_MOD, watch) : err;
}

/* Takes @watch over if it succeeds. */
static int install_watch(struct msgq_looper *looper, struct msgq_watch *watch)
{
	struct msgq_watches *watches = &looper->watches;
	struct msgq_watch *old = find_watch(watches, watch->call.fd);
	int err;

	if (msgq_handler_is_dead(watch->call.handler) || looper->quitting)
		return -ESHUTDOWN;
	/* Or the new set could take the number of the closed descriptor. */
	if (watches->epoll_fd < 0 && fcntl(watch->call.fd, F_GETFD) < 0)
		return -errno;
	watch->call.version = ++watches->changes;
	err = open_epoll(looper) ?: enter_in_epoll(watches, watch, old);
	if (err)
		return err;
	err = make_slot(watches, watch->call.fd);
	if (err) {
		control(watches->epoll_fd, EPOLL_CTL_DEL, watch);
		return err;
	}

	if (old) {
		msgq_list_del(&old->handler_link);
		free(old);
	} else {
		watches->count++;
		looper->attention++;
	}
	watches->by_fd[watch->call.fd] = watch;
	msgq_list_append(&watch->handler_link, &watch->call.handler->watches);
	return 0;
}

/* With an @owner, only its watch. */
static int unwatch(struct msgq_looper *looper, int fd, const struct msgq_handler *owner)
{
	struct msgq_watch *watch;
	bool found;

	pthread_mutex_lock(&looper->lock);
	watch = find_watch(&looper->watches, fd);
	found = watch && (!owner || watch->call.handler == owner);
	if (found)
		remove_watch(looper, watch);
	pthread_mutex_unlock(&looper->lock);
	return found;
}

int msgq_fd_add(struct msgq_handler *handler, int fd, unsigned int events, msgq_fd_fn *callback,
		void *data)
{
	struct msgq_looper *looper;
	struct msgq_watch *watch;
	int err = msgq_handler_check(handler);

	if (err)
		return err;
	if ((events & ~MSGQ_FD_EVENTS) || (events && !callback))
		return -EINVAL;
	if (fd < 0)
		return -EBADF;
	if (!events) {
		unwatch(handler->looper, fd, NULL);
		return 0;
	}

	watch = malloc(sizeof(*watch));
	if (!watch)
		return -ENOMEM;
	watch->call = (struct msgq_fd_call){
		.handler = handler,
		.target = handler->id,
		.callback = callback,
		.data = data,
		.fd = fd,
		.events = events,
	};
	/* Once it is added, the callback may run and destroy both. */
	looper = msgq_looper_ref(handler->looper);
	pthread_mutex_lock(&looper->lock);
	err = install_watch(looper, watch);
	pthread_mutex_unlock(&looper->lock);
	msgq_looper_unref(looper);
	if (err)
		free(watch);
	/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): errno is never 0 after a failure */
	return err;
}

int msgq_fd_remove(struct msgq_handler *handler, int fd)
{
	return msgq_handler_check(handler) ?: unwatch(handler->looper, fd, handler);
}

/* If this fails, the next stale event tries again. */
static void rebuild_epoll(struct msgq_looper *looper)
{
	struct msgq_watches *watches = &looper->watches;
	int fresh = epoll_create1(EPOLL_CLOEXEC);
	bool failed = fresh < 0;
	u32 fd;

	for (fd = 0; fd < watches->nr_slots && !failed; fd++) {
		int ret = watches->by_fd[fd] ? control(fresh, EPOLL_CTL_ADD, watches->by_fd[fd]) :
					       0;

		/* Any other error is that of a descriptor that was closed while watched. */
		failed = ret == -ENOMEM || ret == -ENOSPC;
	}
	if (!failed) {
		/* A forked child may keep the old set alive, and so in the host's. */
		epoll_ctl(looper->host_fd, EPOLL_CTL_DEL, watches->epoll_fd, NULL);
		dup3(fresh, watches->epoll_fd, O_CLOEXEC);
		msgq_host_add(looper, watches->epoll_fd);
	}
	msgq_close(fresh);
}

void msgq_watches_look_up(struct msgq_looper *looper, const struct epoll_event *events,
			  struct msgq_fd_call *calls, u32 count, u32 changes_at_poll)
{
	struct msgq_watches *watches = &looper->watches;

	for (; count--; events++, calls++) {
		const struct msgq_watch *watch = find_watch(watches, (int)(u32)events->data.u64);

		if (watch && watch->serial == events->data.u64 >> 32) {
			*calls = watch->call;
			calls->ready = ready_events(watch, events->events);
			continue;
		}
		calls->ready = 0;
		if (watches->changes == changes_at_poll) {
			watches->changes++;
			rebuild_epoll(looper);
		}
	}
}

void msgq_watch_update(struct msgq_looper *looper, const struct msgq_fd_call *call,
		       unsigned int events)
{
	struct msgq_watch *watch;

	pthread_mutex_lock(&looper->lock);
	watch = find_watch(&looper->watches, call->fd);
	if (watch && watch->call.version == call->version) {
		watch->call.events = events;
		if (!events || control(looper->watches.epoll_fd, EPOLL_CTL_MOD, watch))
			remove_watch(looper, watch);
	}
	pthread_mutex_unlock(&looper->lock);
}
