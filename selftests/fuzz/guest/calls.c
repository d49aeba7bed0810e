// SPDX-License-Identifier: GPL-2.0
/* Commands and sends: mostly well formed, so that they get far, and sometimes not. */
#include <sys/mman.h>
#include <sys/uio.h>

#include "core/command.h"
#include "fuzzer.h"

#define MAX_DUMPED (BUFFER_SIZE / sizeof(struct msgqueue_entry))

union argument {
	union msgq_command_arg core;
	struct msgqueue_setup setup;
	struct msgqueue_port port;
	struct msgqueue_port_send send;
};

/* Any error but these is a finding. */
int count_call(enum kind kind, int result)
{
	static const int known[] = {
		EAGAIN, EBADF,	EBADFD,	    EBUSY,   EDQUOT, EEXIST, EFAULT,
		EINTR,	EINVAL, EMSGSIZE,   ENOBUFS, ENODEV, ENOENT, ENOMEM,
		ENOTTY, ENXIO,	EOPNOTSUPP, EPERM,   EPIPE,  ERANGE, ESHUTDOWN,
	};

	count(kind, result >= 0);
	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		if (result >= 0 || result == -known[i])
			return result;
	}
	fprintf(stderr, "a call of kind %d failed with %s\n", kind, strerrorname_np(-result));
	abort();
}

/* Room for @size bytes, or an address that is wrong in a way that cannot hurt the fuzzer. */
static u64 some_buffer(struct thread *self, u64 size)
{
	u64 end = address_of(self->buffer + BUFFER_SIZE);
	u64 good = end - ALIGN(min_t(u64, size, BUFFER_SIZE), 8);

	if (one_in(self, 2000))
		madvise(self->buffer, BUFFER_SIZE, MADV_DONTNEED);
	if (!one_in(self, 16))
		return good;
	return ONE_OF(self, 0, -8, (s64)0xffffffff81000000, 1LL << 47, good + 1, good + 8, end,
		      end + PAGE - size / 2, end + PAGE,
		      address_of(area_of(below(self, NR_QUEUES))));
}

static u32 some_target(struct thread *self)
{
	if (one_in(self, 100000))
		return MSGQUEUE_MAX_TARGETS - below(self, 2);
	return below(self, one_in(self, 10) ? 40 : 2);
}

static u64 some_key(struct thread *self)
{
	return below(self, one_in(self, 2) ? 2 : 200);
}

static s64 some_delay(struct thread *self)
{
	if (one_in(self, 30))
		return any_word(self);
	return ONE_OF(self, 0, 0, 0, 1000, MSEC / 10, SECOND) * below(self, 100);
}

struct msgqueue_msg random_message(struct thread *self)
{
	struct msgqueue_msg msg = { .flags = below(self, 2) };

	msg.flags |= ONE_OF(self, 0, 0, 0, MSGQUEUE_MSG_REPLACE, MSGQUEUE_MSG_USER_BITS);
	msg.when = some_delay(self);
	msg.target = some_target(self);
	msg.what = some_key(self);
	msg.callback = one_in(self, 2) ? 0 : some_key(self);
	msg.token = some_key(self);
	msg.data = below(self, 2);
	msg.release = one_in(self, 4);
	return msg;
}

static void fill_letters(struct thread *self, struct msgqueue_port_send *send)
{
	static _Thread_local struct msgqueue_letter letters[MSGQUEUE_SEND_MAX + 1];

	send->count = below(self, one_in(self, 500) ? MSGQUEUE_SEND_MAX + 2 : 12);
	send->flags = one_in(self, 100) ? 0 : MSGQUEUE_SEND_DONTWAIT;
	send->letters = one_in(self, 30) ? some_buffer(self, PAGE) : address_of(letters);
	for (u32 i = 0; i < send->count; i++) {
		letters[i].size = below(self,
					one_in(self, 50) ? MSGQUEUE_PORT_MAX_SIZE + 5000 : 40);
		letters[i].bytes = i < 16 ? some_buffer(self, letters[i].size) :
					    address_of(self->buffer);
		letters[i].what = some_key(self);
	}
}

