/* SPDX-License-Identifier: MIT */
/* A verdict in plain words. */
#ifndef MSGQCTL_EXPLAIN_H
#define MSGQCTL_EXPLAIN_H

#include "census.h"
#include "verdict.h"

/* The strings last until text_release(). */
struct explanation {
	const char *summary;
	const char **evidence; /* the caller frees the array */
	size_t nr_evidence;
	const char *advice; /* may be NULL */
	struct census census; /* of the messages that the evidence is about */
};

struct explanation explain(const struct looper *looper, struct verdict verdict);

#endif
