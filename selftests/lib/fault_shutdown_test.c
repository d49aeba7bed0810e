// SPDX-License-Identifier: GPL-2.0
/* Sends and synchronous calls that race with each way for a looper or handler to end. */
#include "fixtures.h"
#include "race.h"

#define SENDERS 2
#define MOST_SENDS 1500

/* Not atomic: the library must order these accesses, and TSan checks that it does. */
struct receipt {
	bool accepted;
	bool delayed;
	int runs;
	int releases;
};

struct sender {
	pthread_t thread;
	struct msgq_handler *handler;
	atomic_int sent;
	struct receipt receipts[MOST_SENDS];
};

static void mark_run(void *data)
{
	struct receipt *receipt = data;

	CHECK_EQ(0, receipt->releases);
	receipt->runs++;
}

static void mark_released(void *data)
{
	struct receipt *receipt = data;

	receipt->releases++;
}

static void send_until_refused(void *data)
{
	struct sender *sender = data;
	int result = 0;

	for (int i = 0; i < MOST_SENDS && !result; i++) {
		struct receipt *receipt = &sender->receipts[i];
		const struct msgq_msg msg = { .callback = mark_run,
					      .data = receipt,
					      .release = mark_released };

		receipt->delayed = one_in(8);
		result = one_in(16) && !receipt->delayed ?
				 msgq_send_at_front(sender->handler, &msg) :
				 msgq_send_delayed(sender->handler, &msg,
						   receipt->delayed ? HOUR : 0);
		receipt->accepted = !result;
		atomic_store_explicit(&sender->sent, i + 1, memory_order_relaxed);
	}
	CHECK(!result || result == -ESHUTDOWN);
}

enum ending {
	QUIT,
	QUIT_SAFELY,
	DESTROY_HANDLER,
	DESTROY_LOOPER,
	EXIT_THREAD
};

static void exit_thread(void *data)
{
	pthread_exit(data);
}

static void end_looper(enum ending ending, struct msgq_looper *looper, struct msgq_handler *handler)
{
	switch (ending) {
	case QUIT:
		CHECK_EQ(0, msgq_looper_quit(looper));
		break;
	case QUIT_SAFELY:
		CHECK_EQ(0, msgq_looper_quit_safely(looper));
		break;
	case DESTROY_HANDLER:
		CHECK_EQ(0, msgq_handler_destroy(handler));
		break;
	case DESTROY_LOOPER:
		CHECK_EQ(0, msgq_looper_destroy(looper));
		break;
	case EXIT_THREAD:
		CHECK_EQ(0, msgq_send_at_front(handler, MSG(.callback = exit_thread)));
		WAIT_UNTIL(msgq_looper_is_quitting(looper) == 1);
		break;
	}
}

static void destroy_the_rest(enum ending ending, struct msgq_looper *looper,
			     struct msgq_handler *handler)
{
	if (ending == DESTROY_HANDLER)
		CHECK_EQ(0, msgq_looper_pending(looper));
	if (ending != DESTROY_LOOPER)
		CHECK_EQ(0, msgq_looper_destroy(looper));
	if (ending != DESTROY_HANDLER)
		CHECK_EQ(0, msgq_handler_destroy(handler));
	msgq_handler_unref(handler);
}

static void check_receipts(enum ending ending, const struct sender *sender)
{
	for (int i = 0; i < sender->sent; i++) {
		const struct receipt *receipt = &sender->receipts[i];
		const bool may_run = receipt->accepted && !receipt->delayed;

		CHECK_EQ(receipt->accepted, receipt->releases);
		CHECK(receipt->runs <= may_run);
		if (ending == QUIT_SAFELY)
			CHECK_EQ(may_run, receipt->runs);
	}
}

static void race_sends_with(enum ending ending)
{
	while (another_round(300, MSGQ_MS(600))) {
		struct msgq_looper *looper = start_looper(NULL);
		struct msgq_handler *handler = msgq_handler_ref(create_handler(looper, NULL));
		struct sender senders[SENDERS] = { 0 };

		for (int i = 0; i < SENDERS; i++) {
			senders[i].handler = handler;
			senders[i].thread = spawn(send_until_refused, &senders[i]);
		}
		await_count(&senders[0].sent, random_below(MOST_SENDS / 4));
		end_looper(ending, looper, handler);
		for (int i = 0; i < SENDERS; i++)
			join(senders[i].thread);

		destroy_the_rest(ending, looper, handler);
		for (int i = 0; i < SENDERS; i++)
			check_receipts(ending, &senders[i]);
	}
}

SCALED_TEST(bare, sends_that_race_with_quit_are_released_once_or_refused)
{
	race_sends_with(QUIT);
}

SCALED_TEST(bare, sends_that_race_with_a_safe_quit_run_or_are_refused)
{
	race_sends_with(QUIT_SAFELY);
}

SCALED_TEST(bare, sends_that_race_with_handler_destroy_are_released_once_or_refused)
{
	race_sends_with(DESTROY_HANDLER);
}

SCALED_TEST(bare, sends_that_race_with_looper_destroy_are_released_once_or_refused)
{
	race_sends_with(DESTROY_LOOPER);
}

SCALED_TEST(bare, sends_that_race_with_thread_exit_are_released_once_or_refused)
{
	race_sends_with(EXIT_THREAD);
}

struct caller {
	struct msgq_handler *handler;
	atomic_int calls;
	int runs;
	int successes;
};

static void run_slowly(void *data)
{
	struct caller *caller = data;

	jitter(MSGQ_US(50));
	caller->runs++;
}

static void keep_busy(void *data UNUSED)
{
	jitter(MSGQ_US(200));
}

static void call_until_refused(void *data)
{
	struct caller *caller = data;
	int result;

	do {
		const bool timed = one_in(2);

		result = one_in(2) ? msgq_post(caller->handler, keep_busy, NULL) : 0;
		CHECK(!result || result == -ESHUTDOWN);
		result = msgq_run_sync(caller->handler, run_slowly, caller,
				       timed ? 1 + random_below(MSGQ_US(100)) : MSGQ_FOREVER);
		CHECK(!result || result == -ECANCELED || result == -ESHUTDOWN ||
		      (timed && result == -ETIMEDOUT));
		caller->successes += !result;
		CHECK_EQ(caller->successes, caller->runs);
		caller->calls++;
	} while (result != -ESHUTDOWN);
}

SCALED_TEST(bare, run_sync_says_truly_whether_it_ran_despite_timeout_removal_and_quit)
{
	while (another_round(500, MSGQ_MS(1500))) {
		const enum ending ending = random_below(EXIT_THREAD + 1);
		struct msgq_looper *looper = start_looper(NULL);
		struct msgq_handler *handler = msgq_handler_ref(create_handler(looper, NULL));
		struct caller callers[SENDERS] = { 0 };
		pthread_t threads[SENDERS];

		for (int i = 0; i < SENDERS; i++) {
			callers[i].handler = handler;
			threads[i] = spawn(call_until_refused, &callers[i]);
		}
		for (int calls = 1, last = random_below(20); calls <= last; calls++) {
			await_count(&callers[0].calls, calls);
			jitter(MSGQ_US(100));
			CHECK(msgq_remove(handler, NULL, 0) >= 0);
		}
		end_looper(ending, looper, handler);
		for (int i = 0; i < SENDERS; i++)
			join(threads[i]);

		destroy_the_rest(ending, looper, handler);
		for (int i = 0; i < SENDERS; i++)
			CHECK_EQ(callers[i].successes, callers[i].runs);
	}
}

TEST_HARNESS_MAIN
