// SPDX-License-Identifier: GPL-2.0
/*
 * Random episodes against the naive queue of model_queue.h. Every step goes to the
 * model first and then to the library, from outside the loop or inside a callback,
 * and every result, dispatch, release and idle pass must be the one predicted.
 *
 * On the real clock the model's time stands still. Delays are stretched by an
 * hour, so that nothing falls due and the order does not depend on timing.
 */
#include <inttypes.h>
#include <signal.h>

#include "fixtures.h"
#include "model_queue.h"
#include "race.h"

#define TICK MSGQ_MS(1)
#define HANDLERS 4
#define DATA_VALUES 2048
#define INBOX_SLOTS 512

static struct episode {
	struct model model;
	struct msgq_looper *looper;
	struct msgq_handler *handlers[HANDLERS];
	bool manual_clock;

	/* Drawn at the start, so that episodes differ in character. */
	int keys;
	int delay_ticks;
	int delay_odds;
	int release_odds;

	int steps_left;
	/* For this many steps, only what the inbox can carry: any command would revoke it. */
	int calm_steps;
	int32_t serial;
	int64_t last_barrier;
	int open_handlers;

	int64_t horizon; /* how far the loop may now move the clock */
	int dispatched;
	bool in_callback;
	bool idle_pass_owed;
	int data[DATA_VALUES];
} run;

static struct model *const model = &run.model;
static char episode_label[80];

static void take_steps(int count);

static void check_releases_made(void)
{
	CHECK_EQ(0, model->releases_owed);
}

static bool drain_is_over(void)
{
	return model->quitting && !run.in_callback && model_next_due(model) > model->now;
}

static void release(void *data)
{
	int *owed = data;

	if (!model->releases_owed && drain_is_over())
		model_drop_all(model);
	CHECK(*owed > 0);
	--*owed;
	model->releases_owed--;
}

static bool idle_pass_is_next(void)
{
	return run.idle_pass_owed && !model->quitting && model_is_idle(model);
}

static void act_in_callback(void)
{
	run.in_callback = true;
	take_steps(random_below(3));
	run.in_callback = false;
}

static bool on_idle(void *data UNUSED)
{
	check_releases_made();
	CHECK(idle_pass_is_next());
	run.idle_pass_owed = false;
	act_in_callback();
	return true;
}

/* A task learns only its data, so each message's serial number is also its work source. */
static void check_dispatch(const struct msgq_msg *msg)
{
	const int64_t due = model_next_due(model);
	struct msgq_info info;
	struct entry expected;

	check_releases_made();
	CHECK(!idle_pass_is_next());
	CHECK(due <= run.horizon);
	if (due > model->now)
		model->now = due;
	expected = model_start_run(model);

	CHECK_EQ(0, msgq_current_info(&info, sizeof(info)));
	CHECK_EQ(expected.msg.arg1, info.source);
	CHECK_EQ(expected.period, info.period);
	CHECK_EQ(expected.msg.flags & MSGQ_ASYNC, info.flags & MSGQ_ASYNC);
	CHECK(info.handler == run.handlers[expected.handler]);
	CHECK(msg->callback == expected.msg.callback && msg->data == expected.msg.data);
	if (!msg->callback) {
		CHECK_EQ(expected.msg.what, msg->what);
		CHECK_EQ(expected.msg.arg1, msg->arg1);
		CHECK_EQ(expected.msg.arg2, msg->arg2);
		CHECK(msg->token == expected.msg.token);
	}
	if (run.manual_clock) {
		CHECK_EQ(expected.when, info.when);
		CHECK_EQ(model->now, msgq_looper_now(run.looper));
	}

	run.dispatched++;
	run.idle_pass_owed = true;
	act_in_callback();
	model_end_run(model, &expected);
}

static void handle(void *context UNUSED, const struct msgq_msg *msg)
{
	check_dispatch(msg);
}

static void first_task(void *data)
{
	check_dispatch(MSG(.callback = first_task, .data = data));
}

static void second_task(void *data)
{
	check_dispatch(MSG(.callback = second_task, .data = data));
}

static bool is_async_handler(int handler)
{
	return handler == HANDLERS - 1;
}

/* Half the handlers never see a release, which keeps their replacing sends off the slow path. */
static bool may_release(int handler)
{
	return handler % 2;
}

static void count_handler_closed(void *context UNUSED)
{
	run.open_handlers--;
}