static void fill_values(struct thread *self, unsigned int cmd, union argument *arg)
{
	const struct msgqueue_msg msg = random_message(self);
	union msgq_command_arg *core = &arg->core;
	const u64 ticket = below(self, 3);

	switch (cmd) {
	case MSGQUEUE_IOC_SETUP:
		arg->setup.area_layout = below(self, 3);
		arg->setup.max_pending = below(self, 100);
		break;
	case MSGQUEUE_IOC_TARGET_ADD:
		core->target.id = msg.target;
		memset(core->target.name, below(self, 256), below(self, MSGQUEUE_NAME_SIZE + 1));
		break;
	case MSGQUEUE_IOC_TARGET_DEL:
		core->target_del = (struct msgqueue_target_del){ .ticket = ticket,
								 .id = msg.target };
		break;
	case MSGQUEUE_IOC_ENQUEUE:
		core->enqueue = (struct msgqueue_enqueue){ .msg = msg, .ticket = ticket };
		core->enqueue.msg.flags |= ONE_OF(self, 0, 0, 0, 0, MSGQUEUE_MSG_UNIQUE,
						  MSGQUEUE_MSG_ABSOLUTE);
		core->enqueue.period = one_in(self, 20) ? some_delay(self) : 0;
		break;
	case MSGQUEUE_IOC_REMOVE:
	case MSGQUEUE_IOC_HAS:
		core->match = (struct msgqueue_match){
			.target = msg.target,
			.by = below(self, 16),
			.what = msg.what,
			.callback = msg.callback,
			.token = msg.token,
			.ticket = ticket,
		};
		break;
	case MSGQUEUE_IOC_BARRIER_POST:
	case MSGQUEUE_IOC_BARRIER_REMOVE:
		core->barrier = (struct msgqueue_barrier){ .token = below(self, 8),
							   .target = msg.target };
		break;
	case MSGQUEUE_IOC_QUIT:
		core->quit = (struct msgqueue_quit){ .ticket = ticket, .flags = below(self, 4) };
		break;
	case MSGQUEUE_IOC_NEXT:
		core->next = (struct msgqueue_next){ .ticket = ticket, .flags = below(self, 8) };
		core->next.parcels_size = one_in(self, 4) ? below(self, 200) : MSGQUEUE_PARCELS_MIN;
		break;
	case MSGQUEUE_IOC_REAP:
		core->reap.ticket = ticket;
		core->reap.count = below(self, MSGQUEUE_REAP_MAX + 2);
		break;
	case MSGQUEUE_IOC_SET_CLOCK:
		core->clock.now = one_in(self, 300) ? (s64)any_word(self) : monotonic_now();
		break;
	case MSGQUEUE_IOC_WANT_IDLE:
		core->want_idle.wanted = below(self, 3);
		break;
	case MSGQUEUE_IOC_DUMP:
		core->dump.max_entries = one_in(self, 50) ? MAX_DUMPED : below(self, 50);
		core->dump.max_targets = below(self, 50);
		break;
	case MSGQUEUE_IOC_PORT_OPEN:
		arg->port = (struct msgqueue_port){ .token = msg.token, .target = msg.target };
		arg->port.flags = below(self, 2) | (one_in(self, 8) ? 0 : MSGQUEUE_PORT_NONBLOCK);
		arg->port.max_messages = ONE_OF(self, 0, 0, 1, 20, UINT32_MAX);
		arg->port.max_bytes = ONE_OF(self, 0, 0, 1, 1000, UINT32_MAX);
		break;
	case MSGQUEUE_IOC_PORT_SEND:
		fill_letters(self, &arg->send);
		break;
	default:
		break;
	}
}

/* After any spoiling, since the module would write wherever it was told to. */
static void fill_addresses(struct thread *self, unsigned int cmd, union msgq_command_arg *arg)
{
	if (cmd == MSGQUEUE_IOC_NEXT) {
		arg->next.parcels = some_buffer(self, arg->next.parcels_size);
	} else if (cmd == MSGQUEUE_IOC_REAP) {
		arg->reap.msgs = some_buffer(self, arg->reap.count * sizeof(struct msgqueue_msg));
	} else if (cmd == MSGQUEUE_IOC_DUMP) {
		arg->dump.entries =
			some_buffer(self, arg->dump.max_entries * sizeof(struct msgqueue_entry));
		arg->dump.targets =
			some_buffer(self, arg->dump.max_targets * sizeof(struct msgqueue_target));
	}
}

/* Returns where the module is to find the argument. */
static void *prepare(struct thread *self, unsigned int cmd, union argument *arg)
{
	char *read_only = self->buffer + BUFFER_SIZE;

	memset(arg, 0, sizeof(*arg));
	fill_values(self, cmd, arg);
	while (one_in(self, 10)) {
		u64 word = any_word(self);
		u32 size = one_in(self, 2) ? 4 : 8;
		u32 limit = min_t(u32, _IOC_SIZE(cmd), sizeof(*arg));

		memcpy((char *)arg + below(self, limit / size ?: 1) * size, &word, size);
	}
	fill_addresses(self, cmd, &arg->core);
	if (!one_in(self, 40))
		return arg;
	return (void *)ONE_OF(self, 0, -PAGE, address_of(read_only),
			      address_of(read_only + PAGE - 4));
}

/* What holds of a queue whatever was written to its area. */
static void check_status(const struct msgqueue_status *status)
{
	CHECK(status->barriers <= status->pending);
	CHECK((u64)status->pending + status->room <= status->max_pending);
	CHECK(status->oldest <= status->next_due);
	CHECK(status->now > 0 && status->now < MSGQUEUE_FOREVER);
	CHECK(!(status->state & MSGQUEUE_STATE_FINISHED) || !status->pending);
}

