/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's half of core/env.h. */
#ifndef MSGQ_KERNEL_ENV_H
#define MSGQ_KERNEL_ENV_H

#include <linux/atomic.h>
#include <linux/bitops.h>
#include <linux/container_of.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/math64.h>
#include <linux/minmax.h>
#include <linux/nospec.h>
#include <linux/prefetch.h>
#include <linux/sched.h>
#include <linux/string.h>

#include "trace.h"

static inline bool msgq_env_tracing(void)
{
	return trace_msgqueue_enqueue_enabled() || trace_msgqueue_dispatch_enabled() ||
	       trace_msgqueue_drop_enabled();
}

#endif
