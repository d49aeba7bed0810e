// SPDX-License-Identifier: GPL-2.0
/*
 * Each scenario runs once with no fault, and then with every fault in turn. A call
 * that fails must leave the queue as it was and work when repeated. Either way, all
 * that comes out of the queue must be what came out with no fault.
 */
#include <stdlib.h>
#include <sys/mman.h>

#include "../fuzz/area_client.h"
#include "../fuzz/check.h"
#include "../ioctl/queue_order.h"
#include "../ioctl/raw.h"
#include "core/pool.h"
#include "inject.h"
#include "kselftest_harness.h"

#define MAX_ENTRIES 1024
#define MAX_FAULTS 1000
#define NR_LETTERS 10
/* A batch that is cut short keeps all of its quota for a while. */
#define QUOTA (3 * NR_LETTERS)

struct trial {
	int fd;
	int port;
	struct msgq_area *area;
	u32 sent; /* letters of a batch */
	u64 output; /* a digest of what calls have given back */
};

static void digest(u64 *sum, const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		*sum = (*sum ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3ULL;
}

/*
 * A barrier's arg1 is the thread that posted it, which differs every time. Of seq, only
 * the order counts: the numbers depend on whether there was memory for a backlog.
 */
static u64 contents(const struct trial *trial)
{
	static struct msgqueue_entry entries[MAX_ENTRIES];
	struct msgqueue_dump dump = { .entries = address_of(entries), .max_entries = MAX_ENTRIES };
	int err = raw_ioctl(trial->fd, MSGQUEUE_IOC_DUMP, &dump);
	const struct msgqueue_status *status = &dump.status;
	const u64 facts[] = { status->now,  status->enqueued, status->dispatched, status->dropped,
			      status->room, status->targets,  status->state };
	u64 sum = 1;

	if (err)
		return err;
	CHECK(status->pending <= MAX_ENTRIES);
	qsort(entries, status->pending, sizeof(entries[0]), by_queue_order);
	for (u32 i = 0; i < status->pending; i++) {
		entries[i].msg.arg1 = 0;
		entries[i].seq = 0;
		digest(&sum, &entries[i], sizeof(entries[i]));
	}
	for (size_t i = 0; i < ARRAY_SIZE(facts); i++)
		sum = sum * 1000003 + facts[i];
	return sum;
}

/* Below are the calls under test. Each returns a count or -errno. */

static int next(struct trial *trial)
{
	struct msgqueue_next arg;
	int got = raw_next(trial->fd, MSGQUEUE_NEXT_STAY_AWAKE, &arg);

	if (got != MSGQUEUE_GOT_MESSAGE)
		return got;
	digest(&trial->output, &arg.msg, sizeof(arg.msg));
	if ((arg.msg.flags & (MSGQUEUE_MSG_REMOTE | MSGQUEUE_MSG_HANGUP)) == MSGQUEUE_MSG_REMOTE)
		digest(&trial->output, parcel_of(&arg),
		       sizeof(struct msgqueue_parcel) + parcel_of(&arg)->size);
	return got;
}

static int reap(struct trial *trial)
{
	struct msgqueue_msg msgs[MSGQUEUE_REAP_MAX];
	int count = raw_reap(trial->fd, TICKET, msgs, ARRAY_SIZE(msgs));

	/* In no particular order. */
	for (int i = 0; i < count; i++)
		trial->output += msgs[i].what * msgs[i].what + 1;
	return count;
}

static int open_device(struct trial *trial)
{
	trial->fd = raw_open();
	return min_t(int, trial->fd, 0);
}

static int set_up(struct trial *trial)
{
	return COMMAND(trial->fd, SETUP, setup, .flags = MSGQUEUE_SETUP_MANUAL_CLOCK,
		       .area_layout = MSGQ_AREA_LAYOUT);
}

static int map(struct trial *trial)
{
	void *area = mmap(NULL, sizeof(*trial->area), PROT_READ | PROT_WRITE, MAP_SHARED, trial->fd,
			  0);

	if (area == MAP_FAILED)
		return -errno;
	trial->area = area;
	return 0;
}

static int add_target(struct trial *trial)
{
	return COMMAND(trial->fd, TARGET_ADD, target, .id = 5000);
}

static int delete_target(struct trial *trial)
{
	return raw_target_del(trial->fd, 0);
}

static int enqueue(struct trial *trial)
{
	return SEND(trial->fd, .what = -1, .when = 1);
}

static int replace(struct trial *trial)
{
	return SEND(trial->fd, .what = 3, .flags = MSGQUEUE_MSG_REPLACE, .when = 7);
}

static int enqueue_unique(struct trial *trial)
{
	return SEND(trial->fd, .what = -1, .flags = MSGQUEUE_MSG_UNIQUE);
}

static int remove_one(struct trial *trial)
{
	return REMOVE(trial->fd, .by = MSGQUEUE_BY_WHAT, .what = 3);
}

static int remove_all(struct trial *trial)
{
	return REMOVE(trial->fd, .target = 0);
}

static int has(struct trial *trial)
{
	return HAS(trial->fd, .by = MSGQUEUE_BY_WHAT, .what = 3);
}

static int post_barrier(struct trial *trial)
{
	struct msgqueue_barrier barrier = {};
	int err = raw_ioctl(trial->fd, MSGQUEUE_IOC_BARRIER_POST, &barrier);

	return err ?: barrier.token;
}

static int remove_barrier(struct trial *trial)
{
	return COMMAND(trial->fd, BARRIER_REMOVE, barrier, .token = 1);
}

static int quit(struct trial *trial)
{
	return raw_quit(trial->fd, 0);
}

static int set_clock(struct trial *trial)
{
	return raw_set_clock(trial->fd, EPOCH + 50);
}

static int want_idle(struct trial *trial)
{
	return raw_want_idle(trial->fd, 1);
}

static int dump(struct trial *trial)
{
	static struct msgqueue_entry entries[8];
	static struct msgqueue_target targets[8];
	int err;

	memset(entries, 0, sizeof(entries));
	memset(targets, 0xff, sizeof(targets));
	err = COMMAND(trial->fd, DUMP, dump, .entries = address_of(entries), .max_entries = 8,
		      .targets = address_of(targets), .max_targets = 8);
	if (!err) {
		digest(&trial->output, entries, sizeof(entries));
		digest(&trial->output, targets, sizeof(targets));
	}
	return err;
}

static int open_port(struct trial *trial)
{
	trial->port = PORT_OPEN(trial->fd, .flags = MSGQUEUE_PORT_NONBLOCK, .max_messages = QUOTA,
				.hangup_what = -2);
	return min_t(int, trial->port, 0);
}

static int close_port(struct trial *trial)
{
	int port = trial->port;

	trial->port = -1;
	return or_errno(close(port));
}

static int write_port(struct trial *trial)
{
	static const char bytes[MSGQUEUE_PORT_MAX_SIZE] = "written";

	return or_errno(write(trial->port, bytes, sizeof(bytes)));
}

static int send_letters(struct trial *trial)
{
	static const char bytes[] = "abcdefghijklmnopqrstuvwxyz";
	struct msgqueue_letter letters[NR_LETTERS];

	for (int i = 0; i < NR_LETTERS; i++)
		letters[i] = (struct msgqueue_letter){ .bytes = address_of(bytes + i),
						       .size = i + 1,
						       .what = i };
	while (trial->sent < NR_LETTERS) {
		int sent = raw_port_batch(trial->port, letters + trial->sent,
					  NR_LETTERS - trial->sent, 0);

		if (sent < 0)
			return sent;
		trial->sent += sent;
	}
	return 0;
}

/* Below are the states that the calls start from. */

static void unopened(struct trial *trial)
{
}

static void opened(struct trial *trial)
{
	CHECK_EQ(0, open_device(trial));
}

static void unmapped(struct trial *trial)
{
	opened(trial);
	CHECK_EQ(0, set_up(trial));
	CHECK_EQ(0, COMMAND(trial->fd, TARGET_ADD, target, .id = 0));
}

static void empty(struct trial *trial)
{
	trial->fd = raw_queue(MSGQUEUE_SETUP_MANUAL_CLOCK, 0);
}

/* Timers that are out of order, so that they need the heap. */
static struct msgqueue_msg timer(u32 index)
{
	return (struct msgqueue_msg){ .what = index, .when = index * 37 % 101, .release = 1 };
}

static void add_timers(struct trial *trial, u32 count)
{
	for (u32 i = 0; i < count; i++)
		CHECK_EQ(0, COMMAND(trial->fd, ENQUEUE, enqueue, .msg = timer(i)));
}

static void few(struct trial *trial)
{
	empty(trial);
	add_timers(trial, 5);
}

/* The next entry needs a new chunk of nodes, and the next search an index. */
static void brimming(struct trial *trial)
{
	empty(trial);
	add_timers(trial, MSGQ_CHUNK_NODES);
}

/* Removal shrinks the index and the heap. */
static void indexed(struct trial *trial)
{
	empty(trial);
	add_timers(trial, 200);
	CHECK_EQ(1, has(trial));
}

static void with_victims(struct trial *trial)
{
	few(trial);
	CHECK_EQ(5, remove_all(trial));
}

static void with_barrier(struct trial *trial)
{
	empty(trial);
	CHECK_EQ(1, post_barrier(trial));
	add_timers(trial, 20);
}

/* The port's hang-up has a node, and a batch needs a new chunk half way. */
static void with_port(struct trial *trial)
{
	empty(trial);
	CHECK_EQ(0, open_port(trial));
	add_timers(trial, MSGQ_CHUNK_NODES - 1 - NR_LETTERS / 2);
}

static void with_letters(struct trial *trial)
{
	unmapped(trial);
	CHECK_EQ(0, open_port(trial));
	CHECK_EQ(0, send_letters(trial));
}

static void open_inbox(struct trial *trial)
{
	unmapped(trial);
	CHECK_EQ(0, map(trial));
	CHECK_EQ(0, open_port(trial));
	CHECK_EQ(0, SEND(trial->fd, .what = -3));
}

/* Every slot holds a message, which has therefore been accepted. */
static void full_inbox(struct trial *trial)
{
	open_inbox(trial);
	for (u32 i = 0; i < MSGQ_SLOTS; i++) {
		struct msgqueue_msg msg = timer(i % 500);

		msg.flags = (msg.when ? MSGQ_SLOT_DELAYED : 0) |
			    (i >= 500 ? MSGQUEUE_MSG_REPLACE : 0);
		msg.when += EPOCH;
		msg.release = 0;
		CHECK(area_push(trial->area, area_take_slot(trial->area), &msg));
	}
}

/* The same with plain messages, which need several chunks of backlog. */
static void plain_inbox(struct trial *trial)
{
	open_inbox(trial);
	for (u32 i = 0; i < MSGQ_SLOTS; i++) {
		const struct msgqueue_msg msg = { .what = i, .when = EPOCH };

		CHECK(area_push(trial->area, area_take_slot(trial->area), &msg));
	}
}

static void drain(struct trial *trial)
{
	raw_set_clock(trial->fd, HOUR);
	remove_barrier(trial);
	while (next(trial) == MSGQUEUE_GOT_MESSAGE)
		;
	while (reap(trial) > 0)
		;
}

/* Empties and closes the queue. Returns a digest of all that it ever gave. */
static u64 finish(struct trial *trial)
{
	static const struct msgqueue_letter blanks[QUOTA];
	u64 sum = contents(trial);

	drain(trial);
	if (trial->port >= 0) {
		CHECK_EQ(QUOTA, raw_port_batch(trial->port, blanks, QUOTA, 0));
		close_port(trial);
		drain(trial);
	}
	if (trial->area)
		munmap(trial->area, sizeof(*trial->area));
	close(trial->fd);
	return sum + trial->output;
}

FIXTURE(faults){};

FIXTURE_VARIANT(faults)
{
	void (*prepare)(struct trial * trial);
	int (*call)(struct trial * trial);
};

#define SCENARIO(state, action)                            \
	FIXTURE_VARIANT_ADD(faults, action##_when_##state) \
	{                                                  \
		.prepare = (state), .call = (action)       \
	}

SCENARIO(unopened, open_device);
SCENARIO(opened, set_up);
SCENARIO(unmapped, map);
SCENARIO(few, add_target);
SCENARIO(indexed, delete_target);
SCENARIO(empty, enqueue);
SCENARIO(brimming, enqueue);
SCENARIO(brimming, replace);
SCENARIO(brimming, enqueue_unique);
SCENARIO(brimming, remove_one);
SCENARIO(indexed, remove_all);
SCENARIO(brimming, has);
SCENARIO(brimming, post_barrier);
SCENARIO(with_barrier, remove_barrier);
SCENARIO(indexed, quit);
SCENARIO(few, next);
SCENARIO(with_letters, next);
SCENARIO(with_victims, reap);
SCENARIO(few, set_clock);
SCENARIO(few, want_idle);
SCENARIO(few, dump);
SCENARIO(brimming, open_port);
SCENARIO(with_port, send_letters);
SCENARIO(with_port, write_port);
SCENARIO(with_port, close_port);
SCENARIO(full_inbox, next);
SCENARIO(full_inbox, enqueue);
SCENARIO(full_inbox, write_port);
SCENARIO(plain_inbox, next);
SCENARIO(plain_inbox, remove_one);

FIXTURE_SETUP(faults)
{
}

FIXTURE_TEARDOWN(faults)
{
}

TEST_F_TIMEOUT(faults, lose_and_double_nothing, 600)
{
	const struct trial blank = { .fd = -1, .port = -1 };
	struct trial trial = blank;
	int expected, met = 0, refused = 0;
	u64 before, after;

	variant->prepare(&trial);
	before = contents(&trial);
	expected = variant->call(&trial);
	ASSERT_LE(0, expected);
	after = finish(&trial);

	for (enum fault fault = 0; fault < NR_FAULTS; fault++) {
		bool more = true;

		for (int n = 1; more; n++) {
			int result;

			CHECK(n < MAX_FAULTS);
			trial = blank;
			variant->prepare(&trial);
			more = inject(fault, n, variant->call, &trial, &result);
			met += more;
			if (result < 0) {
				refused++;
				CHECK(more);
				CHECK(result == -ENOMEM || result == -EFAULT);
				/* A batch may have got part of the way. */
				CHECK(contents(&trial) == before ||
				      (variant->call == send_letters && trial.sent));
				result = variant->call(&trial);
			}
			CHECK_EQ(expected, result);
			CHECK_EQ(after, finish(&trial));
			more &= fault != FAULT_ALL_MEMORY;
		}
	}
	TH_LOG("%d faults, of which %d failed the call", met, refused);
	ASSERT_TRUE(refused || variant->call == close_port);
}

TEST_HARNESS_MAIN
