// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: subject SCENE
 *
 * Gets a looper into the named state, prints a line and stays there. Scenes that
 * have a second act wait for SIGUSR1, and print another line after it.
 */
#include <err.h>
#include <msgq.h>
#include <msgq/port.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "../guest.h"
#include "subject.h"

/* Keeps a function whole and under its own name. */
#define NAMED __attribute__((noinline, used))

#define MUST(call) must(call, #call)

static struct msgq_looper *looper;
static struct msgq_handler *handler;
static sem_t entered;
static atomic_int effects;

static long must(long result, const char *call)
{
	if (result < 0)
		errx(1, "%s: %ld", call, result);
	return result;
}

static void announce(void)
{
	MUST(write(STDOUT_FILENO, "\n", 1));
}

static void await_cue(void)
{
	sigset_t cue;

	sigemptyset(&cue);
	sigaddset(&cue, SIGUSR1);
	while (sigwaitinfo(&cue, NULL) < 0)
		;
}

static void await_callback(void)
{
	while (sem_wait(&entered))
		;
}

/* Polling is not enough: under a trace, the first poll after a message returns at once. */
static void await_sleep(void)
{
	while (msgq_looper_is_polling(looper) != 1 || !guest_is_asleep(msgq_looper_tid(looper)))
		usleep(1000);
}

static void hang(void)
{
	sem_post(&entered);
	for (;;)
		pause();
}

static NAMED void redraw(void *data)
{
	effects++;
}

static NAMED void load_file(void *data)
{
	hang();
}

static NAMED bool trim_cache(void *data)
{
	hang();
	return true;
}

static NAMED unsigned int read_socket(int fd, unsigned int events, void *data)
{
	hang();
	return 0;
}

static NAMED void spin(void *data)
{
	sem_post(&entered);
	for (;;)
		effects++;
}

/* A C++ function, as far as its symbol goes: ui::paint(void*). */
void paint(void *data) __asm__("_ZN2ui5paintEPv");
NAMED void paint(void *data)
{
	effects--;
}

static NAMED void handle_message(void *context, const struct msgq_msg *msg)
{
	if (msg->what == WHAT_HANG)
		hang();
}

static NAMED int64_t schedule_frame(void)
{
	return MUST(msgq_barrier_post(handler));
}

static void send_what(int what)
{
	MUST(msgq_send(handler, &(struct msgq_msg){ .what = what }));
}

static void add_handler(const char *name)
{
	struct msgq_handler_opts opts = MSGQ_HANDLER_OPTS(.name = name, .handle = handle_message);

	MUST(msgq_handler_create(looper, &opts, &handler));
}

static void start_as(const char *name, const char *handler_name, unsigned int max_pending)
{
	struct msgq_looper_opts opts = MSGQ_LOOPER_OPTS(.name = name, .max_pending = max_pending);

	MUST(msgq_looper_start(&opts, &looper));
	add_handler(handler_name);
	await_sleep();
}

static void start(void)
{
	start_as("ui", "view", 0);
}

static void prepare(void)
{
	struct msgq_looper_opts opts = MSGQ_LOOPER_OPTS(.name = "ui");

	MUST(msgq_looper_prepare(&opts, &looper));
	add_handler("view");
}

static void stage_idle(void)
{
	start();
	MUST(msgq_run_sync(handler, redraw, NULL, MSGQ_FOREVER));
	await_sleep();
}

static void stage_waiting(void)
{
	start();
	MUST(msgq_post_delayed(handler, redraw, NULL, MSGQ_SEC(3600)));
}

static void stage_stuck_post(void)
{
	start();
	MUST(msgq_post(handler, load_file, NULL));
	await_callback();
	send_what(1);
}

static void stage_stuck_message(void)
{
	start();
	send_what(WHAT_HANG);
	await_callback();
}

static void stage_stuck_idle(void)
{
	start();
	MUST(msgq_idle_add(handler, trim_cache, NULL));
	send_what(1);
	await_callback();
}

static void stage_stuck_fd(void)
{
	start();
	MUST(dup2(eventfd(1, 0), WATCHED_FD));
	MUST(msgq_fd_add(handler, WATCHED_FD, MSGQ_FD_INPUT, read_socket, NULL));
	await_callback();
}

static void stage_barrier(void)
{
	int i;

	start();
	schedule_frame();
	for (i = 0; i < 3; i++)
		MUST(msgq_post(handler, redraw, NULL));
	add_handler("input");
	send_what(7);
}