static void open_handler(int handler)
{
	const struct msgq_handler_opts opts =
		MSGQ_HANDLER_OPTS(.handle = handle,
				  .flags = is_async_handler(handler) ? MSGQ_ASYNC : 0,
				  .release = count_handler_closed);

	run.handlers[handler] = create_handler(run.looper, &opts);
	run.open_handlers++;
}

static struct msgq_msg random_message(void)
{
	static msgq_fn *const callbacks[] = { NULL, NULL, first_task, second_task };
	struct msgq_msg msg = { .what = random_below(run.keys) - 1 };

	msg.callback = callbacks[random_below(LENGTH(callbacks))];
	if (one_in(2))
		msg.token = &run.data[random_below(run.keys)];
	if (!one_in(4))
		msg.data = &run.data[random_below(one_in(2) ? run.keys : DATA_VALUES)];
	return msg;
}

/* Often a pending message, since with many keys a random one would never match. */
static struct entry random_pattern(void)
{
	const struct entry *entry = TAILQ_FIRST(&model->entries);

	if (!entry || one_in(3))
		return (struct entry){ .handler = random_below(HANDLERS), .msg = random_message() };
	for (int skip = random_below(one_in(2) ? 4 : model->messages + 1);
	     skip && TAILQ_NEXT(entry, link); skip--)
		entry = TAILQ_NEXT(entry, link);
	return *entry;
}

static struct entry new_entry(void)
{
	const bool replaces = one_in(8), unique = !replaces && !run.calm_steps && one_in(8);
	struct entry entry = { .handler = random_below(HANDLERS), .msg = random_message() };

	if (replaces || unique)
		entry = random_pattern();
	if (replaces && run.calm_steps && may_release(entry.handler))
		entry.handler--;

	entry.when = model->now;
	entry.period = entry.barrier = 0;
	entry.msg.arg1 = ++run.serial;
	entry.msg.arg2 = -run.serial;
	entry.msg.flags = (replaces ? MSGQ_REPLACE : 0) | (unique ? MSGQ_UNIQUE : 0);
	entry.msg.flags |= one_in(6) ? MSGQ_ASYNC : 0;
	entry.msg.release = NULL;
	if (may_release(entry.handler) && entry.msg.data && one_in(run.release_odds))
		entry.msg.release = release;
	return entry;
}

/* Whole ticks make ties, and the odd nanosecond makes near misses. */
static int64_t random_duration(int ticks)
{
	return (1 + random_below(ticks)) * TICK + (one_in(8) ? random_below(3) - 1 : 0);
}

static int64_t random_delay(void)
{
	return random_duration(run.delay_ticks) + (run.manual_clock ? 0 : HOUR);
}

/* Tells the model of a send, and returns what the real one must. */
static int predict_send(struct entry entry)
{
	if (is_async_handler(entry.handler))
		entry.msg.flags |= MSGQ_ASYNC;
	msgq_set_work_source(entry.msg.arg1);
	return model_send(model, &entry);
}

static void send_soon(void)
{
	struct entry entry = new_entry();
	struct msgq_handler *handler = run.handlers[entry.handler];
	int64_t delay = one_in(run.delay_odds) ? random_delay() : 0;
	int expected;

	entry.when += delay;
	if (one_in(50)) {
		delay = one_in(2) ? MSGQ_FOREVER : -delay;
		entry.when = delay > 0 ? MSGQ_FOREVER : model->now;
	}
	expected = predict_send(entry);
	CHECK_EQ(expected, delay ? msgq_send_delayed(handler, &entry.msg, delay) :
				   msgq_send(handler, &entry.msg));
}

static void send_at(void)
{
	struct entry entry = new_entry();
	int expected;

	if (!run.manual_clock || !one_in(4))
		entry.when += one_in(2) ? random_delay() : -random_duration(10);
	if (one_in(10))
		entry.when = 0;
	expected = predict_send(entry);
	CHECK_EQ(expected, msgq_send_at(run.handlers[entry.handler], &entry.msg, entry.when));
}

static void send_at_front(void)
{
	struct entry entry = new_entry();
	int expected;

	entry.when = 0;
	expected = predict_send(entry);
	CHECK_EQ(expected, msgq_send_at_front(run.handlers[entry.handler], &entry.msg));
}

static void send_periodic(void)
{
	const int64_t delay = one_in(2) ? random_delay() : 0;
	struct entry entry = new_entry();
	int expected;

	entry.when += delay;
	entry.period = random_delay() + 3 * TICK;
	expected = predict_send(entry);
	CHECK_EQ(expected,
		 msgq_send_periodic(run.handlers[entry.handler], &entry.msg, delay, entry.period));
}

