// SPDX-License-Identifier: MIT
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <kbuffer.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <tracefs.h>
#include <unistd.h>

#include "procfs.h"
#include "recorder.h"
#include "text.h"

#define SYSTEM "msgqueue"
#define INSTANCE_PREFIX "msgqctl-"

/* A filter must fit in a page. */
#define MAX_FILTER_TERMS 100
#define PAGES_PER_READ 64

enum field {
	FIELD_QUEUE,
	FIELD_KEY,
	FIELD_ADDRESS,
	FIELD_DETAIL,
	FIELD_TARGET,
	FIELD_WHAT,
	FIELD_PENDING,
	FIELD_TID,
	FIELDS
};

static const struct {
	const char *name, *key, *address, *detail;
} tracepoints[EVENT_TYPES] = {
	[EVENT_ENQUEUE] = { "msgqueue_enqueue", "seq", "callback", "flags" },
	[EVENT_DISPATCH] = { "msgqueue_dispatch", "seq", "callback", "flags" },
	[EVENT_DROP] = { "msgqueue_drop", "seq", "callback", "flags" },
	[EVENT_BARRIER] = { "msgqueue_barrier", "token", "site", "posted" },
	[EVENT_QUIT] = { "msgqueue_quit", "", "", "how" },
	[EVENT_REST] = { "msgqueue_rest", "", "", "how" },
	[EVENT_WAKE] = { "msgqueue_wake", "", "", "timer" },
};

static struct {
	struct tracefs_instance *instance;
	struct tep_handle *tep;
	struct kbuffer *parser;
	void *page;
	struct tracefs_cpu **cpus; /* NULL for one that is not there */
	int nr_cpus;
	struct {
		int id;
		struct tep_format_field *fields[FIELDS];
	} formats[EVENT_TYPES];
} recorder;

static void fail(const char *action)
{
	if (errno == EACCES || errno == EPERM)
		errx(EXIT_TROUBLE, "no permission to %s: tracing takes root", action);
	err(EXIT_TROUBLE, "cannot %s", action);
}

static void set(const char *file, const char *value)
{
	if (tracefs_instance_file_write(recorder.instance, file, value) < 0)
		fail(text("set %s in tracefs", file));
}

static void remove_instance(void)
{
	if (!recorder.instance)
		return;
	while (recorder.nr_cpus)
		tracefs_cpu_close(recorder.cpus[--recorder.nr_cpus]);
	/* First, so that queues regain their speed even if someone keeps the instance busy. */
	tracefs_instance_file_write(recorder.instance, "events/" SYSTEM "/enable", "0");
	if (tracefs_instance_destroy(recorder.instance))
		warn("cannot remove the tracefs instance %s",
		     tracefs_instance_get_name(recorder.instance));
	tracefs_instance_free(recorder.instance);
	recorder.instance = NULL;
}

/* SIGKILL leaves one behind. The kernel refuses to remove an instance that is being read. */
static int remove_if_abandoned(const char *name, void *context)
{
	const size_t prefix = strlen(INSTANCE_PREFIX);
	pid_t pid = strncmp(name, INSTANCE_PREFIX, prefix) ? 0 : strtol(name + prefix, NULL, 10);

	if (pid > 0 && (pid == getpid() || !procfs_thread(pid, pid).state))
		rmdir(text("%s/instances/%s", tracefs_tracing_dir(), name));
	return 0;
}

static void create_instance(void)
{
	if (!tracefs_tracing_dir())
		errx(EXIT_TROUBLE, "tracefs is not mounted, and mounting it takes root");
	tracefs_instances_walk(remove_if_abandoned, NULL);
	if (access(text("%s/instances", tracefs_tracing_dir()), W_OK))
		fail("create a tracefs instance");
	recorder.instance = tracefs_instance_create(text(INSTANCE_PREFIX "%d", getpid()));
	if (!recorder.instance)
		fail("create a tracefs instance");
	if (atexit(remove_instance)) {
		remove_instance();
		allocated(NULL);
	}
}

/* One by one: libtracefs would also load all of the kernel's symbols. */
static void load_format(enum event_type type)
{
	const char *name = tracepoints[type].name;
	const char *const fields[FIELDS] = {
		[FIELD_QUEUE] = "queue",
		[FIELD_KEY] = tracepoints[type].key,
		[FIELD_ADDRESS] = tracepoints[type].address,
		[FIELD_DETAIL] = tracepoints[type].detail,
		[FIELD_TARGET] = "target",
		[FIELD_WHAT] = "what",
		[FIELD_PENDING] = "pending",
		[FIELD_TID] = "common_pid",
	};
	struct tep_event *event;
	int size, i;
	char *format = tracefs_event_file_read(recorder.instance, SYSTEM, name, "format", &size);

	if (!format || tep_parse_format(recorder.tep, &event, format, size, SYSTEM))
		errx(EXIT_TROUBLE, "the kernel has no usable tracepoint %s", name);
	free(format);
	recorder.formats[type].id = event->id;
	for (i = 0; i < FIELDS; i++)
		recorder.formats[type].fields[i] = tep_find_any_field(event, fields[i]);
}

