/* SPDX-License-Identifier: (GPL-2.0 WITH Linux-syscall-note) OR MIT */
#ifndef _UAPI_LINUX_MSGQUEUE_H
#define _UAPI_LINUX_MSGQUEUE_H

#include <linux/ioctl.h>
#include <linux/types.h>

/**
 * DOC: Overview
 *
 * One open of /dev/msgqueue is one time-ordered message queue. Its owner calls
 * MSGQUEUE_IOC_SETUP once, adds targets, and then any of its threads may
 * enqueue while one takes messages with MSGQUEUE_IOC_NEXT. poll() reports
 * POLLIN while NEXT has a message, an idle pass or the end of the queue to give.
 * While the queue is being traced, it also does from each message to the next NEXT.
 *
 * Each command is atomic, and one that fails changes nothing. Times are
 * nanoseconds on CLOCK_MONOTONIC in the opener's time namespace, or on the
 * queue's manual clock. Names are NUL-terminated. Structures have the same
 * layout for 32-bit and 64-bit programs.
 *
 * A command that drops messages returns how many it dropped. Those whose
 * release field is not zero are kept under the ticket, any number, that the
 * caller passed, until MSGQUEUE_IOC_REAP collects them. They count against the
 * cap until then.
 */

/**
 * DOC: Errors
 *
 * A command that fails returns -1 and sets errno, as ioctl(2) does. Any can fail with:
 *
 * - EPERM: the caller is not in the address space that opened the queue. Only
 *   MSGQUEUE_IOC_DUMP is exempt.
 * - EBADFD: MSGQUEUE_IOC_SETUP has not succeeded yet.
 * - EINVAL: an unknown flag, a nonzero reserved field, an unterminated name or a
 *   value out of range.
 * - ENXIO: the target does not exist.
 * - EFAULT: a bad address.
 * - ENOTTY: an unknown command.
 *
 * A command that adds something can also fail with:
 *
 * - ESHUTDOWN: the queue has been told to quit.
 * - ENOBUFS: the queue is at its own cap.
 * - EDQUOT: the opener's queues together are at the per-user cap.
 * - ENOMEM: the opener's cgroup, or the machine, has no memory left.
 */

#define MSGQUEUE_DEVICE			"/dev/msgqueue"
#define MSGQUEUE_NAME_SIZE		32
#define MSGQUEUE_MAX_TARGETS		(1u << 20)
#define MSGQUEUE_DEFAULT_MAX_PENDING	(1u << 20)
#define MSGQUEUE_FOREVER		0x7fffffffffffffffLL
#define MSGQUEUE_NO_SOURCE		(-1)
#define MSGQUEUE_MANUAL_EPOCH		1000000000LL

/* Set by the sender. */
#define MSGQUEUE_MSG_ASYNC		(1u << 0)
#define MSGQUEUE_MSG_REPLACE		(1u << 1)
#define MSGQUEUE_MSG_UNIQUE		(1u << 2)
#define MSGQUEUE_MSG_ABSOLUTE		(1u << 3)
#define MSGQUEUE_MSG_USER_BITS		0xf000u
/* Set by the queue. */
#define MSGQUEUE_MSG_PERIODIC		(1u << 4)
#define MSGQUEUE_MSG_REMOTE		(1u << 5)
#define MSGQUEUE_MSG_HANGUP		(1u << 6)
#define MSGQUEUE_MSG_BARRIER		(1u << 7)

