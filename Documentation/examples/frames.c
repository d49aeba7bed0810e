// SPDX-License-Identifier: MIT
/*
 * What a sync barrier is for: a 60 Hz frame loop in the manner of Android's view
 * root, on a thread that workers keep sending bursts of ordinary messages to.
 *
 * Without a barrier, a frame waits for whatever burst came before its vsync.
 * With one, a burst that comes after the redraw request waits for the frame.
 */
#include <errno.h>
#include <msgq.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

#include "check.h"

#define FRAME_INTERVAL (MSGQ_SEC(1) / 60)
#define RUN_TIME MSGQ_MS(2500)
#define MOST_FRAMES (RUN_TIME / FRAME_INTERVAL + 1)
#define FRAMES_PER_ANIMATION 40
#define PAUSE_BETWEEN_ANIMATIONS MSGQ_MS(100)
#define DRAW_TIME MSGQ_MS(1)
#define LATE MSGQ_MS(2)

#define WORKERS 2
#define BURST_JOBS 24
#define JOB_TIME MSGQ_US(250)

enum {
	MSG_ANIMATE,
	MSG_FRAME,
	MSG_JOB
};

/* Only the looper's thread touches a view. */
struct view {
	bool use_barrier;
	struct msgq_looper *looper;
	struct msgq_handler *handler;
	int vsync_fd;
	int64_t vsync;
	int64_t barrier;
	int64_t end;

	int64_t lateness[MOST_FRAMES];
	int frames;
	int late_frames;
	int jobs;
	int64_t total_job_wait;
	int idle_passes;
};

struct worker {
	pthread_t thread;
	struct msgq_handler *handler;
	int64_t pause;
};

static struct timespec to_timespec(int64_t ns)
{
	return (struct timespec){ .tv_sec = ns / MSGQ_SEC(1), .tv_nsec = ns % MSGQ_SEC(1) };
}

/* Work is sized by time, so that it is the same on a fast and on a slow machine. */
static void work_for(const struct view *view, int64_t duration)
{
	const int64_t end = msgq_looper_now(view->looper) + duration;

	while (msgq_looper_now(view->looper) < end)
		;
}

static void request_redraw(struct view *view)
{
	struct itimerspec timer = { 0 };

	if (view->use_barrier)
		view->barrier = CHECK(msgq_barrier_post(view->handler));

	while (view->vsync <= msgq_looper_now(view->looper))
		view->vsync += FRAME_INTERVAL;
	timer.it_value = to_timespec(view->vsync);
	REQUIRE(timerfd_settime(view->vsync_fd, TFD_TIMER_ABSTIME, &timer, NULL) == 0);
}

/* A barrier holds back neither fd callbacks nor MSGQ_ASYNC messages. */
static unsigned int on_vsync(int fd, unsigned int events, void *data)
{
	const struct msgq_msg frame = { .what = MSG_FRAME, .flags = MSGQ_ASYNC };
	const struct view *view = data;
	uint64_t ticks;

	REQUIRE(events == MSGQ_FD_INPUT);
	REQUIRE(read(fd, &ticks, sizeof(ticks)) == sizeof(ticks));
	CHECK(msgq_send_at(view->handler, &frame, view->vsync));
	return MSGQ_FD_INPUT;
}

static void draw_frame(struct view *view, int64_t lateness)
{
	const struct msgq_msg animate = { .what = MSG_ANIMATE };

	if (view->use_barrier)
		CHECK(msgq_barrier_remove(view->handler, view->barrier));
	view->lateness[view->frames++] = lateness;
	view->late_frames += lateness > LATE;

	if (view->vsync >= view->end)
		CHECK(msgq_looper_quit(view->looper));
	else if (view->frames % FRAMES_PER_ANIMATION)
		request_redraw(view);
	else
		CHECK(msgq_send_delayed(view->handler, &animate, PAUSE_BETWEEN_ANIMATIONS));
	work_for(view, DRAW_TIME);
}

static void handle(void *context, const struct msgq_msg *msg)
{
	struct view *view = context;
	struct msgq_info info;
	int64_t waited;

	CHECK(msgq_current_info(&info, sizeof(info)));
	waited = msgq_looper_now(view->looper) - info.when;

	switch (msg->what) {
	case MSG_ANIMATE:
		request_redraw(view);
		break;
	case MSG_FRAME:
		draw_frame(view, waited);
		break;
	case MSG_JOB:
		view->jobs++;
		view->total_job_wait += waited;
		work_for(view, JOB_TIME);
		break;
	}
}

/* The place for housekeeping. A looper with a barrier pending is not idle. */
static bool on_idle(void *data)
{
	struct view *view = data;

	view->idle_passes++;
	return true;
}

