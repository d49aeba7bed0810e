// SPDX-License-Identifier: MIT
/*
 * A looper inside GLib's main loop. One descriptor stands for its messages,
 * timers and watches, so GLib needs no timeout and no wake-up from us.
 */
#include <glib-unix.h>
#include <msgq.h>

#include "check.h"
#include "countdown.h"

static gboolean on_looper_ready(G_GNUC_UNUSED int fd, G_GNUC_UNUSED GIOCondition condition,
				gpointer main_loop)
{
	if (!(CHECK(msgq_looper_poll_once(msgq_looper_current(), 0)) & MSGQ_POLL_QUIT))
		return G_SOURCE_CONTINUE;
	g_main_loop_quit(main_loop);
	return G_SOURCE_REMOVE;
}

int main(void)
{
	GMainLoop *main_loop = g_main_loop_new(NULL, FALSE);
	struct msgq_looper *looper;
	struct countdown countdown;

	CHECK(msgq_looper_prepare(NULL, &looper));
	g_unix_fd_add(CHECK(msgq_looper_fd(looper)), G_IO_IN, on_looper_ready, main_loop);

	countdown_start(&countdown, looper);
	g_main_loop_run(main_loop);
	countdown_finish(&countdown);

	CHECK(msgq_looper_destroy(looper));
	g_main_loop_unref(main_loop);
	return 0;
}
