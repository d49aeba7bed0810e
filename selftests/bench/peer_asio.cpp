// SPDX-License-Identifier: GPL-2.0
/*
 * Asio. A concurrency hint of 1 keeps it safe for other threads, and lets the loop's
 * own posts skip the lock. Timers and descriptors name the concrete executor, which
 * saves a type-erased call. A timer is moved by the calling thread itself, with no
 * hop to the loop; that is safe because its handler never touches it.
 */
#include <asio/basic_waitable_timer.hpp>
#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/posix/basic_stream_descriptor.hpp>
#include <asio/post.hpp>
#include <chrono>
#include <optional>

#include "peer.h"

using executor = asio::io_context::executor_type;
using steady = std::chrono::steady_clock;
using timer = asio::basic_waitable_timer<steady, asio::wait_traits<steady>, executor>;
using descriptor = asio::posix::basic_stream_descriptor<executor>;

struct asio_job {
	executor loop;
	msgq_fn *callback;
	void *data;
	/* Made at first use: once a timer exists, the loop polls between posts to itself. */
	std::optional<timer> timeout;
};

static void *create(const loop_hints *)
{
	return new asio::io_context(1);
}

static void run(void *loop)
{
	auto *context = static_cast<asio::io_context *>(loop);
	const auto keep_running = asio::make_work_guard(*context);

	context->run();
}

static void *new_job(void *loop, msgq_fn *callback, void *data)
{
	const executor target = static_cast<asio::io_context *>(loop)->get_executor();

	return new asio_job{ target, callback, data, std::nullopt };
}

static void post(void *opaque)
{
	const auto *job = static_cast<asio_job *>(opaque);

	asio::post(job->loop, [callback = job->callback, data = job->data] { callback(data); });
}

static void schedule(void *opaque, int64_t delay)
{
	auto *job = static_cast<asio_job *>(opaque);

	if (!job->timeout)
		job->timeout.emplace(job->loop);
	job->timeout->expires_after(std::chrono::nanoseconds(delay));
	job->timeout->async_wait([job](const asio::error_code &cancelled) {
		if (!cancelled)
			job->callback(job->data);
	});
}

static void await_input(const asio_job *job, descriptor *watched)
{
	watched->async_wait(descriptor::wait_read, [job, watched](const asio::error_code &error) {
		verify(!error, "Asio: %s", error.message().c_str());
		job->callback(job->data);
		await_input(job, watched);
	});
}

static void watch(void *opaque, int fd)
{
	const auto *job = static_cast<asio_job *>(opaque);

	await_input(job, new descriptor(job->loop, fd));
}

const loop_ops asio_loop = { create, run, new_job, post, schedule, watch, nullptr };
