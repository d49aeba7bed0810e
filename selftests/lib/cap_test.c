// SPDX-License-Identifier: GPL-2.0
/* The cap on pending messages, with caps on both sides of the inbox's size. */
#include "fixtures.h"

LOOPER_FIXTURE(capped);

FIXTURE_VARIANT(capped)
{
	int cap;
};

#define CAP_VARIANT(n)                      \
	FIXTURE_VARIANT_ADD(capped, at_##n) \
	{                                   \
		.cap = (n)                  \
	}

CAP_VARIANT(1);
CAP_VARIANT(3);
CAP_VARIANT(100);
CAP_VARIANT(700);

LOOPER_FIXTURE_STEPS(capped, prepare_looper, .flags = MSGQ_LOOPER_MANUAL_CLOCK,
		     .max_pending = variant->cap)

/* Sends until the queue is full, and returns how many it took. */
static int fill(struct msgq_handler *handler, int64_t delay)
{
	int accepted = 0, result;

	while (!(result = msgq_send_delayed(handler, MSG(.what = accepted), delay)))
		accepted++;
	CHECK_EQ(-ENOBUFS, result);
	return accepted;
}

TEST_F(capped, cap_is_exact_again_after_dispatch_and_removal)
{
	for (int delay = 0; delay < 2; delay++) {
		EXPECT_EQ(variant->cap, fill(self->handler, delay));
		EXPECT_EQ(variant->cap, msgq_looper_pending(self->looper));
		EXPECT_EQ(variant->cap, msgq_looper_advance(self->looper, delay));
		EXPECT_EQ(variant->cap, fill(self->handler, delay));
		EXPECT_EQ(1, msgq_remove(self->handler, MSG(.what = 0), MSGQ_BY_WHAT));
		EXPECT_EQ(1, fill(self->handler, delay));
		EXPECT_EQ(variant->cap, msgq_remove(self->handler, NULL, 0));
	}
}

TEST_F(capped, full_queue_refuses_every_send_and_drops_nothing)
{
	const struct msgq_msg msg = { .what = -1, .data = "refused", .release = note_release };
	struct msgq_handler *other = create_handler(self->looper, NULL);

	fill(self->handler, 0);
	EXPECT_EQ(-ENOBUFS, msgq_send(other, &msg));
	EXPECT_EQ(-ENOBUFS, msgq_send_at(self->handler, &msg, 1));
	EXPECT_EQ(-ENOBUFS, msgq_send_at_front(self->handler, &msg));
	EXPECT_EQ(-ENOBUFS, msgq_send_periodic(self->handler, &msg, 0, 1));
	EXPECT_EQ(-ENOBUFS, msgq_send(self->handler, MSG(.flags = MSGQ_ASYNC)));
	EXPECT_EQ(-ENOBUFS, msgq_post(self->handler, note_text, "refused"));
	EXPECT_EQ(-ENOBUFS, msgq_barrier_post(self->handler));
	EXPECT_STREQ("", take_log());
	EXPECT_EQ(variant->cap, msgq_looper_advance(self->looper, 1));
	msgq_handler_destroy(other);
}

TEST_F(capped, barriers_count)
{
	const int64_t token = post_barrier(self->handler);

	EXPECT_EQ(variant->cap - 1, fill(self->handler, 0));
	EXPECT_EQ(0, msgq_barrier_remove(self->handler, token));
	EXPECT_EQ(1, fill(self->handler, 0));
}

TEST_F(capped, replace_needs_a_victim_on_a_full_queue)
{
	struct msgq_msg msg = { .what = -1, .data = "m", .release = note_release };

	ASSERT_EQ(0, msgq_send(self->handler, &msg));
	fill(self->handler, 0);
	msg.flags = MSGQ_REPLACE;
	for (int i = 0; i < 2; i++) {
		EXPECT_EQ(0, msgq_send(self->handler, &msg));
		EXPECT_STREQ("~m", take_log());
	}
	msg.what = -2;
	EXPECT_EQ(-ENOBUFS, msgq_send(self->handler, &msg));
	EXPECT_EQ(0, fill(self->handler, 0));
	EXPECT_EQ(variant->cap, msgq_looper_pending(self->looper));
}

static void note_room(void *handler)
{
	note("%d", fill(handler, HOUR));
}

TEST_F(capped, running_message_does_not_count_but_those_due_with_it_do)
{
	ASSERT_EQ(0, msgq_post(self->handler, note_room, self->handler));
	fill(self->handler, 0);
	EXPECT_EQ(1, strtol(run_for(self->looper, 0), NULL, 10));
}

TEST_F(capped, periodic_message_keeps_its_place_on_a_full_queue)
{
	ASSERT_EQ(0, msgq_send_periodic(self->handler,
					MSG(.callback = note_room, .data = self->handler), 0, 1));
	EXPECT_EQ(variant->cap - 1, fill(self->handler, HOUR));
	EXPECT_STREQ("0 0 0", run_for(self->looper, 2));
}

struct filler {
	struct msgq_handler *handler;
	atomic_int accepted;
};

static void fill_from_thread(void *data)
{
	struct filler *filler = data;

	filler->accepted += fill(filler->handler, 0);
}

TEST_F(capped, cap_is_exact_with_several_senders)
{
	struct filler filler = { .handler = self->handler };
	pthread_t threads[3];

	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		threads[i] = spawn(fill_from_thread, &filler);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		join(threads[i]);
	EXPECT_EQ(variant->cap, atomic_load(&filler.accepted));
}

TEST_HARNESS_MAIN
