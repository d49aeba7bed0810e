// SPDX-License-Identifier: GPL-2.0
/* A port's quota, and what each side learns when the other goes away. */
#include <signal.h>
#include <sys/epoll.h>
#include <sys/pidfd.h>
#include <sys/prctl.h>

#include "port_fixture.h"

/* A child that is asleep in a send, which must end with @result. */
static pid_t block_sender(struct __test_metadata *_metadata, int port, uint32_t size, int result)
{
	pid_t pid;

	in_child(pid) {
		ASSERT_EQ(result, port_send_pattern(port, 'z', size));
	}
	ASSERT_TRUE(EVENTUALLY(guest_is_asleep(pid)));
	return pid;
}

TEST_F(port, quota_gives_eagain_and_pollout)
{
	int port = RECEIVER_PORT(&self->in, .max_messages = 2, .flags = MSGQ_PORT_NONBLOCK);
	struct epoll_event event = { .events = EPOLLOUT };
	int epoll = epoll_create1(0);

	ASSERT_EQ(0, port_send_pattern(port, 'a', 1));
	ASSERT_EQ(POLLOUT, raw_poll(port, POLLOUT, 0));
	ASSERT_EQ(0, port_send_pattern(port, 'b', 1));
	ASSERT_EQ(-EAGAIN, port_send_pattern(port, 'x', 0));
	ASSERT_EQ(-EAGAIN, or_errno(write(port, "x", 1)));
	ASSERT_EQ(0, epoll_ctl(epoll, EPOLL_CTL_ADD, port, &event));
	ASSERT_EQ(0, epoll_wait(epoll, &event, 1, 0));

	/* The quota is this port's alone. */
	ASSERT_EQ(0, port_send_pattern(RECEIVER_PORT(&self->in), 'c', 1));
	ASSERT_EQ(0, msgq_send(self->in.handler, &(struct msgq_msg){ .what = 'd' }));
	ASSERT_RECEIVED("abcd");
	ASSERT_EQ(1, epoll_wait(epoll, &event, 1, 0));
	ASSERT_EQ(0, port_send_pattern(port, 'e', 1));
}

static void refill(struct receiver *in, const struct msgq_msg *msg)
{
	if (msg->what < 'e')
		in->damaged += !!port_send_pattern(*(const int *)msg->token, msg->what + 4, 1);
}

TEST_F(port, running_message_has_returned_its_quota)
{
	int port = RECEIVER_PORT(&self->in, .max_messages = 4, .flags = MSGQ_PORT_NONBLOCK,
				 .token = &port);

	self->in.hook = refill;
	for (int what = 'a'; what < 'e'; what++) {
		ASSERT_EQ(0, port_send_pattern(port, what, 1));
	}
	ASSERT_RECEIVED("abcdefgh");
}

TEST_F(port, senders_block_at_the_byte_quota)
{
	int port = RECEIVER_PORT(&self->in, .max_bytes = 100);
	pid_t senders[3];

	ASSERT_EQ(-EMSGSIZE, port_send_pattern(port, 'x', 101));
	ASSERT_EQ(0, port_send_pattern(port, 'a', 60));
	for (size_t i = 0; i < ARRAY_SIZE(senders); i++)
		senders[i] = block_sender(_metadata, port, 60, 0);
	ASSERT_EQ(1, msgq_looper_pending(self->in.looper));
	ASSERT_ARRIVES(count, 4);
	ASSERT_RECEIVED("azzz");
	for (size_t i = 0; i < ARRAY_SIZE(senders); i++) {
		ASSERT_EQ(0, guest_wait(senders[i]));
	}
}

TEST_F(port, removal_returns_the_quota)
{
	int port = RECEIVER_PORT(&self->in, .max_messages = 2, .max_bytes = 100, .token = self);
	const struct msgq_msg like = { .token = self };
	pid_t pid;

	ASSERT_EQ(0, port_send_pattern(port, 'x', 50));
	ASSERT_EQ(0, port_send_pattern(port, 'y', 50));
	pid = block_sender(_metadata, port, 100, 0);
	ASSERT_EQ(2, msgq_remove(self->in.handler, &like, MSGQ_BY_TOKEN));
	ASSERT_EQ(0, guest_wait(pid));
	ASSERT_RECEIVED("z");
}