/**
 * struct msgqueue_msg - a message
 * @when: Going in, a delay (negative means 0, and the sum saturates) or, with
 *	MSGQUEUE_MSG_ABSOLUTE, a time (0 is the front of the queue, negative is
 *	EINVAL). Coming out, the due time. MSGQUEUE_FOREVER is never due.
 * @target: The target that it is for.
 * @flags: MSGQUEUE_MSG_ASYNC passes barriers. MSGQUEUE_MSG_REPLACE drops the
 *	target's messages with equal @what, @callback and @token;
 *	MSGQUEUE_MSG_UNIQUE fails with EEXIST if there is one; the two together
 *	are EINVAL. MSGQUEUE_MSG_USER_BITS are carried unchanged. Coming out,
 *	MSGQUEUE_MSG_ABSOLUTE is clear and the queue may have set
 *	MSGQUEUE_MSG_PERIODIC, MSGQUEUE_MSG_REMOTE (it came through a port),
 *	MSGQUEUE_MSG_HANGUP (the port's last holder is gone) or, in a dump,
 *	MSGQUEUE_MSG_BARRIER.
 * @runs: Zero going in. For a periodic message, how many times NEXT has handed
 *	it out before, modulo 65536, so that whoever reaps it can tell whether a
 *	run is still in progress.
 * @what: A key to match by.
 * @arg1: Carried unchanged.
 * @arg2: Carried unchanged.
 * @source: Carried unchanged. libmsgq keeps the work source here. A message from
 *	a port has MSGQUEUE_NO_SOURCE.
 * @callback: A key to match by; never dereferenced, like the fields below.
 * @data: A key to match by.
 * @token: A key to match by.
 * @release: If not zero, dropping the message keeps it for MSGQUEUE_IOC_REAP.
 */
struct msgqueue_msg {
	__s64 when;
	__u32 target;
	__u16 flags;
	__u16 runs;
	__s32 what;
	__s32 arg1;
	__s32 arg2;
	__s32 source;
	__u64 callback;
	__u64 data;
	__u64 token;
	__u64 release;
};

#define MSGQUEUE_SETUP_MANUAL_CLOCK	(1u << 0)

#define MSGQUEUE_FEATURE_AREA		(1u << 0)
#define MSGQUEUE_FEATURE_PORTS		(1u << 1)
#define MSGQUEUE_FEATURE_URING		(1u << 2)

/**
 * struct msgqueue_setup - argument of MSGQUEUE_IOC_SETUP
 * @name: For diagnostics.
 * @journal: The address of a &struct msgqueue_journal, or 0. The queue only
 *	reports it in dumps.
 * @flags: With MSGQUEUE_SETUP_MANUAL_CLOCK, time starts at
 *	MSGQUEUE_MANUAL_EPOCH and moves only by MSGQUEUE_IOC_SET_CLOCK.
 * @max_pending: The cap on messages and barriers, or 0 for the default. Set to
 *	the cap in force.
 * @area_layout: 0, or the version of the mapped area that the caller speaks.
 *	The layout is private to libmsgq and the module, and is not stable.
 * @features: Set to MSGQUEUE_FEATURE_* bits. MSGQUEUE_FEATURE_AREA says that
 *	@area_layout matched and that the area can be mapped.
 *
 * Fails with EBUSY the second time, and with ERANGE if @max_pending is above
 * the module's max_pending parameter.
 */
struct msgqueue_setup {
	char name[MSGQUEUE_NAME_SIZE];
	__u64 journal;
	__u32 flags;
	__u32 max_pending;
	__u32 area_layout;
	__u32 features;
};

/**
 * struct msgqueue_target - argument of MSGQUEUE_IOC_TARGET_ADD
 * @name: For diagnostics.
 * @id: The caller's choice, below MSGQUEUE_MAX_TARGETS. Memory grows with the
 *	highest id, so count up from 0.
 * @reserved: Zero.
 *
 * Fails with EEXIST if @id is in use. Works after a quit too.
 */
struct msgqueue_target {
	char name[MSGQUEUE_NAME_SIZE];
	__u32 id;
	__u32 reserved;
};

/**
 * struct msgqueue_target_del - argument of MSGQUEUE_IOC_TARGET_DEL
 * @ticket: For the dropped messages.
 * @id: The target. Its messages and barriers are dropped and its ports hung up.
 * @reserved: Zero.
 *
 * Returns the number of messages dropped, not counting barriers.
 */
struct msgqueue_target_del {
	__u64 ticket;
	__u32 id;
	__u32 reserved;
};

/**
 * struct msgqueue_enqueue - argument of MSGQUEUE_IOC_ENQUEUE
 * @msg: The message. It goes behind every entry that is due no later, except
 *	that at time 0 it goes ahead of everything.
 * @period: If positive, handing the message out leaves it pending, at the first
 *	whole number of periods after its due time that is still in the future.
 *	Negative is EINVAL.
 * @ticket: For the messages that MSGQUEUE_MSG_REPLACE drops.
 *
 * Returns the number of messages replaced. With one to replace, it succeeds on
 * a full queue too.
 */
