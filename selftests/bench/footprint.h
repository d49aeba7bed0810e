/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_FOOTPRINT_H
#define BENCH_FOOTPRINT_H

#include "util.h"

#define FRESH_LOOPER_LIMIT (160 * 1024)
#define PENDING_MESSAGE_LIMIT 192

/* Bytes, beyond what was in use before the looper was made. */
struct footprint {
	double fresh;
	double per_plain, after_plain;
	double per_indexed, after_indexed;
};

/* The heap in use, plus what this process's kernel queues say that they occupy. */
long memory_in_use(void);

/* Puts a new looper of the calling thread through two bursts of @count messages. */
struct footprint measure_footprint(const struct msgq_looper_opts *opts, long count,
				   long (*gauge)(void));

#endif