static void stage_bare_barrier(void)
{
	start();
	schedule_frame();
}

static void replace_what(int what)
{
	MUST(msgq_send(handler, &(struct msgq_msg){ .what = what, .flags = MSGQ_REPLACE }));
}

static void stage_replacing(void)
{
	stage_bare_barrier();
	replace_what(1);
	announce();
	for (;;) {
		usleep(5000);
		replace_what(1);
	}
}

/* Each copy is overdue from the start, and queues another, so the backlog never drains. */
static NAMED void decode(void *data)
{
	const struct msgq_msg again = { .callback = decode };

	usleep(1000);
	MUST(msgq_send_at(handler, &again, 1));
}

static void stage_backlog(void)
{
	int i;

	start();
	for (i = 0; i < 100; i++)
		decode(NULL);
	for (i = 0; i < 10; i++)
		send_what(7);
}

static void *hog(void *unused)
{
	spin(NULL);
	return NULL;
}

static void stage_spinning(void)
{
	start();
	MUST(msgq_post(handler, spin, NULL));
	await_callback();
}

static void stage_starved(void)
{
	pthread_t thread;
	cpu_set_t cpu;

	CPU_ZERO(&cpu);
	CPU_SET(sched_getcpu(), &cpu);
	MUST(sched_setaffinity(0, sizeof(cpu), &cpu));
	stage_spinning();
	MUST(-pthread_create(&thread, NULL, hog, NULL));
	await_callback();
	MUST(sched_setscheduler(msgq_looper_tid(looper), SCHED_IDLE, &(struct sched_param){}));
}

static void stage_unstarted(void)
{
	prepare();
	send_what(1);
}

static void stage_unattended(void)
{
	prepare();
	MUST(msgq_looper_poll_once(looper, 0));
	send_what(1);
}

static void send_in_vain(int count)
{
	while (count--) {
		if (msgq_post(handler, redraw, NULL) >= 0)
			errx(1, "a send was accepted");
	}
}

static void stage_quit(void)
{
	prepare();
	MUST(msgq_looper_quit(looper));
	MUST(msgq_looper_loop(looper));
}

static void stage_quit_refusing(void)
{
	stage_quit();
	send_in_vain(3);
}

static void stage_draining(void)
{
	stage_unattended();
	MUST(msgq_looper_quit_safely(looper));
}

static void stage_full(void)
{
	int i;

	start_as("ui", "view", 8);
	for (i = 0; i < 8; i++)
		MUST(msgq_post_delayed(handler, redraw, NULL, MSGQ_SEC(3600)));
	send_in_vain(2);
}

static void *prepare_and_exit(void *tid)
{
	*(pid_t *)tid = gettid();
	prepare();
	return NULL;
}

static void stage_exited(void)
{
	pthread_t thread;
	pid_t tid;

	MUST(-pthread_create(&thread, NULL, prepare_and_exit, &tid));
	MUST(-pthread_join(thread, NULL));
	/* A join returns a little before the thread is gone. */
	while (!tgkill(getpid(), tid, 0))
		usleep(1000);
	send_in_vain(1);
}

static void stage_raw(void)
{
	int fd = MUST(raw_queue(0, 0));

	MUST(SEND(fd, .target = 1, .what = 5, .callback = (uintptr_t)load_file));
	MUST(SEND(fd, .what = 6));
	MUST(raw_got(fd));
}

static void stage_raw_idle(void)
{
	int fd = MUST(raw_queue(0, 0));

	MUST(SEND(fd, .what = 5));
	MUST(raw_got(fd));
	/* Neither another descriptor for it nor a queue without a setup is a second looper. */
	MUST(dup(fd));
	MUST(raw_open());
}

static void stage_hostile(void)
{
	MUST(prctl(PR_SET_NAME, "a) R (\033[2J\n"));
	start_as(HOSTILE_NAME, HOSTILE_NAME, 0);
	announce();
	await_cue();
	MUST(msgq_run_sync(handler, redraw, NULL, MSGQ_FOREVER));
	schedule_frame();
	send_what(1);
}

static void run_pending(void)
{
	while (MUST(msgq_looper_pending(looper)))
		MUST(msgq_looper_poll_once(looper, 0));
}

