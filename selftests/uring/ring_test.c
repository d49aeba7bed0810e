// SPDX-License-Identifier: GPL-2.0
/* Requests, completions and the life of a ring, on either engine. */
#include "ring_fixture.h"

#include <poll.h>
#include <sys/syscall.h>

/* For callbacks, whose data is their text. */
static FIXTURE_DATA(ring) * fixture;

static struct msgq_uring_request with_callback(struct msgq_uring_request request,
					       msgq_uring_fn *complete)
{
	request.complete = complete;
	return request;
}

static struct msgq_uring_request multishot_poll(const char *text, int fd)
{
	struct msgq_uring_request request = noted(text);

	io_uring_prep_poll_multishot(&request.sqe, fd, POLLIN);
	return request;
}

static void detach(FIXTURE_DATA(ring) * self)
{
	CHECK_EQ(0, msgq_uring_detach(self->ring));
	self->ring = NULL;
}

TEST_F(ring, a_read_completes_when_there_is_data)
{
	QUEUE(self->ring, noted_read("r", self));
	ASSERT_STREQ("", drain(self->looper));
	feed(self);
	ASSERT_STREQ("r=1 ~r", run_until(2));
	ASSERT_EQ('x', self->byte);
}

static void queue_write(void *data)
{
	FIXTURE_DATA(ring) *self = data;
	struct msgq_uring_request request = {};

	io_uring_prep_write(&request.sqe, self->pipe[1], "x", 1, 0);
	QUEUE(self->ring, request);
	CHECK(!is_readable(self->pipe[0], 0));
}

TEST_F(ring, what_a_message_queues_is_submitted_before_the_looper_returns)
{
	ASSERT_EQ(0, msgq_post(self->handler, queue_write, self));
	take_turn();
	ASSERT_TRUE(is_readable(self->pipe[0], HANG_GUARD));
}

TEST_F(ring, submit_does_not_wait_for_the_looper)
{
	queue_write(self);
	ASSERT_EQ(0, msgq_uring_submit(self->ring));
	ASSERT_TRUE(is_readable(self->pipe[0], HANG_GUARD));
}

TEST_F(ring, queueing_outside_a_callback_wakes_a_host_loop_once)
{
	int fd = msgq_looper_fd(self->looper);

	drain(self->looper);
	ASSERT_FALSE(is_readable(fd, 0));
	QUEUE(self->ring, noted_read("r", self));
	ASSERT_TRUE(is_readable(fd, 0));
	ASSERT_STREQ("", drain(self->looper));
	ASSERT_FALSE(is_readable(fd, 0));
}

static void queue_from_flush(void *data)
{
	QUEUE(fixture->ring, noted("n"));
	CHECK_EQ(1, msgq_flush_remove(fixture->handler, queue_from_flush, NULL));
}

TEST_F(ring, a_later_flush_callback_may_queue)
{
	fixture = self;
	drain(self->looper);
	ASSERT_EQ(0, msgq_flush_add(self->handler, queue_from_flush, NULL));
	ASSERT_STREQ("n=0 ~n", run_until(2));
}

TEST_F(ring, completions_pass_a_barrier)
{
	post_barrier(self->handler);
	send_now(self->handler, 1);
	QUEUE(self->ring, noted("n"));
	ASSERT_STREQ("n=0 ~n", run_until(2));
}

static int completed;

static void count_in_order(void *number, int result, unsigned int flags)
{
	CHECK_EQ(0, result);
	CHECK_EQ(completed++, (intptr_t)number);
}

TEST_F(ring, both_queues_may_overflow)
{
	const int count = 250 * RING_ENTRIES;

	for (intptr_t i = 0; i < count; i++) {
		struct msgq_uring_request request = { .complete = count_in_order,
						      .data = (void *)i };

		io_uring_prep_nop(&request.sqe);
		QUEUE(self->ring, request);
	}
	ASSERT_EQ(0, msgq_uring_submit(self->ring));
	ASSERT_TRUE(io_uring_cq_has_overflow(msgq_uring_raw(self->ring)));
	send_now(self->handler, 1);
	ASSERT_STREQ("1", run_until(1));
	ASSERT_LT(completed, count);
	while (completed < count)
		take_turn();
}