struct msgqueue_enqueue {
	struct msgqueue_msg msg;
	__s64 period;
	__u64 ticket;
};

#define MSGQUEUE_BY_WHAT		(1u << 0)
#define MSGQUEUE_BY_CALLBACK		(1u << 1)
#define MSGQUEUE_BY_DATA		(1u << 2)
#define MSGQUEUE_BY_TOKEN		(1u << 3)

/**
 * struct msgqueue_match - argument of MSGQUEUE_IOC_REMOVE and MSGQUEUE_IOC_HAS
 * @target: Whose messages to look at. Barriers never match.
 * @by: MSGQUEUE_BY_* bits naming the fields that must be equal; 0 matches all.
 *	MSGQUEUE_BY_WHAT without MSGQUEUE_BY_CALLBACK matches only messages whose
 *	callback is 0.
 * @what: The value to compare.
 * @reserved: Zero.
 * @callback: The value to compare.
 * @data: The value to compare.
 * @token: The value to compare.
 * @ticket: For the messages that REMOVE drops.
 *
 * REMOVE returns how many matched, and HAS returns 1 or 0.
 */
struct msgqueue_match {
	__u32 target;
	__u32 by;
	__s32 what;
	__u32 reserved;
	__u64 callback;
	__u64 data;
	__u64 token;
	__u64 ticket;
};

/**
 * struct msgqueue_barrier - argument of MSGQUEUE_IOC_BARRIER_POST and _REMOVE
 * @token: Set by POST to a positive number that is never reused; read by REMOVE.
 * @site: For POST, the address of the code that asked, for diagnostics.
 * @target: The owner. The barrier holds back every target's messages.
 * @reserved: Zero.
 *
 * A barrier goes behind everything that is due. Messages behind it wait for its
 * removal unless they are asynchronous. REMOVE fails with ENOENT unless the
 * barrier is pending and belongs to @target.
 */
struct msgqueue_barrier {
	__s64 token;
	__u64 site;
	__u32 target;
	__u32 reserved;
};

#define MSGQUEUE_QUIT_SAFELY		(1u << 0)
#define MSGQUEUE_QUIT_ABORT		(1u << 1)

/**
 * struct msgqueue_quit - argument of MSGQUEUE_IOC_QUIT
 * @ticket: For the dropped messages.
 * @flags: 0 drops everything; MSGQUEUE_QUIT_SAFELY keeps what is due, barriers
 *	included. Only the first request counts, except that MSGQUEUE_QUIT_ABORT
 *	always drops everything. The two flags together are EINVAL.
 * @reserved: Zero.
 *
 * Returns the number of messages dropped, not counting barriers.
 */
struct msgqueue_quit {
	__u64 ticket;
	__u32 flags;
	__u32 reserved;
};

#define MSGQUEUE_NEXT_PEEK		(1u << 0)
#define MSGQUEUE_NEXT_STAY_AWAKE	(1u << 1)
#define MSGQUEUE_NEXT_OWE_IDLE		(1u << 2)

/* What MSGQUEUE_IOC_NEXT returns. */
#define MSGQUEUE_GOT_NOTHING		0
#define MSGQUEUE_GOT_MESSAGE		1
#define MSGQUEUE_GOT_IDLE		2
#define MSGQUEUE_GOT_HELD		3
#define MSGQUEUE_GOT_FINISHED		4

