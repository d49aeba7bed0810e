// SPDX-License-Identifier: MIT
/*
 * A looper inside libuv's loop. One descriptor stands for its messages, timers
 * and watches, so libuv needs no timer and no uv_async_t from us.
 */
#include <msgq.h>
#include <uv.h>

#include "check.h"
#include "countdown.h"

static void on_looper_ready(uv_poll_t *watcher, int status, int events)
{
	REQUIRE(status == 0 && events == UV_READABLE);
	if (CHECK(msgq_looper_poll_once(watcher->data, 0)) & MSGQ_POLL_QUIT)
		uv_close((uv_handle_t *)watcher, NULL);
}

int main(void)
{
	struct msgq_looper *looper;
	struct countdown countdown;
	uv_poll_t watcher;
	uv_loop_t loop;

	CHECK(msgq_looper_prepare(NULL, &looper));
	CHECK(uv_loop_init(&loop));
	CHECK(uv_poll_init(&loop, &watcher, CHECK(msgq_looper_fd(looper))));
	watcher.data = looper;
	CHECK(uv_poll_start(&watcher, UV_READABLE, on_looper_ready));

	countdown_start(&countdown, looper);
	CHECK(uv_run(&loop, UV_RUN_DEFAULT));
	countdown_finish(&countdown);

	/* The watcher is closed by now; it must not outlive the looper's descriptor. */
	CHECK(uv_loop_close(&loop));
	CHECK(msgq_looper_destroy(looper));
	return 0;
}
