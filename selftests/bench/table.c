// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdio.h>

#include "table.h"

static struct {
	int columns, column;
	int name_width, width;
} table;

static void print_rule(void)
{
	for (int column = 0; column < table.columns; column++) {
		for (int i = column ? table.width : table.name_width; i > 0; i--)
			putchar('=');
		putchar(column + 1 < table.columns ? ' ' : '\n');
	}
}

void table_begin(const char *const *headings, int name_width, int width)
{
	table.name_width = name_width;
	table.width = width;
	for (table.columns = 0; headings[table.columns];)
		table.columns++;
	print_rule();
	for (int column = 0; column < table.columns; column++)
		table_cell("%s", headings[column]);
	print_rule();
}

static int continuation_bytes(const char *utf8)
{
	int count = 0;

	for (; *utf8; utf8++)
		count += (*utf8 & 0xc0) == 0x80;
	return count;
}

void table_cell(const char *format, ...)
{
	char text[80];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	if (table.column)
		printf(" %*s", table.width + continuation_bytes(text), text);
	else
		printf("%-*s", table.name_width, text);
	table.column = (table.column + 1) % table.columns;
	if (!table.column)
		putchar('\n');
}

void table_end(void)
{
	print_rule();
	putchar('\n');
}

/* By hand, because printf() groups digits only in locales that a guest does not have. */
const char *figure(double value)
{
	static char text[40];
	char digits[28], *end = text;
	int left;

	if (value < 99.95) {
		snprintf(text, sizeof(text), "%.*f", value < 0 ? 0 : value < 1 ? 3 : 1, value);
		return text;
	}
	left = snprintf(digits, sizeof(digits), "%lld", (long long)(value + 0.5));
	for (const char *digit = digits; *digit; digit++) {
		*end++ = *digit;
		if (--left && left % 3 == 0)
			*end++ = ',';
	}
	*end = '\0';
	return text;
}
