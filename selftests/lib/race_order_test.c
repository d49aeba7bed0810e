// SPDX-License-Identifier: GPL-2.0
/* Order, exactly-once delivery and the visibility of removal, with threads racing. */
#include <signal.h>

#include "fixtures.h"
#include "race.h"

#define SENDERS 4
#define STREAM_LENGTH 1500

/* One sender's messages: what is the sender, arg1 counts up, arg2 is a peer's progress. */
static struct stream {
	pthread_t thread;
	struct msgq_handler *handler;
	atomic_int sent;
	int payloads[STREAM_LENGTH];
	int received;
} streams[SENDERS];

static atomic_int streams_complete;

static void receive(void *context UNUSED, const struct msgq_msg *msg)
{
	struct stream *stream = &streams[msg->what];

	CHECK_EQ(stream->received, msg->arg1);
	CHECK_EQ(~msg->arg1, stream->payloads[msg->arg1]);
	/* Those sends had returned before this one began. */
	CHECK(streams[(msg->what + 1) % SENDERS].received >= msg->arg2);
	if (++stream->received == STREAM_LENGTH)
		streams_complete++;
}

static void send_stream(void *data)
{
	struct stream *stream = data;
	const int index = stream - streams;

	for (int i = 0; i < STREAM_LENGTH; i++) {
		const struct msgq_msg msg = { .what = index,
					      .arg1 = i,
					      .arg2 = streams[(index + 1) % SENDERS].sent };
		int result;

		stream->payloads[i] = ~i;
		while ((result = msgq_send(stream->handler, &msg)) == -ENOBUFS)
			CHECK_EQ(0, msgq_wait_room(stream->handler, HANG_GUARD));
		CHECK_EQ(0, result);
		stream->sent = i + 1;
		if (one_in(64))
			jitter(MSGQ_US(50));
	}
}

static void check_progress(void)
{
	static int64_t give_up;
	static int last_total = -1;
	int total = 0;

	for (int i = 0; i < SENDERS; i++)
		total += streams[i].sent;
	if (total != last_total)
		give_up = real_now() + HANG_GUARD;
	last_total = total;
	CHECK(real_now() < give_up);
}

/* Calls @disturb again and again while the streams flow. */
static void race_streams(struct msgq_looper *looper, msgq_fn *disturb, void *data)
{
	const struct msgq_handler_opts opts = MSGQ_HANDLER_OPTS(.handle = receive);
	struct msgq_handler *handler = create_handler(looper, &opts);

	while (another_round(100, MSGQ_MS(700))) {
		memset(streams, 0, sizeof(streams));
		streams_complete = 0;
		for (int i = 0; i < SENDERS; i++) {
			streams[i].handler = handler;
			streams[i].thread = spawn(send_stream, &streams[i]);
		}
		while (streams_complete < SENDERS) {
			check_progress();
			disturb(data);
		}
		for (int i = 0; i < SENDERS; i++)
			join(streams[i].thread);
		CHECK_EQ(0, msgq_looper_pending(looper));
	}
	CHECK_EQ(0, msgq_handler_destroy(handler));
}

static void stand_by(void *data UNUSED)
{
	sleep_for(MSGQ_MS(1));
}

SCALED_TEST(started, streams_arrive_once_and_in_causal_order)
{
	race_streams(self->looper, stand_by, NULL);
}

static void issue_a_command(void *handler)
{
	int64_t barrier;

	switch (random_below(4)) {
	case 0:
		CHECK(msgq_looper_pending(msgq_handler_looper(handler)) >= 0);
		break;
	case 1:
		barrier = post_barrier(handler);
		jitter(MSGQ_US(50));
		CHECK_EQ(0, msgq_barrier_remove(handler, barrier));
		break;
	case 2:
		send_after(handler, 1, HOUR);
		CHECK_EQ(0,
			 msgq_send_delayed(handler, MSG(.what = 1, .flags = MSGQ_REPLACE), HOUR));
		CHECK_EQ(1, msgq_remove(handler, NULL, 0));
		break;
	default:
		sleep_for(MSGQ_US(20));
	}
}

