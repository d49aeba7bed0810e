/* SPDX-License-Identifier: MIT */
/* The library's view of an engine. Nothing above this asks which one it has. */
#ifndef MSGQ_BACKEND_H
#define MSGQ_BACKEND_H

#include <msgq.h>

#include "core/area.h"

#define MSGQ_BACKEND_FDS 2

struct msgq_embedded;

struct msgq_backend {
	/*
	 * Runs an ioctl of <linux/msgqueue.h> and returns its result or -errno. The
	 * backend may be closed as soon as the command has taken effect.
	 */
	int (*command)(const struct msgq_backend *backend, unsigned int cmd, void *arg);
	void (*close)(const struct msgq_backend *backend);
	struct msgq_area *area; /* NULL in direct mode */
	int fds[MSGQ_BACKEND_FDS]; /* one is readable when NEXT has something; -1 if unused */
	u32 features;
	bool inspectable; /* from other processes, which read the journal */
	enum msgq_engine engine;
	struct msgq_embedded *embedded;
};

/* Chooses the engine as enum msgq_engine describes. */
int msgq_backend_open(struct msgq_backend *backend, enum msgq_engine engine,
		      struct msgqueue_setup *setup);
int msgq_kernel_open(struct msgq_backend *backend, struct msgqueue_setup *setup);
int msgq_embedded_open(struct msgq_backend *backend, const struct msgqueue_setup *setup);

#endif
