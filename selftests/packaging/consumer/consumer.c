// SPDX-License-Identifier: GPL-2.0
/* Uses both libraries as their users would. Given an argument, it insists on the module. */
#include <msgq/uring.h>
#include <stdlib.h>

static void quit(void *looper)
{
	msgq_looper_quit(looper);
}

static void quit_if_sent(void *looper, int result, unsigned int flags)
{
	if (result)
		exit(1);
	quit(looper);
}

static int send_through_ring(struct msgq_handler *handler, struct msgq_uring **ring)
{
	struct msgq_uring_request request = { .complete = quit_if_sent,
					      .data = msgq_handler_looper(handler) };
	const struct msgq_msg msg = { .what = 1 };

	return msgq_uring_attach(handler, 0, ring) ||
	       msgq_uring_prep_send(&request, handler, &msg, 0) ||
	       msgq_uring_queue(*ring, &request, 1);
}

int main(int argc, char **argv)
{
	struct msgq_uring *ring = NULL;
	struct msgq_handler *handler;
	struct msgq_looper *looper;

	if (msgq_looper_prepare(NULL, &looper) || msgq_handler_create(looper, NULL, &handler))
		return 1;
	if (argc > 1 ? send_through_ring(handler, &ring) : msgq_post(handler, quit, looper))
		return 1;
	return msgq_looper_loop(looper) || msgq_uring_detach(ring) ||
	       msgq_handler_destroy(handler) || msgq_looper_destroy(looper);
}