static int call(struct thread *self, enum kind kind, int fd, unsigned int cmd)
{
	union argument arg;
	void *address = prepare(self, cmd, &arg);
	int result = count_call(kind, raw_ioctl(fd, cmd, address));

	if (result >= 0 && cmd == MSGQUEUE_IOC_PORT_OPEN)
		install(result, PORT_FD(below(self, NR_PORTS)));
	if (result >= 0 && cmd == MSGQUEUE_IOC_DUMP)
		check_status(&arg.core.dump.status);
	return result;
}

static unsigned int some_command(struct thread *self)
{
	if (one_in(self, 2000))
		return MSGQUEUE_IOC_QUIT;
	if (one_in(self, 100))
		return _IOC(below(self, 4), MSGQUEUE_IOC_TYPE, below(self, 20),
			    below(self, 64) * 8U);
	if (one_in(self, 20))
		return ONE_OF(self, MSGQUEUE_IOC_SETUP, MSGQUEUE_IOC_TARGET_DEL,
			      MSGQUEUE_IOC_BARRIER_POST, MSGQUEUE_IOC_PORT_SEND,
			      MSGQUEUE_IOC_WANT_IDLE);
	if (one_in(self, 2))
		return ONE_OF(self, MSGQUEUE_IOC_ENQUEUE, MSGQUEUE_IOC_NEXT);
	return ONE_OF(self, MSGQUEUE_IOC_TARGET_ADD, MSGQUEUE_IOC_REMOVE, MSGQUEUE_IOC_HAS,
		      MSGQUEUE_IOC_BARRIER_REMOVE, MSGQUEUE_IOC_REAP, MSGQUEUE_IOC_SET_CLOCK,
		      MSGQUEUE_IOC_DUMP);
}

void call_queue(struct thread *self, int index)
{
	int result = call(self, IOCTL, QUEUE_FD(index), some_command(self));

	/* Or most of the time would be spent on queues that can do nothing. */
	if ((result == -ESHUTDOWN || result == -EBADF) && one_in(self, 10))
		open_queue(self, index);
}

void call_queue_in_bulk(struct thread *self, int index)
{
	unsigned int cmd = ONE_OF(self, MSGQUEUE_IOC_ENQUEUE, MSGQUEUE_IOC_NEXT);

	for (u32 left = below(self, 1000); left; left--)
		call(self, IOCTL, QUEUE_FD(index), cmd);
}

void open_port(struct thread *self, int index)
{
	call(self, OPEN_CLOSE, QUEUE_FD(index), MSGQUEUE_IOC_PORT_OPEN);
}

static int write_to(struct thread *self, int port)
{
	struct iovec parts[2];

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		parts[i].iov_len = below(self,
					 one_in(self, 30) ? MSGQUEUE_PORT_MAX_SIZE + 5000 : 100);
		parts[i].iov_base = (void *)some_buffer(self, parts[i].iov_len);
	}
	if (one_in(self, 2))
		return or_errno(write(port, parts[0].iov_base, parts[0].iov_len));
	return or_errno(pwritev2(port, parts, 2, -1, one_in(self, 2) ? RWF_NOWAIT : 0));
}

void call_port(struct thread *self, int index)
{
	int port = PORT_FD(below(self, NR_PORTS));
	int result;

	if (one_in(self, 3))
		result = count_call(PORT, write_to(self, port));
	else
		result = call(self, PORT, port,
			      one_in(self, 50) ? some_command(self) : MSGQUEUE_IOC_PORT_SEND);
	if ((result == -EPIPE || result == -EBADF) && one_in(self, 2))
		open_port(self, index);
}

void call_by_uring(struct thread *self, int index)
{
	bool to_port = one_in(self, 2);
	unsigned int cmd = to_port != one_in(self, 30) ? MSGQUEUE_IOC_PORT_SEND :
							 MSGQUEUE_IOC_ENQUEUE;
	struct io_uring_sqe *sqe = io_uring_get_sqe(&self->ring);
	struct msgqueue_uring_cmd request = { .reserved = one_in(self, 30) };
	struct io_uring_cqe *cqe;
	union argument arg;
	bool threaded;
	int err;

	request.arg = address_of(prepare(self, cmd, &arg));
	io_uring_prep_rw(IORING_OP_URING_CMD, sqe,
			 to_port ? PORT_FD((int)below(self, NR_PORTS)) : QUEUE_FD(index), NULL, 0,
			 0);
	sqe->cmd_op = cmd;
	threaded = one_in(self, 20);
	sqe->flags = threaded ? IOSQE_ASYNC : 0;
	memcpy((char *)sqe + offsetof(struct io_uring_sqe, cmd), &request, sizeof(request));
	CHECK_EQ(1, io_uring_submit(&self->ring));
	while ((err = io_uring_wait_cqe(&self->ring, &cqe)) == -EINTR)
		;
	CHECK_EQ(0, err);
	/* io_uring cancels it unseen if signals keep it from starting a worker thread. */
	if (!threaded || cqe->res != -ECANCELED)
		count_call(URING, cqe->res);
	io_uring_cqe_seen(&self->ring, cqe);
}
