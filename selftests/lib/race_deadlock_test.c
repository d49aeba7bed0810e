// SPDX-License-Identifier: GPL-2.0
/* A cycle of waits gives -EDEADLK, and nothing else does. */
#include "fixtures.h"
#include "race.h"

#define LONGEST_RING 3

enum wait {
	RUN_SYNC,
	HANDLER_WAIT,
	HANDLER_DESTROY,
	LOOPER_DESTROY,
	WAIT_ROOM,
	WAITS
};

/* A looper whose callback waits for the next member's. */
struct member {
	struct msgq_looper *looper;
	struct msgq_handler *handler;
	int tid;
	enum wait waited_for_by;
	struct member *next;
	struct gate gate;
	atomic_int waiting;
	atomic_int finished;
	atomic_int tasks_run;
	int result;
};

static int wait_for(struct member *member)
{
	switch (member->waited_for_by) {
	case RUN_SYNC:
		return msgq_run_sync(member->handler, count_call, &member->tasks_run, HANG_GUARD);
	case HANDLER_WAIT:
		return msgq_handler_wait(member->handler, HANG_GUARD);
	case HANDLER_DESTROY:
		return msgq_handler_destroy(member->handler);
	case LOOPER_DESTROY:
		return msgq_looper_destroy(member->looper);
	default:
		return msgq_wait_room(member->handler, HANG_GUARD);
	}
}

static void wait_for_next(void *data)
{
	struct member *member = data;

	gate_pass(&member->gate);
	member->waiting = 1;
	if (member->next)
		member->result = wait_for(member->next);
	member->finished = 1;
}

static void start_member(struct member *member)
{
	const bool full = member->waited_for_by == WAIT_ROOM;
	const struct msgq_looper_opts opts = MSGQ_LOOPER_OPTS(.max_pending = full);

	member->looper = start_looper(&opts);
	member->handler = create_handler(member->looper,
					 &(struct msgq_handler_opts)MSGQ_HANDLER_OPTS());
	member->tid = msgq_looper_tid(member->looper);
	CHECK_EQ(0, msgq_post(member->handler, wait_for_next, member));
	gate_await_arrival(&member->gate);
	if (full)
		send_now(member->handler, 0);
}

static void stop_member(struct member *member, bool waited_for)
{
	if (!waited_for || member->waited_for_by != HANDLER_DESTROY)
		CHECK_EQ(0, msgq_handler_destroy(member->handler));
	if (!waited_for || member->waited_for_by != LOOPER_DESTROY)
		CHECK_EQ(0, msgq_looper_destroy(member->looper));
	await_thread_gone(member->tid);
}

/* The digits of @kinds, in base WAITS, say how each member is waited for. */
static int count_deadlocks(int size, int kinds, bool closed, bool in_turn)
{
	struct member members[LONGEST_RING] = { 0 };
	int deadlocks = 0;

	for (int i = 0; i < size; i++, kinds /= WAITS) {
		members[i].waited_for_by = kinds % WAITS;
		if (closed || i + 1 < size)
			members[i].next = &members[(i + 1) % size];
		start_member(&members[i]);
	}
	for (int i = 0; i < size; i++) {
		gate_open(&members[i].gate);
		if (in_turn && i + 1 < size) {
			await_count(&members[i].waiting, 1);
			await_blocked(members[i].tid);
		}
	}
	for (int i = 0; i < size; i++) {
		await_count(&members[i].finished, 1);
		CHECK(!members[i].result || members[i].result == -EDEADLK);
		deadlocks += !!members[i].result;
	}
	for (int i = 0; i < size; i++)
		stop_member(&members[i], closed || i);
	for (int i = 0; i < size; i++)
		if (members[i].next && members[i].next->waited_for_by == RUN_SYNC)
			CHECK_EQ(!members[i].result, members[i].next->tasks_run);
	return deadlocks;
}

TEST_F(bare, every_cycle_of_two_waits_is_broken)
{
	for (int kinds = 0; kinds < WAITS * WAITS; kinds++)
		ASSERT_LE(1, count_deadlocks(2, kinds, true, true));
}

TEST_F_TIMEOUT(bare, every_cycle_of_three_waits_is_broken, 120)
{
	for (int kinds = 0; kinds < WAITS * WAITS * WAITS; kinds++)
		ASSERT_LE(1, count_deadlocks(3, kinds, true, true));
}

SCALED_TEST(bare, a_cycle_whose_waits_start_at_once_is_broken)
{
	while (another_round(500, MSGQ_MS(700))) {
		const int size = 2 + random_below(2);

		ASSERT_LE(1,
			  count_deadlocks(size, random_below(WAITS * WAITS * WAITS), true, false));
	}
}

TEST_F(bare, a_chain_of_waits_is_no_deadlock)
{
	/* Nobody waits for the first member, so its digit does not matter. */
	for (int kinds = 0; kinds < WAITS * WAITS * WAITS; kinds += WAITS)
		CHECK_EQ(0, count_deadlocks(3, kinds, false, true));
}

/* Two loopers. The second's queue holds one message. */
FIXTURE(pair)
{
	struct msgq_handler *first, *second, *bystander;
	struct gate gate;
	atomic_int waiting;
	atomic_int done;
};

