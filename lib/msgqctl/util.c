// SPDX-License-Identifier: MIT
/* Memory and time. */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "msgqctl.h"

void *allocated(void *pointer)
{
	if (!pointer)
		errx(EXIT_TROUBLE, "out of memory");
	return pointer;
}

void *grow(void *array, size_t count, size_t size)
{
	/* The capacity is the next power of two. */
	if (!(count & (count - 1)))
		array = allocated(reallocarray(array, count ? 2 * count : 1, size));
	memset((char *)array + count * size, 0, size);
	return array;
}

int64_t monotonic(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * SECOND + now.tv_nsec;
}

struct timespec to_timespec(int64_t duration)
{
	return (struct timespec){ .tv_sec = duration / SECOND, .tv_nsec = duration % SECOND };
}

void sleep_for(int64_t duration)
{
	const struct timespec span = to_timespec(duration);

	nanosleep(&span, NULL);
}
