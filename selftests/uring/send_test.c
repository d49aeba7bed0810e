// SPDX-License-Identifier: GPL-2.0
/* Sends as IORING_OP_URING_CMD, on the kernel engine. */
#include "ring_fixture.h"

#include <linux/msgqueue.h>

static struct msgq_uring_request quiet_send(struct msgq_handler *to, const struct msgq_msg *msg)
{
	struct msgq_uring_request request = {};

	CHECK_EQ(0, msgq_uring_prep_send(&request, to, msg, 0));
	return request;
}

/* The message's dispatch notes "m", and its release "~m". The request notes "s=result". */
static struct msgq_uring_request owned_send(struct msgq_handler *to, int64_t delay)
{
	const struct msgq_msg msg = { .callback = note_text, .data = "m", .release = note_release };
	struct msgq_uring_request request = { .complete = note_result, .data = "s" };

	CHECK_EQ(0, msgq_uring_prep_send(&request, to, &msg, delay));
	return request;
}

static struct msgq_uring_request port_send(int port, const char *byte)
{
	const struct msgq_letter letter = { .what = 1,
					    .arg1 = 2,
					    .arg2 = 3,
					    .size = 1,
					    .bytes = byte };
	struct msgq_uring_request request = { .complete = note_result, .data = "p" };

	CHECK_EQ(0, msgq_uring_prep_port_send(&request, port, &letter));
	return request;
}

static void note_letter(void *context, const struct msgq_msg *msg)
{
	const struct msgq_parcel *parcel = msg->data;

	CHECK_EQ(getpid(), parcel->pid);
	note("%d,%d,%d,%.*s", msg->what, msg->arg1, msg->arg2, (int)parcel->size,
	     (const char *)msgq_parcel_bytes(parcel));
}

/* A receiver that a barrier holds back, so that its messages follow the completions. */
struct inbox {
	struct msgq_handler *handler;
	int64_t barrier;
	int port;
};

static struct inbox open_inbox(uint32_t quota)
{
	const struct msgq_handler_opts opts = MSGQ_HANDLER_OPTS(.handle = note_letter);
	const struct msgq_port_opts port_opts = MSGQ_PORT_OPTS(.max_messages = quota);
	struct inbox inbox = { .handler = create_handler(NULL, &opts) };

	inbox.barrier = post_barrier(inbox.handler);
	inbox.port = msgq_port_open(inbox.handler, &port_opts);
	CHECK(inbox.port >= 0);
	return inbox;
}

static const char *close_inbox(const struct inbox *inbox)
{
	const char *log;

	CHECK_EQ(0, msgq_barrier_remove(inbox->handler, inbox->barrier));
	log = drain(msgq_looper_current());
	CHECK_EQ(0, msgq_handler_destroy(inbox->handler));
	close(inbox->port);
	return log;
}

TEST_F(ring, one_submission_wakes_many_loopers)
{
	struct msgq_uring_request requests[RING_ENTRIES];
	struct msgq_handler *handlers[RING_ENTRIES];

	for (int i = 0; i < RING_ENTRIES; i++) {
		handlers[i] = create_handler(start_looper(NULL), NULL);
		await_asleep(msgq_handler_looper(handlers[i]));
		requests[i] = quiet_send(handlers[i], MSG(.what = 7));
	}
	ASSERT_EQ(0, msgq_uring_queue(self->ring, requests, RING_ENTRIES));
	ASSERT_EQ(0, msgq_uring_submit(self->ring));
	ASSERT_STREQ("7 7 7 7", await_log(RING_ENTRIES));
	for (int i = 0; i < RING_ENTRIES; i++) {
		CHECK_EQ(0, msgq_looper_destroy(msgq_handler_looper(handlers[i])));
		CHECK_EQ(0, msgq_handler_destroy(handlers[i]));
	}
}

