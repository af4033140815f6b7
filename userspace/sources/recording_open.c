// SPDX-License-Identifier: GPL-2.0-or-later
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/format.h"
#include "recording.h"

/* Without its spaces. Much other JSON starts with a version too. */
#define SIGNATURE	"{\"version\":1,\"time\":"

_Static_assert(JSON_VERSION == 1, "the signature holds the version");

/* As far as the file goes, which may be nowhere. */
static bool starts_as_recording(int fd)
{
	const char *expected = SIGNATURE;
	char start[2 * sizeof(SIGNATURE)];
	ssize_t length = pread(fd, start, sizeof(start), 0);

	for (ssize_t i = 0; i < length && *expected; i++)
		if (start[i] != ' ' && start[i] != *expected++)
			return false;
	return length >= 0 && (!*expected || (size_t)length < sizeof(start));
}

/* The length of the whole lines at the start of the file, or -1. */
static off_t whole_lines(int fd, off_t end)
{
	char block[4096];

	while (end) {
		size_t size = end < (off_t)sizeof(block) ? (size_t)end : sizeof(block);
		const char *newline;

		end -= (off_t)size;
		if (pread(fd, block, size, end) != (ssize_t)size)
			return -1;
		newline = memrchr(block, '\n', size);
		if (newline)
			return end + (newline - block) + 1;
	}
	return 0;
}

/* Whether the text from @start to @end would replay. */
static bool holds_interval(int fd, off_t start, off_t end)
{
	char error[RECORDING_ERROR_SIZE], *line;
	ssize_t length = end - start;
	struct ledger scratch = {};
	bool holds;

	if (length > RECORDING_LINE_MAX)
		return false;
	line = zalloc(length + 1);
	holds = pread(fd, line, length, start) == length &&
		recording_parse(&scratch, line, length, false, error) == LINE_TAKEN;
	ledger_clear(&scratch);
	free(line);
	return holds;
}

/* A line that a crash cut short would spoil the one appended to it. */
static void mend_end(int fd, const char *path, off_t size)
{
	off_t whole;

	if (!starts_as_recording(fd))
		die(EXIT_BAD_INPUT, "--record: %s exists and is not a recording", path);
	whole = whole_lines(fd, size);
	if (whole == size)
		return;
	if (whole >= 0 && holds_interval(fd, whole, size)) {
		if (write(fd, "\n", 1) != 1)
			die(EXIT_FAILURE, "cannot append to %s: %m", path);
		return;
	}
	if (whole < 0 || ftruncate(fd, whole))
		die(EXIT_FAILURE, "cannot append to %s: %m", path);
	note("%s: dropped an unfinished last line", path);
}

FILE *recording_open(const char *path)
{
	struct stat status;
	/* Holding a pipe's other end would hide that its reader has gone. */
	int access = stat(path, &status) || S_ISREG(status.st_mode) ? O_RDWR : O_WRONLY;
	/* It tells of tasks that other users may not look at. */
	int fd = open(path, access | O_APPEND | O_CREAT | O_CLOEXEC, 0600);

	if (fd < 0 || fstat(fd, &status))
		die(EXIT_BAD_INPUT, "--record: cannot open %s: %m", path);
	if (S_ISREG(status.st_mode)) {
		if (flock(fd, LOCK_EX | LOCK_NB))
			die(EXIT_BAD_INPUT, "--record: another membwtop is writing %s", path);
		mend_end(fd, path, status.st_size);
	}
	return allocated(fdopen(fd, "a"));
}
