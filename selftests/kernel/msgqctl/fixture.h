/* SPDX-License-Identifier: GPL-2.0 */
/* Running msgqctl against a subject. */
#ifndef SELFTESTS_MSGQCTL_FIXTURE_H
#define SELFTESTS_MSGQCTL_FIXTURE_H

#include <jansson.h>
#include <libgen.h>
#include <limits.h>
#include <sys/mman.h>

#include "../guest_fixture.h"
#include "subject.h"

/* The harness's verdict is shared, so these may assert. */
#define TEST_STATE struct __test_metadata *_metadata, FIXTURE_DATA(ctl) * self
#define THIS_TEST _metadata, self

FIXTURE(ctl)
{
	pid_t subject;
	FILE *subject_says;
	char line[32], pid[16];
	uid_t subject_uid, tool_uid;

	pid_t tool;
	int out_fd, err_fd;
	const char *out, *err;
	json_t *json;
};

FIXTURE_SETUP(ctl)
{
	SKIP_UNLESS_ROOT_WITH_MODULE();
}

FIXTURE_TEARDOWN(ctl)
{
	if (self->subject)
		guest_kill(self->subject);
}

/* Executes a program that is at @path from this one, under a user who may not reach it. */
static inline void exec_as(uid_t uid, const char *path, const char *const *argv)
{
	char self[PATH_MAX] = {};
	int program;

	if (readlink("/proc/self/exe", self, sizeof(self) - 1) < 0)
		_exit(127);
	program = openat(open(dirname(self), O_PATH | O_CLOEXEC), path, O_PATH | O_CLOEXEC);
	if (!uid || !guest_become(uid))
		execveat(program, "", (char *const *)argv, environ, AT_EMPTY_PATH);
	_exit(127);
}

static inline void await_subject(TEST_STATE)
{
	ASSERT_NE(NULL, fgets(self->line, sizeof(self->line), self->subject_says));
}

static inline void stage_program(TEST_STATE, const char *program, const char *scene)
{
	int fds[2];

	ASSERT_EQ(0, pipe2(fds, O_CLOEXEC));
	in_child(self->subject) {
		dup2(fds[1], STDOUT_FILENO);
		exec_as(self->subject_uid, program, (const char *[]){ "subject", scene, NULL });
	}
	close(fds[1]);
	self->subject_says = fdopen(fds[0], "r");
	snprintf(self->pid, sizeof(self->pid), "%d", self->subject);
	await_subject(THIS_TEST);
}

static inline void play_second_act(TEST_STATE)
{
	ASSERT_EQ(0, kill(self->subject, SIGUSR1));
	await_subject(THIS_TEST);
}

static inline const char *contents(int fd)
{
	off_t size = lseek(fd, 0, SEEK_END);
	char *string = calloc(size + 1, 1);

	if (!string || pread(fd, string, size, 0) != size)
		abort();
	return string;
}

static inline void start_tool(FIXTURE_DATA(ctl) * self, const char *const *argv)
{
	self->out_fd = memfd_create("out", MFD_CLOEXEC);
	self->err_fd = memfd_create("err", MFD_CLOEXEC);
	/* Or contents() and the tool would disturb each other's offset. */
	fcntl(self->err_fd, F_SETFL, O_APPEND);
	in_child(self->tool) {
		dup2(self->out_fd, STDOUT_FILENO);
		dup2(self->err_fd, STDERR_FILENO);
		exec_as(self->tool_uid, "../../lib/msgqctl/msgqctl", argv);
	}
}

/* Returns the exit status, or -1. The JSON is NULL unless all of the output parses. */
static inline int finish_tool(FIXTURE_DATA(ctl) * self)
{
	int status = guest_wait(self->tool);

	self->out = contents(self->out_fd);
	self->err = contents(self->err_fd);
	self->json = json_loads(self->out, JSON_REJECT_DUPLICATES, NULL);
	close(self->out_fd);
	close(self->err_fd);
	return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

/* Under QEMU, a CPU that runs a tracepoint as another patches it can oops on a stale int3. */
#define KEEP_OFF_OTHER_CPUS() ASSERT_EQ(0, guest_use_one_cpu())

#define STAGE(scene) stage_program(THIS_TEST, "msgqctl/subject", scene)
#define START_MSGQCTL(...) start_tool(self, (const char *[]){ "msgqctl", __VA_ARGS__, NULL })
#define MSGQCTL(...) (START_MSGQCTL(__VA_ARGS__), finish_tool(self))

/* Follows a path such as "loopers.0.name". */
static inline json_t *json_at(json_t *json, const char *path)
{
	while (json && *path) {
		size_t length = strcspn(path, ".");

		json = json_is_array(json) ? json_array_get(json, strtol(path, NULL, 10)) :
					     json_object_getn(json, path, length);
		path += length + !!path[length];
	}
	return json;
}

static inline const char *string_at(json_t *json, const char *path)
{
	return json_string_value(json_at(json, path)) ?: "(no string)";
}

static inline long long number_at(json_t *json, const char *path)
{
	return json_is_integer(json_at(json, path)) ? json_integer_value(json_at(json, path)) :
						      LLONG_MIN;
}

#define STRING(path) string_at(self->json, "loopers.0." path)
#define NUMBER(path) number_at(self->json, "loopers.0." path)
#define NR_LOOPERS json_array_size(json_at(self->json, "loopers"))

static inline void expect_contains(struct __test_metadata *_metadata, const char *whole,
				   const char *part)
{
	if (!strstr(whole, part))
		TH_LOG("no \"%s\" in:\n%s", part, whole);
	EXPECT_NE(NULL, strstr(whole, part));
}

#define EXPECT_CONTAINS(whole, part) expect_contains(_metadata, whole, part)

/* Only printable ASCII, newlines and the accented letter of HOSTILE_NAME. */
static inline bool is_harmless(const char *string)
{
	for (; *string; string++) {
		if (!strncmp(string, "\303\251", 2))
			string++;
		else if (*string != '\n' && (*string < ' ' || *string > '~'))
			return false;
	}
	return true;
}

#endif
