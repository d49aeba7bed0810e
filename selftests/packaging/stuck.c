// SPDX-License-Identifier: GPL-2.0
/* Prints its process id from a callback that never returns, for msgqctl to find. */
#include <msgq.h>
#include <unistd.h>

static void stay_stuck(void *unused)
{
	dprintf(STDOUT_FILENO, "%d\n", getpid());
	pause();
}

int main(void)
{
	struct msgq_handler *handler;
	struct msgq_looper *looper;

	return msgq_looper_prepare(NULL, &looper) || msgq_handler_create(looper, NULL, &handler) ||
	       msgq_post(handler, stay_stuck, NULL) || msgq_looper_loop(looper);
}
