/* SPDX-License-Identifier: GPL-2.0 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM msgqueue

#if !defined(MSGQ_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define MSGQ_TRACE_H

#include <linux/msgqueue.h>
#include <linux/tracepoint.h>

/*
 * In every event, queue is the id of struct msgqueue_status and pending is the
 * queue's depth afterwards. seq pairs an enqueue with its dispatch or drop.
 */
DECLARE_EVENT_CLASS(msgqueue_message,
	TP_PROTO(u64 queue, const struct msgqueue_msg *msg, s64 seq, u32 pending),
	TP_ARGS(queue, msg, seq, pending),
	TP_STRUCT__entry(
		__field(u64, queue)
		__field(s64, seq)
		__field(s64, when)
		__field(u64, callback)
		__field(u32, target)
		__field(s32, what)
		__field(u32, flags)
		__field(u32, pending)
	),
	TP_fast_assign(
		__entry->queue = queue;
		__entry->seq = seq;
		__entry->when = msg->when;
		__entry->callback = msg->callback;
		__entry->target = msg->target;
		__entry->what = msg->what;
		__entry->flags = msg->flags;
		__entry->pending = pending;
	),
	TP_printk("queue=%llu seq=%lld target=%u what=%d callback=0x%llx when=%lld flags=0x%x pending=%u",
		  __entry->queue, __entry->seq, __entry->target, __entry->what,
		  __entry->callback, __entry->when, __entry->flags, __entry->pending)
);

DEFINE_EVENT(msgqueue_message, msgqueue_enqueue,
	TP_PROTO(u64 queue, const struct msgqueue_msg *msg, s64 seq, u32 pending),
	TP_ARGS(queue, msg, seq, pending)
);

DEFINE_EVENT(msgqueue_message, msgqueue_dispatch,
	TP_PROTO(u64 queue, const struct msgqueue_msg *msg, s64 seq, u32 pending),
	TP_ARGS(queue, msg, seq, pending)
);

DEFINE_EVENT(msgqueue_message, msgqueue_drop,
	TP_PROTO(u64 queue, const struct msgqueue_msg *msg, s64 seq, u32 pending),
	TP_ARGS(queue, msg, seq, pending)
);

TRACE_EVENT(msgqueue_barrier,
	TP_PROTO(u64 queue, const struct msgqueue_msg *barrier, bool posted, u32 pending),
	TP_ARGS(queue, barrier, posted, pending),
	TP_STRUCT__entry(
		__field(u64, queue)
		__field(u64, token)
		__field(u64, site)
		__field(u32, target)
		__field(u32, posted)
		__field(u32, pending)
	),
	TP_fast_assign(
		__entry->queue = queue;
		__entry->token = barrier->token;
		__entry->site = barrier->callback;
		__entry->target = barrier->target;
		__entry->posted = posted;
		__entry->pending = pending;
	),
	TP_printk("queue=%llu token=%llu target=%u site=0x%llx posted=%u pending=%u",
		  __entry->queue, __entry->token, __entry->target, __entry->site,
		  __entry->posted, __entry->pending)
);

DECLARE_EVENT_CLASS(msgqueue_state,
	TP_PROTO(u64 queue, u32 how, u32 pending),
	TP_ARGS(queue, how, pending),
	TP_STRUCT__entry(
		__field(u64, queue)
		__field(u32, how)
		__field(u32, pending)
	),
	TP_fast_assign(
		__entry->queue = queue;
		__entry->how = how;
		__entry->pending = pending;
	),
	TP_printk("queue=%llu how=%u pending=%u", __entry->queue, __entry->how, __entry->pending)
);

/* how: the MSGQUEUE_QUIT_* flags. */
DEFINE_EVENT(msgqueue_state, msgqueue_quit,
	TP_PROTO(u64 queue, u32 how, u32 pending),
	TP_ARGS(queue, how, pending)
);

/* NEXT had no message, which also marks the end of the last dispatch. how: MSGQUEUE_GOT_*. */
DEFINE_EVENT(msgqueue_state, msgqueue_rest,
	TP_PROTO(u64 queue, u32 how, u32 pending),
	TP_ARGS(queue, how, pending)
);

/* The file became readable, by a command or else by its timer. */
TRACE_EVENT(msgqueue_wake,
	TP_PROTO(u64 queue, bool timer),
	TP_ARGS(queue, timer),
	TP_STRUCT__entry(
		__field(u64, queue)
		__field(u32, timer)
	),
	TP_fast_assign(
		__entry->queue = queue;
		__entry->timer = timer;
	),
	TP_printk("queue=%llu timer=%u", __entry->queue, __entry->timer)
);

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
