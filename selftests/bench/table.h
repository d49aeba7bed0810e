/* SPDX-License-Identifier: GPL-2.0 */
/* reStructuredText simple tables, printed a line at a time as the results come in. */
#ifndef BENCH_TABLE_H
#define BENCH_TABLE_H

/* @headings ends with NULL. The first column holds names, and the others are @width wide. */
void table_begin(const char *const *headings, int name_width, int width);
/* The last cell of a line ends it. */
void table_cell(const char *format, ...) __attribute__((format(printf, 1, 2)));
void table_end(void);

/* With thousands separated, or with decimals if small. Valid until the next call. */
const char *figure(double value);

#endif
