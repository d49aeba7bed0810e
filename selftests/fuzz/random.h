/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FUZZ_RANDOM_H
#define FUZZ_RANDOM_H

#include <stdint.h>

/* A linear congruential generator, with Knuth's constants. Only the high bits are good. */
static inline uint64_t next_random(uint64_t state)
{
	return state * 6364136223846793005ULL + 1442695040888963407ULL;
}

#endif
