// SPDX-License-Identifier: GPL-2.0
/*
 * Every socket has one request in flight. The clients are on a second loop of the
 * same kind, so that no fixed client sets the speed. An operation is a round trip.
 */
#include <sys/socket.h>
#include <unistd.h>

#include "workloads.h"

#define MAX_REQUEST 200

struct end {
	int fd;
	void *job;
	ssize_t size; /* of the client's request */
};

static struct end *clients, *servers;
static long sockets;
static void *start_job;
static sem_t finished;

/* The clients' loop owns this during a step. */
static struct {
	struct pace pace;
	long echoes, in_flight;
} progress OWN_CACHE_LINE;

static void echo(void *opaque)
{
	const struct end *server = opaque;
	char bytes[MAX_REQUEST];
	const ssize_t size = must(read(server->fd, bytes, sizeof(bytes)));

	must(write(server->fd, bytes, size));
}

static void request(struct end *client)
{
	static const char bytes[MAX_REQUEST];

	client->size = 1 + random_below(&trial.seed, MAX_REQUEST);
	must(write(client->fd, bytes, client->size));
}

static void on_reply(void *opaque)
{
	struct end *client = opaque;
	char bytes[MAX_REQUEST];

	verify(must(read(client->fd, bytes, sizeof(bytes))) == client->size, "a wrong echo");
	progress.echoes++;
	if (in_time(&progress.pace))
		request(client);
	else if (!--progress.in_flight)
		sem_post(&finished);
}

static void request_on_all(void *unused)
{
	(void)unused;
	for (long i = 0; i < sockets; i++)
		request(&clients[i]);
}

static long echo_step(int64_t deadline)
{
	progress.pace = pace_until(deadline);
	progress.echoes = 0;
	progress.in_flight = sockets;
	trial.ops->post(start_job);
	await(&finished);
	return progress.echoes;
}

static void watch_all(void *opaque)
{
	const struct end *ends = opaque;

	for (long i = 0; i < sockets; i++)
		trial.ops->watch(ends[i].job, ends[i].fd);
}

void echo_workload(void)
{
	void *client_loop = start_loop(NULL), *server_loop = start_loop(NULL);

	sockets = irregular(trial.shape.size);
	clients = allocate(sockets, sizeof(*clients));
	servers = allocate(sockets, sizeof(*servers));
	for (long i = 0; i < sockets; i++) {
		int fds[2];

		must(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, fds));
		clients[i].fd = fds[0];
		clients[i].job = trial.ops->job(client_loop, on_reply, &clients[i]);
		servers[i].fd = fds[1];
		servers[i].job = trial.ops->job(server_loop, echo, &servers[i]);
	}
	run_on_loop(client_loop, watch_all, clients);
	run_on_loop(server_loop, watch_all, servers);
	sem_init(&finished, 0, 0);
	start_job = trial.ops->job(client_loop, request_on_all, NULL);
	measure(echo_step);
}