/**
 * struct msgqueue_next - argument of MSGQUEUE_IOC_NEXT
 * @msg: Set to the message. With MSGQUEUE_GOT_NOTHING or MSGQUEUE_GOT_HELD it is
 *	zeroed, but for its when: the time at which a message can run, or
 *	MSGQUEUE_FOREVER.
 * @now: Set to the queue's time.
 * @ticket: For the messages still held when the queue finishes.
 * @parcels: The address, a multiple of 8, of a buffer for the &struct
 *	msgqueue_parcel of a message from a port; the message's data points into it.
 * @parcels_size: Its size. MSGQUEUE_PARCELS_MIN fits any message. If the next one
 *	does not fit, the command fails with EMSGSIZE.
 * @flags: MSGQUEUE_NEXT_PEEK gives the same answer but takes nothing and writes
 *	no parcel. MSGQUEUE_NEXT_STAY_AWAKE promises that a message or an idle pass
 *	is followed by another NEXT before any poll(), which saves keeping the file's
 *	readiness up to date and opens the mapped area's window.
 *	MSGQUEUE_NEXT_OWE_IDLE earns an idle pass as a message does.
 *
 * Never waits. Returns one of:
 *
 * - MSGQUEUE_GOT_MESSAGE: @msg is no longer pending, unless it is periodic.
 * - MSGQUEUE_GOT_IDLE: time for an idle pass; see MSGQUEUE_IOC_WANT_IDLE.
 * - MSGQUEUE_GOT_NOTHING: nothing is due.
 * - MSGQUEUE_GOT_HELD: a barrier is first, and no asynchronous message is due.
 * - MSGQUEUE_GOT_FINISHED: the queue has quit and drained. This is permanent.
 */
struct msgqueue_next {
	struct msgqueue_msg msg;
	__s64 now;
	__u64 ticket;
	__u64 parcels;
	__u32 parcels_size;
	__u32 flags;
};

#define MSGQUEUE_REAP_MAX		256

/**
 * struct msgqueue_reap - argument of MSGQUEUE_IOC_REAP
 * @ticket: Which dropped messages to collect.
 * @msgs: The address of an array of &struct msgqueue_msg.
 * @count: Its length, from 1 to MSGQUEUE_REAP_MAX.
 * @reserved: Zero.
 *
 * Returns how many it wrote. Fewer than @count means that none are left.
 */
struct msgqueue_reap {
	__u64 ticket;
	__u64 msgs;
	__u32 count;
	__u32 reserved;
};

/**
 * struct msgqueue_clock - argument of MSGQUEUE_IOC_SET_CLOCK
 * @now: The new time. Earlier than the present one, or MSGQUEUE_FOREVER, is EINVAL.
 *
 * Fails with EOPNOTSUPP unless the queue has a manual clock.
 */
struct msgqueue_clock {
	__s64 now;
};

/**
 * struct msgqueue_want_idle - argument of MSGQUEUE_IOC_WANT_IDLE
 * @wanted: 1 or 0; at first 0.
 * @reserved: Zero.
 *
 * The first NEXT, and each message taken, earns one idle pass. It is spent when
 * the queue is next found with no barrier and nothing due: as MSGQUEUE_GOT_IDLE
 * if it is wanted, and silently otherwise. There is none after a quit.
 */
struct msgqueue_want_idle {
	__u32 wanted;
	__u32 reserved;
};

#define MSGQUEUE_STATE_STARTED		(1u << 0)
#define MSGQUEUE_STATE_WAITING		(1u << 1)
#define MSGQUEUE_STATE_IDLE		(1u << 2)
#define MSGQUEUE_STATE_HELD		(1u << 3)
#define MSGQUEUE_STATE_QUITTING		(1u << 4)
#define MSGQUEUE_STATE_FINISHED		(1u << 5)
#define MSGQUEUE_STATE_MANUAL_CLOCK	(1u << 6)
#define MSGQUEUE_STATE_MAPPED		(1u << 7)

