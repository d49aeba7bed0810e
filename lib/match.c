// SPDX-License-Identifier: MIT
/* Removing and finding messages by their fields. */
#include "drop.h"
#include "handler.h"

MSGQ_ASSERT_SAME(MSGQ_BY_WHAT, MSGQUEUE_BY_WHAT);
MSGQ_ASSERT_SAME(MSGQ_BY_CALLBACK, MSGQUEUE_BY_CALLBACK);
MSGQ_ASSERT_SAME(MSGQ_BY_DATA, MSGQUEUE_BY_DATA);
MSGQ_ASSERT_SAME(MSGQ_BY_TOKEN, MSGQUEUE_BY_TOKEN);

static int encode_match(struct msgqueue_match *match, const struct msgq_handler *handler,
			const struct msgq_msg *like, unsigned int by)
{
	int err = by && !like ? -EINVAL : msgq_handler_check(handler);

	if (err)
		return err;
	*match = (struct msgqueue_match){ .target = handler->id, .by = by };
	if (by) {
		match->what = like->what;
		match->callback = (uintptr_t)like->callback;
		match->data = msgq_to_u64(like->data);
		match->token = msgq_to_u64(like->token);
	}
	return 0;
}

int msgq_remove(struct msgq_handler *handler, const struct msgq_msg *like, unsigned int by)
{
	struct msgqueue_match match;

	return encode_match(&match, handler, like, by) ?:
		       msgq_drop_by_command(handler, MSGQUEUE_IOC_REMOVE, &match, &match.ticket);
}

int msgq_has(struct msgq_handler *handler, const struct msgq_msg *like, unsigned int by)
{
	struct msgqueue_match match;

	return encode_match(&match, handler, like, by) ?:
		       msgq_handler_command(handler, MSGQUEUE_IOC_HAS, &match);
}
