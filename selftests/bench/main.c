// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"
#include "rows.h"
#include "stats.h"

#define HANG_SECONDS 300
#define MAX_PEER_WORDS 16

static const char usage[] =
	"Usage: bench [OPTION]... [ROW]...\n"
	"Race libmsgq, on the engine that $MSGQ_ENGINE names, against its peers.\n"
	"A ROW is a name, or its start up to a hyphen; by default all are run.\n"
	"\n"
	"  -p PEER    run only this contender; may be repeated\n"
	"  -n ROUNDS  5 by default\n"
	"  -t MS      time for one measurement; 60 by default, 90 under emulation\n"
	"  -c         also count system calls and context switches, as root\n"
	"  -g DIR     check the memory figures against this cgroup, which bench is alone in\n"
	"  -l         list the rows and contenders\n";

static char *const everything[] = { NULL };

struct options options = { .rows = everything, .peers = everything, .rounds = 5 };

static const struct {
	const char *name;
	bool (*report)(void);
} other_reports[] = { { "calls", report_calls }, { "memory", report_memory } };

const struct mode *available_modes(void)
{
	static const struct mode modes[MAX_MODES + 1] = {
		{ "kernel", MSGQ_ENGINE_KERNEL, 0 },
		{ "direct", MSGQ_ENGINE_KERNEL, MSGQ_LOOPER_DIRECT },
		{ "embedded", MSGQ_ENGINE_EMBEDDED, 0 },
	};

	return options.kernel ? modes : &modes[MAX_MODES - 1];
}

static bool selects(const char *word, const char *name)
{
	const size_t length = strlen(word);

	return strncmp(word, name, length) == 0 && (!name[length] || name[length] == '-');
}

bool chosen(char *const *words, const char *name)
{
	for (char *const *word = words; *word; word++)
		if (selects(*word, name))
			return true;
	return !*words;
}

bool run_isolated(void (*function)(void), void *result, size_t size)
{
	void *shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pid_t child;
	int status;

	verify(shared != MAP_FAILED, "out of memory");
	fflush(stdout);
	child = must(fork());
	if (!child) {
		alarm(HANG_SECONDS + 100 * options.slice / MSGQ_SEC(1));
		function();
		memcpy(shared, result, size);
		_exit(EXIT_SUCCESS);
	}
	must(waitpid(child, &status, 0));
	if (WIFSIGNALED(status))
		warnx("%s", WTERMSIG(status) == SIGALRM ? "hang" : strsignal(WTERMSIG(status)));
	memcpy(result, shared, size);
	munmap(shared, size);
	return !status;
}

static void list_names(void)
{
	for (const struct race *race = races; race->title; race++) {
		for (const struct row *row = race->rows; row->name; row++)
			puts(row->name);
		printf("  contenders:");
		for (const struct contender *each = race->contenders; each->name; each++)
			printf(" %s", each->name);
		putchar('\n');
	}
	for (size_t i = 0; i < ARRAY_LENGTH(other_reports); i++)
		puts(other_reports[i].name);
}

static bool is_row(const char *word)
{
	for (const struct race *race = races; race->title; race++)
		for (const struct row *row = race->rows; row->name; row++)
			if (selects(word, row->name))
				return true;
	for (size_t i = 0; i < ARRAY_LENGTH(other_reports); i++)
		if (selects(word, other_reports[i].name))
			return true;
	return false;
}

static bool is_contender(const char *word)
{
	for (const struct race *race = races; race->title; race++)
		for (const struct contender *each = race->contenders; each->name; each++)
			if (selects(word, each->name))
				return true;
	return false;
}

static long parse_number(const char *text, long max)
{
	char *end;
	const long number = strtol(text, &end, 10);

	verify(!*end && number >= 1 && number <= max, "'%s' is not from 1 to %ld", text, max);
	return number;
}

static void parse_options(int argc, char **argv)
{
	static char *peers[MAX_PEER_WORDS + 1];
	int option, peer_count = 0;

	while ((option = getopt(argc, argv, "p:n:t:cg:lh")) != -1) {
		switch (option) {
		case 'p':
			verify(is_contender(optarg), "no contender '%s'; -l lists them", optarg);
			verify(peer_count < MAX_PEER_WORDS, "too many contenders");
			peers[peer_count++] = optarg;
			break;
		case 'n':
			options.rounds = parse_number(optarg, MAX_ROUNDS);
			break;
		case 't':
			options.slice = MSGQ_MS(parse_number(optarg, 60000));
			break;
		case 'c':
			options.count = true;
			break;
		case 'g':
			options.cgroup = optarg;
			break;
		case 'l':
			list_names();
			exit(EXIT_SUCCESS);
		default:
			fputs(usage, option == 'h' ? stdout : stderr);
			exit(option == 'h' ? EXIT_SUCCESS : EXIT_FAILURE);
		}
	}
	options.peers = peers;
	if (optind < argc)
		options.rows = &argv[optind];
	for (char *const *word = options.rows; *word; word++)
		verify(is_row(*word), "no row '%s'; -l lists them", *word);
}

static void find_engine(void)
{
	struct msgq_looper *looper;

	must(msgq_looper_prepare(NULL, &looper));
	options.kernel = msgq_looper_engine(looper) == MSGQ_ENGINE_KERNEL;
	must(msgq_looper_destroy(looper));
}

static double clock_read_cost(void)
{
	const int reads = 10000;
	double costs[9];

	for (size_t i = 0; i < ARRAY_LENGTH(costs); i++) {
		const int64_t start = now();

		for (int read = 1; read < reads; read++)
			now();
		costs[i] = (double)(now() - start) / reads;
	}
	return quantile(costs, ARRAY_LENGTH(costs), 0.5);
}

static void print_heading(const char *cpu, bool emulated)
{
	struct utsname system;

	must(uname(&system));
	printf("**The %s engine, %s.**\n", options.kernel ? "kernel" : "embedded",
	       emulated ? "in an emulated guest, which distorts times" : "not emulated");
	printf("Linux %s on %ld CPUs: %s.\n", system.release, sysconf(_SC_NPROCESSORS_ONLN), cpu);
	printf("One precise clock read, the floor for a send, costs %.1f ns.\n", clock_read_cost());
	printf("Times are medians of %d interleaved rounds of %lld ms, ± half their range.\n",
	       options.rounds, (long long)(options.slice / MSGQ_MS(1)));
	puts("A peer marked > ran out of time before the workload had its full size.\n");
}

int main(int argc, char **argv)
{
	char cpu[80] = "an unnamed processor";
	bool emulated, passed;

	setlinebuf(stdout);
	parse_options(argc, argv);
	read_field("/proc/cpuinfo", "model name", cpu, sizeof(cpu));
	emulated = strstr(cpu, "QEMU TCG");
	if (!options.slice)
		options.slice = MSGQ_MS(emulated ? 90 : 60);
	find_engine();

	print_heading(cpu, emulated);
	passed = report_races();
	for (size_t i = 0; i < ARRAY_LENGTH(other_reports); i++)
		if (chosen(options.rows, other_reports[i].name))
			passed &= other_reports[i].report();
	if (options.count)
		passed &= report_counts();
	return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
