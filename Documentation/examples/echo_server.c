// SPDX-License-Identifier: MIT
/*
 * A TCP echo server on the loopback address that drops silent clients and shuts
 * down cleanly on SIGTERM or SIGINT. Each connection is a handler, so destroying
 * that ends its watch and its timeout together.
 *
 *   echo_server --serve   serve on a free port, dropping clients after 10 s
 *   echo_server           test itself with a client of its own
 */
#include <arpa/inet.h>
#include <errno.h>
#include <msgq.h>
#include <signal.h>
#include <sys/queue.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "check.h"

struct connection {
	LIST_ENTRY(connection) link;
	struct msgq_handler *handler;
	int fd;
};

static LIST_HEAD(, connection) connections;
static struct sockaddr_in address = { .sin_family = AF_INET };
static int64_t silence_limit = MSGQ_SEC(10);

/* The handler's release: none of the connection's callbacks can run any more. */
static void free_connection(void *data)
{
	struct connection *connection = data;

	close(connection->fd);
	free(connection);
}

static void disconnect(void *data)
{
	struct connection *connection = data;

	LIST_REMOVE(connection, link);
	CHECK(msgq_handler_destroy(connection->handler));
}

/* Returns false if the client has left, or does not read what it is sent. */
static bool echo(int fd)
{
	char buffer[4096];
	const ssize_t length = read(fd, buffer, sizeof(buffer));

	if (length < 0)
		return errno == EAGAIN;
	return length > 0 && send(fd, buffer, length, MSG_NOSIGNAL) == length;
}

static unsigned int on_input(int fd, unsigned int events, void *data)
{
	struct connection *connection = data;
	const struct msgq_msg timeout = {
		.flags = MSGQ_REPLACE, /* moves the pending timeout, if there is one */
		.callback = disconnect,
		.data = connection,
	};

	if ((events & MSGQ_FD_ERROR) || !echo(fd) ||
	    msgq_send_delayed(connection->handler, &timeout, silence_limit) < 0) {
		disconnect(connection);
		return 0;
	}
	return MSGQ_FD_INPUT;
}

static void add_connection(int fd)
{
	struct connection *connection = malloc(sizeof(*connection));
	const struct msgq_handler_opts opts = MSGQ_HANDLER_OPTS(.name = "connection",
								.context = connection,
								.release = free_connection);

	REQUIRE(connection != NULL);
	connection->fd = fd;
	LIST_INSERT_HEAD(&connections, connection, link);
	CHECK(msgq_handler_create(NULL, &opts, &connection->handler));
	if (msgq_fd_add(connection->handler, fd, MSGQ_FD_INPUT, on_input, connection) < 0)
		disconnect(connection);
	else
		on_input(fd, MSGQ_FD_INPUT, connection); /* starts the timeout */
}

static unsigned int on_client(int listener, unsigned int events, void *data)
{
	const int fd = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);

	(void)events, (void)data;
	if (fd >= 0)
		add_connection(fd);
	else if (errno != EAGAIN && errno != ECONNABORTED)
		err(EXIT_FAILURE, "accept");
	return MSGQ_FD_INPUT;
}

static unsigned int on_signal(int fd, unsigned int events, void *looper)
{
	(void)fd, (void)events;
	CHECK(msgq_looper_quit_safely(looper));
	return 0;
}

static void serve(int listener, int signals)
{
	struct msgq_looper *looper;
	struct msgq_handler *handler;

	CHECK(msgq_looper_prepare(NULL, &looper));
	CHECK(msgq_handler_create(looper, NULL, &handler));
	CHECK(msgq_fd_add(handler, listener, MSGQ_FD_INPUT, on_client, NULL));
	CHECK(msgq_fd_add(handler, signals, MSGQ_FD_INPUT, on_signal, looper));
	CHECK(msgq_looper_loop(looper));

	while (!LIST_EMPTY(&connections))
		disconnect(LIST_FIRST(&connections));
	CHECK(msgq_handler_destroy(handler));
	CHECK(msgq_looper_destroy(looper));
	close(listener);
	close(signals);
}

static int open_listener(void)
{
	const int fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	socklen_t length = sizeof(address);

	address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	if (fd < 0 || bind(fd, (struct sockaddr *)&address, length) || listen(fd, SOMAXCONN) ||
	    getsockname(fd, (struct sockaddr *)&address, &length))
		err(EXIT_FAILURE, "listen");
	printf("listening on 127.0.0.1:%d\n", ntohs(address.sin_port));
	fflush(stdout);
	return fd;
}

/* Call before starting any thread, so that all of them block these signals. */
static int open_signals(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGINT);
	CHECK(-pthread_sigmask(SIG_BLOCK, &set, NULL));
	return signalfd(-1, &set, SFD_CLOEXEC);
}

static int connect_client(void)
{
	const int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

	if (fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof(address)))
		err(EXIT_FAILURE, "connect");
	return fd;
}

static void *run_client(void *data)
{
	int fd = *(const int *)data;
	char byte;

	REQUIRE(read(fd, &byte, 1) == 1 && byte == '!');
	REQUIRE(read(fd, &byte, 1) == 0);
	puts("echoed, then dropped for silence");
	close(fd);

	fd = connect_client();
	REQUIRE(kill(getpid(), SIGTERM) == 0);
	REQUIRE(read(fd, &byte, 1) <= 0);
	puts("disconnected by the shutdown");
	close(fd);
	return NULL;
}

static void test(int listener, int signals)
{
	int fd = connect_client();
	pthread_t client;

	silence_limit = MSGQ_MS(100);
	REQUIRE(write(fd, "!", 1) == 1);
	CHECK(-pthread_create(&client, NULL, run_client, &fd));
	serve(listener, signals);
	CHECK(-pthread_join(client, NULL));
}

int main(int argc, char **argv)
{
	if (argc == 1)
		test(open_listener(), open_signals());
	else if (argc == 2 && !strcmp(argv[1], "--serve"))
		serve(open_listener(), open_signals());
	else
		errx(EXIT_FAILURE, "usage: echo_server [--serve]");
	return 0;
}
