// SPDX-License-Identifier: MIT
/*
 * Usage: uring_copy [FROM TO]
 *
 * Copies a regular file on a looper that never blocks: a few chunks are in flight at
 * a time, each reading and then writing. Without arguments it copies a file of its
 * own making, and compares the two.
 */
#include <msgq/uring.h>
#include <sys/mman.h>
#include <unistd.h>

#include "check.h"

#define CHUNKS 8
#define CHUNK_SIZE 65536

struct chunk {
	struct copy *copy;
	off_t offset;
	off_t end;
	char bytes[CHUNK_SIZE];
};

struct copy {
	struct msgq_uring *ring;
	int from, to;
	off_t size;
	off_t assigned;
	off_t written;
	struct chunk chunks[CHUNKS];
};

static void read_more(struct chunk *chunk);

static void on_written(void *data, int result, unsigned int flags)
{
	struct chunk *chunk = data;

	/* After a short write, the rest is simply read again. */
	chunk->offset += check_result(result, "write");
	chunk->copy->written += result;
	read_more(chunk);
}

static void on_read(void *data, int result, unsigned int flags)
{
	struct chunk *chunk = data;
	struct msgq_uring_request request = { .complete = on_written, .data = chunk };

	if (!check_result(result, "read"))
		errx(EXIT_FAILURE, "the file has shrunk");
	io_uring_prep_write(&request.sqe, chunk->copy->to, chunk->bytes, result, chunk->offset);
	CHECK(msgq_uring_queue(chunk->copy->ring, &request, 1));
}

static void read_more(struct chunk *chunk)
{
	struct msgq_uring_request request = { .complete = on_read, .data = chunk };
	struct copy *copy = chunk->copy;

	if (chunk->offset == chunk->end) {
		off_t left = copy->size - copy->assigned;

		chunk->offset = copy->assigned;
		copy->assigned += left < CHUNK_SIZE ? left : CHUNK_SIZE;
		chunk->end = copy->assigned;
	}
	if (chunk->offset < chunk->end) {
		io_uring_prep_read(&request.sqe, copy->from, chunk->bytes,
				   chunk->end - chunk->offset, chunk->offset);
		CHECK(msgq_uring_queue(copy->ring, &request, 1));
	} else if (copy->written == copy->size) {
		CHECK(msgq_looper_quit(msgq_looper_current()));
	}
}

static void copy_file(int from, int to)
{
	static struct copy copy;
	struct msgq_handler *handler;
	struct msgq_looper *looper;
	struct stat source, target;

	REQUIRE(fstat(from, &source) == 0 && fstat(to, &target) == 0);
	if (!S_ISREG(source.st_mode) || !S_ISREG(target.st_mode))
		errx(EXIT_FAILURE, "both must be regular files");
	copy.from = from;
	copy.to = to;
	copy.size = source.st_size;

	CHECK(msgq_looper_prepare(NULL, &looper));
	CHECK(msgq_handler_create(looper, NULL, &handler));
	CHECK(msgq_uring_attach(handler, CHUNKS, &copy.ring));
	for (int i = 0; i < CHUNKS; i++) {
		copy.chunks[i].copy = &copy;
		read_more(&copy.chunks[i]);
	}
	CHECK(msgq_looper_loop(looper));
	CHECK(msgq_uring_detach(copy.ring));
	CHECK(msgq_handler_destroy(handler));
	CHECK(msgq_looper_destroy(looper));

	/* Only now, so that copying a file onto itself loses nothing. */
	REQUIRE(ftruncate(to, copy.size) == 0);
	printf("copied %lld bytes\n", (long long)copy.written);
}

static void check_a_copy(void)
{
	enum {
		WORDS = 1000003
	};
	static uint32_t original[WORDS], copied[WORDS + 1];
	int from = memfd_create("from", 0), to = memfd_create("to", 0);

	for (uint32_t i = 0; i < WORDS; i++)
		original[i] = i;
	REQUIRE(write(from, original, sizeof(original)) == sizeof(original));
	copy_file(from, to);
	REQUIRE(pread(to, copied, sizeof(copied), 0) == sizeof(original));
	REQUIRE(memcmp(original, copied, sizeof(original)) == 0);
}

static int open_file(const char *path, int flags)
{
	int fd = open(path, flags, 0666);

	if (fd < 0)
		err(EXIT_FAILURE, "%s", path);
	return fd;
}

int main(int argc, char **argv)
{
	if (argc == 3) {
		int from = open_file(argv[1], O_RDONLY);

		copy_file(from, open_file(argv[2], O_WRONLY | O_CREAT));
	} else if (argc == 1) {
		check_a_copy();
	} else {
		errx(EXIT_FAILURE, "usage: uring_copy [FROM TO]");
	}
	return 0;
}