static void remove_or_query(void)
{
	const struct entry like = random_pattern();
	struct msgq_handler *handler = run.handlers[like.handler];
	struct filter filter = { is_match, like.handler, &like.msg, random_below(16), 0 };
	int expected;

	if (one_in(2)) {
		CHECK_EQ(model_has(model, &filter), msgq_has(handler, &like.msg, filter.by));
		return;
	}
	/* Broad removals must be rare, or the queue would never grow. */
	if (!one_in(8))
		filter.by |= MSGQ_BY_WHAT;
	expected = model_drop(model, &filter);
	CHECK_EQ(expected, msgq_remove(handler, &like.msg, filter.by));
}

static void query_looper(void)
{
	const int64_t due = model_next_due(model);

	if (one_in(3))
		CHECK_EQ(model->messages, msgq_looper_pending(run.looper));
	else if (one_in(2))
		CHECK_EQ(model_is_idle(model), msgq_looper_is_idle(run.looper));
	else if (run.manual_clock)
		CHECK_EQ(due, msgq_looper_next_due(run.looper));
	else
		CHECK_EQ(due <= model->now, msgq_looper_next_due(run.looper) <= real_now());
}

static void add_barrier(void)
{
	struct entry entry = { .when = model->now, .handler = random_below(HANDLERS) };
	const int refusal = model_refusal(model);

	entry.barrier = msgq_barrier_post(run.handlers[entry.handler]);
	if (refusal) {
		CHECK_EQ(refusal, entry.barrier);
		return;
	}
	CHECK(entry.barrier > 0 && entry.barrier != run.last_barrier);
	run.last_barrier = entry.barrier;
	model_insert(model, &entry);
}

static void remove_barrier(void)
{
	struct filter filter = { .selects = is_that_barrier, .value = run.last_barrier };
	const struct entry *entry;
	int expected;

	TAILQ_FOREACH(entry, &model->entries, link) {
		if (!entry->barrier)
			continue;
		filter.value = entry->barrier;
		filter.handler = one_in(8) ? random_below(HANDLERS) : entry->handler;
		if (one_in(2))
			break;
	}
	if (!filter.value)
		return;
	expected = model_drop(model, &filter) ? 0 : -ENOENT;
	CHECK_EQ(expected, msgq_barrier_remove(run.handlers[filter.handler], filter.value));
}

static void close_handler(int handler)
{
	struct msgq_handler *closed = msgq_handler_ref(run.handlers[handler]);

	model_drop(model, &(struct filter){ .selects = is_owned, .handler = handler });
	CHECK_EQ(0, msgq_handler_destroy(closed));
	CHECK_EQ(-ESHUTDOWN, msgq_send(closed, MSG(.what = 0)));
	msgq_handler_unref(closed);
}

static void renew_handler(void)
{
	const int handler = random_below(HANDLERS);

	close_handler(handler);
	open_handler(handler);
}

static void send_burst(void)
{
	if (!one_in(4))
		return;
	run.calm_steps = random_below(3 * INBOX_SLOTS);
	for (; run.calm_steps; run.calm_steps--, run.steps_left--)
		send_soon();
}

static void begin_calm(void)
{
	run.calm_steps = random_below(one_in(4) ? 2 * INBOX_SLOTS : 50);
}

static void quit_near_the_end(void)
{
	const bool safely = !one_in(3);

	if (run.steps_left > 200)
		return;
	model_quit(model, safely);
	CHECK_EQ(0, (safely ? msgq_looper_quit_safely : msgq_looper_quit)(run.looper));
}

static void take_random_step(void)
{
	static const struct {
		void (*take)(void);
		int permille;
	} steps[] = {
		{ send_soon, 560 },    { send_at, 70 },		 { send_at_front, 30 },
		{ send_periodic, 10 }, { remove_or_query, 150 }, { query_looper, 50 },
		{ add_barrier, 25 },   { remove_barrier, 75 },	 { renew_handler, 3 },
		{ send_burst, 5 },     { begin_calm, 12 },	 { quit_near_the_end, 10 },
	};
	int draw = random_below(1000), i = 0;

	while (draw >= steps[i].permille)
		draw -= steps[i++].permille;
	steps[i].take();
}

