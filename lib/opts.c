// SPDX-License-Identifier: MIT
#include "opts.h"
#include "os.h"

/* No options will grow this large, so a size beyond it was never set. */
#define MAX_OPTS_SIZE 4096

int msgq_opts_read(void *to, size_t size, size_t min_size, const void *from)
{
	const unsigned char *bytes = from;
	size_t given, i;

	memset(to, 0, size);
	if (!from)
		return 0;
	given = *(const size_t *)from;
	/* An older caller's structure ends with a whole field. */
	if (given < min_size || (given < size && given % sizeof(size_t)))
		return -EINVAL;
	if (given > MAX_OPTS_SIZE)
		return -E2BIG;
	for (i = size; i < given; i++) {
		if (bytes[i])
			return -E2BIG;
	}
	memcpy(to, from, min_t(size_t, given, size));
	return 0;
}
