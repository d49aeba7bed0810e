// SPDX-License-Identifier: MIT
/*
 * Posting C++ lambdas. The closure is the message's data and its destructor the
 * release, so captures are destroyed exactly once, whether or not it ever runs.
 */
#include <future>
#include <memory>
#include <msgq.h>
#include <string>
#include <utility>

#include "check.h"

/* An exception must not unwind through the looper: noexcept makes it terminate. */
template <typename Task> static int post(msgq_handler *handler, Task task, int64_t delay = 0)
{
	msgq_msg msg{};

	msg.data = new Task(std::move(task));
	msg.callback = [](void *data) noexcept { (*static_cast<Task *>(data))(); };
	msg.release = [](void *data) noexcept { delete static_cast<Task *>(data); };

	const int result = msgq_send_delayed(handler, &msg, delay);

	if (result < 0)
		msg.release(msg.data); /* a refused message is still ours */
	return result;
}

static void move_only_captures_work(msgq_handler *handler)
{
	std::promise<std::string> promise;
	std::future<std::string> greeting = promise.get_future();

	CHECK(post(handler, [promise = std::move(promise)]() mutable {
		promise.set_value("hello from the looper");
	}));
	puts(greeting.get().c_str());
}

static void captures_never_leak(msgq_handler *handler)
{
	const auto shared = std::make_shared<int>(0);

	CHECK(post(
		handler, [shared] { ++*shared; }, MSGQ_FOREVER));
	REQUIRE(shared.use_count() == 2);
	REQUIRE(msgq_remove(handler, nullptr, 0) == 1);
	REQUIRE(shared.use_count() == 1);

	CHECK(msgq_looper_quit(msgq_handler_looper(handler)));
	REQUIRE(post(handler, [shared] { ++*shared; }) == -ESHUTDOWN);
	REQUIRE(shared.use_count() == 1 && *shared == 0);
}

int main()
{
	msgq_looper *looper;
	msgq_handler *handler;

	CHECK(msgq_looper_start(nullptr, &looper));
	CHECK(msgq_handler_create(looper, nullptr, &handler));

	move_only_captures_work(handler);
	captures_never_leak(handler);

	CHECK(msgq_handler_destroy(handler));
	CHECK(msgq_looper_destroy(looper));
	return 0;
}
