// SPDX-License-Identifier: GPL-2.0
/* What arrives through a port, in which order, and from whom. */
#include <sched.h>
#include <sys/socket.h>

#include "port_fixture.h"

static int send_local(struct receiver *in, int32_t what)
{
	return msgq_send(in->handler, &(struct msgq_msg){ .what = what });
}

TEST_F(port, message_is_as_documented)
{
	const struct msgq_letter letter = { 'a', -1, INT32_MAX, 3, port_pattern('a') };
	int port = RECEIVER_PORT(&self->in, .token = self);
	const struct msgq_msg *msg = &self->in.msg;

	ASSERT_EQ(0, msgq_port_send(port, &letter));
	ASSERT_RECEIVED("a");
	ASSERT_EQ(MSGQ_REMOTE, msg->flags);
	ASSERT_EQ(-1, msg->arg1);
	ASSERT_EQ(INT32_MAX, msg->arg2);
	ASSERT_EQ((const void *)self, msg->token);
	ASSERT_TRUE(!msg->callback && !msg->release);
	ASSERT_EQ(3, self->in.parcel.size);

	close(port);
	ASSERT_RECEIVED("ah");
	ASSERT_EQ(MSGQ_REMOTE | MSGQ_HANGUP, msg->flags);
	ASSERT_EQ((const void *)self, msg->token);
	ASSERT_EQ(NULL, msg->data);
}

TEST_F(port, bad_calls_are_refused)
{
	struct msgq_port_opts opts = MSGQ_PORT_OPTS(.flags = 1u << 2);
	int port = msgq_port_open(self->in.handler, NULL);
	const struct msgq_letter letter = {};

	ASSERT_EQ(-EINVAL, msgq_port_open(NULL, NULL));
	ASSERT_EQ(-EINVAL, msgq_port_open(self->in.handler, &opts));
	ASSERT_EQ(-EINVAL, RECEIVER_PORT(&self->in, .reserved = 1));
	ASSERT_EQ(-EINVAL, msgq_port_send(port, NULL));
	ASSERT_EQ(-EINVAL, msgq_port_send_batch(port, &letter, 0));
	ASSERT_EQ(-ENOTTY, msgq_port_send(open("/dev/null", O_WRONLY), &letter));
	ASSERT_EQ(-EMSGSIZE, port_send_pattern(port, 'x', MSGQ_PORT_MAX_SIZE + 1));
	ASSERT_EQ(-EINVAL, msgq_send(self->in.handler, &(struct msgq_msg){ .flags = MSGQ_REMOTE }));
	ASSERT_EQ(-EINVAL, msgq_send(self->in.handler, &(struct msgq_msg){ .flags = MSGQ_HANGUP }));
	ASSERT_RECEIVED("");
	ASSERT_EQ(0, msgq_looper_quit(self->in.looper));
	ASSERT_EQ(-ESHUTDOWN, msgq_port_open(self->in.handler, NULL));
}

TEST(embedded_engine_has_no_ports)
{
	struct msgq_looper_opts opts = MSGQ_LOOPER_OPTS(.engine = MSGQ_ENGINE_EMBEDDED);
	struct msgq_handler *handler;
	struct msgq_looper *looper;

	ASSERT_EQ(0, msgq_looper_prepare(&opts, &looper));
	ASSERT_EQ(0, msgq_handler_create(looper, NULL, &handler));
	ASSERT_EQ(-EOPNOTSUPP, msgq_port_open(handler, NULL));
}

TEST_F(port, keeps_order_with_local_messages)
{
	int port = RECEIVER_PORT(&self->in), other = RECEIVER_PORT(&self->in);

	ASSERT_EQ(0, send_local(&self->in, 'b'));
	ASSERT_EQ(0, port_send_pattern(port, 'c', 1));
	ASSERT_EQ(0, send_local(&self->in, 'd'));
	ASSERT_EQ(0, port_send_pattern(other, 'e', 0));
	ASSERT_EQ(9, write(port, port_pattern('w'), 9));
	ASSERT_EQ(0, send_local(&self->in, 'f'));
	ASSERT_EQ(0, msgq_send_at_front(self->in.handler, &(struct msgq_msg){ .what = 'a' }));
	ASSERT_RECEIVED("abcdewf");
}