TEST_F(ring, a_chain_is_not_cut_at_the_end_of_the_submission_queue)
{
	QUEUE(self->ring, noted("a"), noted("b"), noted("c"));
	QUEUE(self->ring, linked(noted_read("r", self)), noted("d"));
	ASSERT_STREQ("a=0 ~a b=0 ~b c=0 ~c", run_until(6));
	ASSERT_STREQ("", drain(self->looper));
	feed(self);
	ASSERT_STREQ("r=1 ~r d=0 ~d", run_until(4));
}

TEST_F(ring, a_malformed_request_fails_alone)
{
	struct msgq_uring_request bad = noted("bad");

	bad.sqe.opcode = UINT8_MAX;
	QUEUE(self->ring, bad, noted("n"));
	ASSERT_STREQ("bad=EINVAL ~bad n=0 ~n", run_until(4));
}

TEST_F(ring, a_refused_submission_completes_with_the_error)
{
	fail_syscall(SYS_io_uring_enter, ENOMEM);
	QUEUE(self->ring, linked(noted("a")), noted("b"), noted("c"));
	ASSERT_STREQ("a=ENOMEM ~a b=ECANCELED ~b c=ENOMEM ~c", run_until(6));
	ASSERT_EQ(0, msgq_looper_poll_once(self->looper, 0));
}

TEST_F(ring, cancel_ends_only_the_requests_with_that_data)
{
	const char *text = "r";

	QUEUE(self->ring, noted_read(text, self), noted_read("other", self));
	ASSERT_EQ(1, msgq_uring_cancel(self->ring, text));
	ASSERT_STREQ("r=ECANCELED ~r", run_until(2));
	ASSERT_EQ(0, msgq_uring_cancel(self->ring, text));
	feed(self);
	ASSERT_STREQ("other=1 ~other", run_until(2));
}

TEST_F(ring, a_multishot_request_is_released_after_its_last_completion)
{
	const char *text = "p";

	QUEUE(self->ring, multishot_poll(text, self->pipe[0]));
	for (int i = 0; i < 3; i++) {
		feed(self);
		CHECK(!strcmp("p=1+", run_until(1)));
		CHECK_EQ(1, read(self->pipe[0], &self->byte, 1));
	}
	ASSERT_EQ(1, msgq_uring_cancel(self->ring, text));
	ASSERT_STREQ("p=ECANCELED ~p", run_until(2));
}

static void cancel_and_loop(void *text, int result, unsigned int flags)
{
	note_result(text, result, flags);
	if (!(flags & IORING_CQE_F_MORE))
		return;
	CHECK_EQ(1, msgq_uring_cancel(fixture->ring, text));
	while (msgq_uring_cancel(fixture->ring, text))
		take_turn();
	note("back");
}

TEST_F(ring, a_release_waits_for_the_outer_of_nested_completions)
{
	fixture = self;
	feed(self);
	QUEUE(self->ring, with_callback(multishot_poll("p", self->pipe[0]), cancel_and_loop));
	ASSERT_STREQ("p=1+ p=ECANCELED back ~p", run_until(4));
}

static void queue_again(void *text, int result, unsigned int flags)
{
	QUEUE(fixture->ring, (struct msgq_uring_request){ .complete = queue_again });
	completed++;
}

TEST_F(ring, endless_completions_starve_no_message)
{
	fixture = self;
	queue_again(NULL, 0, 0);
	while (completed < 10)
		take_turn();
	send_now(self->handler, 1);
	ASSERT_STREQ("1", run_until(1));
}

TEST_F(ring, detach_releases_everything_and_completes_nothing)
{
	int fds = count_fds();

	QUEUE(self->ring, noted("done"), noted_read("waiting", self));
	ASSERT_EQ(0, msgq_uring_submit(self->ring));
	QUEUE(self->ring, noted("queued"));
	detach(self);
	ASSERT_STREQ("~queued ~done ~waiting", take_log());
	ASSERT_EQ(fds - 1, count_fds());

	feed(self);
	ASSERT_STREQ("", drain(self->looper));
	ASSERT_TRUE(is_readable(self->pipe[0], 0));
	ASSERT_EQ(0, self->byte);
}

