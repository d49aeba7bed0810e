// SPDX-License-Identifier: MIT
/* Running a function on a looper's thread and waiting for it. */
#include "dispatch.h"
#include "wait.h"

enum task_state {
	TASK_PENDING,
	TASK_RAN,
	TASK_DROPPED
};

/* On the waiter's stack, and also the message's token. */
struct task {
	struct msgq_keeper keeper;
	atomic_uint state;

	struct msgq_frame frame;
	struct msgq_wait wait;
	struct msgq_handler *handler;
	struct msgq_msg msg;
	s64 deadline;
	int result;
};

static void task_end(struct msgq_keeper *keeper, const struct msgqueue_msg *msg,
		     enum msgq_fate fate)
{
	struct task *task = container_of(keeper, struct task, keeper);

	task->state = fate == MSGQ_RAN ? TASK_RAN : TASK_DROPPED;
	msgq_futex_wake(&task->state);
}

static bool task_ends_by(struct task *task, s64 deadline)
{
	while (task->state == TASK_PENDING) {
		if (!msgq_futex_wait(&task->state, TASK_PENDING, deadline))
			return false;
	}
	return true;
}

static int send_and_wait(struct task *task)
{
	const struct msgq_msg kept = msgq_message_kept(task->msg, &task->keeper);
	int err = msgq_send_checked(task->handler, &kept);

	if (err)
		return err;
	if (!task_ends_by(task, task->deadline) &&
	    msgq_remove(task->handler, &task->msg, MSGQ_BY_TOKEN) > 0)
		return -ETIMEDOUT;
	/* If it could not be withdrawn, another thread has it and will end it. */
	task_ends_by(task, MSGQ_FOREVER);
	return task->state == TASK_RAN ? 0 : -ECANCELED;
}

static void run_task(struct msgq_frame *frame)
{
	struct task *task = container_of(frame, struct task, frame);

	task->result = send_and_wait(task);
}

static void finish_task(struct msgq_frame *frame)
{
	struct task *task = container_of(frame, struct task, frame);

	msgq_wait_end(&task->wait);
	msgq_handler_unref(task->handler);
}

int msgq_run_sync(struct msgq_handler *handler, msgq_fn *callback, void *data, int64_t timeout)
{
	struct task task = {
		.keeper.end = task_end,
		.frame.finish = finish_task,
		.wait = { .word = &task.state, .seen = TASK_PENDING },
		.msg = { .callback = callback, .data = data },
	};
	int err = callback && timeout > 0 ? msgq_handler_check(handler) : -EINVAL;

	if (err)
		return err;
	if (msgq_self.looper == handler->looper)
		return msgq_dispatch_inline(handler, &task.msg);

	/* Before the send, so that a refusal means that the task never runs. */
	task.wait.looper = handler->looper;
	err = msgq_wait_begin(&task.wait);
	if (err)
		return err;
	/* The task may destroy the handler before a timeout tries to withdraw it. */
	task.handler = msgq_handler_ref(handler);
	task.msg.token = &task;
	task.deadline = msgq_deadline(timeout);
	msgq_frame_run(&task.frame, run_task);
	return task.result;
}