SCALED_TEST(started, streams_keep_their_order_through_other_commands)
{
	race_streams(self->looper, issue_a_command, self->handler);
}

static void signal_everyone(void *looper_thread)
{
	CHECK_EQ(0, pthread_kill(*(const pthread_t *)looper_thread, SIGUSR1));
	for (int i = 0; i < SENDERS; i++)
		pthread_kill(streams[i].thread, SIGUSR1); /* it may have finished */
	sleep_for(MSGQ_US(50));
}

static void race_streams_with_signals(int cap)
{
	const struct msgq_looper_opts opts = MSGQ_LOOPER_OPTS(.max_pending = cap);
	struct msgq_looper *looper = start_looper(&opts);
	struct msgq_handler *handler = create_handler(looper, NULL);
	pthread_t thread;

	catch_signal(ignore_signal);
	CHECK_EQ(0, msgq_run_sync(handler, expose_thread, &thread, HANG_GUARD));
	race_streams(looper, signal_everyone, &thread);
	CHECK_EQ(0, msgq_handler_destroy(handler));
	CHECK_EQ(0, msgq_looper_destroy(looper));
}

SCALED_TEST(bare, streams_keep_their_order_through_signals)
{
	race_streams_with_signals(0);
}

SCALED_TEST(bare, streams_keep_their_order_through_signals_and_a_full_queue)
{
	race_streams_with_signals(100);
}

static void host_once(void *looper)
{
	CHECK(is_readable(msgq_looper_fd(looper), HANG_GUARD));
	CHECK(msgq_looper_poll_once(looper, 0) >= 0);
}

SCALED_TEST(prepared, streams_keep_their_order_in_a_host_loop)
{
	race_streams(self->looper, host_once, self->looper);
}

enum {
	FILLER,
	VICTIM
};

static struct {
	/* Victims numbered below this were dropped, or fetched, by a call that has returned. */
	atomic_int dropped_below;
	/* Its value as the last callback ended, and so before the next message was fetched. */
	int floor;
	atomic_int newest_run;
	atomic_int runs;
} victims;

static void check_victim(void *context UNUSED, const struct msgq_msg *msg)
{
	if (msg->what == VICTIM) {
		CHECK(msg->arg1 >= victims.floor);
		CHECK(msg->arg1 > victims.newest_run);
		victims.newest_run = msg->arg1;
		victims.runs++;
	}
	jitter(MSGQ_US(10));
	victims.floor = victims.dropped_below;
}

enum dropping {
	REMOVE,
	REPLACE,
	REPLACE_WITH_DELAY,
	REPLACE_WITH_RELEASE
};

static void race_the_looper_to_victims(struct msgq_looper *looper, enum dropping dropping)
{
	const struct msgq_handler_opts opts = MSGQ_HANDLER_OPTS(.handle = check_victim);
	struct msgq_handler *handler = create_handler(looper, &opts);
	atomic_int releases = 0;
	struct msgq_msg msg = { .what = VICTIM, .data = &releases };
	int removed = 0;

	msg.flags = dropping == REMOVE ? 0 : MSGQ_REPLACE;
	msg.release = dropping == REPLACE_WITH_RELEASE ? count_call : NULL;
	while (another_round(1000, MSGQ_MS(600))) {
		for (int left = random_below(100); left >= 0; left--) {
			const bool delayed = dropping == REPLACE_WITH_DELAY && left && one_in(2);

			if (dropping == REMOVE)
				removed += msgq_remove(handler, &msg, MSGQ_BY_WHAT);
			for (int fillers = random_below(3); fillers; fillers--)
				send_now(handler, FILLER);
			msg.arg1++;
			CHECK_EQ(0, msgq_send_delayed(handler, &msg, delayed ? HOUR : 0));
			victims.dropped_below = msg.arg1;
			jitter(MSGQ_US(20));
		}
		await_count(&victims.newest_run, msg.arg1);
	}
	CHECK_EQ(0, msgq_looper_pending(looper));
	CHECK_EQ(0, msgq_handler_destroy(handler));
	if (dropping == REMOVE)
		CHECK_EQ(msg.arg1, removed + victims.runs);
	CHECK_EQ(msg.release ? msg.arg1 : 0, releases);
}