/**
 * struct msgqueue_status - a summary of a queue
 * @name: As given to SETUP.
 * @id: Names the queue in tracepoints; unique while the module is loaded.
 * @journal: As given to SETUP.
 * @now: The queue's time.
 * @clock: CLOCK_MONOTONIC as the owner sees it; differs from @now on a manual clock.
 * @next_due: When the next message that no barrier holds is due, or MSGQUEUE_FOREVER.
 * @oldest: The due time of the first message, held or not, or MSGQUEUE_FOREVER.
 * @last_next: The value of @clock at the last NEXT, or else at SETUP.
 * @last_msg: What that NEXT handed out, if @last_got is MSGQUEUE_GOT_MESSAGE.
 * @enqueued: Messages accepted.
 * @dispatched: Messages handed out; a periodic one counts each time.
 * @dropped: Messages removed, replaced or dropped by a quit.
 * @refused_full: Sends refused at a cap or for lack of memory.
 * @refused_quit: Sends refused since the quit.
 * @commands: Commands served, not counting dumps.
 * @wakes: Times that a command made the file readable.
 * @memory: Bytes that the queue occupies.
 * @pending: Messages and barriers in the queue.
 * @barriers: Barriers in the queue.
 * @room: How many more entries the cap allows.
 * @max_pending: The cap.
 * @targets: Targets that exist.
 * @state: MSGQUEUE_STATE_* bits. STARTED: NEXT has been called. WAITING: the last
 *	NEXT left the owner free to poll(). IDLE: no barrier and nothing due. HELD:
 *	a barrier is the first entry.
 * @last_got: What the last NEXT, not counting peeks, returned.
 * @tid: The thread that made the last NEXT, or else SETUP, in the caller's pid
 *	namespace; 0 if it is not visible there.
 * @spare: Set to zero.
 */
struct msgqueue_status {
	char name[MSGQUEUE_NAME_SIZE];
	__u64 id;
	__u64 journal;
	__s64 now;
	__s64 clock;
	__s64 next_due;
	__s64 oldest;
	__s64 last_next;
	struct msgqueue_msg last_msg;
	__u64 enqueued;
	__u64 dispatched;
	__u64 dropped;
	__u64 refused_full;
	__u64 refused_quit;
	__u64 commands;
	__u64 wakes;
	__u64 memory;
	__u32 pending;
	__u32 barriers;
	__u32 room;
	__u32 max_pending;
	__u32 targets;
	__u32 state;
	__u32 last_got;
	__s32 tid;
	__u64 spare[6];
};

/**
 * struct msgqueue_entry - a pending message or barrier, in a dump
 * @msg: The message. A barrier has MSGQUEUE_MSG_BARRIER, its token in token, its
 *	site in callback, and in arg1 the thread that posted it, as numbered in the
 *	owner's pid namespace. A message from a port has 0 in data.
 * @seq: Queue order is by ascending due time, then ascending @seq.
 * @period: Of a periodic message, or 0.
 */
struct msgqueue_entry {
	struct msgqueue_msg msg;
	__s64 seq;
	__s64 period;
};

/**
 * struct msgqueue_dump - argument of MSGQUEUE_IOC_DUMP
 * @status: Set to the summary.
 * @entries: The address of an array of &struct msgqueue_entry, filled in no
 *	particular order if status.pending of them fit, and otherwise left alone.
 * @targets: The address of an array of &struct msgqueue_target, filled by
 *	ascending id if status.targets of them fit, and otherwise left alone.
 * @max_entries: The length of @entries; may be 0.
 * @max_targets: The length of @targets; may be 0.
 * @reserved: Zero.
 *
 * Takes one consistent snapshot, and is open to any process that holds the file.
 */
struct msgqueue_dump {
	struct msgqueue_status status;
	__u64 entries;
	__u64 targets;
	__u32 max_entries;
	__u32 max_targets;
	__u64 reserved;
};

#define MSGQUEUE_RUN_MESSAGE		1
#define MSGQUEUE_RUN_IDLE		2
#define MSGQUEUE_RUN_FD			3
#define MSGQUEUE_RUN_FLUSH		4

/**
 * struct msgqueue_run - one callback, in a journal
 * @start: When it began, on CLOCK_MONOTONIC; up to one clock tick early. Amid
 *	a stream of short callbacks, it may be when one of the 31 before it began.
 * @when: For a message, its due time.
 * @function: The address of the callback.
 * @target: The target that it belongs to.
 * @what: For a message, its what; for MSGQUEUE_RUN_FD, the descriptor.
 * @kind: MSGQUEUE_RUN_*.
 * @reserved: Zero.
 */
struct msgqueue_run {
	__s64 start;
	__s64 when;
	__u64 function;
	__u32 target;
	__s32 what;
	__u32 kind;
	__u32 reserved;
};

#define MSGQUEUE_JOURNAL_RUNS		64

