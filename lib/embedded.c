// SPDX-License-Identifier: MIT
/* The embedded engine: the module's core behind a mutex, an eventfd and a timerfd. */
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/random.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "backend.h"
#include "core/command.h"
#include "os.h"

/* A command is short, and sleeping on a priority-inheriting mutex is not. */
#define LOCK_SPINS 200

struct msgq_embedded {
	/*
	 * Guards everything. The descriptors are signalled inside it and closing
	 * takes it, so a sender is done with the engine when its message can run.
	 */
	pthread_mutex_t lock;
	struct msgq_queue queue;
	s64 published; /* the last queue.readable_at acted on */
	s64 timer_at;
	int ready_fd;
	int timer_fd;
};

struct mapping {
	struct msgq_area area;
	struct msgq_inbox inbox;
};

void *msgq_env_alloc_table(struct msgq_memory *memory, size_t size)
{
	void *ptr = malloc(size);

	if (ptr)
		memory->bytes.counter += size;
	return ptr;
}

void *msgq_env_alloc(struct msgq_memory *memory, size_t size)
{
	return msgq_env_alloc_table(memory, size) ?: ERR_PTR(-ENOMEM);
}

void msgq_env_free(struct msgq_memory *memory, void *ptr, size_t size)
{
	memory->bytes.counter -= size;
	free(ptr);
}

int msgq_env_copy_out(struct msgq_queue *q, u64 to, const void *from, size_t size)
{
	memcpy(msgq_to_ptr(to), from, size);
	return 0;
}

s32 msgq_env_caller(struct msgq_queue *q)
{
	return gettid();
}

/* Nobody outside the process can ask, and the library knows. */
s32 msgq_env_looper(struct msgq_queue *q)
{
	return 0;
}

/* Without ports, no message has a payload and no target a port. */
void msgq_env_payload_free(struct msgq_queue *q, struct msgq_payload *payload)
{
	abort();
}

void msgq_env_target_gone(struct msgq_queue *q, struct msgq_target *target)
{
}

static void publish_readiness(struct msgq_embedded *engine)
{
	s64 at = engine->queue.readable_at;
	struct itimerspec timer = {};

	if (at == engine->published)
		return;
	if (!at)
		msgq_event_signal(engine->ready_fd, 1);
	else if (!engine->published)
		msgq_event_drain(engine->ready_fd);
	engine->published = at;

	/* Setting the timer also forgets that it has expired. */
	if (!at || at == engine->timer_at)
		return;
	if (at != MSGQUEUE_FOREVER)
		timer.it_value = msgq_timespec(at);
	timerfd_settime(engine->timer_fd, TFD_TIMER_ABSTIME, &timer, NULL);
	engine->timer_at = at;
}

static void lock(struct msgq_embedded *engine)
{
	int spins;

	for (spins = 0; spins < LOCK_SPINS; spins++) {
		if (!pthread_mutex_trylock(&engine->lock))
			return;
		msgq_cpu_relax();
	}
	pthread_mutex_lock(&engine->lock);
}

static int embedded_command(const struct msgq_backend *backend, unsigned int cmd, void *arg)
{
	struct msgq_embedded *engine = backend->embedded;
	int ret;

	lock(engine);
	ret = msgq_command(&engine->queue, msgq_monotonic(), cmd, arg, msgq_to_u64(arg));
	publish_readiness(engine);
	pthread_mutex_unlock(&engine->lock);
	return ret;
}

static void embedded_close(const struct msgq_backend *backend)
{
	struct msgq_embedded *engine = backend->embedded;

	pthread_mutex_lock(&engine->lock);
	msgq_queue_destroy(&engine->queue);
	pthread_mutex_unlock(&engine->lock);
	pthread_mutex_destroy(&engine->lock);
	msgq_close(engine->ready_fd);
	msgq_close(engine->timer_fd);
	free(backend->area);
	free(engine);
}

static int map_area(struct msgq_backend *backend)
{
	struct msgq_queue *q = &backend->embedded->queue;
	struct mapping *mapping = aligned_alloc(MSGQ_LINE, sizeof(*mapping));

	if (!mapping)
		return -ENOMEM;
	memset(&mapping->area, 0, offsetof(struct msgq_area, window));
	memset(&mapping->inbox, 0, sizeof(mapping->inbox));
	q->memory.bytes.counter += sizeof(*mapping);
	backend->area = &mapping->area;
	msgq_inbox_attach(q, &mapping->inbox, &mapping->area);
	msgq_command_end(q);
	return 0;
}

static int set_up(struct msgq_backend *backend, bool mapped)
{
	struct msgq_embedded *engine = backend->embedded;

	/* GRND_INSECURE never waits, which matters to a daemon that starts at boot. */
	if (getrandom(&engine->queue.secret, sizeof(engine->queue.secret), GRND_INSECURE) < 0)
		return -errno;
	engine->ready_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (engine->ready_fd < 0)
		return -errno;
	engine->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	if (engine->timer_fd < 0)
		return -errno;
	backend->fds[0] = engine->ready_fd;
	backend->fds[1] = engine->timer_fd;
	return mapped ? map_area(backend) : 0;
}

int msgq_embedded_open(struct msgq_backend *backend, const struct msgqueue_setup *setup)
{
	struct msgqueue_setup granted = *setup;
	struct msgq_embedded *engine;
	int err;

	if (setup->max_pending > MSGQ_MAX_PENDING_LIMIT)
		return -ERANGE;
	engine = malloc(sizeof(*engine));
	if (!engine)
		return -ENOMEM;
	*engine = (struct msgq_embedded){
		.published = MSGQUEUE_FOREVER,
		.timer_at = MSGQUEUE_FOREVER,
		.ready_fd = -1,
		.timer_fd = -1,
	};
	*backend = (struct msgq_backend){
		.command = embedded_command,
		.close = embedded_close,
		.engine = MSGQ_ENGINE_EMBEDDED,
		.embedded = engine,
	};
	msgq_mutex_init(&engine->lock);
	granted.max_pending = setup->max_pending ?: MSGQUEUE_DEFAULT_MAX_PENDING;
	msgq_queue_init(&engine->queue, &granted, msgq_monotonic());

	err = set_up(backend, setup->area_layout == MSGQ_AREA_LAYOUT);
	if (err)
		embedded_close(backend);
	return err;
}
