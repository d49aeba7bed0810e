// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <string.h>

#include "check.h"
#include "run_log.h"

#define LOG_SIZE 16384

static pthread_mutex_t log_lock = PTHREAD_MUTEX_INITIALIZER;
static char log_text[LOG_SIZE];
static size_t log_length;
static atomic_int log_words;

void note(const char *format, ...)
{
	va_list args;

	pthread_mutex_lock(&log_lock);
	if (log_length)
		log_text[log_length++] = ' ';
	va_start(args, format);
	log_length += vsnprintf(log_text + log_length, LOG_SIZE - log_length, format, args);
	va_end(args);
	CHECK(log_length < LOG_SIZE - 1);
	log_words++;
	pthread_mutex_unlock(&log_lock);
}

const char *take_log(void)
{
	static char taken[LOG_SIZE];

	pthread_mutex_lock(&log_lock);
	memcpy(taken, log_text, log_length);
	taken[log_length] = '\0';
	log_length = 0;
	log_words = 0;
	pthread_mutex_unlock(&log_lock);
	return taken;
}

const char *await_log(int words)
{
	WAIT_UNTIL(log_words >= words);
	return take_log();
}

void note_what(void *context UNUSED, const struct msgq_msg *msg)
{
	note("%d", msg->what);
}

void note_text(void *text)
{
	note("%s", (const char *)text);
}

void note_release(void *text)
{
	note("~%s", (const char *)text);
}

bool note_and_stay(void *text)
{
	note_text(text);
	return true;
}

bool note_idle_once(void *text)
{
	note_text(text);
	return false;
}

unsigned int note_fd_once(int fd UNUSED, unsigned int events UNUSED, void *text)
{
	note_text(text);
	return 0;
}
