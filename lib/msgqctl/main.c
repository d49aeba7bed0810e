// SPDX-License-Identifier: MIT
/* msgqctl's command line. */
#include <argp.h>
#include <err.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "procfs.h"
#include "text.h"

const char *argp_program_version = "msgqctl " VERSION;

static const struct command {
	const char *name;
	enum exit_status (*run)(const struct options *options);
	const char *keys; /* of the options that it takes */
	bool needs_pid;
} commands[] = {
	{ .name = "list", .run = command_list, .keys = "jt" },
	{ .name = "why", .run = command_why, .keys = "jt", .needs_pid = true },
	{ .name = "dump", .run = command_dump, .keys = "jtl", .needs_pid = true },
	{ .name = "top", .run = command_top, .keys = "tin" },
	{ .name = "trace", .run = command_trace, .keys = "odb", .needs_pid = true },
};

static const struct argp_option option_table[] = {
	{ "json", 'j', NULL, 0, "list, why, dump: print JSON", 1 },
	{ "threshold", 't', "TIME", 0, "A delay this long is a stall (1s)", 1 },
	{ "limit", 'l', "N", 0, "dump: show N entries of each queue (1000; 0 for all)", 2 },
	{ "interval", 'i', "TIME", 0, "top: time between updates (1s)", 3 },
	{ "count", 'n', "N", 0, "top: stop after N updates", 3 },
	{ "output", 'o', "FILE", 0, "trace: the file to write", 4 },
	{ "duration", 'd', "TIME", 0, "trace: stop after this long", 4 },
	{ "buffer", 'b', "KIB", 0, "trace: the kernel's buffer for each CPU (4096)", 4 },
	{},
};

static const char usage[] = "list [PID]\nwhy PID\ndump PID\ntop [PID]\ntrace PID -o FILE";

static const char help[] =
	"Look into the message queues of running programs.\n\n"
	"  list    the loopers that you may see\n"
	"  why     what each looper is doing, and why a message has not run\n"
	"  dump    the pending messages and the latest callbacks\n"
	"  top     live rates, depth and lateness\n"
	"  trace   record a timeline for Perfetto\v"
	"TIME is a number and a unit: us, ms, s (the default), m or h.\n"
	"The exit status is 0 for success, 1 if \"why\" found a stall, and 2 for an error.";

struct request {
	const struct command *command;
	struct options options;
	bool given[UCHAR_MAX + 1];
};

static unsigned int parse_number(const struct argp_state *state, const char *arg, long least)
{
	char *end;
	long long value = strtoll(arg, &end, 10);

	if (end == arg || *end || value < least || value > INT_MAX)
		argp_error(state, "%s is not a number from %ld to %d", quoted(arg), least, INT_MAX);
	return value;
}

static int64_t parse_time(const struct argp_state *state, const char *arg)
{
	static const struct {
		const char *name;
		int64_t length;
	} units[] = {
		{ "us", 1000 }, { "ms", MSEC },	      { "s", SECOND },
		{ "", SECOND }, { "m", 60 * SECOND }, { "h", 3600 * SECOND },
	};
	char *unit;
	double number = strtod(arg, &unit);
	size_t i;

	for (i = 0; i < ARRAY_SIZE(units); i++) {
		double value = number * (double)units[i].length;

		if (!strcmp(unit, units[i].name) && value >= 1 && value < 1e18)
			return (int64_t)value;
	}
	argp_error(state, "%s is not a positive time, such as 250ms or 5s", quoted(arg));
	return 0;
}

static const struct command *parse_command(const struct argp_state *state, const char *arg)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(commands); i++) {
		if (!strcmp(arg, commands[i].name))
			return &commands[i];
	}
	argp_error(state, "%s is not a command", quoted(arg));
	return NULL;
}

static void check_request(const struct argp_state *state, const struct request *request)
{
	const struct command *command = request->command;
	const struct argp_option *option;

	for (option = option_table; option->name; option++) {
		if (request->given[option->key] && !strchr(command->keys, option->key))
			argp_error(state, "%s does not take --%s", command->name, option->name);
	}
	if (command->needs_pid && !request->options.pid)
		argp_error(state, "%s needs a PID", command->name);
	if (strchr(command->keys, 'o') && !request->options.output)
		argp_error(state, "%s needs -o FILE", command->name);
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct request *request = state->input;
	struct options *options = &request->options;

	switch (key) {
	case 'j':
		options->json = true;
		break;
	case 't':
		options->threshold = parse_time(state, arg);
		break;
	case 'l':
		options->limit = parse_number(state, arg, 0);
		break;
	case 'i':
		options->interval = parse_time(state, arg);
		break;
	case 'n':
		options->count = parse_number(state, arg, 1);
		break;
	case 'o':
		options->output = arg;
		break;
	case 'd':
		options->duration = parse_time(state, arg);
		break;
	case 'b':
		options->buffer_kib = parse_number(state, arg, 1);
		break;
	case ARGP_KEY_ARG:
		if (state->arg_num == 0)
			request->command = parse_command(state, arg);
		else if (state->arg_num == 1)
			options->pid = parse_number(state, arg, 1);
		else
			argp_error(state, "too many arguments");
		return 0;
	case ARGP_KEY_NO_ARGS:
		argp_usage(state);
		return 0;
	case ARGP_KEY_END:
		check_request(state, request);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	request->given[key] = true;
	return 0;
}

/* A survey holds a descriptor for every queue. */
static void raise_file_limit(void)
{
	struct rlimit files;

	if (!getrlimit(RLIMIT_NOFILE, &files)) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
}

int main(int argc, char **argv)
{
	static const struct argp argp = {
		.options = option_table,
		.parser = parse_option,
		.args_doc = usage,
		.doc = help,
	};
	struct request request = {
		.options.threshold = SECOND,
		.options.interval = SECOND,
		.options.limit = 1000,
		.options.buffer_kib = 4096,
	};
	enum exit_status status;

	argp_err_exit_status = EXIT_TROUBLE;
	if (argp_parse(&argp, argc, argv, 0, NULL, &request))
		return EXIT_TROUBLE;
	if (request.options.pid)
		request.options.pid = procfs_process_of(request.options.pid) ?: request.options.pid;
	raise_file_limit();

	status = request.command->run(&request.options);
	flush_output();
	return status;
}
