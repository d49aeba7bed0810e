// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>

#include "util.h"

int read_field(const char *path, const char *key, char *value, size_t size)
{
	FILE *file = fopen(path, "re");
	int result = -ENODATA;
	char line[256];

	if (!file)
		return -errno;
	while (result && fgets(line, sizeof(line), file)) {
		const char *text;

		if (strncmp(line, key, strlen(key)) != 0)
			continue;
		text = line + strlen(key);
		text += strspn(text, ": \t");
		snprintf(value, size, "%.*s", (int)strcspn(text, "\n"), text);
		result = 0;
	}
	fclose(file);
	return result;
}

long read_number(const char *path, const char *key)
{
	char value[32];
	const int error = read_field(path, key, value, sizeof(value));

	return error ? error : strtol(value, NULL, 10);
}
