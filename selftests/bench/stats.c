// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "stats.h"

static int compare(const void *left, const void *right)
{
	const double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

double quantile(double *samples, size_t count, double fraction)
{
	const double position = fraction * (double)(count - 1);
	const size_t below = (size_t)position;
	const size_t above = below + 1 < count ? below + 1 : below;

	qsort(samples, count, sizeof(*samples), compare);
	return samples[below] + (samples[above] - samples[below]) * (position - (double)below);
}