static void stage_order(void)
{
	const struct msgq_msg async = { .what = 3, .flags = MSGQ_ASYNC };
	int64_t barrier;

	prepare();
	MUST(msgq_post(handler, redraw, NULL));
	send_what(9);
	run_pending();

	MUST(msgq_post_delayed(handler, paint, NULL, MSGQ_SEC(3600)));
	send_what(2);
	barrier = schedule_frame();
	MUST(msgq_send(handler, &(struct msgq_msg){ .what = 4, .arg1 = barrier }));
	MUST(msgq_send(handler, &async));
	MUST(msgq_send_at_front(handler, &(struct msgq_msg){ .what = 1 }));
}

/* A message for the front has no due time to tell when in a clock tick it began. */
static void stage_alternating(void)
{
	int i;

	prepare();
	for (i = 0; i < FRAMES; i++) {
		send_what(1);
		run_pending();
		MUST(msgq_send_at_front(handler, &(struct msgq_msg){ .what = 2 }));
		run_pending();
	}
}

/* Enough for the journal to stop reading the clock for each. */
static void send_quick_messages(void *unused)
{
	int i;

	for (i = 0; i < 200; i++)
		send_what(1);
}

static void send_stream_that_hangs(void *unused)
{
	send_quick_messages(NULL);
	MUST(msgq_post(handler, load_file, NULL));
}

static void stage_stuck_in_stream(void)
{
	start();
	MUST(msgq_post(handler, send_stream_that_hangs, NULL));
	await_callback();
}

static void stage_stuck_after_stream(void)
{
	start();
	MUST(msgq_run_sync(handler, send_quick_messages, NULL, MSGQ_FOREVER));
	await_sleep();
	MUST(msgq_post(handler, load_file, NULL));
	await_callback();
}

static NAMED void show_dialog(void *data)
{
	usleep(DIALOG_DELAY_MS * 1000);
	send_what(1);
	run_pending();
	hang();
}

static void stage_nested(void)
{
	start();
	MUST(msgq_post(handler, show_dialog, NULL));
	await_callback();
}

static void stage_two(void)
{
	start_as("calm", "view", 0);
	stage_stuck_post();
}

static void stage_stuck_first(void)
{
	stage_stuck_post();
	start_as("calm", "view", 0);
}

static void stage_forked(void)
{
	start();
	if (!MUST(fork())) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		dprintf(STDOUT_FILENO, "%d\n", getpid());
		hang();
	}
	hang();
}

static void stage_embedded(void)
{
	setenv("MSGQ_ENGINE", "embedded", 1);
	start();
}

static atomic_ulong received;
static atomic_bool stream_ends;

static NAMED void expect_next(void *number)
{
	if ((uintptr_t)number != received++)
		errx(1, "message %p is out of order", number);
}

static void *send_stream(void *unused)
{
	uintptr_t sent;

	for (sent = 0; !stream_ends; sent++) {
		while (sent - received > 500)
			usleep(1000);
		MUST(msgq_post(handler, expect_next, (void *)sent));
	}
	MUST(msgq_run_sync(handler, redraw, NULL, MSGQ_FOREVER));
	if (received != sent)
		errx(1, "%lu of %lu messages ran", (unsigned long)received, (unsigned long)sent);
	return NULL;
}

/* Exits at a message that is lost, repeated or out of order. */
static void stage_stream(void)
{
	pthread_t sender;

	start();
	MUST(-pthread_create(&sender, NULL, send_stream, NULL));
	while (!received)
		usleep(1000);
	announce();
	await_cue();
	stream_ends = true;
	MUST(-pthread_join(sender, NULL));
}

static void stage_frames(void)
{
	const struct msgq_msg doomed = { .what = 8 };
	int64_t barrier;
	int i;

	start();
	barrier = schedule_frame();
	send_what(1);
	announce();
	await_cue();

	MUST(msgq_barrier_remove(handler, barrier));
	/* Far enough apart for the looper to expect a sleep after each. */
	for (i = 0; i < FRAMES; i++) {
		MUST(msgq_run_sync(handler, redraw, NULL, MSGQ_FOREVER));
		usleep(5000);
		await_sleep();
	}
	schedule_frame();
	send_what(2);
	MUST(msgq_send(handler, &doomed));
	MUST(msgq_remove(handler, &doomed, MSGQ_BY_WHAT));
}

static void send_and_hang(void *data)
{
	int i;

	for (i = 0; i < FRAMES; i++)
		send_what(2);
	announce();
	hang();
}

/* Stuck amid messages that are taken, and sent, without a word to the kernel. */
static void stage_midstream(void)
{
	int i;

	prepare();
	announce();
	await_cue();
	for (i = 0; i < FRAMES; i++)
		send_what(1);
	MUST(msgq_post(handler, send_and_hang, NULL));
	send_what(1);
	MUST(msgq_looper_loop(looper));
}

