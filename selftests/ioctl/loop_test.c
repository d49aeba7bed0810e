// SPDX-License-Identifier: GPL-2.0
/* What NEXT gives besides messages: idle passes, and the end of the queue. */
#include "fixture.h"

MANUAL_FIXTURE(idle)

TEST_F(idle, once_at_first_and_once_after_messages)
{
	ASSERT_EQ(0, raw_want_idle(self->fd, 1));
	ASSERT_GOT(IDLE);
	ASSERT_GOT(NOTHING);
	ASSERT_SENT("z", .when = HOUR);
	ASSERT_GOT(NOTHING);
	ASSERT_SENT("ab");
	ASSERT_GOT(MESSAGE);
	ASSERT_GOT(MESSAGE);
	ASSERT_GOT(IDLE);
	ASSERT_GOT(NOTHING);
}

TEST_F(idle, is_spent_even_if_unwanted)
{
	ASSERT_GOT(NOTHING);
	ASSERT_EQ(0, raw_want_idle(self->fd, 1));
	ASSERT_GOT(NOTHING);
	ASSERT_SENT("a");
	ASSERT_GOT(MESSAGE);
	ASSERT_EQ(0, raw_want_idle(self->fd, 0));
	ASSERT_GOT(NOTHING);
}

TEST_F(idle, waits_for_a_barrier)
{
	__s64 token = raw_barrier(self->fd, 0);

	ASSERT_EQ(0, raw_want_idle(self->fd, 1));
	ASSERT_GOT(HELD);
	ASSERT_EQ(0, raw_poll(self->fd, POLLIN, 0));
	ASSERT_EQ(0, raw_unbarrier(self->fd, 0, token));
	ASSERT_EQ(POLLIN, raw_poll(self->fd, POLLIN, 0));
	ASSERT_GOT(IDLE);
	ASSERT_GOT(NOTHING);
}

TEST_F(idle, survives_a_peek)
{
	struct msgqueue_next next;

	ASSERT_EQ(MSGQUEUE_GOT_NOTHING, raw_next(self->fd, MSGQUEUE_NEXT_PEEK, &next));
	ASSERT_EQ(0, raw_want_idle(self->fd, 1));
	ASSERT_EQ(MSGQUEUE_GOT_IDLE, raw_next(self->fd, MSGQUEUE_NEXT_PEEK, &next));
	ASSERT_GOT(IDLE);
}

TEST_F(idle, can_be_owed)
{
	struct msgqueue_next next;

	ASSERT_EQ(0, raw_want_idle(self->fd, 1));
	ASSERT_GOT(IDLE);
	ASSERT_EQ(MSGQUEUE_GOT_IDLE, raw_next(self->fd, MSGQUEUE_NEXT_OWE_IDLE, &next));
	ASSERT_GOT(NOTHING);
}

TEST_F(idle, none_after_a_quit)
{
	ASSERT_EQ(0, raw_want_idle(self->fd, 1));
	ASSERT_SENT("a");
	ASSERT_EQ(0, raw_quit(self->fd, MSGQUEUE_QUIT_SAFELY));
	ASSERT_GOT(MESSAGE);
	ASSERT_GOT(FINISHED);
}

MANUAL_FIXTURE(quit)

TEST_F(quit, drops_everything_for_good)
{
	__s64 token;

	ASSERT_SENT("a", .release = 1);
	token = raw_barrier(self->fd, 0);
	ASSERT_SENT("b", .target = 1);
	ASSERT_SENT("c", .when = HOUR, .release = 1);
	ASSERT_EQ(3, raw_quit(self->fd, 0));
	ASSERT_REFUSED(ENOENT, raw_unbarrier(self->fd, 0, token));
	ASSERT_GOT(FINISHED);
	ASSERT_REAPS("ac");
	ASSERT_GOT(FINISHED);
}