FIXTURE_SETUP(pair)
{
	const struct msgq_looper_opts tiny = MSGQ_LOOPER_OPTS(.max_pending = 1);

	if (!require_engine(_metadata))
		return;
	self->first = create_handler(start_looper(NULL), NULL);
	self->second = create_handler(start_looper(&tiny), NULL);
	self->bystander = create_handler(msgq_handler_looper(self->second), NULL);
}

FIXTURE_TEARDOWN(pair)
{
	CHECK_EQ(0, msgq_looper_destroy(msgq_handler_looper(self->first)));
	CHECK_EQ(0, msgq_looper_destroy(msgq_handler_looper(self->second)));
	CHECK_EQ(0, msgq_handler_destroy(self->first));
	CHECK_EQ(0, msgq_handler_destroy(self->second));
	CHECK_EQ(0, msgq_handler_destroy(self->bystander));
}

static void take_turn(void *data);

static struct msgq_handler *side(const FIXTURE_DATA(pair) * pair, bool own)
{
	return msgq_looper_is_current(msgq_handler_looper(pair->first)) == own ? pair->first :
										 pair->second;
}

static void accept_turn(void *data)
{
	CHECK_EQ(0, msgq_post(side(data, true), take_turn, data));
}

/* The other side's call is complete by now, though its thread may not have woken yet. */
static void take_turn(void *data)
{
	FIXTURE_DATA(pair) *pair = data;

	if (another_round(20000, MSGQ_MS(700)))
		CHECK_EQ(0, msgq_run_sync(side(pair, false), accept_turn, pair, HANG_GUARD));
	else
		pair->done = 1;
}

SCALED_TEST(pair, loopers_that_call_each_other_strictly_in_turn_do_not_deadlock)
{
	ASSERT_EQ(0, msgq_post(self->first, take_turn, self));
	while (!self->done)
		sleep_for(MSGQ_MS(10));
}

static void call_first(void *data)
{
	FIXTURE_DATA(pair) *pair = data;

	CHECK_EQ(0, msgq_run_sync(pair->first, count_call, &pair->done, HANG_GUARD));
}

static void wait_for_room(void *data)
{
	FIXTURE_DATA(pair) *pair = data;

	pair->waiting++;
	CHECK_EQ(0, msgq_wait_room(pair->second, HANG_GUARD));
}

static void wait_for_handler(void *data)
{
	FIXTURE_DATA(pair) *pair = data;

	pair->waiting++;
	CHECK_EQ(0, msgq_handler_wait(pair->second, HANG_GUARD));
}

/* The second looper ends the first's @wait by moving on to a message that calls the first. */
static void call_a_waiter_that_was_just_freed(FIXTURE_DATA(pair) * pair, msgq_fn *wait)
{
	for (int round = 1; another_round(300, MSGQ_MS(400)); round++) {
		struct gate gate = { 0 };

		stall_looper(pair->second, &gate);
		CHECK_EQ(0, msgq_post(pair->bystander, call_first, pair));
		CHECK_EQ(0, msgq_post(pair->first, wait, pair));
		await_count(&pair->waiting, round);
		jitter(MSGQ_US(100));
		gate_open(&gate);
		await_count(&pair->done, round);
	}
}

SCALED_TEST(pair, a_wait_for_room_that_is_over_is_no_deadlock)
{
	call_a_waiter_that_was_just_freed(self, wait_for_room);
}

SCALED_TEST(pair, a_wait_for_a_handler_that_is_over_is_no_deadlock)
{
	call_a_waiter_that_was_just_freed(self, wait_for_handler);
}

static void time_out_then_linger(void *data)
{
	FIXTURE_DATA(pair) *pair = data;

	CHECK_EQ(-ETIMEDOUT, msgq_run_sync(pair->second, note_text, "late", MSGQ_MS(1)));
	CHECK_EQ(-ETIMEDOUT, msgq_handler_wait(pair->second, MSGQ_MS(1)));
	CHECK_EQ(0, msgq_post(pair->second, call_first, pair));
	gate_open(&pair->gate);
	WAIT_UNTIL(msgq_has(pair->first, NULL, 0) == 1);
}

TEST_F(pair, a_wait_that_timed_out_is_no_deadlock)
{
	stall_looper(self->second, &self->gate);
	ASSERT_EQ(0, msgq_post(self->first, time_out_then_linger, self));
	await_count(&self->done, 1);
	ASSERT_STREQ("", take_log());
}

static atomic_int hook_result, join_result, joins;

static void call_the_joiner(void *handler)
{
	hook_result = msgq_run_sync(handler, do_nothing, NULL, HANG_GUARD);
}

static void destroy_looper(void *looper)
{
	join_result = msgq_looper_destroy(looper);
	joins++;
}

TEST_F(started, a_cycle_through_an_exit_hook_is_broken)
{
	const struct msgq_looper_opts opts = MSGQ_LOOPER_OPTS(.context = self->handler,
							      .on_exit = call_the_joiner);
	struct msgq_looper *looper = start_looper(&opts);
	const int tid = msgq_looper_tid(looper);

	ASSERT_EQ(0, msgq_post(self->handler, destroy_looper, looper));
	await_count(&joins, 1);
	await_thread_gone(tid);
	ASSERT_TRUE(hook_result == -EDEADLK || join_result == -EDEADLK);
}

TEST_HARNESS_MAIN
