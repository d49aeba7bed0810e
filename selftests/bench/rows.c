// SPDX-License-Identifier: GPL-2.0
/* What is raced, against whom, and the targets. */
#include "rows.h"
#include "workloads.h"

static const struct goal twice[] = { { "", WALL, 2, false }, {} };
static const struct goal twice_and_level[] = { { "", WALL, 2, true }, {} };
static const struct goal level[] = { { "", WALL, 0, true }, {} };
static const struct goal no_slower[] = { { "", WALL, 1, false }, {} };
static const struct goal five_times[] = { { "", WALL, 5, false }, {} };
static const struct goal no_more_cpu[] = { { " CPU", CPU, 1, false }, {} };
static const struct goal twice_for_no_more_cpu[] = {
	{ "", WALL, 2, false },
	{ " CPU", CPU, 1, false },
	{},
};
static const struct goal no_later[] = {
	{ " median", LATE_MEDIAN, 1, false },
	{ " p99", LATE_P99, 1, false },
	{},
};

#define ROW(row_name, row_workload, row_goals, ...)                                               \
	{                                                                                         \
		.name = (row_name), .workload = (row_workload), .goals = (row_goals), __VA_ARGS__ \
	}

#define STREAM(name, ...) ROW(name, stream_workload, twice_and_level, .shape = { __VA_ARGS__ })
#define MOVE(name, ...) \
	ROW(name, move_workload, twice, .shape = { __VA_ARGS__ }, .foreign_timers = true)
#define SERVER(name, ...) ROW(name, server_workload, twice, .shape = { .size = 3000, __VA_ARGS__ })

static const struct row loop_rows[] = {
	STREAM("stream-10", .size = 10),
	STREAM("stream-300", .size = 300),
	STREAM("stream-5k", .size = 5000),
	STREAM("stream-100k", .size = 100000),
	STREAM("stream-10-timers", .size = 10, .timeouts = 50, .random_delays = true),
	STREAM("stream-300-timers", .size = 300, .timeouts = 50, .random_delays = true),
	STREAM("stream-5k-timers", .size = 5000, .timeouts = 50, .random_delays = true),
	STREAM("stream-100k-timers", .size = 100000, .timeouts = 50, .random_delays = true),
	STREAM("senders-4", .size = 5000, .senders = 4),
	STREAM("senders-16", .size = 2000, .senders = 16),
	ROW("backlog-20k", backlog_workload, twice_and_level, .shape.size = 20000),
	ROW("backlog-1m", backlog_workload, twice_and_level, .shape.size = 1000000,
	    .extra_slices = 1),
	ROW("pingpong", ping_pong_workload, twice_for_no_more_cpu),
	ROW("self", self_workload, twice),
	MOVE("move-100-fixed", .timeouts = 100),
	MOVE("move-100-random", .timeouts = 100, .random_delays = true),
	MOVE("move-5k-fixed", .timeouts = 5000),
	MOVE("move-5k-random", .timeouts = 5000, .random_delays = true),
	MOVE("move-100k-fixed", .timeouts = 100000),
	MOVE("move-100k-random", .timeouts = 100000, .random_delays = true),
	SERVER("server-fixed", .timeouts = 1000),
	SERVER("server-random", .timeouts = 1000, .random_delays = true),
	ROW("lateness", lateness_workload, no_later, .extra_slices = 3, .foreign_timers = true),
	ROW("trickle", trickle_workload, no_more_cpu, .extra_slices = 1),
	ROW("echo", echo_workload, level, .shape.size = 100),
	{},
};

static const struct row mode_rows[] = {
	ROW("modes-1m", one_burst_workload, five_times, .shape.size = 1000000),
	{},
};

static const struct row channel_rows[] = {
	ROW("port-stream", channel_stream_workload, twice),
	ROW("port-roundtrip", channel_round_trip_workload, no_slower),
	{},
};

const struct race races[RACES + 1] = {
	{
		.title = "Event loops",
		.contenders = {
			{ "msgq", OURS, .ops = &mapped_loop },
			{ "libutils", RIVAL, .ops = &libutils_loop },
			{ "glib", RIVAL, .ops = &glib_loop },
			{ "libevent", RIVAL, .ops = &libevent_loop },
			{ "asio", RIVAL, .ops = &asio_loop },
			{ "libuv", BARE, .ops = &libuv_loop },
		},
		.rows = loop_rows,
	},
	{
		.title = "A stream of 1,000,000 posts: the mapped area, direct mode and raw ioctls",
		.contenders = {
			{ "msgq", OURS, .ops = &mapped_loop },
			{ "direct", RIVAL, .ops = &direct_loop },
			{ "ioctl", BARE, .ops = &ioctl_loop },
		},
		.rows = mode_rows,
		.kernel_only = true,
		.unlimited = true,
	},
	{
		.title = "64 bytes to another process",
		.contenders = {
			{ "msgq", OURS, .channel = &port_channel },
			{ "mq", RIVAL, .channel = &mq_channel },
			{ "seqpacket", RIVAL, .channel = &seqpacket_channel },
		},
		.rows = channel_rows,
		.kernel_only = true,
	},
	{},
};