TEST_F(ring, detach_ends_every_kind_of_wait)
{
	struct __kernel_timespec hour = { .tv_sec = 3600 };
	struct msgq_uring_request hard = noted_read("x", self), timeout = noted("x");
	struct msgq_uring_request threaded = hard;

	hard.sqe.flags |= IOSQE_IO_HARDLINK;
	threaded.sqe.flags |= IOSQE_ASYNC;
	io_uring_prep_timeout(&timeout.sqe, &hour, 0, 0);
	QUEUE(self->ring, hard, hard, timeout, threaded, multishot_poll("x", self->pipe[0]));
	ASSERT_STREQ("", drain(self->looper));
	detach(self);
	ASSERT_STREQ("~x ~x ~x ~x ~x", take_log());
}

static void detach_inside(void *text, int result, unsigned int flags)
{
	detach(fixture);
	note("detached");
}

TEST_F(ring, a_completion_may_detach)
{
	fixture = self;
	QUEUE(self->ring, with_callback(multishot_poll("p", ready_fd()), detach_inside),
	      noted_read("r", self));
	ASSERT_STREQ("~r detached ~p", run_until(3));
}

static void destroy_inside(void *text, int result, unsigned int flags)
{
	CHECK_EQ(0, msgq_handler_destroy(fixture->handler));
	fixture->handler = NULL;
}

TEST_F(ring, nothing_completes_once_a_completion_has_destroyed_the_handler)
{
	fixture = self;
	QUEUE(self->ring, with_callback(noted("a"), destroy_inside), noted("b"));
	ASSERT_STREQ("~a", run_until(1));
	ASSERT_STREQ("", drain(self->looper));
	ASSERT_EQ(-ESHUTDOWN, TRY_QUEUE(self->ring, noted("c")));
	ASSERT_EQ(-ESHUTDOWN, msgq_uring_cancel(self->ring, NULL));
	detach(self);
	ASSERT_STREQ("~b", take_log());
}

TEST_F(ring, a_quit_refuses_new_requests)
{
	QUEUE(self->ring, noted_read("r", self));
	ASSERT_STREQ("", finish(self->looper));
	ASSERT_EQ(-ESHUTDOWN, TRY_QUEUE(self->ring, noted("n")));
	detach(self);
	ASSERT_STREQ("~r", take_log());
}

/* The fixture's pipe with a ring on another thread, which its handler's release detaches. */
static struct msgq_uring *remote_ring;

static void detach_remote(void *context)
{
	CHECK_EQ(0, msgq_uring_detach(remote_ring));
	remote_ring = NULL;
}

static void queue_remote(void *request)
{
	CHECK_EQ(0, msgq_uring_queue(remote_ring, request, 1));
	CHECK_EQ(0, msgq_uring_submit(remote_ring));
}

static struct msgq_handler *start_remote(struct msgq_uring_request request)
{
	const struct msgq_handler_opts opts = MSGQ_HANDLER_OPTS(.release = detach_remote);
	struct msgq_handler *handler = create_handler(start_looper(NULL), &opts);

	CHECK_EQ(0, msgq_uring_attach(handler, 0, &remote_ring));
	CHECK_EQ(0, msgq_run_sync(handler, queue_remote, &request, HANG_GUARD));
	return handler;
}

TEST_F(ring, another_thread_may_only_detach_and_only_after_destroy)
{
	struct msgq_handler *handler = start_remote(noted_read("r", self));
	struct msgq_looper *looper = msgq_handler_looper(handler);

	ASSERT_EQ(-EPERM, TRY_QUEUE(remote_ring, noted("n")));
	ASSERT_EQ(-EPERM, msgq_uring_submit(remote_ring));
	ASSERT_EQ(-EPERM, msgq_uring_cancel(remote_ring, NULL));
	ASSERT_EQ(-EPERM, msgq_uring_detach(remote_ring));
	ASSERT_EQ(0, msgq_handler_destroy(handler));
	ASSERT_STREQ("~r", take_log());
	ASSERT_EQ(0, msgq_looper_destroy(looper));
}

TEST_F(ring, a_ring_may_outlive_its_thread)
{
	struct msgq_handler *handler = start_remote(noted_read("r", self));

	ASSERT_EQ(0, msgq_looper_destroy(msgq_handler_looper(handler)));
	ASSERT_EQ(0, msgq_handler_destroy(handler));
	ASSERT_STREQ("~r", take_log());
}

static void exit_inside(void *text, int result, unsigned int flags)
{
	pthread_exit(NULL);
}