SCALED_TEST(started, a_removed_message_is_not_fetched_afterwards)
{
	race_the_looper_to_victims(self->looper, REMOVE);
}

SCALED_TEST(started, a_replaced_message_is_not_fetched_afterwards)
{
	race_the_looper_to_victims(self->looper, REPLACE);
}

SCALED_TEST(started, a_message_replaced_by_a_delayed_one_is_not_fetched_afterwards)
{
	race_the_looper_to_victims(self->looper, REPLACE_WITH_DELAY);
}

SCALED_TEST(started, a_replaced_message_with_a_release_is_not_fetched_afterwards)
{
	race_the_looper_to_victims(self->looper, REPLACE_WITH_RELEASE);
}

static atomic_int plain_runs, timer_runs;
static int plain_runs_before_timer;

static void run_timer(void *data UNUSED)
{
	plain_runs_before_timer = plain_runs;
	timer_runs++;
}

SCALED_TEST(started, a_timer_runs_after_what_was_sent_before_it_fell_due_and_before_the_rest)
{
	int sent = 0;

	for (int round = 1; another_round(3000, MSGQ_MS(700)); round++) {
		const int64_t due = real_now() + random_below(MSGQ_US(200));
		int surely_before = sent, surely_after = 0;

		CHECK_EQ(0, msgq_send_at(self->handler, MSG(.callback = run_timer), due));
		while (surely_after < 3) {
			surely_after += real_now() > due;
			CHECK_EQ(0, msgq_post(self->handler, count_call, &plain_runs));
			sent++;
			if (real_now() < due)
				surely_before = sent;
		}
		await_count(&timer_runs, round);
		await_count(&plain_runs, sent);
		CHECK(surely_before <= plain_runs_before_timer);
		CHECK(sent - surely_after >= plain_runs_before_timer);
	}
}

#define CONTESTED 700

static struct {
	struct msgq_handler *handler;
	uint32_t flags;
	int refusal;
	atomic_int accepted;
} contest;

static void send_every_key(void *data UNUSED)
{
	for (int key = 0; key < CONTESTED; key++) {
		const int result = msgq_send(contest.handler,
					     MSG(.what = key, .flags = contest.flags));

		CHECK(!result || result == contest.refusal);
		contest.accepted += !result;
	}
}

/* Every sender sends every key, to a looper that is not running. */
static void contest_keys(uint32_t flags, int cap, int refusal)
{
	const struct msgq_looper_opts opts = MSGQ_LOOPER_OPTS(.max_pending = cap);
	struct msgq_looper *looper = prepare_looper(&opts);
	pthread_t threads[SENDERS];

	contest.handler = create_handler(looper, NULL);
	contest.flags = flags;
	contest.refusal = refusal;
	while (another_round(50, MSGQ_MS(300))) {
		contest.accepted = 0;
		for (int i = 0; i < SENDERS; i++)
			threads[i] = spawn(send_every_key, NULL);
		for (int i = 0; i < SENDERS; i++)
			join(threads[i]);
		CHECK_EQ(refusal ? CONTESTED : SENDERS * CONTESTED, contest.accepted);
		CHECK_EQ(CONTESTED, msgq_remove(contest.handler, NULL, 0));
	}
	CHECK_EQ(0, msgq_handler_destroy(contest.handler));
	CHECK_EQ(0, msgq_looper_destroy(looper));
}

SCALED_TEST(bare, racing_senders_fill_the_cap_exactly)
{
	contest_keys(0, CONTESTED, -ENOBUFS);
}

SCALED_TEST(bare, one_of_racing_unique_sends_is_accepted)
{
	contest_keys(MSGQ_UNIQUE, 0, -EEXIST);
}

SCALED_TEST(bare, one_of_racing_replacing_sends_is_left_and_none_refused_at_the_cap)
{
	contest_keys(MSGQ_REPLACE, CONTESTED, 0);
}

TEST_HARNESS_MAIN
