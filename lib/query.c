// SPDX-License-Identifier: MIT
/* Questions about a looper. */
#include "looper.h"

int msgq_looper_status(const struct msgq_looper *looper, struct msgqueue_status *status)
{
	struct msgqueue_dump dump = {};
	int err = msgq_looper_check(looper) ?:
					      msgq_looper_command(looper, MSGQUEUE_IOC_DUMP, &dump);

	*status = dump.status;
	return err;
}

static int is_in_state(const struct msgq_looper *looper, u32 state)
{
	struct msgqueue_status status;

	return msgq_looper_status(looper, &status) ?: !!(status.state & state);
}

int msgq_looper_is_idle(struct msgq_looper *looper)
{
	return is_in_state(looper, MSGQUEUE_STATE_IDLE);
}

/* The flag is set just before the command, so the engine has the last word. */
int msgq_looper_is_quitting(const struct msgq_looper *looper)
{
	return msgq_looper_check(looper) ?:
		       (looper->quitting ? is_in_state(looper, MSGQUEUE_STATE_QUITTING) : 0);
}

int msgq_looper_is_current(const struct msgq_looper *looper)
{
	return msgq_looper_check(looper) ?: msgq_self.looper == looper;
}

int msgq_looper_is_polling(const struct msgq_looper *looper)
{
	return msgq_looper_check(looper) ?:
		       READ_ONCE(looper->journal.at) == MSGQUEUE_AT_POLL && !looper->quitting;
}

int msgq_looper_pending(struct msgq_looper *looper)
{
	struct msgqueue_status status;

	return msgq_looper_status(looper, &status) ?: (int)(status.pending - status.barriers);
}

int64_t msgq_looper_next_due(struct msgq_looper *looper)
{
	struct msgqueue_status status;

	return msgq_looper_status(looper, &status) ?: status.next_due;
}

int msgq_looper_tid(const struct msgq_looper *looper)
{
	return msgq_looper_check(looper) ?: atomic_load(&looper->tid) ?: -ESRCH;
}

enum msgq_engine msgq_looper_engine(const struct msgq_looper *looper)
{
	return looper ? looper->backend.engine : MSGQ_ENGINE_AUTO;
}

int64_t msgq_looper_now(const struct msgq_looper *looper)
{
	return msgq_looper_check(looper) ?: msgq_looper_clock(looper);
}
