// SPDX-License-Identifier: GPL-2.0
#include <linux/cred.h>
#include <linux/hashtable.h>
#include <linux/memcontrol.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "engine.h"

/* A flood gets an error, and does not summon the OOM killer. */
#define MSGQ_GFP	(GFP_KERNEL_ACCOUNT | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)
/* The same for __vmalloc(), where Linux 6.19 warns of __GFP_RETRY_MAYFAIL. */
#define MSGQ_VMALLOC_GFP	(GFP_KERNEL_ACCOUNT | __GFP_NORETRY | __GFP_NOWARN)

static unsigned int max_user_mb = 512;
module_param(max_user_mb, uint, 0644);
MODULE_PARM_DESC(max_user_mb, "The cap on the memory of all of one user's queues, in MiB");

struct msgq_user {
	struct hlist_node link;
	kuid_t uid;
	unsigned long nr_accounts;
	atomic64_t bytes;
};

static DEFINE_HASHTABLE(users, 6);
/* Guards the table and every nr_accounts. */
static DEFINE_MUTEX(users_lock);

static struct msgq_user *lookup_user(kuid_t uid)
{
	struct msgq_user *user;

	hash_for_each_possible(users, user, link, __kuid_val(uid)) {
		if (uid_eq(user->uid, uid))
			return user;
	}
	return NULL;
}

int msgq_account_open(struct msgq_account *account)
{
	/* Allocated first, so that one cgroup's reclaim does not hold up everybody's opens. */
	struct msgq_user *fresh = kzalloc(sizeof(*fresh), MSGQ_GFP);

	if (!fresh)
		return -ENOMEM;
	fresh->uid = current_uid();

	mutex_lock(&users_lock);
	account->user = lookup_user(fresh->uid);
	if (!account->user) {
		hash_add(users, &fresh->link, __kuid_val(fresh->uid));
		swap(account->user, fresh);
	}
	account->user->nr_accounts++;
	mutex_unlock(&users_lock);

	kfree(fresh);
	account->memcg = get_mem_cgroup_from_mm(current->mm);
	return 0;
}

void msgq_account_close(struct msgq_account *account)
{
	struct msgq_user *user = account->user;

	mem_cgroup_put(account->memcg);
	mutex_lock(&users_lock);
	if (!--user->nr_accounts) {
		WARN_ON_ONCE(atomic64_read(&user->bytes));
		hash_del(&user->link);
		kfree(user);
	}
	mutex_unlock(&users_lock);
}

static void uncharge(const struct msgq_account *account, size_t size)
{
	atomic64_sub(size, &account->user->bytes);
}

static bool charge(const struct msgq_account *account, size_t size)
{
	if (atomic64_add_return(size, &account->user->bytes) <= (s64)READ_ONCE(max_user_mb) << 20)
		return true;
	uncharge(account, size);
	return false;
}

/* The size has been charged to the user. */
static void *alloc_charged(const struct msgq_account *account, size_t size, bool exact)
{
	struct mem_cgroup *old = set_active_memcg(account->memcg);
	void *ptr = exact ? __vmalloc(size, MSGQ_VMALLOC_GFP) : kvmalloc(size, MSGQ_GFP);

	set_active_memcg(old);
	if (!ptr)
		uncharge(account, size);
	return ptr;
}

void *msgq_account_alloc(const struct msgq_account *account, size_t size)
{
	if (!charge(account, size))
		return ERR_PTR(-EDQUOT);
	return alloc_charged(account, size, false) ?: ERR_PTR(-ENOMEM);
}

void msgq_account_free(const struct msgq_account *account, void *ptr, size_t size)
{
	kvfree(ptr);
	uncharge(account, size);
}

struct page *msgq_account_alloc_page(const struct msgq_account *account)
{
	struct mem_cgroup *old;
	struct page *page;

	if (!charge(account, PAGE_SIZE))
		return ERR_PTR(-EDQUOT);
	old = set_active_memcg(account->memcg);
	page = alloc_page(MSGQ_GFP | __GFP_ZERO);
	set_active_memcg(old);
	if (page)
		return page;
	uncharge(account, PAGE_SIZE);
	return ERR_PTR(-ENOMEM);
}

void msgq_account_free_page(const struct msgq_account *account, struct page *page)
{
	put_page(page);
	uncharge(account, PAGE_SIZE);
}

static const struct msgq_account *account_of(struct msgq_memory *memory)
{
	return &container_of(memory, struct msgq_engine, queue.memory)->account;
}

void *msgq_env_alloc(struct msgq_memory *memory, size_t size)
{
	void *ptr = msgq_account_alloc(account_of(memory), size);

	if (!IS_ERR(ptr))
		atomic64_add(size, &memory->bytes);
	return ptr;
}

void *msgq_env_alloc_table(struct msgq_memory *memory, size_t size)
{
	const struct msgq_account *account = account_of(memory);
	void *ptr;

	atomic64_add(size, &account->user->bytes);
	/* kvmalloc() rounds up to a power of two or a huge page, past a message's budget. */
	ptr = alloc_charged(account, size, size > MSGQ_CHUNK_BYTES);
	if (ptr)
		atomic64_add(size, &memory->bytes);
	return ptr;
}

void msgq_env_free(struct msgq_memory *memory, void *ptr, size_t size)
{
	msgq_account_free(account_of(memory), ptr, size);
	atomic64_sub(size, &memory->bytes);
}
