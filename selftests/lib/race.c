// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "race.h"

#define MAX_SCALE 100000

static _Thread_local unsigned short random_state[3];
static _Thread_local bool seeded;

static uint64_t number_from(const char *variable, uint64_t highest)
{
	const char *text = getenv(variable);
	uint64_t number;
	char *end;

	if (!text || !*text)
		return 1;
	number = strtoull(text, &end, 0);
	if (*end || !number || number > highest) {
		fprintf(stderr, "# %s must be from 1 to %llu\n", variable,
			(unsigned long long)highest);
		_Exit(EXIT_FAILURE);
	}
	return number;
}

int test_scale(void)
{
	return number_from("MSGQ_TEST_SCALE", MAX_SCALE);
}

uint64_t test_seed(void)
{
	return number_from("MSGQ_TEST_SEED", INT64_MAX);
}

void seed_random(uint64_t seed)
{
	/* The high bits of this product differ well between neighbouring seeds. */
	const uint64_t mixed = seed * UINT64_C(0x9e3779b97f4a7c15);

	for (int i = 0; i < LENGTH(random_state); i++)
		random_state[i] = mixed >> (16 + 16 * i);
	seeded = true;
}

int random_below(int bound)
{
	static atomic_uint_fast64_t threads;

	if (!seeded)
		seed_random(test_seed() + (atomic_fetch_add(&threads, 1) << 32));
	return ((int64_t)nrand48(random_state) * bound) >> 31;
}

bool one_in(int odds)
{
	return !random_below(odds);
}

bool another_round(int rounds, int64_t budget)
{
	static int64_t left, end;

	if (!end) {
		left = (int64_t)rounds * test_scale();
		end = real_now() + budget * test_scale();
		return true;
	}
	return --left > 0 && real_now() < end;
}

void jitter(int64_t longest)
{
	const int64_t end = real_now() + (random_below(longest) >> random_below(8));

	/* Threads that share a CPU interleave only where one of them gives it up. */
	if (one_in(32))
		sleep_for(1);
	while (real_now() < end)
		;
}

void await_count(const atomic_int *counter, int value)
{
	const int64_t stop_spinning = real_now() + MSGQ_US(100);

	while (*counter < value && real_now() < stop_spinning)
		;
	WAIT_UNTIL(*counter >= value);
}

void await_thread_gone(int tid)
{
	WAIT_UNTIL(tgkill(getpid(), tid, 0) && errno == ESRCH);
}

void do_nothing(void *data UNUSED)
{
}

void expose_thread(void *thread)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGUSR1);
	CHECK_EQ(0, pthread_sigmask(SIG_UNBLOCK, &set, NULL));
	*(pthread_t *)thread = pthread_self();
}

static void prepare_and_loop(void *published)
{
	struct msgq_looper *looper = prepare_looper(NULL);

	atomic_store((struct msgq_looper * _Atomic *)published, looper);
	CHECK_EQ(0, msgq_looper_loop(looper));
}

struct msgq_looper *prepare_on_thread(pthread_t *thread)
{
	struct msgq_looper *_Atomic looper = NULL;

	*thread = spawn(prepare_and_loop, (void *)&looper);
	WAIT_UNTIL(looper);
	/* Until the loop has started, destroying the looper would pull it from under the thread. */
	WAIT_UNTIL(msgq_looper_is_polling(looper) == 1);
	return looper;
}