/* Each message sends the one that is eight places on, by either route. */
static void relay(struct receiver *in, const struct msgq_msg *msg)
{
	static int port;
	int32_t what = msg->what + 8;

	port = port ?: RECEIVER_PORT(in);
	receiver_expect_counting(in, msg);
	if (guest_random(2) ? send_local(in, what) :
			      port_send_pattern(port, what, guest_random(99)))
		in->damaged++;
}

TEST_F(port, keeps_order_with_sends_from_callbacks)
{
	self->in.hook = relay;
	for (int i = 0; i < 8; i++) {
		ASSERT_EQ(0, send_local(&self->in, i));
	}
	ASSERT_ARRIVES(count, 3000);
}

#define LETTERS_AHEAD 10
#define LONG_RUN 1000

static int last_port;

static void send_last_from_a_letter(struct receiver *in, const struct msgq_msg *msg)
{
	receiver_expect_counting(in, msg);
	if (msg->what == LETTERS_AHEAD / 2 && port_send_pattern(last_port, LONG_RUN, 1))
		in->damaged++;
}

TEST_F(port, keeps_order_around_a_long_run_of_local_messages)
{
	last_port = RECEIVER_PORT(&self->in);
	self->in.hook = send_last_from_a_letter;
	for (int i = 0; i < LONG_RUN; i++) {
		ASSERT_EQ(0, i < LETTERS_AHEAD ? port_send_pattern(last_port, i, i) :
						 send_local(&self->in, i));
	}
	ASSERT_ARRIVES(count, LONG_RUN + 1);
}

TEST_F(port, carries_every_size_up_to_64_kib)
{
	static const uint32_t sizes[] = { 0, 1, 7, 8, 9, 4095, 4096, 65535, MSGQ_PORT_MAX_SIZE };
	int port = RECEIVER_PORT(&self->in);

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		ASSERT_EQ(0, port_send_pattern(port, i, sizes[i]));
		ASSERT_EQ(sizes[i], write(port, port_pattern('w'), sizes[i]));
	}
	ASSERT_ARRIVES(count, 2 * ARRAY_SIZE(sizes));
	ASSERT_EQ(MSGQ_PORT_MAX_SIZE, self->in.parcel.size);
}

TEST_F_TIMEOUT(port, stream_of_batches_survives_a_tight_quota, LONG_TEST)
{
	int port = RECEIVER_PORT(&self->in, .max_messages = 100, .max_bytes = 20000);
	const int total = guest_scaled(10000);
	pid_t pid;

	in_child(pid) {
		struct msgq_letter letters[300];

		for (int next = 0, sent; next < total; next += sent) {
			int count = 1 + guest_random(ARRAY_SIZE(letters));

			count = count < total - next ? count : total - next;
			for (int i = 0, what = next; i < count; i++, what++)
				letters[i] = (struct msgq_letter){ what, 0, 0, what % 500,
								   port_pattern(what) };
			sent = msgq_port_send_batch(port, letters, count);
			ASSERT_LT(0, sent);
		}
	}
	close(port);
	self->in.hook = receiver_expect_counting;
	ASSERT_ARRIVES(hangups, 1);
	ASSERT_EQ(total + 1, self->in.count);
	ASSERT_EQ(0, guest_wait(pid));
}

TEST_F(port, batch_is_at_most_256)
{
	static const struct msgq_letter letters[300];

	ASSERT_EQ(256,
		  msgq_port_send_batch(RECEIVER_PORT(&self->in), letters, ARRAY_SIZE(letters)));
	ASSERT_EQ(256, msgq_looper_pending(self->in.looper));
}

