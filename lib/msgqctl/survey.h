/* SPDX-License-Identifier: MIT */
/* Looking at loopers for as long, and as closely, as a verdict needs. */
#ifndef MSGQCTL_SURVEY_H
#define MSGQCTL_SURVEY_H

#include "discover.h"

/* Which queues have their entries copied, besides the short ones. */
enum detail {
	DETAIL_LEAST,
	DETAIL_CULPRITS, /* those whose verdict is explained by their contents */
	DETAIL_ALL,
};

/* Exits on failure, as discover() does. */
struct loopers survey(const struct options *options, enum detail detail);

#endif