TEST_F(port, blocked_sender_can_be_killed)
{
	int port = RECEIVER_PORT(&self->in, .max_messages = 1);

	ASSERT_EQ(0, port_send_pattern(port, 'a', 1));
	ASSERT_EQ(SIGKILL, guest_kill(block_sender(_metadata, port, 1, 0)));
	ASSERT_RECEIVED("a");
	ASSERT_EQ(POLLOUT, raw_poll(port, POLLOUT, 0));
}

TEST_F(port, hangup_waits_for_the_last_holder)
{
	int port = RECEIVER_PORT(&self->in);
	pid_t holder;

	in_child(holder) {
		ASSERT_EQ(0, port_send_pattern(port, 'a', 1));
		guest_pause();
	}
	ASSERT_TRUE(guest_paused(holder));
	close(port);
	ASSERT_RECEIVED("a");
	ASSERT_EQ(SIGKILL, guest_kill(holder));
	ASSERT_RECEIVED("ah");
}

ROOT_FIXTURE(full_queue)

TEST_F(full_queue, blocks_a_sender_until_a_local_message_has_run)
{
	struct msgq_looper_opts opts = MSGQ_LOOPER_OPTS(.max_pending = 2);
	struct msgq_handler *handler;
	struct msgq_looper *looper;
	pid_t pid;
	int port;

	ASSERT_EQ(0, msgq_looper_prepare(&opts, &looper));
	ASSERT_EQ(0, msgq_handler_create(looper, NULL, &handler));
	port = msgq_port_open(handler, NULL);
	ASSERT_EQ(0, msgq_post(handler, free, NULL));
	ASSERT_EQ(-ENOBUFS, msgq_port_open(handler, NULL));
	pid = block_sender(_metadata, port, 1, 0);
	ASSERT_EQ(MSGQ_POLL_RAN, msgq_looper_poll_once(looper, 0));
	ASSERT_EQ(0, guest_wait(pid));
}

enum ending {
	DESTROY_HANDLER,
	DESTROY_LOOPER,
	QUIT,
	QUIT_SAFELY,
	EXIT,
	EXEC,
	KILL
};

FIXTURE(gone){};

FIXTURE_VARIANT(gone)
{
	enum ending ending;
};

FIXTURE_VARIANT_ADD(gone, destroy_handler){ DESTROY_HANDLER };
FIXTURE_VARIANT_ADD(gone, destroy_looper){ DESTROY_LOOPER };
FIXTURE_VARIANT_ADD(gone, quit){ QUIT };
FIXTURE_VARIANT_ADD(gone, quit_safely){ QUIT_SAFELY };
FIXTURE_VARIANT_ADD(gone, exit){ EXIT };
FIXTURE_VARIANT_ADD(gone, exec){ EXEC };
FIXTURE_VARIANT_ADD(gone, kill){ KILL };

FIXTURE_SETUP(gone)
{
	SKIP_UNLESS_ROOT_WITH_MODULE();
}

FIXTURE_TEARDOWN(gone)
{
}

static int end_receiver(struct receiver *in, enum ending ending)
{
	switch (ending) {
	case DESTROY_HANDLER:
		return msgq_handler_destroy(in->handler);
	case DESTROY_LOOPER:
		return msgq_looper_destroy(in->looper);
	case QUIT:
		return msgq_looper_quit(in->looper);
	case QUIT_SAFELY:
		return msgq_looper_quit_safely(in->looper);
	case EXIT:
		_exit(0);
	case EXEC:
		return execl("/bin/sleep", "sleep", "1000", NULL);
	default:
		return raise(SIGKILL);
	}
}

