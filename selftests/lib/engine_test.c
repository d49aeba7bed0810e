// SPDX-License-Identifier: GPL-2.0
/* Choosing an engine. */
#include <sys/syscall.h>

#include "fixtures.h"

/* Returns the engine that a working looper got, or the error. */
static int choose(const char *variable, enum msgq_engine engine, uint32_t flags)
{
	const struct msgq_looper_opts opts = MSGQ_LOOPER_OPTS(.engine = engine, .flags = flags);
	struct msgq_handler *handler;
	struct msgq_looper *looper;
	int result;

	CHECK_EQ(0, variable ? setenv("MSGQ_ENGINE", variable, 1) : unsetenv("MSGQ_ENGINE"));
	result = msgq_looper_prepare(&opts, &looper);
	if (result)
		return result;
	result = msgq_looper_engine(looper);
	handler = create_handler(looper, NULL);
	send_now(handler, 1);
	CHECK(!strcmp("1", drain(looper)));
	msgq_handler_destroy(handler);
	msgq_looper_destroy(looper);
	return result;
}

/* What asking for the kernel engine gives on this machine. */
static int kernel_or_error(void)
{
	return access("/dev/msgqueue", R_OK | W_OK) ? -errno : MSGQ_ENGINE_KERNEL;
}

TEST_F(bare, variable_names_the_engine)
{
	EXPECT_EQ(MSGQ_ENGINE_EMBEDDED, choose("embedded", MSGQ_ENGINE_AUTO, 0));
	EXPECT_EQ(kernel_or_error(), choose("kernel", MSGQ_ENGINE_AUTO, 0));
	EXPECT_EQ(kernel_or_error(), choose("kernel-direct", MSGQ_ENGINE_AUTO, 0));
}

TEST_F(bare, unknown_name_is_refused)
{
	EXPECT_EQ(-EINVAL, choose("kern", MSGQ_ENGINE_AUTO, 0));
	EXPECT_EQ(-EINVAL, choose("kernel-", MSGQ_ENGINE_AUTO, 0));
	EXPECT_EQ(-EINVAL, choose("Embedded", MSGQ_ENGINE_AUTO, 0));
	EXPECT_NULL(msgq_looper_current());
}

TEST_F(bare, default_is_the_kernel_where_it_can_be_had)
{
	const int best = kernel_or_error() < 0 ? MSGQ_ENGINE_EMBEDDED : MSGQ_ENGINE_KERNEL;

	EXPECT_EQ(best, choose(NULL, MSGQ_ENGINE_AUTO, 0));
	EXPECT_EQ(best, choose("", MSGQ_ENGINE_AUTO, 0));
	EXPECT_EQ(best, choose(NULL, MSGQ_ENGINE_AUTO, MSGQ_LOOPER_DIRECT | MSGQ_LOOPER_NO_SPIN));
}

TEST_F(bare, option_outranks_the_variable)
{
	EXPECT_EQ(MSGQ_ENGINE_EMBEDDED, choose("kernel", MSGQ_ENGINE_EMBEDDED, 0));
	EXPECT_EQ(MSGQ_ENGINE_EMBEDDED, choose("nonsense", MSGQ_ENGINE_EMBEDDED, 0));
	EXPECT_EQ(MSGQ_ENGINE_EMBEDDED, choose(NULL, MSGQ_ENGINE_EMBEDDED, MSGQ_LOOPER_DIRECT));
	EXPECT_EQ(kernel_or_error(), choose("embedded", MSGQ_ENGINE_KERNEL, 0));
}

static void choose_without_device(void *data)
{
	const int error = (intptr_t)data;

	fail_syscall(SYS_openat, error);
	CHECK_EQ(-error, choose("kernel", MSGQ_ENGINE_AUTO, 0));
	CHECK_EQ(-error, choose(NULL, MSGQ_ENGINE_KERNEL, 0));
	CHECK_EQ(error == ENOMEM ? -error : MSGQ_ENGINE_EMBEDDED,
		 choose(NULL, MSGQ_ENGINE_AUTO, 0));
}

TEST_F(bare, only_the_default_falls_back_and_only_if_absent_or_forbidden)
{
	join(spawn(choose_without_device, (void *)ENOENT));
	join(spawn(choose_without_device, (void *)EACCES));
	join(spawn(choose_without_device, (void *)ENOMEM));
}

TEST_HARNESS_MAIN