static void take_steps(int count)
{
	for (; count && run.steps_left > 0; count--, run.steps_left--) {
		if (run.calm_steps) {
			send_soon();
			run.calm_steps--;
		} else {
			take_random_step();
		}
		check_releases_made();
	}
}

static void check_loop_left_nothing(void)
{
	check_releases_made();
	CHECK(model_next_due(model) > run.horizon);
	CHECK(!idle_pass_is_next());
}

static void run_what_is_due(void)
{
	int result;

	run.horizon = model->now;
	do {
		result = msgq_looper_poll_once(run.looper, 0);
	} while (result == MSGQ_POLL_RAN);
	CHECK_EQ(model->quitting ? MSGQ_POLL_QUIT : 0, result & ~MSGQ_POLL_RAN);
	check_loop_left_nothing();
}

static void advance(int64_t by)
{
	int count;

	run.horizon = model->now + by;
	run.dispatched = 0;
	count = msgq_looper_advance(run.looper, by);
	CHECK_EQ(run.dispatched, count);
	check_loop_left_nothing();
	model->now = run.horizon;
}

static void finish_drain(void)
{
	run.horizon = model->now;
	CHECK_EQ(0, msgq_looper_loop(run.looper));
	check_loop_left_nothing();
	CHECK_EQ(0, msgq_looper_pending(run.looper));
}

#define PICK(...) ((const int[]){ __VA_ARGS__ }[random_below(LENGTH(((int[]){ __VA_ARGS__ })))])

static void begin_episode(bool manual_clock)
{
	struct msgq_looper_opts opts = MSGQ_LOOPER_OPTS(.name = "model");

	run = (struct episode){ .manual_clock = manual_clock, .idle_pass_owed = true };
	run.keys = PICK(3, 40, DATA_VALUES);
	run.delay_ticks = PICK(3, 20, 1000);
	run.delay_odds = PICK(2, 8, 200);
	run.release_odds = PICK(1, 4, 1000000);
	run.steps_left = PICK(300, 1500, 6000);

	opts.flags = manual_clock ? MSGQ_LOOPER_MANUAL_CLOCK : 0;
	opts.max_pending = model->cap = PICK(0, 0, 0, 0, 6, 100, INBOX_SLOTS + 200);
	run.looper = prepare_looper(&opts);
	model->now = msgq_looper_now(run.looper);
	TAILQ_INIT(&model->entries);
	for (int i = 0; i < HANDLERS; i++)
		open_handler(i);
}

static void play_episode(bool manual_clock)
{
	struct msgq_handler *idler;

	begin_episode(manual_clock);
	idler = create_handler(run.looper, NULL);
	CHECK_EQ(0, msgq_idle_add(idler, on_idle, NULL));

	while (run.steps_left > 0 && !model->quitting) {
		take_steps(random_below(one_in(8) ? 100 : 8));
		if (manual_clock && !one_in(3))
			advance(random_duration(one_in(10) ? 40 : 3));
		else
			run_what_is_due();
	}
	if (model->quitting)
		finish_drain();

	model_drop_all(model);
	CHECK_EQ(0, msgq_looper_destroy(run.looper));
	check_releases_made();
	for (int i = 0; i < HANDLERS; i++)
		close_handler(i);
	CHECK_EQ(0, msgq_handler_destroy(idler));
	CHECK_EQ(0, run.open_handlers);
}

static void name_failed_episode(int signal UNUSED)
{
	if (write(STDERR_FILENO, episode_label, strlen(episode_label)) < 0)
		_Exit(EXIT_FAILURE);
}

static void play_episodes(bool manual_clock)
{
	const struct sigaction action = { .sa_handler = name_failed_episode,
					  .sa_flags = SA_RESETHAND };

	CHECK_EQ(0, sigaction(SIGABRT, &action, NULL));
	CHECK_EQ(0, sigaction(SIGSEGV, &action, NULL));
	for (uint64_t seed = test_seed(); another_round(300, MSGQ_SEC(3)); seed++) {
		snprintf(episode_label, sizeof(episode_label),
			 "# to start at this episode: MSGQ_TEST_SEED=%" PRIu64 "\n", seed);
		seed_random(seed);
		play_episode(manual_clock);
	}
}

SCALED_TEST(bare, agrees_with_a_sorted_list_on_the_manual_clock)
{
	play_episodes(true);
}

SCALED_TEST(bare, agrees_with_a_sorted_list_on_the_real_clock)
{
	play_episodes(false);
}

TEST_HARNESS_MAIN
