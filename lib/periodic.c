// SPDX-License-Identifier: MIT
/*
 * Periodic messages. The engine repeats them; what is left is to release one
 * exactly once, although it can be dropped while it runs.
 */
#include <stdlib.h>

#include "message.h"

#define DROPPED 1U
#define ONE_RUN (1U << 16)

struct periodic {
	struct msgq_keeper keeper;
	/* Runs ended, less those that the engine had handed out when it was dropped. */
	atomic_uint balance;
};

static void periodic_end(struct msgq_keeper *keeper, const struct msgqueue_msg *msg,
			 enum msgq_fate fate)
{
	struct periodic *periodic = container_of(keeper, struct periodic, keeper);
	unsigned int change = fate == MSGQ_DROPPED ? DROPPED - msg->runs * ONE_RUN : ONE_RUN;
	msgq_fn *release;

	if (atomic_fetch_add(&periodic->balance, change) + change != DROPPED)
		return;
	release = keeper->release;
	free(periodic);
	if (release)
		release(msgq_to_ptr(msg->data));
}

int msgq_send_periodic(struct msgq_handler *handler, const struct msgq_msg *msg, int64_t delay,
		       int64_t period)
{
	int err = period > 0 ? msgq_message_check(handler, msg) : -EINVAL;
	struct periodic *periodic;
	struct msgq_msg kept;

	if (err)
		return err;
	periodic = malloc(sizeof(*periodic));
	if (!periodic)
		return -ENOMEM;
	*periodic = (struct periodic){ .keeper = { periodic_end, msg->release, period } };

	kept = msgq_message_kept(*msg, &periodic->keeper);
	err = msgq_send_command(handler, &kept, delay, 0, period);
	if (err)
		free(periodic);
	return err;
}