static void *send_bursts(void *data)
{
	const struct worker *worker = data;
	struct msgq_looper *looper = msgq_handler_looper(worker->handler);
	const struct timespec pause = to_timespec(worker->pause);
	const struct msgq_msg job = { .what = MSG_JOB };

	for (;;) {
		nanosleep(&pause, NULL);
		/* On an overloaded machine, the backlog would otherwise grow for ever. */
		if (CHECK(msgq_looper_pending(looper)) >= WORKERS * BURST_JOBS)
			continue;
		for (int i = 0; i < BURST_JOBS; i++) {
			const int result = msgq_send(worker->handler, &job);

			if (result == -ESHUTDOWN)
				return NULL;
			CHECK(result);
		}
	}
}

static void loop_under_load(const struct view *view)
{
	struct worker workers[WORKERS];

	for (int i = 0; i < WORKERS; i++) {
		/* Out of step with vsync and with each other, so bursts land anywhere. */
		workers[i].pause = MSGQ_MS(19 + 4 * i);
		workers[i].handler = view->handler;
		CHECK(-pthread_create(&workers[i].thread, NULL, send_bursts, &workers[i]));
	}
	CHECK(msgq_looper_loop(view->looper));
	for (int i = 0; i < WORKERS; i++)
		CHECK(-pthread_join(workers[i].thread, NULL));
}

static int compare_times(const void *left, const void *right)
{
	const int64_t *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

static enum msgq_engine run(struct view *view)
{
	const struct msgq_looper_opts looper_opts = MSGQ_LOOPER_OPTS(.name = "ui");
	const struct msgq_handler_opts handler_opts =
		MSGQ_HANDLER_OPTS(.name = "view", .context = view, .handle = handle);
	enum msgq_engine engine;

	CHECK(msgq_looper_prepare(&looper_opts, &view->looper));
	CHECK(msgq_handler_create(view->looper, &handler_opts, &view->handler));
	engine = msgq_looper_engine(view->looper);

	view->vsync = msgq_looper_now(view->looper);
	view->end = view->vsync + RUN_TIME;
	view->vsync_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	CHECK(msgq_fd_add(view->handler, view->vsync_fd, MSGQ_FD_INPUT, on_vsync, view));
	CHECK(msgq_idle_add(view->handler, on_idle, view));

	request_redraw(view);
	loop_under_load(view);

	CHECK(msgq_handler_destroy(view->handler));
	CHECK(msgq_looper_destroy(view->looper));
	close(view->vsync_fd);

	REQUIRE(view->jobs > 0);
	qsort(view->lateness, view->frames, sizeof(view->lateness[0]), compare_times);
	return engine;
}

static int64_t percentile(const struct view *view, int percent)
{
	return view->lateness[(view->frames - 1) * percent / 100];
}

static void print_times(const char *label, int64_t without, int64_t with)
{
	printf("%-34s %9.2f ms %9.2f ms\n", label, (double)without / 1e6, (double)with / 1e6);
}

static void print_counts(const char *label, int without, int with)
{
	printf("%-34s %9d    %9d\n", label, without, with);
}

static void print_report(const struct view *without, const struct view *with)
{
	printf("\n%-34s %12s %12s\n", "", "no barrier", "barrier");
	print_times("frame lateness, median", percentile(without, 50), percentile(with, 50));
	print_times("frame lateness, 90th percentile", percentile(without, 90),
		    percentile(with, 90));
	print_times("frame lateness, worst", percentile(without, 100), percentile(with, 100));
	print_counts("frames drawn", without->frames, with->frames);
	print_counts("frames over 2 ms late", without->late_frames, with->late_frames);
	print_counts("ordinary messages run", without->jobs, with->jobs);
	print_times("their mean wait", without->total_job_wait / without->jobs,
		    with->total_job_wait / with->jobs);
	print_counts("idle passes", without->idle_passes, with->idle_passes);
	if (with->frames < MOST_FRAMES * 2 / 3)
		puts("\nMany frames were skipped: this machine is too busy to show the effect.");
}

static const char *describe(enum msgq_engine engine)
{
	if (engine == MSGQ_ENGINE_KERNEL)
		return "kernel (the queue is in /dev/msgqueue)";
	if (access("/dev/msgqueue", F_OK))
		return "embedded (the msgqueue module is not loaded)";
	return "embedded (/dev/msgqueue is forbidden, or MSGQ_ENGINE says so)";
}

int main(void)
{
	struct view without = { .use_barrier = false }, with = { .use_barrier = true };

	printf("Drawing at 60 Hz, twice, while %d threads send bursts of work...\n", WORKERS);
	fflush(stdout);
	run(&without);
	printf("Engine: %s\n", describe(run(&with)));
	print_report(&without, &with);
	return 0;
}