/* Where the looper's thread is. */
#define MSGQUEUE_AT_OUTSIDE		0
#define MSGQUEUE_AT_LOOP		1
#define MSGQUEUE_AT_POLL		2
#define MSGQUEUE_AT_CALLBACK		3

/**
 * struct msgqueue_journal - what the looper's thread is doing
 * @count: Callbacks begun. The latest is runs[(count - 1) % MSGQUEUE_JOURNAL_RUNS].
 * @at: MSGQUEUE_AT_CALLBACK while the latest callback runs, and for the instant
 *	until one that follows at once; MSGQUEUE_AT_POLL while asleep;
 *	MSGQUEUE_AT_LOOP elsewhere in the loop; else MSGQUEUE_AT_OUTSIDE.
 *	A callback is entered again, with its first start, when a loop nested in it
 *	returns.
 * @reserved: Zero. An inspector that finds anything else does not know the layout.
 * @runs: The latest callbacks. The oldest may be half overwritten.
 *
 * The owner keeps this in its own memory, at no system call, and an inspector
 * reads it with process_vm_readv(2).
 */
struct msgqueue_journal {
	__u64 count;
	__u32 at;
	__u32 reserved;
	struct msgqueue_run runs[MSGQUEUE_JOURNAL_RUNS];
};

#define MSGQUEUE_PORT_ASYNC		(1u << 0)
#define MSGQUEUE_PORT_NONBLOCK		(1u << 1)

#define MSGQUEUE_PORT_MAX_SIZE		65536
#define MSGQUEUE_PORT_DEFAULT_MESSAGES	1024
#define MSGQUEUE_PORT_DEFAULT_BYTES	(1u << 20)

/**
 * struct msgqueue_port - argument of MSGQUEUE_IOC_PORT_OPEN
 * @token: The token of every message from this port.
 * @target: Who receives them.
 * @flags: MSGQUEUE_PORT_ASYNC lets them pass barriers. MSGQUEUE_PORT_NONBLOCK
 *	sets O_NONBLOCK on the port.
 * @max_messages: The quota of pending messages, or 0 for the default.
 * @max_bytes: The quota of pending bytes, or 0 for the default.
 * @write_what: The what of a message sent with write(2).
 * @hangup_what: The what of the MSGQUEUE_MSG_HANGUP message that follows the
 *	last close of the port. It has its place under the cap from the start.
 *
 * Returns a close-on-exec descriptor that any process may hold. It takes
 * write(2), MSGQUEUE_IOC_PORT_SEND and poll(), which reports POLLOUT while a
 * message of the largest size would fit, and POLLHUP once the target is gone or
 * the queue has quit. A message gives its quota back as it is handed out. With the
 * mapped area, a sender that sleeps or polls may learn of it two clock ticks later.
 */
struct msgqueue_port {
	__u64 token;
	__u32 target;
	__u32 flags;
	__u32 max_messages;
	__u32 max_bytes;
	__s32 write_what;
	__s32 hangup_what;
};

/**
 * struct msgqueue_letter - a message to send through a port
 * @bytes: The address of its bytes.
 * @size: How many; above MSGQUEUE_PORT_MAX_SIZE or the port's quota is EMSGSIZE.
 * @what: Delivered unchanged.
 * @arg1: Delivered unchanged.
 * @arg2: Delivered unchanged.
 */
struct msgqueue_letter {
	__u64 bytes;
	__u32 size;
	__s32 what;
	__s32 arg1;
	__s32 arg2;
};

#define MSGQUEUE_SEND_DONTWAIT		(1u << 0)
#define MSGQUEUE_SEND_MAX		1024

/**
 * struct msgqueue_port_send - argument of MSGQUEUE_IOC_PORT_SEND, on a port
 * @letters: The address of an array of &struct msgqueue_letter.
 * @count: Its length, from 1 to MSGQUEUE_SEND_MAX.
 * @flags: MSGQUEUE_SEND_DONTWAIT acts as O_NONBLOCK does.
 *
 * Waits until the first letter fits the port's quota and the queue's cap, then
 * sends as many as fit, in order, and returns how many. Fails only if it sent
 * none: with EAGAIN instead of waiting, EINTR, or EPIPE (and no signal) once the
 * target is gone or the queue has quit.
 */
