/* SPDX-License-Identifier: MIT */
/*
 * Each thread's stack of calls into the user's code. Frames say whose callbacks a
 * thread is inside, and they finish their work even if the thread exits in one.
 */
#ifndef MSGQ_FRAME_H
#define MSGQ_FRAME_H

#include <msgq.h>

#include "os.h"

struct msgq_frame {
	struct msgq_frame *outer;
	/* Whose callback or release is running, if any. */
	struct msgq_handler *handler;
	/* The frame counts as busy in that handler; see handler.h. */
	bool entered;
	/* Instead of a handler: the looper whose quit is releasing messages. */
	struct msgq_looper *quitting;
	/* The message being dispatched, until its release starts. */
	struct msgqueue_msg *msg;
	/* Runs after the body, or when the thread exits inside it. May be NULL. */
	void (*finish)(struct msgq_frame *frame);
};

struct msgq_thread {
	/* Holds a reference. After a fork it may be the parent's. */
	struct msgq_looper *looper;
	struct msgq_frame *frame;
	s32 source;
	/* Since its looper last found records in the inbox. An answer may then be on its way. */
	bool has_sent;
};

extern __thread struct msgq_thread msgq_self
	__attribute__((tls_model("initial-exec"), visibility("hidden")));

/* Runs @body in @frame, finishes the frame, and leaves the handler if it is entered. */
void msgq_frame_run(struct msgq_frame *frame, void (*body)(struct msgq_frame *frame));

#endif
