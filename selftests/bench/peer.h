/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a contender must offer to be raced. Every measurement has a process of
 * its own, so that none inherits another's heap, and nothing is ever torn down.
 * Any failure ends that process.
 */
#ifndef BENCH_PEER_H
#define BENCH_PEER_H

#include "util.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What the author of a program would know, and could tune a loop for. */
struct loop_hints {
	bool precise_timers;
	int64_t common_delay; /* of every timeout, or 0 */
};

/* A job is a callback with all that its loop lets a program prepare in advance. */
struct loop_ops {
	/* On the loop's thread. run() does not return. */
	void *(*create)(const struct loop_hints *hints);
	void (*run)(void *loop);

	void *(*job)(void *loop, msgq_fn *callback, void *data);
	/* From any thread. The job runs once for each post, in order of posting. */
	void (*post)(void *job);
	/* Starts the job's one timeout, or moves it. One thread at a time for each job. */
	void (*schedule)(void *job, int64_t delay);
	/* On the loop's thread. The job runs whenever the descriptor is readable. */
	void (*watch)(void *job, int fd);
	/* Optional: how many timeouts are pending. */
	long (*pending)(void *loop);
};

extern const struct loop_ops asio_loop, glib_loop, libevent_loop, libutils_loop, libuv_loop;
extern const struct loop_ops mapped_loop, direct_loop, ioctl_loop;

#define PACKET_BATCH 64

struct packet {
	uint64_t sequence;
	uint64_t wants_reply;
	char filler[48];
};

typedef void packet_fn(const struct packet *packet);

/* A way to another process. Each process receives from one channel. */
struct channel_ops {
	/* On the receiving thread. open() returns the sending end; serve() does not return. */
	int (*open)(void);
	void (*serve)(packet_fn *receive);
	/* Waits for room, and returns how many of at most PACKET_BATCH it sent. */
	int (*send)(int fd, struct packet *packets, int count);
};

extern const struct channel_ops port_channel, mq_channel, seqpacket_channel;

#ifdef __cplusplus
}
#endif
#endif
