// SPDX-License-Identifier: GPL-2.0
/*
 * A libFuzzer target. The input is a program of commands, pushes and claims, which
 * runs on the embedded engine and is checked step by step against model.c.
 */
#include <poll.h>

#include "../../../lib/backend.h"
#include "../area_client.h"
#include "../check.h"
#include "../random.h"
#include "model.h"

/* For one input, so that repeats cannot make it slow. */
#define MAX_STEPS 5000
#define NR_TICKETS 3

static struct msgq_backend backend;
static struct model model;
static const uint8_t *input, *input_end;
static u64 noise; /* if not 0, the state of the generator that stands in for the input */
static unsigned int steps;
static int held_slot; /* that of a sender which has stalled, or -1 */

/* Each bit in turn says whether one of the engine's allocations fails. */
static u64 failure_pattern;
static _Thread_local bool in_engine;
static bool allocation_failed;

void *__real_malloc(size_t size);

void *__wrap_malloc(size_t size)
{
	if (in_engine) {
		failure_pattern = failure_pattern << 1 | failure_pattern >> 63;
		if (failure_pattern & 1) {
			allocation_failed = true;
			return NULL;
		}
	}
	return __real_malloc(size);
}

/* A fixed secret for the hash, so that an input always takes the same path. */
ssize_t __wrap_getrandom(void *buffer, size_t size, unsigned int flags)
{
	for (size_t i = 0; i < size; i++)
		((uint8_t *)buffer)[i] = i * i * 29 + i * 71 + 1;
	return size;
}

static uint8_t byte(void)
{
	if (!noise)
		return input < input_end ? *input++ : 0;
	noise = next_random(noise);
	return noise >> 56;
}

/* Nearly always 0. */
static u32 mistake(void)
{
	return byte() == 0xfb ? BIT(byte() % 32) : 0;
}

/* Keys mostly collide. */
static u64 key(void)
{
	uint8_t choice = byte();

	return choice < 128 ? choice % 3 : (u64)choice << (choice % 2 * 40);
}

static u32 target(void)
{
	uint8_t choice = byte();

	if (choice < 248)
		return choice < 200 ? 0 : choice % 3;
	return choice < 255 ? byte() : MSGQUEUE_MAX_TARGETS + byte();
}

static s64 duration(void)
{
	static const s64 edges[] = { -1,
				     INT64_MIN,
				     MSGQUEUE_FOREVER,
				     MSGQUEUE_FOREVER - 1,
				     MSGQUEUE_FOREVER - MSGQUEUE_MANUAL_EPOCH,
				     MSGQUEUE_MANUAL_EPOCH };
	uint8_t choice = byte();

	if (choice < 96)
		return 0;
	return choice < 250 ? (choice - 95) * (choice % 4 ? 1 : 100) : edges[choice - 250];
}

static u64 ticket(void)
{
	return -(u64)(byte() % NR_TICKETS);
}

static bool is_readable(void)
{
	return poll(&(struct pollfd){ .fd = backend.fds[0], .events = POLLIN }, 1, 0) == 1;
}

static int command(unsigned int cmd, union msgq_command_arg *arg)
{
	int result;

	allocation_failed = false;
	in_engine = true;
	result = backend.command(&backend, cmd, arg);
	in_engine = false;
	if (result == -ENOMEM && allocation_failed)
		model_out_of_memory(&model, cmd);
	else
		model_command(&model, cmd, arg, result);
	return result;
}