struct msgqueue_port_send {
	__u64 letters;
	__u32 count;
	__u32 flags;
};

/**
 * struct msgqueue_parcel - what the data of a message from a port points to
 * @size: The number of bytes that follow this structure.
 * @uid: The sender's real user id, in the owner's user namespace.
 * @pid: The sender's process id in the owner's pid namespace, or 0 if it has none.
 * @reserved: Zero.
 *
 * A MSGQUEUE_MSG_HANGUP message has no parcel.
 */
struct msgqueue_parcel {
	__u32 size;
	__u32 uid;
	__s32 pid;
	__u32 reserved;
};

#define MSGQUEUE_PARCELS_MIN	(sizeof(struct msgqueue_parcel) + MSGQUEUE_PORT_MAX_SIZE)

/**
 * struct msgqueue_uring_cmd - the command area of an IORING_OP_URING_CMD
 * @arg: The address of the argument.
 * @reserved: Zero.
 *
 * The request's cmd_op is MSGQUEUE_IOC_ENQUEUE on a queue, or
 * MSGQUEUE_IOC_PORT_SEND on a port, and its result is that of the ioctl. It never
 * waits for room: a full port gives ENOBUFS. A request that follows a link needs
 * IOSQE_ASYNC, or Linux 6.12 may read it after its submission slot has been reused.
 */
struct msgqueue_uring_cmd {
	__u64 arg;
	__u64 reserved;
};

#define MSGQUEUE_IOC_TYPE		0xD4

#define MSGQUEUE_IOC_SETUP		_IOWR(MSGQUEUE_IOC_TYPE, 0x00, struct msgqueue_setup)
#define MSGQUEUE_IOC_TARGET_ADD		_IOW(MSGQUEUE_IOC_TYPE, 0x01, struct msgqueue_target)
#define MSGQUEUE_IOC_TARGET_DEL		_IOW(MSGQUEUE_IOC_TYPE, 0x02, struct msgqueue_target_del)
#define MSGQUEUE_IOC_ENQUEUE		_IOW(MSGQUEUE_IOC_TYPE, 0x03, struct msgqueue_enqueue)
#define MSGQUEUE_IOC_REMOVE		_IOW(MSGQUEUE_IOC_TYPE, 0x04, struct msgqueue_match)
#define MSGQUEUE_IOC_HAS		_IOW(MSGQUEUE_IOC_TYPE, 0x05, struct msgqueue_match)
#define MSGQUEUE_IOC_BARRIER_POST	_IOWR(MSGQUEUE_IOC_TYPE, 0x06, struct msgqueue_barrier)
#define MSGQUEUE_IOC_BARRIER_REMOVE	_IOW(MSGQUEUE_IOC_TYPE, 0x07, struct msgqueue_barrier)
#define MSGQUEUE_IOC_QUIT		_IOW(MSGQUEUE_IOC_TYPE, 0x08, struct msgqueue_quit)
#define MSGQUEUE_IOC_NEXT		_IOWR(MSGQUEUE_IOC_TYPE, 0x09, struct msgqueue_next)
#define MSGQUEUE_IOC_REAP		_IOW(MSGQUEUE_IOC_TYPE, 0x0a, struct msgqueue_reap)
#define MSGQUEUE_IOC_SET_CLOCK		_IOW(MSGQUEUE_IOC_TYPE, 0x0b, struct msgqueue_clock)
#define MSGQUEUE_IOC_WANT_IDLE		_IOW(MSGQUEUE_IOC_TYPE, 0x0c, struct msgqueue_want_idle)
#define MSGQUEUE_IOC_DUMP		_IOWR(MSGQUEUE_IOC_TYPE, 0x0d, struct msgqueue_dump)
#define MSGQUEUE_IOC_PORT_OPEN		_IOW(MSGQUEUE_IOC_TYPE, 0x0e, struct msgqueue_port)
#define MSGQUEUE_IOC_PORT_SEND		_IOW(MSGQUEUE_IOC_TYPE, 0x0f, struct msgqueue_port_send)

#endif /* _UAPI_LINUX_MSGQUEUE_H */
