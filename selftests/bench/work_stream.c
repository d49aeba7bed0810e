// SPDX-License-Identifier: GPL-2.0
/* Other threads post in bursts. A burst ends when its last message has run. */
#include "workloads.h"

#define MAX_SENDERS 16
#define SPIN_TIME MSGQ_US(200)

struct sender {
	long received OWN_CACHE_LINE; /* by the loop's thread */
	struct fence fence;
	void *job OWN_CACHE_LINE;
	uint64_t random;
	long sent, operations;
	bool cut_short;
};

static struct sender senders[MAX_SENDERS];

static void count_message(void *opaque)
{
	struct sender *sender = opaque;

	sender->received++;
}

/* The fence that follows is the last of the @length messages. */
static void post_burst(struct sender *sender, long length)
{
	struct pace pace = pace_until(now() + trial.limit);
	void (*const post)(void *job) = trial.ops->post;
	long sent = 0;

	/* Starting the pace at a short stride would add clock reads to a short burst. */
	pace.left = pace.stride = 256;
	for (; sent < length - 1 && in_time(&pace); sent++)
		post(sender->job);
	sender->cut_short |= sent < length - 1;
	sender->sent += sent;
	sender->operations += sent + 1;
}

/* A lone sender spins at first, or short bursts would mostly time its own wake-up. */
static void finish_burst(struct sender *sender)
{
	const int64_t spin_end = now() + (trial.shape.senders > 1 ? 0 : SPIN_TIME);

	trial.ops->post(sender->fence.job);
	while (sem_trywait(&sender->fence.passed)) {
		if (now() >= spin_end) {
			await(&sender->fence.passed);
			break;
		}
	}
	verify(sender->received == sender->sent, "%ld of %ld messages ran", sender->received,
	       sender->sent);
}

static void send_bursts(struct sender *sender, int64_t deadline)
{
	const long size = trial.shape.size;

	do {
		post_burst(sender, size - size / 4 + random_below(&sender->random, size / 2 + 1));
		finish_burst(sender);
	} while (now() < deadline);
}

static long collect_operations(void)
{
	long operations = 0;

	for (int i = 0; i < MAX_SENDERS; i++) {
		operations += senders[i].operations;
		senders[i].operations = 0;
		trial.outcome.cut_short |= senders[i].cut_short;
	}
	return operations;
}

static void *set_up(msgq_fn *callback)
{
	void *loop = start_loop_with_timeouts();

	for (int i = 0; i < MAX_SENDERS; i++) {
		senders[i].job = trial.ops->job(loop, callback, &senders[i]);
		senders[i].random = random_below(&trial.seed, UINT32_MAX);
		fence_init(&senders[i].fence, loop);
	}
	return loop;
}

static pthread_barrier_t together;
static int64_t shared_deadline;

static void send_together(struct sender *sender)
{
	pthread_barrier_wait(&together);
	send_bursts(sender, shared_deadline);
	pthread_barrier_wait(&together);
}

static void *sender_thread(void *sender)
{
	for (;;)
		send_together(sender);
	return NULL;
}

static long stream_step(int64_t deadline)
{
	shared_deadline = deadline;
	send_together(&senders[0]);
	return collect_operations();
}

static void stream_of(msgq_fn *callback)
{
	const int count = trial.shape.senders ? trial.shape.senders : 1;
	void *loop = set_up(callback);

	verify(count <= MAX_SENDERS, "too many senders");
	pthread_barrier_init(&together, NULL, count);
	for (int i = 1; i < count; i++)
		start_thread(sender_thread, &senders[i]);
	measure(stream_step);
	verify_timeouts(loop);
}

void stream_workload(void)
{
	stream_of(count_message);
}

static void serve_request(void *sender)
{
	count_message(sender);
	move_random_timeout();
}

void server_workload(void)
{
	stream_of(serve_request);
}

static long one_burst_step(int64_t deadline)
{
	(void)deadline;
	post_burst(&senders[0], trial.shape.size);
	finish_burst(&senders[0]);
	return collect_operations();
}

void one_burst_workload(void)
{
	set_up(count_message);
	measure(one_burst_step);
}

static struct {
	void *job;
	sem_t entered, released;
} slow;

static void run_slowly(void *unused)
{
	(void)unused;
	sem_post(&slow.entered);
	await(&slow.released);
}

/* The slow callback lasts just as long as the sending, so all the time is work. */
static long backlog_step(int64_t deadline)
{
	do {
		trial.ops->post(slow.job);
		await(&slow.entered);
		post_burst(&senders[0], irregular(trial.shape.size));
		sem_post(&slow.released);
		finish_burst(&senders[0]);
	} while (now() < deadline);
	return collect_operations();
}

void backlog_workload(void)
{
	sem_init(&slow.entered, 0, 0);
	sem_init(&slow.released, 0, 0);
	slow.job = trial.ops->job(set_up(count_message), run_slowly, NULL);
	measure(backlog_step);
}