#define COMMAND(name, member, ...) \
	command(MSGQUEUE_IOC_##name, &(union msgq_command_arg){ .member = { __VA_ARGS__ } })

/* Its arg2 tells it from every other. */
static struct msgqueue_msg message(u16 flags)
{
	struct msgqueue_msg msg = { .flags = flags, .arg1 = -1, .arg2 = steps, .source = 7 };
	uint8_t choice = byte();

	msg.flags |= (choice & MSGQUEUE_MSG_ASYNC) | (choice << 8 & MSGQUEUE_MSG_USER_BITS);
	msg.release = choice & 2 ? 0xbeef : 0;
	msg.data = choice >> 2 & 3;
	msg.when = duration();
	msg.target = target();
	msg.what = key();
	msg.callback = key();
	msg.token = key();
	return msg;
}

static void enqueue(uint8_t variant)
{
	union msgq_command_arg arg = { .enqueue.msg = message(variant << 1 & 0xe) };
	u32 wrong = mistake();

	arg.enqueue.msg.flags |= wrong;
	arg.enqueue.msg.runs = wrong >> 16;
	arg.enqueue.period = variant & 8 ? duration() : 0;
	arg.enqueue.ticket = ticket();
	command(MSGQUEUE_IOC_ENQUEUE, &arg);
}

static void push(uint8_t variant)
{
	struct msgqueue_msg msg = message(variant & MSGQUEUE_MSG_REPLACE);
	struct msgqueue_msg record;
	int slot;

	msg.when = variant & 1 ? 0 : msg.when;
	if (!backend.area || !model_has_target(&model, msg.target) ||
	    model_replaces_release(&model, &msg))
		return;
	slot = area_take_slot(backend.area);
	if (variant & 4) {
		int fresh = slot;

		slot = held_slot;
		held_slot = fresh;
	}
	record = msg;
	record.when = msgq_time_add(model.status.now, msg.when);
	record.flags |= msg.when > 0 ? MSGQ_SLOT_DELAYED : 0;
	if (area_push(backend.area, slot, &record))
		model_pushed(&model, &msg);
}

static int next_with(u32 flags)
{
	union msgq_command_arg arg = { .next.flags = flags | mistake() };

	memset(&arg.next.msg, 0xa5, sizeof(arg.next.msg));
	arg.next.ticket = ticket();
	arg.next.parcels = mistake();
	return command(MSGQUEUE_IOC_NEXT, &arg);
}

static void next(uint8_t variant)
{
	next_with(variant % 8);
}

static void claim(uint8_t variant)
{
	struct msgqueue_msg msg;

	if (backend.area && area_claim(backend.area, &msg))
		model_claimed(&model, &msg);
	else if (variant & 1)
		next_with(MSGQUEUE_NEXT_STAY_AWAKE);
}

static void match(unsigned int cmd, u32 by)
{
	struct msgqueue_msg like = message(0);
	union msgq_command_arg arg = { .match = { .target = like.target,
						  .by = by | mistake(),
						  .what = like.what,
						  .callback = like.callback,
						  .data = like.data,
						  .token = like.token } };

	arg.match.reserved = mistake();
	arg.match.ticket = ticket();
	command(cmd, &arg);
}

static void remove_matches(uint8_t variant)
{
	match(MSGQUEUE_IOC_REMOVE, variant);
}

static void has(uint8_t variant)
{
	match(MSGQUEUE_IOC_HAS, variant);
}

static void barrier(uint8_t variant)
{
	union msgq_command_arg arg = { .barrier = { .site = key(),
						    .token = model.last_token - variant / 2 } };

	arg.barrier.target = target();
	arg.barrier.reserved = mistake();
	command(variant & 1 ? MSGQUEUE_IOC_BARRIER_POST : MSGQUEUE_IOC_BARRIER_REMOVE, &arg);
}

static void add_or_delete_target(uint8_t variant)
{
	union msgq_command_arg arg = { .target.id = target() };
	u32 reserved = mistake();

	if (variant % 4 == 3) {
		COMMAND(TARGET_DEL, target_del, .id = arg.target.id, .reserved = reserved,
			.ticket = ticket());
		return;
	}
	arg.target.reserved = reserved;
	memset(arg.target.name, 'n', byte() % (MSGQUEUE_NAME_SIZE + 1));
	command(MSGQUEUE_IOC_TARGET_ADD, &arg);
}

static int reap_up_to(u32 count, u64 from, u32 reserved)
{
	static struct msgqueue_msg msgs[MSGQUEUE_REAP_MAX];
	const struct msgqueue_msg *last_few =
		msgs + (count < ARRAY_SIZE(msgs) ? ARRAY_SIZE(msgs) - count : 0);

	return COMMAND(REAP, reap, .ticket = from, .msgs = (uintptr_t)last_few, .count = count,
		       .reserved = reserved);
}

static void reap(uint8_t variant)
{
	u32 count = byte() + variant / NR_TICKETS;

	reap_up_to(count, -(u64)(variant % NR_TICKETS), mistake());
}

static void set_clock(uint8_t variant)
{
	s64 time = duration();

	COMMAND(SET_CLOCK, clock,
		.now = variant == 15 ? time : msgq_time_add(model.status.now, time));
}

static void dump(uint8_t variant)
{
	static struct msgqueue_entry entries[MODEL_MAX_PENDING];
	static struct msgqueue_target targets[MODEL_TARGETS];
	u32 max_entries = variant & 1 ? byte() : ARRAY_SIZE(entries);
	u32 max_targets = variant & 2 ? byte() : ARRAY_SIZE(targets);

	/* Each ends where its array does, so that the sanitizer sees an overrun. */
	COMMAND(DUMP, dump, .max_entries = max_entries, .max_targets = max_targets,
		.entries = (uintptr_t)(entries + ARRAY_SIZE(entries) - max_entries),
		.targets = (uintptr_t)(targets + ARRAY_SIZE(targets) - max_targets));
	if (model.status.state & MSGQUEUE_STATE_WAITING)
		CHECK_EQ(model_is_readable(&model), is_readable());
}

static void something_rare(uint8_t variant)
{
	u32 reserved = mistake();

	if (variant == 15)
		COMMAND(QUIT, quit, .flags = byte() % 4, .reserved = reserved, .ticket = 0);
	else if (variant == 14)
		command(_IO(MSGQUEUE_IOC_TYPE, byte()), &(union msgq_command_arg){});
	else
		COMMAND(WANT_IDLE, want_idle, .wanted = variant % 3, .reserved = reserved);
}

static void choose_failures(uint8_t variant)
{
	failure_pattern = variant < 6  ? 0 :
			  variant < 10 ? UINT64_MAX :
					 0x0101010101010101ULL * byte();
}

static void repeat(uint8_t variant);

static void (*const operations[16])(uint8_t variant) = {
	enqueue,	push,	   next,	   claim,
	remove_matches, has,	   barrier,	   add_or_delete_target,
	reap,		set_clock, something_rare, choose_failures,
	dump,		enqueue,   repeat,	   repeat,
};

static void step(uint8_t code)
{
	if (++steps < MAX_STEPS)
		operations[code % 16](code / 16);
}

/* Runs one or two operations many times, so that tables grow and shrink. */
static void repeat(uint8_t variant)
{
	uint8_t first, second;

	if (noise)
		return;
	first = byte();
	second = variant & 1 ? byte() : 0;
	if (operations[first % 16] == dump || operations[second % 16] == dump)
		return;
	noise = byte() + 1;
	for (u32 count = 8U << variant / 2; count; count--) {
		step(first);
		if (variant & 1)
			step(second);
	}
	noise = 0;
}

/* Everything that was accepted must come out, once. */
static void drain(void)
{
	dump(0);
	COMMAND(QUIT, quit, .flags = MSGQUEUE_QUIT_SAFELY);
	while (COMMAND(NEXT, next, .flags = 0) != MSGQUEUE_GOT_FINISHED)
		;
	for (u64 i = 0; i < NR_TICKETS; i++) {
		while (reap_up_to(MSGQUEUE_REAP_MAX, -i, 0))
			;
	}
	dump(0);
	CHECK_EQ(0, model.status.pending + model.nr_victims);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const u32 caps[] = { MODEL_MAX_PENDING, MODEL_MAX_PENDING, 600, 513, 110, 20, 3, 1 };
	struct msgqueue_setup setup = { .flags = MSGQUEUE_SETUP_MANUAL_CLOCK };
	uint8_t choice;

	input = data;
	input_end = data + size;
	steps = 0;
	held_slot = -1;
	failure_pattern = 0;
	choice = byte();
	setup.max_pending = caps[choice % ARRAY_SIZE(caps)];
	setup.area_layout = choice & 8 ? MSGQ_AREA_LAYOUT : 0;
	CHECK_EQ(0, msgq_embedded_open(&backend, &setup));
	model_init(&model, &setup);
	COMMAND(TARGET_ADD, target, .id = 0);
	COMMAND(TARGET_ADD, target, .id = 1);

	while (input < input_end && steps < MAX_STEPS) {
		step(byte());
		/* A push cannot wake the looper, so it must not be allowed one that should. */
		if (model.status.state & MSGQUEUE_STATE_WAITING && model_is_readable(&model))
			CHECK(is_readable());
	}
	if (choice & 16)
		dump(0);
	else
		drain();
	backend.close(&backend);
	return 0;
}
