/* SPDX-License-Identifier: MIT */
/* Telling what state a looper is in. */
#ifndef MSGQCTL_VERDICT_H
#define MSGQCTL_VERDICT_H

#include "looper.h"

enum state {
	STATE_IDLE,
	STATE_WAITING,
	STATE_RUNNING,
	STATE_STUCK,
	STATE_HELD,
	STATE_BACKLOG,
	STATE_STARVED,
	STATE_STOPPED,
	STATE_UNSTARTED,
	STATE_UNATTENDED,
	STATE_FULL,
	STATE_QUIT,
	STATE_EXITED,
};

struct verdict {
	enum state state;
	bool stalled;
};

/* A delay of @threshold or more is a stall. */
struct verdict judge(const struct looper *looper, int64_t threshold);

const char *state_name(enum state state);

#endif
