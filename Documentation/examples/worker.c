// SPDX-License-Identifier: MIT
/*
 * A worker thread that answers requests. Each request travels to the worker and
 * back as a message's data, so only one thread has it at a time and there is no
 * lock. Its release frees it wherever the journey ends, also in a quit.
 */
#include <msgq.h>

#include "check.h"

#define REQUESTS 5

struct request {
	struct msgq_handler *reply_to;
	int limit;
	int primes;
};

static bool is_prime(int number)
{
	for (int divisor = 2; divisor * divisor <= number; divisor++)
		if (number % divisor == 0)
			return false;
	return true;
}

/* On the worker's thread. */
static void count_primes(void *data)
{
	struct request *request = data;
	struct msgq_msg reply = { .release = free };

	for (int number = 2; number < request->limit; number++)
		request->primes += is_prime(number);

	/* Keep the request past this callback. A refused send leaves it ours. */
	reply.data = msgq_take_data();
	if (msgq_send(request->reply_to, &reply) < 0)
		free(reply.data);
}

/* On the main thread. Replies come in the order of the requests. */
static void on_reply(void *context, const struct msgq_msg *msg)
{
	static const int expected[REQUESTS] = { 4, 25, 168, 1229, 9592 };
	const struct request *request = msg->data;
	int *replies = context;

	printf("%d primes below %d\n", request->primes, request->limit);
	REQUIRE(request->primes == expected[*replies]);
	if (++*replies == REQUESTS)
		CHECK(msgq_looper_quit(msgq_looper_current()));
}

static void ask(struct msgq_handler *worker, struct msgq_handler *reply_to, int limit)
{
	struct request *request = malloc(sizeof(*request));
	const struct msgq_msg msg = { .callback = count_primes, .data = request, .release = free };

	REQUIRE(request != NULL);
	*request = (struct request){ .reply_to = reply_to, .limit = limit };
	CHECK(msgq_send(worker, &msg));
}

int main(void)
{
	int replies = 0;
	const struct msgq_looper_opts worker_opts = MSGQ_LOOPER_OPTS(.name = "primes");
	const struct msgq_handler_opts reply_opts = MSGQ_HANDLER_OPTS(.context = &replies,
								      .handle = on_reply);
	struct msgq_looper *main_looper, *worker_looper;
	struct msgq_handler *reply_to, *worker;

	CHECK(msgq_looper_prepare(NULL, &main_looper));
	CHECK(msgq_handler_create(main_looper, &reply_opts, &reply_to));
	CHECK(msgq_looper_start(&worker_opts, &worker_looper));
	CHECK(msgq_handler_create(worker_looper, NULL, &worker));

	for (int i = 0, limit = 10; i < REQUESTS; i++, limit *= 10)
		ask(worker, reply_to, limit);
	CHECK(msgq_looper_loop(main_looper));

	/* The worker goes first: once it has, nothing can use reply_to. */
	CHECK(msgq_handler_destroy(worker));
	CHECK(msgq_looper_destroy(worker_looper));
	CHECK(msgq_handler_destroy(reply_to));
	CHECK(msgq_looper_destroy(main_looper));
	return 0;
}
