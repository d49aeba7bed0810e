/* SPDX-License-Identifier: GPL-2.0 */
/* The area's version and size are no part of the ABI, so these ask the module. */
#ifndef SELFTESTS_AREA_H
#define SELFTESTS_AREA_H

#include <sys/mman.h>

#include "raw.h"

struct mapped_queue {
	int fd;
	void *area;
	size_t size;
};

static inline int raw_queue_with_area(void)
{
	for (__u32 layout = 1; layout < 256; layout++) {
		struct msgqueue_setup setup = { .name = "mapped", .area_layout = layout };
		int fd = raw_create(&setup);

		if (fd < 0 || setup.features & MSGQUEUE_FEATURE_AREA)
			return fd;
		close(fd);
	}
	return -ENODEV;
}

static inline int raw_map_queue(struct mapped_queue *queue)
{
	*queue = (struct mapped_queue){ .fd = raw_queue_with_area(), .area = MAP_FAILED };
	if (queue->fd < 0)
		return queue->fd;
	while (queue->area == MAP_FAILED && queue->size < 1 << 20) {
		queue->size += getpagesize();
		queue->area = mmap(NULL, queue->size, PROT_READ | PROT_WRITE, MAP_SHARED, queue->fd,
				   0);
	}
	return queue->area == MAP_FAILED ? -errno : 0;
}

/* For mappings that should fail. */
static inline int raw_try_map(int fd, size_t size, int flags, off_t offset)
{
	return mmap(NULL, size, PROT_READ | PROT_WRITE, flags, fd, offset) == MAP_FAILED ? -errno :
											   0;
}

#endif