TEST_F(ring, a_completion_may_end_its_thread)
{
	int fds = count_fds();
	struct msgq_handler *handler = start_remote(with_callback(noted("n"), exit_inside));

	ASSERT_STREQ("~n", await_log(1));
	ASSERT_EQ(0, msgq_looper_destroy(msgq_handler_looper(handler)));
	ASSERT_EQ(0, msgq_handler_destroy(handler));
	ASSERT_EQ(fds, count_fds());
}

TEST_F(ring, a_forked_child_leaves_the_ring_alone)
{
	int status;

	QUEUE(self->ring, noted_read("r", self));
	drain(self->looper);
	if (!fork()) {
		CHECK_EQ(-ECHILD, TRY_QUEUE(self->ring, noted("n")));
		CHECK_EQ(-ECHILD, msgq_uring_detach(self->ring));
		_Exit(0);
	}
	ASSERT_LT(0, wait(&status));
	ASSERT_EQ(0, status);
	feed(self);
	ASSERT_STREQ("r=1 ~r", run_until(2));
}

TEST_F(ring, registered_files_work)
{
	struct msgq_uring_request request = noted_read("r", self);

	ASSERT_EQ(0, io_uring_register_files(msgq_uring_raw(self->ring), self->pipe, 1));
	request.sqe.fd = 0;
	request.sqe.flags |= IOSQE_FIXED_FILE;
	feed(self);
	QUEUE(self->ring, request);
	ASSERT_STREQ("r=1 ~r", run_until(2));
}

TEST_F(ring, bad_requests_queue_nothing)
{
	struct msgq_uring_request n = noted("n"), link = linked(n), silent = n;

	silent.sqe.flags |= IOSQE_CQE_SKIP_SUCCESS;
	ASSERT_EQ(-EINVAL, TRY_QUEUE(NULL, n));
	ASSERT_EQ(-EINVAL, msgq_uring_queue(self->ring, NULL, 1));
	ASSERT_EQ(-EINVAL, msgq_uring_queue(self->ring, &n, 0));
	ASSERT_EQ(-EINVAL, TRY_QUEUE(self->ring, n, silent));
	ASSERT_EQ(-EINVAL, TRY_QUEUE(self->ring, n, link));
	ASSERT_EQ(-E2BIG, TRY_QUEUE(self->ring, link, link, link, link, n));
	ASSERT_STREQ("", drain(self->looper));
	QUEUE(self->ring, link, link, link, n);
	ASSERT_STREQ("n=0 ~n n=0 ~n n=0 ~n n=0 ~n", run_until(8));
}

TEST_F(ring, a_failed_attach_says_why_and_leaves_nothing)
{
	struct msgq_uring *ring = NULL;
	int fds = count_fds();

	ASSERT_EQ(-EINVAL, msgq_uring_attach(NULL, 0, &ring));
	ASSERT_EQ(-EINVAL, msgq_uring_attach(self->handler, 0, NULL));
	ASSERT_EQ(-EINVAL, msgq_uring_attach(self->handler, 32769, &ring));
	ASSERT_EQ(0, msgq_looper_quit(self->looper));
	ASSERT_EQ(-ESHUTDOWN, msgq_uring_attach(self->handler, 0, &ring));
	ASSERT_EQ(fds, count_fds());
	ASSERT_EQ(NULL, ring);
}

TEST_F(ring, attach_fails_where_io_uring_is_old_or_forbidden)
{
	struct msgq_uring *ring;

	fail_syscall(SYS_io_uring_register, EINVAL);
	ASSERT_EQ(-ENOSYS, msgq_uring_attach(self->handler, 0, &ring));
	fail_syscall(SYS_io_uring_setup, EPERM);
	ASSERT_EQ(-EPERM, msgq_uring_attach(self->handler, 0, &ring));
}

TEST_F(ring, the_embedded_engine_takes_no_device_send)
{
	const struct msgq_looper_opts opts = MSGQ_LOOPER_OPTS(.engine = MSGQ_ENGINE_EMBEDDED);
	struct msgq_uring_request request = {};
	struct msgq_handler *handler;
	struct msgq_looper *looper;

	ASSERT_EQ(0, msgq_looper_start(&opts, &looper));
	handler = create_handler(looper, NULL);
	ASSERT_EQ(-EOPNOTSUPP, msgq_uring_prep_send(&request, handler, MSG(.what = 1), 0));
	ASSERT_EQ(0, msgq_handler_destroy(handler));
	ASSERT_EQ(0, msgq_looper_destroy(looper));
}

TEST_HARNESS_MAIN