static void load_formats(void)
{
	bool big_endian = tep_is_bigendian();
	int size, type;
	char *header = tracefs_instance_file_read(NULL, "events/header_page", &size);

	if (!header)
		fail("read the format of tracefs's pages");
	recorder.tep = allocated(tep_alloc());
	tep_set_file_bigendian(recorder.tep, big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	tep_parse_header_page(recorder.tep, header, size, sizeof(long));
	free(header);
	recorder.parser = allocated(kbuffer_alloc(
		tep_get_header_page_size(recorder.tep) == 8 ? KBUFFER_LSIZE_8 : KBUFFER_LSIZE_4,
		big_endian ? KBUFFER_ENDIAN_BIG : KBUFFER_ENDIAN_LITTLE));
	for (type = 0; type < EVENT_TYPES; type++)
		load_format(type);
}

static void open_cpus(void)
{
	int count = sysconf(_SC_NPROCESSORS_CONF);

	recorder.cpus = allocated(calloc(count, sizeof(struct tracefs_cpu *)));
	while (recorder.nr_cpus < count) {
		struct tracefs_cpu *cpu = tracefs_cpu_open(recorder.instance, recorder.nr_cpus,
							   true);

		if (cpu && !recorder.page)
			recorder.page = allocated(malloc(tracefs_cpu_read_size(cpu)));
		recorder.cpus[recorder.nr_cpus++] = cpu;
	}
	if (!recorder.page)
		fail("open the trace buffers");
}

void recorder_open(unsigned int buffer_kib)
{
	create_instance();
	set("trace_clock", "mono");
	set("buffer_size_kb", text("%u", buffer_kib));
	load_formats();
	open_cpus();
}

static const char *make_filter(const struct recording *recording)
{
	uint64_t lowest = UINT64_MAX;
	const char *filter = "queue == 0";
	size_t i;

	for (i = 0; i < recording->nr_queues; i++) {
		lowest = MIN(lowest, recording->queues[i].id);
		if (i < MAX_FILTER_TERMS)
			filter = text("%s || queue == %" PRIu64, filter, recording->queues[i].id);
	}
	/* Then add_event() has to weed out other processes. */
	return i > MAX_FILTER_TERMS ? text("queue >= %" PRIu64, lowest) : filter;
}

void recorder_follow(const struct recording *recording)
{
	set("events/" SYSTEM "/filter", make_filter(recording));
	set("events/" SYSTEM "/enable", "1");
}

static void add_event(struct recording *recording, struct tep_record *record)
{
	int id = tep_data_type(recorder.tep, record), type = 0, i;
	unsigned long long values[FIELDS] = {};

	while (recorder.formats[type].id != id) {
		if (++type == EVENT_TYPES)
			return;
	}
	for (i = 0; i < FIELDS; i++) {
		if (recorder.formats[type].fields[i])
			tep_read_number_field(recorder.formats[type].fields[i], record->data,
					      &values[i]);
	}
	if (!recording_queue(recording, values[FIELD_QUEUE]))
		return;
	*APPEND(recording->events, recording->nr_events) = (struct event){
		.type = type,
		.time = record->ts,
		.queue = values[FIELD_QUEUE],
		.key = values[FIELD_KEY],
		.address = values[FIELD_ADDRESS],
		.detail = values[FIELD_DETAIL],
		.target = values[FIELD_TARGET],
		.what = values[FIELD_WHAT],
		.pending = values[FIELD_PENDING],
		.tid = values[FIELD_TID],
	};
}

static bool read_page(struct recording *recording, struct tracefs_cpu *cpu)
{
	struct tep_record record = {};

	if (tracefs_cpu_read(cpu, recorder.page, true) <= 0 ||
	    kbuffer_load_subbuffer(recorder.parser, recorder.page))
		return false;
	for (record.data = kbuffer_read_event(recorder.parser, &record.ts); record.data;
	     record.data = kbuffer_next_event(recorder.parser, &record.ts))
		add_event(recording, &record);
	return true;
}

bool recorder_read(struct recording *recording)
{
	bool any = false;
	int cpu, pages;

	for (cpu = 0; cpu < recorder.nr_cpus; cpu++) {
		for (pages = 0; recorder.cpus[cpu] && pages < PAGES_PER_READ; pages++) {
			if (!read_page(recording, recorder.cpus[cpu]))
				break;
			any = true;
		}
	}
	return any;
}

static uint64_t count_lost(int cpu)
{
	static const char *const keys[] = { "\noverrun:", "\ncommit overrun:",
					    "\ndropped events:" };
	char *stats = tracefs_instance_file_read(recorder.instance,
						 text("per_cpu/cpu%d/stats", cpu), NULL);
	uint64_t lost = 0;
	size_t i;

	for (i = 0; stats && i < ARRAY_SIZE(keys); i++) {
		const char *line = strstr(stats, keys[i]);

		if (line)
			lost += strtoull(line + strlen(keys[i]), NULL, 10);
	}
	free(stats);
	return lost;
}

void recorder_finish(struct recording *recording)
{
	int cpu;

	set("tracing_on", "0");
	while (recorder_read(recording))
		;
	for (cpu = 0; cpu < recorder.nr_cpus; cpu++) {
		if (recorder.cpus[cpu])
			recording->lost += count_lost(cpu);
	}
	remove_instance();
}
