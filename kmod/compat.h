/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Gives older kernels the current names. Kbuild includes it in every file, and
 * sets MSGQ_HAVE_* from what the kernel's headers declare.
 */
#ifndef MSGQ_COMPAT_H
#define MSGQ_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/mm.h>

#ifndef MSGQ_HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock_id, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock_id, mode);
	timer->function = function;
}
#endif

#ifndef MSGQ_HAVE_VM_FLAGS_SET
static inline void vm_flags_set(struct vm_area_struct *vma, vm_flags_t flags)
{
	vma->vm_flags |= flags;
}
#endif

#ifdef MSGQ_HAVE_IO_URING_CMD_H
#include <linux/io_uring/cmd.h>
#else
#include <linux/io_uring.h>
#endif

/* The second result went to io_uring_cmd_done32(). */
#ifdef MSGQ_HAVE_IO_URING_CMD_DONE32
#define io_uring_cmd_done(request, result, extra, flags) \
	((void)(extra), io_uring_cmd_done(request, result, flags))
#endif

/* io_uring_sqe_cmd() does the same, but has changed its arguments. */
#ifdef MSGQ_HAVE_IO_URING_CMD_SQE
#define msgq_uring_cmd_area(request) ((const void *)(request)->sqe->cmd)
#else
#define msgq_uring_cmd_area(request) ((request)->cmd)
#endif

#endif
