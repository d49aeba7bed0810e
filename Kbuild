# SPDX-License-Identifier: GPL-2.0

obj-m := msgqueue.o
msgqueue-y := $(patsubst $(src)/%.c,%.o,$(sort $(wildcard $(src)/kmod/*.c $(src)/kmod/core/*.c)))

ccflags-y := -I$(src)/include/uapi -I$(src)/kmod -include $(src)/kmod/compat.h

# Stable and vendor kernels backport, so ask the headers rather than the version.
# $(call msgq-probe,NAME,HEADER,WORD) defines MSGQ_HAVE_NAME if HEADER has WORD.
msgq-probe = $(shell grep -qsw '$3' $(srctree)/include/$2 && echo -DMSGQ_HAVE_$1)

ccflags-y += $(call msgq-probe,HRTIMER_SETUP,linux/hrtimer.h,hrtimer_setup)
ccflags-y += $(call msgq-probe,VM_FLAGS_SET,linux/mm.h,vm_flags_set)
ccflags-y += $(call msgq-probe,IO_URING_CMD_H,linux/io_uring/cmd.h,io_uring_cmd)
ccflags-y += $(call msgq-probe,IO_URING_CMD_SQE,linux/io_uring.h,io_uring_sqe_cmd)
ccflags-y += $(call msgq-probe,IO_URING_CMD_SQE,linux/io_uring/cmd.h,io_uring_sqe_cmd)
ccflags-y += $(call msgq-probe,IO_URING_CMD_DONE32,linux/io_uring/cmd.h,io_uring_cmd_done32)