TEST_F(ring, a_send_takes_its_place_among_local_ones)
{
	send_now(self->handler, 1);
	QUEUE(self->ring, quiet_send(self->handler, MSG(.what = 2)));
	ASSERT_EQ(0, msgq_uring_submit(self->ring));
	send_now(self->handler, 3);
	ASSERT_STREQ("1 2 3", run_until(3));
}

TEST_F(ring, an_accepted_message_is_released_by_its_target)
{
	QUEUE(self->ring, owned_send(self->handler, HOUR));
	ASSERT_STREQ("s=0", run_until(1));
	ASSERT_EQ(1, msgq_remove(self->handler, NULL, 0));
	ASSERT_STREQ("~m", take_log());
}

TEST_F(ring, a_send_waits_for_a_linked_read)
{
	const struct inbox inbox = open_inbox(0);

	QUEUE(self->ring, linked(noted_read("r", self)), linked(owned_send(self->handler, 0)),
	      port_send(inbox.port, &self->byte));
	ASSERT_STREQ("", drain(self->looper));
	ASSERT_EQ(0, msgq_looper_pending(self->looper));
	feed(self);
	ASSERT_STREQ("r=1 ~r s=0 p=0", run_until(4));
	ASSERT_STREQ("m ~m 1,2,3,x", close_inbox(&inbox));
}

TEST_F(ring, a_linked_send_survives_the_reuse_of_its_slot)
{
	struct msgq_uring_request read = linked(noted_read("r", self));

	read.complete = NULL;
	read.release = NULL;
	QUEUE(self->ring, read, quiet_send(self->handler, MSG(.what = 1)));
	for (int i = 0; i < RING_ENTRIES; i++)
		QUEUE(self->ring, quiet_send(self->handler, MSG(.what = 2)));
	ASSERT_STREQ("2 2 2 2", run_until(RING_ENTRIES));
	feed(self);
	ASSERT_STREQ("1", run_until(1));
}

TEST_F(ring, a_port_send_does_not_break_its_chain)
{
	const struct inbox inbox = open_inbox(0);

	QUEUE(self->ring, linked(port_send(inbox.port, "a")), linked(port_send(inbox.port, "b")),
	      noted("n"));
	ASSERT_STREQ("p=0 p=0 n=0 ~n", run_until(4));
	ASSERT_STREQ("1,2,3,a 1,2,3,b", close_inbox(&inbox));
}

TEST_F(ring, a_full_port_fails_at_once_and_breaks_its_chain)
{
	const struct inbox inbox = open_inbox(1);

	QUEUE(self->ring, port_send(inbox.port, "a"), linked(port_send(inbox.port, "b")),
	      noted("n"));
	ASSERT_STREQ("p=0 p=ENOBUFS n=ECANCELED ~n", run_until(4));
	ASSERT_STREQ("1,2,3,a", close_inbox(&inbox));
}

TEST_F(ring, a_receiver_that_has_gone_fails_both_kinds_of_send)
{
	const struct inbox inbox = open_inbox(0);

	QUEUE(self->ring, owned_send(inbox.handler, 0), port_send(inbox.port, "a"));
	ASSERT_EQ(0, msgq_handler_destroy(inbox.handler));
	ASSERT_STREQ("s=ESHUTDOWN ~m p=EPIPE", run_until(3));
}

TEST_F(ring, a_send_that_is_cancelled_or_dropped_releases_its_message)
{
	const char *text = "r";

	QUEUE(self->ring, linked(noted_read(text, self)), owned_send(self->handler, 0));
	ASSERT_EQ(1, msgq_uring_cancel(self->ring, text));
	ASSERT_STREQ("r=ECANCELED ~r s=ECANCELED ~m", run_until(4));

	QUEUE(self->ring, owned_send(self->handler, HOUR));
	ASSERT_EQ(0, msgq_uring_submit(self->ring));
	QUEUE(self->ring, owned_send(self->handler, HOUR));
	ASSERT_EQ(0, msgq_uring_detach(self->ring));
	self->ring = NULL;
	ASSERT_STREQ("~m", take_log());
	ASSERT_EQ(1, msgq_looper_pending(self->looper));
}