TEST_F(port, passes_a_barrier_only_by_the_owners_choice)
{
	int64_t token = msgq_barrier_post(self->in.handler);
	struct msgq_handler_opts opts = MSGQ_HANDLER_OPTS(.flags = MSGQ_ASYNC);
	int port = RECEIVER_PORT(&self->in);
	struct msgq_handler *async;

	ASSERT_EQ(0, msgq_handler_create(NULL, &opts, &async));
	ASSERT_EQ(0, port_send_pattern(port, 'b', 1));
	close(port);
	ASSERT_EQ(0, port_send_pattern(RECEIVER_PORT(&self->in, .flags = MSGQ_ASYNC), 'a', 1));
	ASSERT_EQ(0, port_send_pattern(msgq_port_open(async, NULL), 'x', 1));
	ASSERT_RECEIVED("a");
	ASSERT_EQ(0, msgq_has(async, NULL, 0));
	ASSERT_EQ(0, msgq_barrier_remove(self->in.handler, token));
	ASSERT_RECEIVED("abh");
}

static void nest(struct receiver *in, const struct msgq_msg *msg)
{
	if (msg->what < 'c')
		receiver_drain(in);
}

TEST_F(port, nested_loop_keeps_the_outer_parcel)
{
	int port = RECEIVER_PORT(&self->in);

	self->in.hook = nest;
	for (int what = 'a'; what <= 'e'; what++) {
		ASSERT_EQ(0, port_send_pattern(port, what, what < 'e' ? 100 : MSGQ_PORT_MAX_SIZE));
	}
	ASSERT_RECEIVED("cdeba");
}

static void remove_b(struct receiver *in, const struct msgq_msg *msg)
{
	if (msg->what == 'a')
		in->damaged += msgq_remove(in->handler, &(struct msgq_msg){ .what = 'b' },
					   MSGQ_BY_WHAT) != 1;
}

TEST_F(port, removal_from_a_callback_keeps_the_other_parcels)
{
	int port = RECEIVER_PORT(&self->in);

	self->in.hook = remove_b;
	for (int what = 'a'; what <= 'd'; what++) {
		ASSERT_EQ(0, port_send_pattern(port, what, what));
	}
	ASSERT_RECEIVED("acd");
}

