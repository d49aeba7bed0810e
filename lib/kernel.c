// SPDX-License-Identifier: MIT
/* The kernel engine: /dev/msgqueue. */
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "backend.h"
#include "os.h"

static int kernel_command(const struct msgq_backend *backend, unsigned int cmd, void *arg)
{
	return msgq_result(ioctl(backend->fds[0], cmd, arg));
}

static void kernel_close(const struct msgq_backend *backend)
{
	if (backend->area)
		munmap(backend->area, sizeof(*backend->area));
	msgq_close(backend->fds[0]);
}

static int set_up(struct msgq_backend *backend, struct msgqueue_setup *setup)
{
	int err = kernel_command(backend, MSGQUEUE_IOC_SETUP, setup);
	void *area;

	backend->features = setup->features;
	if (err || !(setup->features & MSGQUEUE_FEATURE_AREA))
		return err;
	area = mmap(NULL, sizeof(*backend->area), PROT_READ | PROT_WRITE, MAP_SHARED,
		    backend->fds[0], 0);
	if (area == MAP_FAILED)
		return -errno;
	backend->area = area;
	return 0;
}

int msgq_kernel_open(struct msgq_backend *backend, struct msgqueue_setup *setup)
{
	int fd = open(MSGQUEUE_DEVICE, O_RDWR | O_CLOEXEC);
	int err;

	if (fd < 0)
		return -errno;
	*backend = (struct msgq_backend){
		.command = kernel_command,
		.close = kernel_close,
		.fds = { fd, -1 },
		.inspectable = true,
		.engine = MSGQ_ENGINE_KERNEL,
	};
	err = set_up(backend, setup);
	if (err)
		kernel_close(backend);
	return err;
}
