/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FUZZ_GUEST_FUZZER_H
#define FUZZ_GUEST_FUZZER_H

#include <liburing.h>
#include <stdatomic.h>

#include "../../ioctl/raw.h"
#include "../area_client.h"
#include "../check.h"
#include "../random.h"

#define NR_THREADS 4
#define NR_QUEUES 4
#define NR_PORTS 6
#define PAGE 4096
#define AREA_SIZE ALIGN(sizeof(struct msgq_area), PAGE)
#define BUFFER_SIZE (128 * PAGE)

/* Far from the numbers that open() picks, so that a stale one names nothing else. */
#define QUEUE_FD(index) (100 + (index))
#define PORT_FD(index) (200 + (index))

/* The first NR_CALL_KINDS are system calls, and count as operations. */
enum kind {
	IOCTL,
	PORT,
	URING,
	POLL,
	MAPPING,
	FDINFO,
	TRACING,
	OPEN_CLOSE,
	FORK_EXEC,
	NR_CALL_KINDS,
	PUSH = NR_CALL_KINDS,
	CLAIM,
	GARBAGE,
	SIGNAL,
	NR_KINDS
};

/* Shared by every process, so that the work of one that is killed counts. */
struct tally {
	atomic_ullong tried[NR_KINDS];
	atomic_ullong worked[NR_KINDS];
};

struct thread {
	u64 random;
	char *buffer; /* BUFFER_SIZE bytes, then a read-only page, then one with no access */
	struct io_uring ring;
	int epoll;
};

extern struct tally *tally;

/* main.c */
void set_tracing(bool on);

/* worker.c: a process that owns queues and misuses them until it exits, execs or is killed. */
_Noreturn void run_worker(u64 seed, bool crowded);
void open_queue(struct thread *self, int index);
struct msgq_area *area_of(int index);

/* calls.c */
int count_call(enum kind kind, int result);
void call_queue(struct thread *self, int index);
void call_queue_in_bulk(struct thread *self, int index);
void call_port(struct thread *self, int index);
void call_by_uring(struct thread *self, int index);
void open_port(struct thread *self, int index);
struct msgqueue_msg random_message(struct thread *self);

/* garbage.c */
void push_records(struct thread *self, int index);
void claim_records(struct thread *self, int index);
void write_garbage(struct thread *self, int index);

/* Inline, since a call into libc is slow under emulation. */
static inline u32 random_bits(struct thread *self)
{
	self->random = next_random(self->random);
	return self->random >> 32;
}

static inline u32 below(struct thread *self, u32 limit)
{
	return (u64)random_bits(self) * limit >> 32;
}

static inline bool one_in(struct thread *self, u32 chances)
{
	return !below(self, chances);
}

#define ONE_OF(self, ...) \
	(((const s64[]){ __VA_ARGS__ })[below(self, sizeof((s64[]){ __VA_ARGS__ }) / sizeof(s64))])

static inline u64 any_word(struct thread *self)
{
	if (one_in(self, 2))
		return ONE_OF(self, 0, 1, -1, INT64_MAX, INT64_MAX - 1, INT64_MIN, UINT32_MAX,
			      INT32_MAX, 0xffff);
	return (u64)random_bits(self) * 0x9e3779b97f4a7c15ULL;
}

static inline void count(enum kind kind, bool worked)
{
	tally->tried[kind]++;
	tally->worked[kind] += worked;
}

/* Moves @fd to a fixed number, and so closes what was there. */
static inline void install(int fd, int number)
{
	dup3(fd, number, O_CLOEXEC);
	close(fd);
}

#endif
