/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_CALLS_H
#define BENCH_CALLS_H

#include "util.h"

#define MAX_CALLS 80

/* A running looper, and the handler that all its pending messages belong to. */
struct scene {
	struct msgq_looper_opts opts;
	struct msgq_looper *looper;
	struct msgq_handler *handler;
	struct msgq_handler *bystander; /* has none of them */
	int readable_never;
	uint64_t random;
	long sent, ran; /* ran belongs to the looper's thread */
};

enum crowd {
	DELAYED,
	HELD,
	CROWDS
};

/* All but the last of a crowd's calls leave as many messages pending as they found. */
struct call {
	const char *name; /* NULL ends the list */
	void (*run)(struct scene *scene, unsigned int argument);
	unsigned int argument;
	enum crowd crowd;
	bool once;
};

extern const struct call calls[];

#endif
