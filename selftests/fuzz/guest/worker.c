// SPDX-License-Identifier: GPL-2.0
/* The threads of one process, which share queues, ports and mappings without any lock. */
#include <pthread.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sysinfo.h>
#include <sys/time.h>

#include "fuzzer.h"

#define NOBODY 65534
#define STEPS_PER_THREAD 40000
#define CROWD 10000
#define SIGNAL_INTERVAL_US 10000
#define READ_WRITE (PROT_READ | PROT_WRITE)
#define ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS)

/* Always mapped, to a queue's area or to plain memory, so that a write never faults. */
static struct msgq_area *areas[NR_QUEUES];

struct msgq_area *area_of(int index)
{
	return areas[index];
}

/* Followed by a read-only page and one with no access, which stop any overrun. */
static void *map_guarded(size_t size)
{
	char *start = mmap(NULL, size + 2 * PAGE, PROT_NONE, ANONYMOUS, -1, 0);

	CHECK(start != MAP_FAILED);
	CHECK(!mprotect(start, size, READ_WRITE) && !mprotect(start + size, PAGE, PROT_READ));
	return start;
}

static void *try_mmap(size_t size, int flags, int fd, off_t offset)
{
	void *address = mmap(NULL, size, READ_WRITE, flags, fd, offset);

	count_call(MAPPING, address == MAP_FAILED ? -errno : 0);
	return address;
}

static void map_area(int index)
{
	void *area = try_mmap(AREA_SIZE, MAP_SHARED, QUEUE_FD(index), 0);

	if (area != MAP_FAILED)
		CHECK(mremap(area, AREA_SIZE, AREA_SIZE, MREMAP_MAYMOVE | MREMAP_FIXED,
			     areas[index]) == areas[index]);
}

static void unmap_area(struct thread *self, int index)
{
	CHECK(mmap(areas[index], AREA_SIZE, READ_WRITE, ANONYMOUS | MAP_FIXED, -1, 0) ==
	      areas[index]);
	count(MAPPING, true);
}

static void misuse_mapping(struct thread *self, int index)
{
	size_t size = AREA_SIZE + ONE_OF(self, 0, 0, 0, 0, -PAGE, PAGE);
	int flags = one_in(self, 8) ? MAP_PRIVATE : MAP_SHARED;
	char *area = try_mmap(size, flags, QUEUE_FD(index), one_in(self, 8) ? PAGE : 0);
	size_t split = (1 + below(self, AREA_SIZE / PAGE - 1)) * PAGE;

	if (area == MAP_FAILED)
		return;
	CHECK(size == AREA_SIZE && flags == MAP_SHARED);
	CHECK(mremap(area, size, 2 * size, MREMAP_MAYMOVE) == MAP_FAILED);
	madvise(area, split, ONE_OF(self, MADV_DONTNEED, MADV_DOFORK, MADV_REMOVE, MADV_PAGEOUT));
	mprotect(area, split, PROT_READ);
	CHECK(!munmap(area + split, size - split) && !munmap(area, split));
	count(MAPPING, true);
	map_area(index);
}

/* Other threads can use the file before it is set up. */
void open_queue(struct thread *self, int index)
{
	struct msgqueue_setup setup = { .name = "fuzz\n\\\xff" };
	int fd = count_call(OPEN_CLOSE, raw_open());

	if (fd < 0)
		return;
	install(fd, QUEUE_FD(index));
	if (one_in(self, 10))
		return;
	setup.flags = one_in(self, 3) ? MSGQUEUE_SETUP_MANUAL_CLOCK : 0;
	setup.max_pending = ONE_OF(self, 1, 5, 100, MSGQ_SLOTS, 700, 4000, 4000, 0);
	setup.area_layout = one_in(self, 5) ? 0 : MSGQ_AREA_LAYOUT;
	count_call(IOCTL, raw_ioctl(QUEUE_FD(index), MSGQUEUE_IOC_SETUP, &setup));
	for (u32 id = 0; id < 2; id++)
		count_call(IOCTL, COMMAND(QUEUE_FD(index), TARGET_ADD, target, .id = id));
	map_area(index);
}

/* Some paths are only for large queues. The crowd has a target that nobody else picks. */
static void open_crowded_queue(int index)
{
	struct msgqueue_setup setup = { .area_layout = MSGQ_AREA_LAYOUT };
	struct msgqueue_msg msg = { .target = 100, .flags = MSGQ_SLOT_DELAYED };

	install(raw_create(&setup), QUEUE_FD(index));
	CHECK_EQ(0, COMMAND(QUEUE_FD(index), TARGET_ADD, target, .id = msg.target));
	map_area(index);
	for (msg.what = 0; msg.what < CROWD; msg.what++) {
		msg.when = MSGQUEUE_FOREVER - CROWD + msg.what;
		if (!area_push(areas[index], area_take_slot(areas[index]), &msg))
			CHECK_EQ(0, SEND(QUEUE_FD(index), .target = msg.target, .when = HOUR));
	}
}

static int some_fd(struct thread *self, int index)
{
	return one_in(self, 2) ? QUEUE_FD(index) : PORT_FD((int)below(self, NR_PORTS));
}

static void close_something(struct thread *self, int index)
{
	count_call(OPEN_CLOSE, or_errno(close(some_fd(self, index))));
}

