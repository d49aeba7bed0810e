/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_WORKLOADS_H
#define BENCH_WORKLOADS_H

#include "trial.h"

/* Each runs the trial, verifies what arrived and fills in the outcome. */
void stream_workload(void);
void one_burst_workload(void);
void backlog_workload(void);
void server_workload(void);
void move_workload(void);
void ping_pong_workload(void);
void self_workload(void);
void lateness_workload(void);
void trickle_workload(void);
void echo_workload(void);
void channel_stream_workload(void);
void channel_round_trip_workload(void);

/* Starts a loop with as many timeouts pending as the trial's shape asks for. */
void *start_loop_with_timeouts(void);
void move_random_timeout(void);
void verify_timeouts(void *loop);

#endif
