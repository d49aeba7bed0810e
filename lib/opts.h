/* SPDX-License-Identifier: MIT */
#ifndef MSGQ_OPTS_H
#define MSGQ_OPTS_H

#include <stddef.h>

/*
 * Copies a caller's sized options, or NULL, to a structure of @size bytes. A caller
 * built against another version may have fewer fields, but no fewer than
 * @min_size bytes, or more fields, which must be zero.
 */
int msgq_opts_read(void *to, size_t size, size_t min_size, const void *from);

#endif