/* Both queues give their messages the same numbers. */
static void stage_twins(void)
{
	struct msgq_handler *twins[2];
	int i;

	for (i = 0; i < 2; i++) {
		start();
		twins[i] = handler;
	}
	announce();
	await_cue();
	for (i = 0; i < 2; i++) {
		MUST(msgq_send_at_front(twins[i], &(struct msgq_msg){ .what = 1 }));
		MUST(msgq_run_sync(twins[i], redraw, NULL, MSGQ_FOREVER));
	}
}

static void send_letter(int port, int what)
{
	MUST(msgq_port_send(port, &(struct msgq_letter){ .what = what }));
}

/* Two other processes send to a port. The first is gone at once, and the second stays. */
static void stage_remote(void)
{
	int port;

	start();
	port = MUST(msgq_port_open(handler, NULL));
	announce();
	await_cue();

	if (!MUST(fork())) {
		send_letter(port, 1);
		_Exit(0);
	}
	MUST(wait(NULL));
	if (!MUST(fork())) {
		MUST(prctl(PR_SET_PDEATHSIG, SIGKILL));
		MUST(prctl(PR_SET_NAME, "client"));
		send_letter(port, WHAT_HANG);
		hang();
	}
	await_callback();
}

static void stage_teardown(void)
{
	prepare();
	announce();
	await_cue();
	MUST(msgq_looper_quit(looper));
	MUST(msgq_looper_loop(looper));
	MUST(msgq_handler_destroy(handler));
	MUST(msgq_looper_destroy(looper));
}

static void stage_burst(void)
{
	int i;

	prepare();
	announce();
	await_cue();
	for (i = 0; i < BURST; i++)
		send_what(1);
}

static void hold_messages(int count)
{
	int i;

	stage_bare_barrier();
	for (i = 0; i < count; i++)
		MUST(msgq_post(handler, i % 8 ? redraw : paint, NULL));
}

static void stage_long_queue(void)
{
	hold_messages(BURST);
}

/* For timing msgqctl by hand. */
static void stage_million(void)
{
	hold_messages(1000000);
}

static const struct {
	const char *name;
	void (*stage)(void);
} scenes[] = {
	{ "idle", stage_idle },
	{ "waiting", stage_waiting },
	{ "stuck_post", stage_stuck_post },
	{ "stuck_message", stage_stuck_message },
	{ "stuck_in_stream", stage_stuck_in_stream },
	{ "stuck_after_stream", stage_stuck_after_stream },
	{ "stuck_idle", stage_stuck_idle },
	{ "stuck_fd", stage_stuck_fd },
	{ "barrier", stage_barrier },
	{ "bare_barrier", stage_bare_barrier },
	{ "replacing", stage_replacing },
	{ "backlog", stage_backlog },
	{ "spinning", stage_spinning },
	{ "starved", stage_starved },
	{ "unstarted", stage_unstarted },
	{ "unattended", stage_unattended },
	{ "quit", stage_quit },
	{ "quit_refusing", stage_quit_refusing },
	{ "draining", stage_draining },
	{ "full", stage_full },
	{ "exited", stage_exited },
	{ "raw", stage_raw },
	{ "raw_idle", stage_raw_idle },
	{ "hostile", stage_hostile },
	{ "order", stage_order },
	{ "alternating", stage_alternating },
	{ "nested", stage_nested },
	{ "two", stage_two },
	{ "stuck_first", stage_stuck_first },
	{ "forked", stage_forked },
	{ "embedded", stage_embedded },
	{ "stream", stage_stream },
	{ "frames", stage_frames },
	{ "midstream", stage_midstream },
	{ "twins", stage_twins },
	{ "remote", stage_remote },
	{ "teardown", stage_teardown },
	{ "burst", stage_burst },
	{ "long_queue", stage_long_queue },
	{ "million", stage_million },
};

int main(int argc, char **argv)
{
	sigset_t cue;
	size_t i;

	sigemptyset(&cue);
	sigaddset(&cue, SIGUSR1);
	sigprocmask(SIG_BLOCK, &cue, NULL);
	sem_init(&entered, 0, 0);

	for (i = 0; argc == 2 && i < sizeof(scenes) / sizeof(scenes[0]); i++) {
		if (!strcmp(argv[1], scenes[i].name)) {
			scenes[i].stage();
			announce();
			hang();
		}
	}
	errx(2, "usage: subject SCENE");
}