/* A message that carries one descriptor. */
struct envelope {
	struct msghdr header;
	struct iovec iov;
	char byte;
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static void *address_envelope(struct envelope *envelope)
{
	struct cmsghdr *control = (struct cmsghdr *)envelope->control;

	*envelope = (struct envelope){
		.header.msg_iov = &envelope->iov,
		.header.msg_iovlen = 1,
		.header.msg_control = control,
		.header.msg_controllen = sizeof(envelope->control),
		.iov = { &envelope->byte, 1 },
	};
	control->cmsg_level = SOL_SOCKET;
	control->cmsg_type = SCM_RIGHTS;
	control->cmsg_len = CMSG_LEN(sizeof(int));
	return CMSG_DATA(control);
}

TEST_F(port, travels_by_scm_rights)
{
	struct envelope envelope;
	void *slot = address_envelope(&envelope);
	int sockets[2], port;
	pid_t pid;

	ASSERT_EQ(0, socketpair(AF_UNIX, SOCK_SEQPACKET, 0, sockets));
	in_child(pid) {
		ASSERT_EQ(0, guest_become(BOB));
		guest_pause();
		ASSERT_EQ(1, recvmsg(sockets[1], &envelope.header, 0));
		memcpy(&port, slot, sizeof(port));
		ASSERT_EQ(0, port_send_pattern(port, 'a', 10));
	}
	ASSERT_TRUE(guest_paused(pid));
	port = RECEIVER_PORT(&self->in);
	memcpy(slot, &port, sizeof(port));
	ASSERT_EQ(1, sendmsg(sockets[0], &envelope.header, 0));
	close(port);

	/* In flight, it is still held. */
	ASSERT_RECEIVED("");
	kill(pid, SIGCONT);
	ASSERT_EQ(0, guest_wait(pid));
	ASSERT_RECEIVED("ah");
	ASSERT_EQ(BOB, self->in.parcel.uid);
	ASSERT_EQ(pid, self->in.parcel.pid);
}

TEST_F(port, takes_a_shells_output)
{
	int port = RECEIVER_PORT(&self->in);
	pid_t pid;

	in_child(pid) {
		ASSERT_EQ(STDOUT_FILENO, dup2(port, STDOUT_FILENO));
		/* This is how the pattern for 'w' begins. */
		ASSERT_EQ(0, execl("/bin/sh", "sh", "-c", "printf wxyz", NULL));
	}
	close(port);
	ASSERT_EQ(0, guest_wait(pid));
	ASSERT_RECEIVED("wh");
	ASSERT_EQ(4, self->in.parcel.size);
}

static void *send_from_thread(void *port)
{
	port_send_pattern(*(int *)port, 'a', 0);
	return NULL;
}

TEST_F(port, stamps_the_real_user_and_the_process)
{
	int port = RECEIVER_PORT(&self->in);
	pthread_t thread;

	ASSERT_EQ(0, setresuid(ALICE, BOB, 0));
	ASSERT_EQ(0, pthread_create(&thread, NULL, send_from_thread, &port));
	ASSERT_EQ(0, pthread_join(thread, NULL));
	ASSERT_EQ(0, setresuid(0, 0, 0));
	ASSERT_RECEIVED("a");
	ASSERT_EQ(ALICE, self->in.parcel.uid);
	ASSERT_EQ(getpid(), self->in.parcel.pid);
}

/* Makes @uid root of a new user namespace, and its next child init of a new pid namespace. */
static int enter_container(uid_t uid)
{
	return guest_become(uid)				       ?:
		       or_errno(unshare(CLONE_NEWUSER | CLONE_NEWPID)) ?:
		       guest_write("/proc/self/uid_map", "0 %d 1", uid);
}

TEST_F(port, sender_in_a_container_is_seen_from_outside)
{
	int port = RECEIVER_PORT(&self->in);
	pid_t pid;

	ASSERT_EQ(0, enter_container(BOB));
	in_child(pid) {
		ASSERT_EQ(1, getpid());
		ASSERT_EQ(0, getuid());
		ASSERT_EQ(0, port_send_pattern(port, 'a', 0));
	}
	ASSERT_EQ(0, guest_wait(pid));
	ASSERT_RECEIVED("a");
	ASSERT_EQ(BOB, self->in.parcel.uid);
	ASSERT_EQ(pid, self->in.parcel.pid);
}

ROOT_FIXTURE(contained)

TEST_F(contained, receiver_sees_its_own_numbers)
{
	const uid_t overflow_uid = guest_read("/proc/sys/kernel/overflowuid", "");
	struct envelope envelope;
	void *slot = address_envelope(&envelope);
	int sockets[2], port;
	pid_t outsider, init;

	ASSERT_EQ(0, socketpair(AF_UNIX, SOCK_SEQPACKET, 0, sockets));
	in_child(outsider) {
		ASSERT_EQ(1, recvmsg(sockets[1], &envelope.header, 0));
		memcpy(&port, slot, sizeof(port));
		ASSERT_EQ(0, port_send_pattern(port, 'a', 0));
	}
	ASSERT_EQ(0, enter_container(ALICE));
	in_child(init) {
		struct receiver in;

		ASSERT_EQ(0, receiver_open(&in));
		port = RECEIVER_PORT(&in);
		memcpy(slot, &port, sizeof(port));
		ASSERT_EQ(1, sendmsg(sockets[0], &envelope.header, 0));
		ASSERT_TRUE(receiver_await(&in, &in.count, 1));
		ASSERT_EQ(overflow_uid, in.parcel.uid);
		ASSERT_EQ(0, in.parcel.pid);

		ASSERT_EQ(0, port_send_pattern(port, 'b', 0));
		ASSERT_TRUE(receiver_await(&in, &in.count, 2));
		ASSERT_EQ(0, in.parcel.uid);
		ASSERT_EQ(1, in.parcel.pid);
	}
	ASSERT_EQ(0, guest_wait(init));
	ASSERT_EQ(0, guest_wait(outsider));
}

TEST_HARNESS_MAIN