static void poll_something(struct thread *self, int index)
{
	struct epoll_event event = { .events = EPOLLIN | EPOLLOUT };
	int timeout_ms = one_in(self, 100);
	int fd = some_fd(self, index);
	int result;

	event.events |= ONE_OF(self, 0, EPOLLET, EPOLLONESHOT, EPOLLEXCLUSIVE);
	if (one_in(self, 2))
		result = raw_poll(fd, POLLIN | POLLOUT, timeout_ms);
	else if (one_in(self, 2))
		result = or_errno(epoll_wait(self->epoll, &event, 1, timeout_ms));
	else
		result = or_errno(epoll_ctl(
			self->epoll, ONE_OF(self, EPOLL_CTL_ADD, EPOLL_CTL_MOD, EPOLL_CTL_DEL), fd,
			&event));
	count_call(POLL, result);
}

static void read_fdinfo(struct thread *self, int index)
{
	char path[64];
	int fd;

	snprintf(path, sizeof(path), "/proc/self/fdinfo/%d", some_fd(self, index));
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return;
	count_call(FDINFO, or_errno(read(fd, self->buffer, PAGE)));
	close(fd);
}

/*
 * Only on one CPU. QEMU 7.2 can keep a stale translation of code that one CPU patches
 * while another runs it, and the kernel then dies on an int3 that is no longer there.
 */
static void switch_tracing(struct thread *self, int index)
{
	if (get_nprocs() > 1)
		return;
	set_tracing(true);
	for (int i = 0; i < 200; i++)
		call_queue(self, i % NR_QUEUES);
	set_tracing(false);
}

static _Noreturn void exit_or_exec(struct thread *self)
{
	count(FORK_EXEC, true);
	if (one_in(self, 2))
		_exit(0);
	/* Both the timer and a pending signal would outlive the handler. */
	signal(SIGALRM, SIG_IGN);
	execl("/bin/true", "true", NULL);
	abort();
}

/* Also ends every wait for room, which nobody may be going to make. */
static void start_signals(void)
{
	const struct timeval interval = { .tv_usec = SIGNAL_INTERVAL_US };

	CHECK(!setitimer(ITIMER_REAL, &(struct itimerval){ interval, interval }, NULL));
}

/* The child holds the queues without owning them, and may outlive their owner. */
static void fork_holder(struct thread *self, int index)
{
	pid_t child = fork();

	count_call(FORK_EXEC, or_errno(child));
	if (child)
		return;
	start_signals();
	CHECK(SEND(QUEUE_FD(index), .what = 1) < 0);
	CHECK(try_mmap(AREA_SIZE, MAP_SHARED, QUEUE_FD(index), 0) == MAP_FAILED);
	for (u32 left = below(self, 100); left; left--) {
		call_port(self, index);
		count_call(IOCTL, COMMAND(QUEUE_FD(index), DUMP, dump, .max_entries = 0));
	}
	exit_or_exec(self);
}

static const struct action {
	u32 weight;
	void (*run)(struct thread *self, int index);
} actions[] = {
	{ 60000, call_queue },	    { 10000, call_port },    { 4000, write_garbage },
	{ 3000, push_records },	    { 2000, claim_records }, { 4000, poll_something },
	{ 1500, call_by_uring },    { 200, open_port },	     { 100, read_fdinfo },
	{ 40, misuse_mapping },	    { 30, open_queue },	     { 20, close_something },
	{ 50, call_queue_in_bulk }, { 10, unmap_area },	     { 4, fork_holder },
	{ 10, switch_tracing },
};

static void *run_thread(void *arg)
{
	struct thread *self = arg;
	u32 total = 0;

	for (size_t i = 0; i < ARRAY_SIZE(actions); i++)
		total += actions[i].weight;
	for (u32 left = below(self, STEPS_PER_THREAD); left; left--) {
		const struct action *action = actions;

		for (u32 pick = below(self, total); pick >= action->weight; action++)
			pick -= action->weight;
		action->run(self, below(self, NR_QUEUES));
	}
	/* The other threads are in the middle of their calls. */
	exit_or_exec(self);
}

static void note_signal(int signal)
{
	count(SIGNAL, true);
}

void run_worker(u64 seed, bool crowded)
{
	static struct thread threads[NR_THREADS];
	pthread_t ids[NR_THREADS];

	for (int i = 0; i < NR_THREADS; i++) {
		threads[i].random = next_random(seed * NR_THREADS + i);
		threads[i].buffer = map_guarded(BUFFER_SIZE);
		threads[i].epoll = epoll_create1(EPOLL_CLOEXEC);
		CHECK_EQ(0, io_uring_queue_init(2, &threads[i].ring, 0));
	}
	CHECK(!setgid(NOBODY) && !setuid(NOBODY) && !prctl(PR_SET_DUMPABLE, 1));
	CHECK(!prctl(PR_SET_PDEATHSIG, SIGKILL));
	CHECK(!sigaction(SIGALRM, &(struct sigaction){ .sa_handler = note_signal }, NULL));
	for (int i = 0; i < NR_QUEUES; i++) {
		areas[i] = map_guarded(AREA_SIZE);
		open_queue(threads, i);
	}
	if (crowded)
		open_crowded_queue(0);
	for (int i = 0; i < NR_THREADS; i++)
		CHECK_EQ(0, pthread_create(&ids[i], NULL, run_thread, &threads[i]));
	for (u32 turn = 0;; turn++) {
		usleep(SIGNAL_INTERVAL_US / NR_THREADS);
		pthread_kill(ids[turn % NR_THREADS], SIGALRM);
	}
}
