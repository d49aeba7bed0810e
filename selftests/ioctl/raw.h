/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Thin wrappers around the device, which return -errno. They are inline so that
 * the kernel suite can include them too.
 */
#ifndef SELFTESTS_RAW_H
#define SELFTESTS_RAW_H

#include <errno.h>
#include <fcntl.h>
#include <linux/msgqueue.h>
#include <poll.h>
#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#define MSEC 1000000LL
#define SECOND (1000 * MSEC)
#define HOUR (3600 * SECOND)
#define EPOCH MSGQUEUE_MANUAL_EPOCH

/* For waits that must end; only a hang takes this long. */
#define HANG_MS 20000

#define TICKET 0x7700000077ULL

#define SKIP_WITHOUT_MODULE()                                              \
	do {                                                               \
		if (access(MSGQUEUE_DEVICE, F_OK))                         \
			SKIP(return, "the msgqueue module is not loaded"); \
	} while (0)

/* The variable arguments initialise the command's structure. */
#define COMMAND(fd, name, type, ...) \
	raw_ioctl(fd, MSGQUEUE_IOC_##name, &(struct msgqueue_##type){ __VA_ARGS__ })

#define SEND(fd, ...) COMMAND(fd, ENQUEUE, enqueue, .ticket = TICKET, .msg = { __VA_ARGS__ })
#define SEND_AT(fd, time, ...) SEND(fd, .flags = MSGQUEUE_MSG_ABSOLUTE, .when = (time), __VA_ARGS__)
#define SEND_EVERY(fd, time, ...) \
	COMMAND(fd, ENQUEUE, enqueue, .period = (time), .msg = { __VA_ARGS__ })
#define REMOVE(fd, ...) COMMAND(fd, REMOVE, match, .ticket = TICKET, __VA_ARGS__)
#define HAS(fd, ...) COMMAND(fd, HAS, match, __VA_ARGS__)
#define PORT_OPEN(fd, ...) COMMAND(fd, PORT_OPEN, port, __VA_ARGS__)

static inline __u64 address_of(const void *pointer)
{
	return (uintptr_t)pointer;
}

static inline __s64 monotonic_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * SECOND + now.tv_nsec;
}

static inline int or_errno(long result)
{
	return result < 0 ? -errno : result;
}

static inline int raw_ioctl(int fd, unsigned long request, void *arg)
{
	return or_errno(ioctl(fd, request, arg));
}

static inline int raw_open(void)
{
	return or_errno(open(MSGQUEUE_DEVICE, O_RDWR | O_CLOEXEC));
}

/* A queue with the targets 0 and 1. */
static inline int raw_create(struct msgqueue_setup *setup)
{
	int fd = raw_open();
	int err;

	if (fd < 0)
		return fd;
	err = raw_ioctl(fd, MSGQUEUE_IOC_SETUP, setup);
	if (!err)
		err = COMMAND(fd, TARGET_ADD, target, .name = "zero", .id = 0);
	if (!err)
		err = COMMAND(fd, TARGET_ADD, target, .name = "one", .id = 1);
	if (err)
		close(fd);
	return err ?: fd;
}

static inline int raw_queue(__u32 flags, __u32 max_pending)
{
	struct msgqueue_setup setup = { .name = "raw", .flags = flags, .max_pending = max_pending };

	return raw_create(&setup);
}

static inline int raw_target_del(int fd, __u32 id)
{
	return COMMAND(fd, TARGET_DEL, target_del, .ticket = TICKET, .id = id);
}

/* Returns the token. */
static inline __s64 raw_barrier(int fd, __u32 target)
{
	struct msgqueue_barrier barrier = { .target = target };

	return raw_ioctl(fd, MSGQUEUE_IOC_BARRIER_POST, &barrier) ?: barrier.token;
}

static inline int raw_unbarrier(int fd, __u32 target, __s64 token)
{
	return COMMAND(fd, BARRIER_REMOVE, barrier, .target = target, .token = token);
}

static inline int raw_quit(int fd, __u32 flags)
{
	return COMMAND(fd, QUIT, quit, .ticket = TICKET, .flags = flags);
}

static inline int raw_set_clock(int fd, __s64 now)
{
	return COMMAND(fd, SET_CLOCK, clock, .now = now);
}

