/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SELFTESTS_GUEST_FIXTURE_H
#define SELFTESTS_GUEST_FIXTURE_H

#include "guest.h"
#include "kselftest_harness.h"

/* In seconds: a guard against hangs for long tests, on a debug kernel under emulation. */
#define LONG_TEST guest_scaled(300)

/*
 * A fixture with two empty cgroups. They are removed, and the module's parameters
 * put back, however the test ends.
 */
#define GUEST_FIXTURE(name)                                                          \
	FIXTURE(name)                                                                \
	{                                                                            \
		struct cgroup cgroup, other_cgroup;                                  \
		long long max_pending, max_user_mb;                                  \
	};                                                                           \
	FIXTURE_SETUP(name)                                                          \
	{                                                                            \
		SKIP_UNLESS_ROOT_WITH_MODULE();                                      \
		self->max_pending = guest_parameter("max_pending");                  \
		self->max_user_mb = guest_parameter("max_user_mb");                  \
		ASSERT_EQ(0, cgroup_create(&self->cgroup));                          \
		ASSERT_EQ(0, cgroup_create(&self->other_cgroup));                    \
	}                                                                            \
	FIXTURE_TEARDOWN_PARENT(name)                                                \
	{                                                                            \
		EXPECT_EQ(0, cgroup_destroy(&self->cgroup));                         \
		EXPECT_EQ(0, cgroup_destroy(&self->other_cgroup));                   \
		EXPECT_EQ(0, guest_set_parameter("max_pending", self->max_pending)); \
		EXPECT_EQ(0, guest_set_parameter("max_user_mb", self->max_user_mb)); \
	}

/* For tests that only need to be skipped where they cannot run. */
#define ROOT_FIXTURE(name)                      \
	FIXTURE(name){};                        \
	FIXTURE_SETUP(name)                     \
	{                                       \
		SKIP_UNLESS_ROOT_WITH_MODULE(); \
	}                                       \
	FIXTURE_TEARDOWN(name)                  \
	{                                       \
	}

#endif
