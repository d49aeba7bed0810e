/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Helpers for the random and racing tests. $MSGQ_TEST_SEED chooses their random
 * numbers, and $MSGQ_TEST_SCALE multiplies their rounds. Both default to 1.
 */
#ifndef SELFTESTS_LIB_RACE_H
#define SELFTESTS_LIB_RACE_H

#include "helpers.h"

#define LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* A TEST_F() whose time limit grows with the scale. */
#define SCALED_TEST(fixture, name) TEST_F_TIMEOUT(fixture, name, 30 + 30 * test_scale())

int test_scale(void);
uint64_t test_seed(void);

/* Each thread has a random sequence of its own. */
void seed_random(uint64_t seed);
int random_below(int bound);
bool one_in(int odds);

/*
 * The condition of a test's one loop of rounds. It ends after @rounds, or on a
 * slow machine after @budget, both scaled; the first round always runs.
 */
bool another_round(int rounds, int64_t budget);

/* Takes a random time, short ones being likelier, to vary who wins a race. */
void jitter(int64_t longest);
/* Waits for a counter to reach @value, reacting faster than WAIT_UNTIL() does. */
void await_count(const atomic_int *counter, int value);
/* Returns once a thread of this process, joinable or not, is gone. */
void await_thread_gone(int tid);

void do_nothing(void *data);

/* A task that lets SIGUSR1 reach its thread, and stores the thread in a pthread_t. */
void expose_thread(void *thread);

/* Like start_looper(), but the looper is a prepared one, and the caller joins @thread. */
struct msgq_looper *prepare_on_thread(pthread_t *thread);

#endif /* SELFTESTS_LIB_RACE_H */
