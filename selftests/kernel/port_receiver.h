/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SELFTESTS_PORT_RECEIVER_H
#define SELFTESTS_PORT_RECEIVER_H

#include <msgq/port.h>

/* A looper on the calling thread, and a handler that remembers what it is given. */
struct receiver {
	struct msgq_looper *looper;
	struct msgq_handler *handler;
	int count;
	int hangups;
	/* Remote messages whose bytes were not those of port_send_pattern(). */
	int damaged;
	/* The first few whats, as letters. */
	char letters[32];
	/* The last message, and the last parcel. */
	struct msgq_msg msg;
	struct msgq_parcel parcel;
	/* If set, runs inside each dispatch, before the message is looked at. */
	void (*hook)(struct receiver *receiver, const struct msgq_msg *msg);
};

int receiver_open(struct receiver *receiver);

/* A port whose written messages are 'w' and whose hang-up is 'h'. */
int receiver_port(struct receiver *receiver, struct msgq_port_opts opts);

#define RECEIVER_PORT(receiver, ...) \
	receiver_port(receiver, (struct msgq_port_opts)MSGQ_PORT_OPTS(__VA_ARGS__))

/* Runs all that is ready, and returns the letters so far. */
const char *receiver_drain(struct receiver *receiver);

/* Loops until *@counter reaches @goal; false on a hang. */
bool receiver_await(struct receiver *receiver, const int *counter, int goal);

/* A hook that counts a message as damaged unless the whats run 0, 1, 2... */
void receiver_expect_counting(struct receiver *in, const struct msgq_msg *msg);

/* MSGQ_PORT_MAX_SIZE bytes that depend on @what. */
const void *port_pattern(int32_t what);
int port_send_pattern(int port, int32_t what, uint32_t size);

#endif
