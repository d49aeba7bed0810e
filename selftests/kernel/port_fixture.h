/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SELFTESTS_PORT_FIXTURE_H
#define SELFTESTS_PORT_FIXTURE_H

#include "guest_fixture.h"
#include "port_receiver.h"

FIXTURE(port)
{
	struct receiver in;
};

FIXTURE_SETUP(port)
{
	SKIP_UNLESS_ROOT_WITH_MODULE();
	ASSERT_EQ(0, receiver_open(&self->in));
}

FIXTURE_TEARDOWN(port)
{
	EXPECT_EQ(0, self->in.damaged);
}

#define ASSERT_RECEIVED(letters) ASSERT_STREQ(letters, receiver_drain(&self->in))
#define ASSERT_ARRIVES(counter, goal) \
	ASSERT_TRUE(receiver_await(&self->in, &self->in.counter, goal))

#endif
