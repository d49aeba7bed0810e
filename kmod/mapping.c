// SPDX-License-Identifier: GPL-2.0
/* vmalloc_user() cannot be charged to a cgroup, so the area is made of single pages. */
#include <linux/mm.h>
#include <linux/vmalloc.h>

#include "mapping.h"

void msgq_mapping_free(struct msgq_engine *engine, struct msgq_mapping *mapping)
{
	if (!mapping)
		return;
	vunmap(mapping->area);
	atomic64_sub(mapping->nr_pages * PAGE_SIZE, &engine->queue.memory.bytes);
	while (mapping->nr_pages)
		msgq_account_free_page(&engine->account, mapping->pages[--mapping->nr_pages]);
	msgq_env_free(&engine->queue.memory, mapping, sizeof(*mapping));
}

static int populate(struct msgq_engine *engine, struct msgq_mapping *mapping)
{
	while (mapping->nr_pages < MSGQ_AREA_PAGES) {
		struct page *page = msgq_account_alloc_page(&engine->account);

		if (IS_ERR(page))
			return PTR_ERR(page);
		mapping->pages[mapping->nr_pages++] = page;
		atomic64_add(PAGE_SIZE, &engine->queue.memory.bytes);
	}
	mapping->area = vmap(mapping->pages, MSGQ_AREA_PAGES, VM_MAP, PAGE_KERNEL);
	return mapping->area ? 0 : -ENOMEM;
}

struct msgq_mapping *msgq_mapping_create(struct msgq_engine *engine)
{
	struct msgq_mapping *mapping = msgq_env_alloc(&engine->queue.memory, sizeof(*mapping));
	int err;

	if (IS_ERR(mapping))
		return mapping;
	memset(mapping, 0, sizeof(*mapping));
	err = populate(engine, mapping);
	if (!err)
		return mapping;
	msgq_mapping_free(engine, mapping);
	return ERR_PTR(err);
}

/* A mapping holds the file, so the area outlives it. */
int msgq_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct msgq_engine *engine = file->private_data;
	unsigned long nr_pages = MSGQ_AREA_PAGES;

	if (!msgq_engine_is_mine(engine))
		return -EPERM;
	if (!msgq_engine_is_ready(engine))
		return -EBADFD;
	if (!engine->mapping)
		return -ENODEV;
	if (vma->vm_pgoff || vma_pages(vma) != nr_pages || !(vma->vm_flags & VM_SHARED))
		return -EINVAL;

	/* VM_IO keeps MADV_DOFORK from undoing VM_DONTCOPY. */
	vm_flags_set(vma, VM_DONTCOPY | VM_DONTEXPAND | VM_DONTDUMP | VM_IO);
	return vm_insert_pages(vma, vma->vm_start, engine->mapping->pages, &nr_pages);
}
