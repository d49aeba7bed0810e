// SPDX-License-Identifier: MIT
#include <sys/mman.h>

#include "process.h"

struct msgq_process *msgq_process;
static int map_error;

static void map_page(void)
{
	void *page = mmap(NULL, sizeof(*msgq_process), PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	/* Unlike an atfork handler, this also covers _Fork() and clone(). */
	if (page == MAP_FAILED || madvise(page, sizeof(*msgq_process), MADV_WIPEONFORK))
		map_error = -errno;
	else
		msgq_process = page;
}

static void fill_page(void)
{
	static unsigned int last_generation;

	msgq_mutex_init(&msgq_process->waits_lock);
	msgq_list_init(&msgq_process->waits);
	msgq_process->generation = ++last_generation;
}

int msgq_process_init(void)
{
	static pthread_once_t mapped = PTHREAD_ONCE_INIT;

	_Static_assert(PTHREAD_ONCE_INIT == 0, "a wiped page must be ready to fill again");
	pthread_once(&mapped, map_page);
	return map_error ?: -pthread_once(&msgq_process->once, fill_page);
}
