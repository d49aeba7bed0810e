/* SPDX-License-Identifier: GPL-2.0 */
/* Who pays for a queue's memory: the opener's user and cgroup, whoever allocates. */
#ifndef MSGQ_ACCOUNT_H
#define MSGQ_ACCOUNT_H

#include <linux/gfp.h>
#include <linux/types.h>

struct mem_cgroup;
struct msgq_user;

struct msgq_account {
	struct msgq_user *user;
	struct mem_cgroup *memcg;
};

/* For the current task. */
int msgq_account_open(struct msgq_account *account);
void msgq_account_close(struct msgq_account *account);

/* These fail with ERR_PTR(-EDQUOT) or ERR_PTR(-ENOMEM). */
void *msgq_account_alloc(const struct msgq_account *account, size_t size);
struct page *msgq_account_alloc_page(const struct msgq_account *account);

void msgq_account_free(const struct msgq_account *account, void *ptr, size_t size);
void msgq_account_free_page(const struct msgq_account *account, struct page *page);

#endif
