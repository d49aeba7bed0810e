// SPDX-License-Identifier: GPL-2.0
/* Packets to a child process, which checks their order and replies through a second channel. */
#include <signal.h>
#include <sys/pidfd.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workloads.h"

static int to_child, to_parent;
static uint64_t sequence; /* the next to send, or in the child the next to arrive */
static struct pace round_trips;
static sem_t event;

static void send_all(int fd, struct packet *packets, int count)
{
	for (int sent = 0; sent < count;)
		sent += trial.channel->send(fd, packets + sent, count - sent);
}

static void child_receive(const struct packet *packet)
{
	verify(packet->sequence == sequence, "a packet was lost or out of order");
	sequence++;
	if (packet->wants_reply) {
		struct packet reply = *packet;

		send_all(to_parent, &reply, 1);
	}
}

static void ask_for_reply(void)
{
	struct packet packet = { .sequence = sequence++, .wants_reply = true };

	send_all(to_child, &packet, 1);
}

static void parent_receive(const struct packet *reply)
{
	verify(reply->sequence == sequence - 1, "a reply to the wrong packet");
	if (in_time(&round_trips))
		ask_for_reply();
	else
		sem_post(&event);
}

static void *parent_receiver(void *unused)
{
	(void)unused;
	to_parent = trial.channel->open();
	sem_post(&event);
	trial.channel->serve(parent_receive);
	errx(EXIT_FAILURE, "the parent's channel failed");
}

static pid_t start_child(void)
{
	int report[2], fd;
	pid_t child;

	must(pipe(report));
	child = must(fork());
	if (!child) {
		must(prctl(PR_SET_PDEATHSIG, SIGKILL));
		fd = trial.channel->open();
		must(write(report[1], &fd, sizeof(fd)));
		trial.channel->serve(child_receive);
		errx(EXIT_FAILURE, "the child's channel failed");
	}
	close(report[1]);
	verify(read(report[0], &fd, sizeof(fd)) == sizeof(fd), "the child has no channel");
	to_child = must(pidfd_getfd(must(pidfd_open(child, 0)), fd, 0));
	return child;
}

static void measure_with_child(step_fn *step)
{
	pid_t child;

	sem_init(&event, 0, 0);
	start_thread(parent_receiver, NULL);
	await(&event);
	child = start_child();
	measure(step);
	must(kill(child, SIGKILL));
	must(waitpid(child, NULL, 0));
}

/* Round trips go on until @deadline; one in the past makes the first a fence. */
static long round_trip_step(int64_t deadline)
{
	const uint64_t first = sequence;

	round_trips = pace_until(deadline);
	ask_for_reply();
	await(&event);
	return sequence - first;
}

static long stream_step(int64_t deadline)
{
	struct packet packets[PACKET_BATCH] = { 0 };
	struct pace pace = pace_until(deadline);
	long sent = 0;

	do {
		const int count = PACKET_BATCH - random_below(&trial.seed, PACKET_BATCH / 2);

		for (int i = 0; i < count; i++)
			packets[i].sequence = sequence++;
		send_all(to_child, packets, count);
		sent += count;
	} while (in_time(&pace));
	return sent + round_trip_step(0);
}

void channel_stream_workload(void)
{
	measure_with_child(stream_step);
}

void channel_round_trip_workload(void)
{
	measure_with_child(round_trip_step);
}
