// SPDX-License-Identifier: MIT
#include <err.h>
#include <inttypes.h>
#include <obstack.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unictype.h>
#include <unistr.h>
#include <uniwidth.h>

#include "text.h"

#define LABEL_COLUMNS 9
#define PARAGRAPH_COLUMNS 68

static struct obstack strings;
static bool in_use;

static void *new_chunk(long size)
{
	return allocated(malloc(size));
}

static void begin_string(void)
{
	if (!in_use)
		obstack_specify_allocation(&strings, 0, 0, new_chunk, free);
	in_use = true;
}

static const char *end_string(void)
{
	obstack_1grow(&strings, '\0');
	return obstack_finish(&strings);
}

void text_release(void)
{
	if (in_use)
		obstack_free(&strings, NULL);
	in_use = false;
}

const char *text(const char *format, ...)
{
	va_list args;

	begin_string();
	va_start(args, format);
	obstack_vprintf(&strings, format, args);
	va_end(args);
	return end_string();
}

static bool is_harmless(ucs4_t c)
{
	const uint32_t active = UC_CATEGORY_MASK_Cc | UC_CATEGORY_MASK_Cf | UC_CATEGORY_MASK_Zl |
				UC_CATEGORY_MASK_Zp;

	return c != '\\' && c != '"' && !uc_is_general_category_withtable(c, active);
}

const char *escaped(const char *name)
{
	const uint8_t *at = (const uint8_t *)name;

	begin_string();
	while (*at) {
		ucs4_t c;
		int length = u8_strmbtouc(&c, at);

		if (length > 0 && is_harmless(c)) {
			obstack_grow(&strings, at, length);
			at += length;
		} else {
			obstack_printf(&strings, "\\x%02x", *at++);
		}
	}
	return end_string();
}

const char *quoted(const char *name)
{
	return text("\"%s\"", escaped(name));
}

const char *duration(int64_t ns)
{
	static const struct unit {
		const char *name;
		int64_t length, from;
	} units[] = {
		{ "days", 86400 * SECOND, 2 * 86400 * SECOND },
		{ "h", 3600 * SECOND, 2 * 3600 * SECOND },
		{ "min", 60 * SECOND, 2 * 60 * SECOND },
		{ "s", SECOND, SECOND },
		{ "ms", MSEC, 0 },
	};
	const struct unit *unit = units;
	int64_t tenths;

	while (ns < unit->from && unit->from)
		unit++;
	tenths = ns / (unit->length / 10);
	if (tenths >= 100 || !tenths)
		return text("%" PRId64 " %s", tenths / 10, unit->name);
	return text("%" PRId64 ".%" PRId64 " %s", tenths / 10, tenths % 10, unit->name);
}

const char *counted(uint64_t count, const char *noun)
{
	return text("%" PRIu64 " %s%s", count, noun, count == 1 ? "" : "s");
}

const char *padded(const char *string, int columns)
{
	int width = u8_strwidth((const uint8_t *)string, "UTF-8");

	return text("%s%*s", string, width < columns ? columns - width : 0, "");
}

void print_paragraph(const char *label, const char *words)
{
	while (*words) {
		size_t length = strlen(words);

		if (length > PARAGRAPH_COLUMNS) {
			const char *space = memrchr(words, ' ', PARAGRAPH_COLUMNS + 1);

			length = space ? (size_t)(space - words) : strcspn(words, " ");
		}
		printf("  %-*s %.*s\n", LABEL_COLUMNS, label, (int)length, words);
		label = "";
		words += length + strspn(words + length, " ");
	}
}

void flush_output(void)
{
	if (fflush(stdout) || ferror(stdout))
		err(EXIT_TROUBLE, "cannot write the output");
}
