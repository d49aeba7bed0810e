// SPDX-License-Identifier: GPL-2.0
/* The rules for mapping the area. What is in it is libmsgq's business. */
#include "area.h"
#include "fixture.h"

FIXTURE(area)
{
	struct mapped_queue queue;
	int fd;
	size_t size;
	size_t page;
};

FIXTURE_SETUP(area)
{
	SKIP_WITHOUT_MODULE();
	ASSERT_EQ(0, raw_map_queue(&self->queue));
	self->fd = self->queue.fd;
	self->size = self->queue.size;
	self->page = getpagesize();
	ASSERT_SENT("a");
}

FIXTURE_TEARDOWN(area)
{
	close(self->fd);
}

TEST_F(area, needs_setup)
{
	ASSERT_EQ(-EBADFD, raw_try_map(raw_open(), self->size, MAP_SHARED, 0));
}

TEST_F(area, needs_a_matching_layout)
{
	struct msgqueue_setup setup = { .area_layout = UINT32_MAX, .features = UINT32_MAX };
	int fd = raw_create(&setup);

	ASSERT_EQ(0, setup.features & MSGQUEUE_FEATURE_AREA);
	ASSERT_EQ(-ENODEV, raw_try_map(fd, self->size, MAP_SHARED, 0));
	ASSERT_EQ(0, SEND(fd, .what = 'b'));
	ASSERT_STREQ("b", raw_drain(fd));
	ASSERT_EQ(-ENODEV, raw_try_map(raw_queue(0, 0), self->size, MAP_SHARED, 0));
}

TEST_F(area, is_mapped_whole_and_shared)
{
	ASSERT_REFUSED(EINVAL, raw_try_map(self->fd, self->size, MAP_PRIVATE, 0));
	ASSERT_REFUSED(EINVAL, raw_try_map(self->fd, self->size + self->page, MAP_SHARED, 0));
	ASSERT_REFUSED(EINVAL, raw_try_map(self->fd, self->size - self->page, MAP_SHARED, 0));
	ASSERT_REFUSED(EINVAL, raw_try_map(self->fd, self->size, MAP_SHARED, self->page));
	ASSERT_TRUE(raw_status(self->fd).state & MSGQUEUE_STATE_MAPPED);
}

TEST_F(area, cannot_grow)
{
	ASSERT_EQ(MAP_FAILED, mremap(self->queue.area, self->size, 2 * self->size, MREMAP_MAYMOVE));
}

TEST_F(area, fits_the_budget_of_a_fresh_looper)
{
	ASSERT_LT(self->size, raw_status(self->fd).memory);
	ASSERT_GE(160 * 1024, raw_status(self->fd).memory);
}

TEST_F(area, is_not_inherited)
{
	int status;

	ASSERT_EQ(-1, madvise(self->queue.area, self->size, MADV_DOFORK));
	if (!fork())
		_exit(msync(self->queue.area, self->page, MS_ASYNC) ? errno : 0);
	ASSERT_LT(0, wait(&status));
	ASSERT_EQ(W_EXITCODE(ENOMEM, 0), status);
}

TEST_F(area, can_be_unmapped_under_a_working_queue)
{
	ASSERT_EQ(0, munmap(self->queue.area, self->size));
	ASSERT_SENT("b");
	ASSERT_DRAINS("ab");
}

TEST_F(area, keeps_the_queue_open)
{
	int port = PORT_OPEN(self->fd, .flags = 0);

	close(self->fd);
	memset(self->queue.area, 0, self->size);
	ASSERT_EQ(1, raw_port_send(port, 'b', 0, 0));
	ASSERT_EQ(0, munmap(self->queue.area, self->size));
	ASSERT_EQ(-EPIPE, raw_port_send(port, 'x', 0, 0));
}

TEST_F(area, scribbling_hurts_no_other_queue)
{
	int other = raw_queue_with_area();
	struct msgqueue_next next;

	ASSERT_EQ(0, SEND(other, .what = 'b'));
	for (int byte = 0; byte < 256; byte++) {
		memset(self->queue.area, byte, self->size);
		ASSERT_LE(0, raw_next(self->fd, MSGQUEUE_NEXT_STAY_AWAKE, &next));
	}
	ASSERT_LE(0, raw_quit(self->fd, 0));
	ASSERT_GOT(FINISHED);
	ASSERT_STREQ("b", raw_drain(other));
}

TEST_HARNESS_MAIN