TEST_F(ring, a_send_may_be_prepared_again_as_something_else)
{
	struct msgq_uring_request request = owned_send(self->handler, 0);

	io_uring_prep_read(&request.sqe, -1, &self->byte, 1, 0);
	QUEUE(self->ring, request);
	ASSERT_STREQ("s=EBADF", run_until(1));
}

TEST_F(ring, bad_sends_are_refused)
{
	const struct msgq_letter letter = {};
	struct msgq_uring_request request;

	ASSERT_EQ(-EINVAL, msgq_uring_prep_send(NULL, self->handler, MSG(), 0));
	ASSERT_EQ(-EINVAL, msgq_uring_prep_send(&request, NULL, MSG(), 0));
	ASSERT_EQ(-EINVAL, msgq_uring_prep_send(&request, self->handler, NULL, 0));
	ASSERT_EQ(-EINVAL,
		  msgq_uring_prep_send(&request, self->handler, MSG(.flags = MSGQ_REPLACE), 0));
	ASSERT_EQ(-EINVAL, msgq_uring_prep_port_send(NULL, 0, &letter));
	ASSERT_EQ(-EINVAL, msgq_uring_prep_port_send(&request, 0, NULL));
	ASSERT_EQ(-EBADF, msgq_uring_prep_port_send(&request, -1, &letter));
	QUEUE(self->ring, port_send(self->pipe[1], "a"));
	ASSERT_STREQ("p=EOPNOTSUPP", run_until(1));
}

/* The command as a program without this library would write it. */
static struct msgq_uring_request command(int fd, unsigned int op, const void *arg, int reserved)
{
	const struct msgqueue_uring_cmd area = { .arg = (uintptr_t)arg, .reserved = reserved };
	struct msgq_uring_request request = { .complete = note_result, .data = "c" };

	io_uring_prep_rw(IORING_OP_URING_CMD, &request.sqe, fd, NULL, 0, 0);
	request.sqe.cmd_op = op;
	memcpy((char *)&request.sqe + offsetof(struct io_uring_sqe, cmd), &area, sizeof(area));
	return request;
}

TEST_F(ring, the_device_checks_a_command)
{
	struct msgqueue_enqueue arg;
	int fd = msgq_raw_enqueue(self->handler, MSG(.what = 1), HOUR, &arg);

	QUEUE(self->ring, command(fd, MSGQUEUE_IOC_QUIT, &arg, 0),
	      command(fd, MSGQUEUE_IOC_ENQUEUE, &arg, 1),
	      command(fd, MSGQUEUE_IOC_ENQUEUE, (void *)8, 0),
	      command(fd, MSGQUEUE_IOC_ENQUEUE, &arg, 0));
	ASSERT_STREQ("c=ENOTTY c=EINVAL c=EFAULT c=0", run_until(4));
	ASSERT_EQ(1, msgq_looper_pending(self->looper));
}

TEST_F(ring, a_count_is_reported_and_does_not_break_a_chain)
{
	const struct inbox inbox = open_inbox(0);
	const struct msgqueue_letter letters[2] = { { .what = 1 }, { .what = 2 } };
	const struct msgqueue_port_send send = { .letters = (uintptr_t)letters, .count = 2 };
	struct msgqueue_enqueue replace;
	int fd = msgq_raw_enqueue(self->handler, MSG(.what = 1), HOUR, &replace);

	send_after(self->handler, 1, HOUR);
	replace.msg.flags |= MSGQUEUE_MSG_REPLACE;
	QUEUE(self->ring, linked(command(inbox.port, MSGQUEUE_IOC_PORT_SEND, &send, 0)),
	      linked(command(fd, MSGQUEUE_IOC_ENQUEUE, &replace, 0)), noted("n"));
	ASSERT_STREQ("c=2 c=1 n=0 ~n", run_until(4));
	ASSERT_STREQ("1,0,0, 2,0,0,", close_inbox(&inbox));
}

TEST_HARNESS_MAIN