static inline int raw_want_idle(int fd, __u32 wanted)
{
	return COMMAND(fd, WANT_IDLE, want_idle, .wanted = wanted);
}

/* The outputs are poisoned first. A parcel is valid until the next call. */
static inline int raw_next(int fd, __u32 flags, struct msgqueue_next *next)
{
	static __u64 parcels[MSGQUEUE_PARCELS_MIN / sizeof(__u64)] __attribute__((aligned(8)));

	memset(next, 0xa5, sizeof(*next));
	memset(parcels, 0xa5, sizeof(struct msgqueue_parcel));
	next->ticket = TICKET;
	next->parcels = address_of(parcels);
	next->parcels_size = sizeof(parcels);
	next->flags = flags;
	return raw_ioctl(fd, MSGQUEUE_IOC_NEXT, next);
}

static inline const struct msgqueue_parcel *parcel_of(const struct msgqueue_next *next)
{
	return (const struct msgqueue_parcel *)(uintptr_t)next->msg.data;
}

static inline int raw_got(int fd)
{
	struct msgqueue_next next;

	return raw_next(fd, 0, &next);
}

/* Takes all that can run, and spells it: each message's what is a letter. */
static inline const char *raw_drain(int fd)
{
	static char letters[64];
	struct msgqueue_next next;
	size_t count = 0;
	int got;

	while ((got = raw_next(fd, 0, &next)) == MSGQUEUE_GOT_MESSAGE &&
	       count < sizeof(letters) - 1)
		letters[count++] = next.msg.what;
	letters[count] = '\0';
	return got < 0 ? strerror(-got) : letters;
}

static inline int raw_reap(int fd, __u64 ticket, struct msgqueue_msg *msgs, __u32 count)
{
	return COMMAND(fd, REAP, reap, .ticket = ticket, .msgs = address_of(msgs), .count = count);
}

/* Every command on a queue, but for SETUP and DUMP. */
static const unsigned long owner_commands[] = {
	MSGQUEUE_IOC_TARGET_ADD,     MSGQUEUE_IOC_TARGET_DEL, MSGQUEUE_IOC_ENQUEUE,
	MSGQUEUE_IOC_REMOVE,	     MSGQUEUE_IOC_HAS,	      MSGQUEUE_IOC_BARRIER_POST,
	MSGQUEUE_IOC_BARRIER_REMOVE, MSGQUEUE_IOC_QUIT,	      MSGQUEUE_IOC_NEXT,
	MSGQUEUE_IOC_REAP,	     MSGQUEUE_IOC_SET_CLOCK,  MSGQUEUE_IOC_WANT_IDLE,
	MSGQUEUE_IOC_PORT_OPEN,
};

/* Issues any command with a well-formed argument, which is all zeroes for most. */
static inline int raw_plain_command(int fd, unsigned long request)
{
	struct msgqueue_dump largest = {};

	if (request == MSGQUEUE_IOC_REAP)
		return raw_reap(fd, TICKET, &largest.status.last_msg, 1);
	if (request == MSGQUEUE_IOC_SET_CLOCK)
		return raw_set_clock(fd, HOUR);
	return raw_ioctl(fd, request, &largest);
}

/* All ones if the dump fails. */
static inline struct msgqueue_status raw_status(int fd)
{
	struct msgqueue_dump dump = {};

	memset(&dump.status, 0xff, sizeof(dump.status));
	raw_ioctl(fd, MSGQUEUE_IOC_DUMP, &dump);
	return dump.status;
}

/* Returns the events, or 0 on a timeout. */
static inline int raw_poll(int fd, short events, int timeout_ms)
{
	struct pollfd pollfd = { .fd = fd, .events = events };

	return poll(&pollfd, 1, timeout_ms) < 0 ? -errno : pollfd.revents;
}

static inline int raw_port_batch(int port, const struct msgqueue_letter *letters, __u32 count,
				 __u32 flags)
{
	return COMMAND(port, PORT_SEND, port_send, .letters = address_of(letters), .count = count,
		       .flags = flags);
}

/* Sends @size zeroes. */
static inline int raw_port_send(int port, __s32 what, __u32 size, __u32 flags)
{
	static char zeroes[MSGQUEUE_PORT_MAX_SIZE + 1];
	struct msgqueue_letter letter = { .bytes = address_of(zeroes), .size = size, .what = what };

	return raw_port_batch(port, &letter, 1, flags);
}

#endif
