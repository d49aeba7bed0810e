/* SPDX-License-Identifier: GPL-2.0 */
/* The pages behind the mapped area. */
#ifndef MSGQ_MAPPING_H
#define MSGQ_MAPPING_H

#include "engine.h"

#define MSGQ_AREA_PAGES	DIV_ROUND_UP(sizeof(struct msgq_area), PAGE_SIZE)

struct msgq_mapping {
	struct msgq_inbox inbox;
	struct msgq_area *area;
	unsigned int nr_pages;
	struct page *pages[MSGQ_AREA_PAGES];
};

struct msgq_mapping *msgq_mapping_create(struct msgq_engine *engine);
/* NULL does nothing. */
void msgq_mapping_free(struct msgq_engine *engine, struct msgq_mapping *mapping);
int msgq_mmap(struct file *file, struct vm_area_struct *vma);

#endif