/* Throughout, a child of the receiver holds the queue's descriptor open. */
TEST_F(gone, senders_get_epipe_and_pollhup)
{
	struct {
		int port;
		pid_t heir;
	} *shared = guest_share(sizeof(*shared));
	pid_t receiver, sender, poller;
	int port;

	ASSERT_EQ(0, prctl(PR_SET_CHILD_SUBREAPER, 1));
	in_child(receiver) {
		struct msgq_looper *second_thread;
		struct receiver in;
		pid_t heir;

		ASSERT_EQ(0, receiver_open(&in));
		ASSERT_EQ(0, msgq_looper_start(NULL, &second_thread));
		shared->port = RECEIVER_PORT(&in, .max_messages = 1);
		heir = fork();
		ASSERT_LE(0, heir);
		if (!heir)
			_exit(sleep(10 * TEST_TIMEOUT_DEFAULT));
		shared->heir = heir;
		guest_pause();
		ASSERT_EQ(0, end_receiver(&in, variant->ending));
		pause();
	}
	ASSERT_TRUE(guest_paused(receiver));
	port = pidfd_getfd(pidfd_open(receiver, 0), shared->port, 0);
	ASSERT_EQ(0, port_send_pattern(port, 'a', 1));
	sender = block_sender(_metadata, port, 1, -EPIPE);
	in_child(poller) {
		ASSERT_EQ(POLLHUP, raw_poll(port, 0, -1));
	}
	ASSERT_TRUE(EVENTUALLY(guest_is_asleep(poller)));

	kill(receiver, SIGCONT);
	EXPECT_EQ(0, guest_wait(sender));
	EXPECT_EQ(0, guest_wait(poller));
	EXPECT_EQ(POLLHUP, raw_poll(port, POLLOUT, 0));
	EXPECT_EQ(-EPIPE, or_errno(write(port, "x", 1)));
	guest_kill(receiver);
	EXPECT_EQ(SIGKILL, guest_kill(shared->heir));
}

GUEST_FIXTURE(killed)

/* Sends 0, 1, 2... until it fails. *@sent counts those that returned. */
static int send_until_error(int port, volatile int *sent)
{
	int err;

	while (!(err = port_send_pattern(port, *sent, *sent % 16 ? *sent % 300 : 20000)))
		++*sent;
	return err;
}

static void kill_a_sender(struct __test_metadata *_metadata, struct receiver *in,
			  volatile int *sent)
{
	int port = RECEIVER_PORT(in, .max_messages = 1 + guest_random(64));
	pid_t pid;

	*sent = in->count = in->hangups = 0;
	in_child(pid) {
		ASSERT_EQ(0, send_until_error(port, sent));
	}
	close(port);
	ASSERT_TRUE(receiver_await(in, &in->count, 1 + guest_random(100)));
	usleep(guest_random(300));
	ASSERT_EQ(SIGKILL, guest_kill(pid));
	ASSERT_TRUE(receiver_await(in, &in->hangups, 1));

	/* Its last send may have arrived without returning. */
	ASSERT_LE(*sent, in->count - 1);
	ASSERT_GE(*sent + 1, in->count - 1);
	ASSERT_TRUE(in->msg.flags & MSGQ_HANGUP);
	ASSERT_EQ(0, in->damaged);
}

TEST_F_TIMEOUT(killed, sender_leaves_whole_messages_and_a_hangup, LONG_TEST)
{
	volatile int *sent = guest_share(sizeof(*sent));
	struct receiver in;
	pid_t pid;

	in_child(pid) {
		ASSERT_EQ(0, cgroup_enter(&self->cgroup));
		ASSERT_EQ(0, receiver_open(&in));
		in.hook = receiver_expect_counting;
		for (int round = 0; round < guest_scaled(25); round++)
			kill_a_sender(_metadata, &in, sent);
	}
	ASSERT_EQ(0, guest_wait(pid));
	ASSERT_NOTHING_LEFT(&self->cgroup);
}

TEST_F_TIMEOUT(killed, receiver_leaves_epipe, LONG_TEST)
{
	struct {
		int port;
		int sent;
	} volatile *shared = guest_share(sizeof(*shared));

	for (int round = 0; round < guest_scaled(15); round++) {
		uint32_t quota = 1 + guest_random(64);
		pid_t receiver, sender;
		struct receiver in;

		shared->port = shared->sent = 0;
		in_child(receiver) {
			ASSERT_EQ(0, cgroup_enter(&self->cgroup));
			ASSERT_EQ(0, receiver_open(&in));
			shared->port = RECEIVER_PORT(&in, .max_messages = quota);
			ASSERT_EQ(1, msgq_looper_loop(in.looper));
		}
		ASSERT_TRUE(EVENTUALLY(shared->port));
		in_child(sender) {
			int port = pidfd_getfd(pidfd_open(receiver, 0), shared->port, 0);

			ASSERT_EQ(-EPIPE, send_until_error(port, &shared->sent));
			ASSERT_EQ(POLLHUP, raw_poll(port, POLLOUT, 0));
		}
		ASSERT_TRUE(EVENTUALLY(shared->sent));
		usleep(guest_random(5000));
		ASSERT_EQ(SIGKILL, guest_kill(receiver));
		ASSERT_EQ(0, guest_wait(sender));
	}
	ASSERT_NOTHING_LEFT(&self->cgroup);
}

TEST_HARNESS_MAIN
