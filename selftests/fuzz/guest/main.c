// SPDX-License-Identifier: GPL-2.0
/*
 * Fuzzes the module from inside the guest. This process starts one worker after
 * another, stops and kills them at random, and keeps a queue of its own, which
 * must work throughout. The seed fixes each thread's choices, not their interleaving.
 */
#include <argp.h>
#include <error.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "fuzzer.h"

#define TICK_US 20000
#define STALL_LIMIT (120 * SECOND)

struct tally *tally;

static int trace_switch;
static u64 seed = 1, min_operations, min_seconds;

static u64 operations(void)
{
	u64 sum = 0;

	for (int kind = 0; kind < NR_CALL_KINDS; kind++)
		sum += tally->tried[kind];
	return sum;
}

void set_tracing(bool on)
{
	CHECK_EQ(1, pwrite(trace_switch, on ? "1" : "0", 1, 0));
	count(TRACING, true);
}

/* Recording task names would patch the scheduler under other CPUs; see switch_tracing(). */
static void open_trace_switch(void)
{
	int option = open("/sys/kernel/tracing/options/record-cmd", O_WRONLY);

	CHECK_EQ(1, write(option, "0", 1));
	close(option);
	trace_switch = open("/sys/kernel/tracing/events/msgqueue/enable", O_WRONLY | O_CLOEXEC);
	CHECK(trace_switch >= 0);
}

static int await_next(int queue, struct msgqueue_next *next)
{
	CHECK_EQ(POLLIN, raw_poll(queue, POLLIN, HANG_MS));
	return raw_next(queue, 0, next);
}

static void check_bystander(int queue, int port)
{
	struct msgqueue_next next;
	static int round;

	round++;
	CHECK_EQ(0, SEND(queue, .what = round, .when = HOUR));
	CHECK_EQ(1, raw_port_send(port, -round, 100, 0));
	CHECK_EQ(0, SEND(queue, .what = round, .target = 1, .when = MSEC));
	for (int sign = -1; sign <= 1; sign += 2) {
		int got = await_next(queue, &next);

		/* While tracing, a message leaves the file readable for one more NEXT. */
		CHECK_EQ(MSGQUEUE_GOT_MESSAGE, got ?: await_next(queue, &next));
		CHECK_EQ(sign * round, next.msg.what);
	}
	CHECK_EQ(1, REMOVE(queue, .target = 0));
	CHECK_EQ(0, raw_status(queue).pending);
}

/* Returns whether @worker has ended. Its children come here too when it has. */
static bool reap(pid_t worker, int flags)
{
	bool ended = false;
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, flags)) > 0) {
		if (status && status != SIGKILL)
			error(1, 0, "a process ended with wait status %#x", status);
		ended |= pid == worker;
	}
	return ended;
}

static void supervise(pid_t worker, int queue, int port)
{
	s64 last_progress = monotonic_now();
	u64 seen = 0;

	while (!reap(worker, WNOHANG)) {
		long dice = lrand48() % 300;

		usleep(TICK_US);
		if (dice < 10)
			kill(worker, dice ? SIGSTOP : SIGKILL);
		check_bystander(queue, port);
		if (dice < 10) {
			kill(worker, SIGCONT);
			count(SIGNAL, true);
		}
		if (seen != operations()) {
			seen = operations();
			last_progress = monotonic_now();
		}
		if (monotonic_now() - last_progress > STALL_LIMIT)
			error(1, 0, "the worker is stuck");
	}
}

static long module_references(void)
{
	FILE *file = fopen("/sys/module/msgqueue/refcnt", "r");
	char text[32];

	CHECK(file && fgets(text, sizeof(text), file));
	fclose(file);
	return strtol(text, NULL, 10);
}

/* A ring lets go of its files some time after its process has ended. */
static void await_release(long references)
{
	for (int waited_ms = 0; module_references() != references; waited_ms++) {
		if (waited_ms > HANG_MS)
			error(1, 0, "a queue or a port has outlived every process that held it");
		usleep(1000);
	}
}

static void report(u64 workers)
{
	static const char *const names[NR_KINDS] = {
		[IOCTL] = "ioctl",
		[PORT] = "port",
		[URING] = "io_uring",
		[POLL] = "poll",
		[MAPPING] = "mapping",
		[FDINFO] = "fdinfo",
		[TRACING] = "tracing",
		[OPEN_CLOSE] = "open, close",
		[FORK_EXEC] = "fork, exec, exit",
		[PUSH] = "(push)",
		[CLAIM] = "(claim)",
		[GARBAGE] = "(garbage)",
		[SIGNAL] = "(signal)",
	};

	printf("%-18s %12s %12s\n", "", "tried", "succeeded");
	for (int kind = 0; kind < NR_KINDS; kind++)
		printf("%-18s %12llu %12llu\n", names[kind], tally->tried[kind],
		       tally->worked[kind]);
	printf("operations: %llu in %llu processes\n", operations(), workers);
	/* A fuzzer that is refused at every door finds nothing. */
	for (int kind = 0; kind < NR_KINDS; kind++) {
		if (tally->tried[kind] > 1000 && tally->worked[kind] < tally->tried[kind] / 50)
			error(1, 0, "hardly any %s succeeded", names[kind]);
	}
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	u64 *value = key == 's' ? &seed :
		     key == 'n' ? &min_operations :
		     key == 't' ? &min_seconds :
				  NULL;
	char *end;

	if (!value)
		return ARGP_ERR_UNKNOWN;
	*value = strtoull(text, &end, 10);
	if (*end || *text < '0')
		argp_error(state, "'%s' is not a number", text);
	return 0;
}

int main(int argc, char **argv)
{
	static const struct argp_option options[] = {
		{ .name = "seed", .key = 's', .arg = "N", .doc = "The first worker's seed" },
		{ .name = "operations", .key = 'n', .arg = "N", .doc = "Make at least N calls" },
		{ .name = "time", .key = 't', .arg = "SECONDS", .doc = "Run at least this long" },
		{},
	};
	s64 start = monotonic_now();
	int queue, port;
	u64 workers = 0;
	long references;

	argp_parse(&(struct argp){ .options = options, .parser = parse_option }, argc, argv, 0,
		   NULL, NULL);
	setlinebuf(stdout);
	printf("seed: %llu\n", seed);
	srand48(seed);
	tally = mmap(NULL, sizeof(*tally), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		     0);
	queue = raw_queue(0, 0);
	if (queue < 0)
		error(1, -queue, MSGQUEUE_DEVICE);
	port = PORT_OPEN(queue, .target = 0);
	CHECK(tally != MAP_FAILED && port >= 0);
	open_trace_switch();
	CHECK(!prctl(PR_SET_CHILD_SUBREAPER, 1));
	references = module_references();

	do {
		pid_t worker = fork();

		CHECK(worker >= 0);
		if (!worker) {
			close(queue);
			close(port);
			run_worker(seed + workers, workers % 4 == 0);
		}
		workers++;
		supervise(worker, queue, port);
		reap(0, 0);
		/* Mostly off, since tracing closes the inbox. */
		set_tracing(workers % 8 == 2);
	} while (operations() < min_operations ||
		 (u64)(monotonic_now() - start) / SECOND < min_seconds);

	set_tracing(false);
	await_release(references);
	report(workers);
	return 0;
}