TEST_F(quit, refuses_what_adds_but_not_targets)
{
	ASSERT_SENT("a");
	ASSERT_EQ(0, raw_quit(self->fd, MSGQUEUE_QUIT_SAFELY));
	ASSERT_REFUSED(ESHUTDOWN, SEND(self->fd, .what = 'x'));
	ASSERT_REFUSED(ESHUTDOWN, SEND(self->fd, .what = 'a', .flags = MSGQUEUE_MSG_REPLACE));
	ASSERT_EQ(2, raw_status(self->fd).refused_quit);
	ASSERT_REFUSED(ESHUTDOWN, raw_barrier(self->fd, 0));
	ASSERT_REFUSED(ESHUTDOWN, PORT_OPEN(self->fd, .target = 0));
	ASSERT_EQ(0, COMMAND(self->fd, TARGET_ADD, target, .id = 2));
	ASSERT_EQ(0, raw_target_del(self->fd, 2));
	ASSERT_DRAINS("a");
}

TEST_F(quit, safely_keeps_what_is_due)
{
	ASSERT_SENT("abc", .release = 1);
	ASSERT_SENT("x", .when = 1, .release = 1);
	ASSERT_EQ(1, raw_quit(self->fd, MSGQUEUE_QUIT_SAFELY));
	ASSERT_REAPS("x");
	ASSERT_EQ(1, REMOVE(self->fd, .by = MSGQUEUE_BY_WHAT, .what = 'b'));
	ASSERT_EQ(0, raw_set_clock(self->fd, HOUR));
	ASSERT_DRAINS("ac");
	ASSERT_GOT(FINISHED);
}

TEST_F(quit, safely_drops_the_held_at_the_end)
{
	ASSERT_SENT("a");
	ASSERT_LT(0, raw_barrier(self->fd, 0));
	ASSERT_SENT("xy", .release = 1);
	ASSERT_SENT("b", .flags = MSGQUEUE_MSG_ASYNC);
	ASSERT_EQ(0, COMMAND(self->fd, QUIT, quit, .flags = MSGQUEUE_QUIT_SAFELY, .ticket = 1));
	ASSERT_DRAINS("ab");
	ASSERT_STREQ("", reap_letters(self->fd, 1));
	ASSERT_REAPS("xy");
	ASSERT_EQ(0, raw_status(self->fd).pending);
}

TEST_F(quit, peek_at_the_end_drops_nothing)
{
	__s64 token = raw_barrier(self->fd, 0);
	struct msgqueue_next next;

	ASSERT_SENT("a");
	ASSERT_EQ(0, raw_quit(self->fd, MSGQUEUE_QUIT_SAFELY));
	ASSERT_EQ(MSGQUEUE_GOT_FINISHED, raw_next(self->fd, MSGQUEUE_NEXT_PEEK, &next));
	ASSERT_EQ(0, raw_unbarrier(self->fd, 0, token));
	ASSERT_DRAINS("a");
}

TEST_F(quit, safely_runs_a_periodic_message_once)
{
	ASSERT_EQ(0, SEND_EVERY(self->fd, 1, .what = 'p', .release = 1));
	ASSERT_EQ(0, raw_quit(self->fd, MSGQUEUE_QUIT_SAFELY));
	ASSERT_GOT(MESSAGE);
	ASSERT_EQ(0, raw_set_clock(self->fd, HOUR));
	ASSERT_GOT(FINISHED);
}

TEST_F(quit, only_abort_overrides_the_first_request)
{
	ASSERT_SENT("abc", .release = 1);
	ASSERT_EQ(0, raw_quit(self->fd, MSGQUEUE_QUIT_SAFELY));
	ASSERT_EQ(0, raw_quit(self->fd, 0));
	ASSERT_GOT(MESSAGE);
	ASSERT_EQ(2, raw_quit(self->fd, MSGQUEUE_QUIT_ABORT));
	ASSERT_REAPS("bc");
	ASSERT_GOT(FINISHED);
}

TEST_HARNESS_MAIN
