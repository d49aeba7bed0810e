// SPDX-License-Identifier: MIT
/* The choice of engine. */
#include <stdlib.h>

#include "backend.h"

static int engine_from_environment(enum msgq_engine *engine, struct msgqueue_setup *setup)
{
	const char *name = secure_getenv("MSGQ_ENGINE");

	if (!name || !*name)
		return 0;
	if (!strcmp(name, "embedded")) {
		*engine = MSGQ_ENGINE_EMBEDDED;
	} else if (!strcmp(name, "kernel")) {
		*engine = MSGQ_ENGINE_KERNEL;
	} else if (!strcmp(name, "kernel-direct")) {
		*engine = MSGQ_ENGINE_KERNEL;
		setup->area_layout = 0;
	} else {
		return -EINVAL;
	}
	return 0;
}

/* A node without its module gives ENODEV or ENXIO, and a device cgroup gives EPERM. */
static bool is_absent_or_forbidden(int err)
{
	return err == -ENOENT || err == -ENODEV || err == -ENXIO || err == -EACCES || err == -EPERM;
}

int msgq_backend_open(struct msgq_backend *backend, enum msgq_engine engine,
		      struct msgqueue_setup *setup)
{
	int err = engine == MSGQ_ENGINE_AUTO ? engine_from_environment(&engine, setup) : 0;

	if (err)
		return err;
	if (engine != MSGQ_ENGINE_EMBEDDED) {
		err = msgq_kernel_open(backend, setup);
		if (engine == MSGQ_ENGINE_KERNEL || !is_absent_or_forbidden(err))
			return err;
	}
	return msgq_embedded_open(backend, setup);
}
