/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_STATS_H
#define BENCH_STATS_H

#include <stddef.h>

/* Sorts the samples, of which there is at least one, and interpolates between them. */
double quantile(double *samples, size_t count, double fraction);

#endif
