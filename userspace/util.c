// SPDX-License-Identifier: GPL-2.0-or-later
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "text.h"
#include "util.h"

void (*before_dying)(void);
void (*note_taker)(const char *clean);

static __printf(1, 0) void print_message(const char *format, va_list args)
{
	char raw[2048], clean[TEXT_CLEAN_SIZE(sizeof(raw))];

	vsnprintf(raw, sizeof(raw), format, args);
	text_clean(clean, sizeof(clean), raw, TEXT_ESCAPED);
	if (note_taker)
		note_taker(clean);
	else
		fprintf(stderr, "membwtop: %s\n", clean);
}

void note(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_message(format, args);
	va_end(args);
}

void die(int status, const char *format, ...)
{
	int error = errno;
	va_list args;

	if (before_dying)
		before_dying();
	errno = error;	/* for %m */
	va_start(args, format);
	print_message(format, args);
	va_end(args);
	exit(status);
}

void *allocated(void *memory)
{
	if (!memory)
		die(EXIT_FAILURE, "out of memory");
	return memory;
}

void *zalloc(size_t size)
{
	return allocated(calloc(1, size));
}

void *grow(void *array, size_t count, size_t size)
{
	const size_t least = 64;

	if (!array)
		return allocated(calloc(least, size));
	if (count < least || count & (count - 1))
		return array;
	return allocated(reallocarray(array, 2 * count, size));
}

__u64 clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

void sleep_ns(__u64 ns)
{
	struct timespec left = { (time_t)(ns / NSEC_PER_SEC), (long)(ns % NSEC_PER_SEC) };

	while (nanosleep(&left, &left) && errno == EINTR)
		;
}

const char *time_of_day(__u64 time_ms)
{
	static char text[sizeof("HH:MM:SS")];
	time_t seconds = (time_t)(time_ms / 1000);
	struct tm local = {};

	localtime_r(&seconds, &local);
	strftime(text, sizeof(text), "%T", &local);
	return text;
}

bool read_text_at(int dir, const char *path, char *text, size_t size)
{
	int fd = openat(dir, path, O_RDONLY | O_CLOEXEC);
	ssize_t length;

	if (fd < 0)
		return false;
	length = read(fd, text, size - 1);
	close(fd);
	if (length < 0)
		return false;
	if (length && text[length - 1] == '\n')
		length--;
	text[length] = '\0';
	return true;
}

bool read_text(char *text, size_t size, const char *path_format, ...)
{
	char path[PATH_MAX];
	va_list args;

	va_start(args, path_format);
	vsnprintf(path, sizeof(path), path_format, args);
	va_end(args);
	return read_text_at(AT_FDCWD, path, text, size);
}

__u64 read_field(const char *path, const char *label)
{
	char text[512] = "";
	const char *field;

	read_text_at(AT_FDCWD, path, text, sizeof(text));
	field = strstr(text, label);
	return field ? strtoull(field + strlen(label), NULL, 10) : 0;
}

bool parse_u64(const char *text, __u64 *value)
{
	char *end;

	errno = 0;
	*value = strtoull(text, &end, 10);
	return isdigit((unsigned char)*text) && !*end && !errno;
}

bool has_word(const char *text, const char *word)
{
	size_t length = strlen(word);

	for (const char *at = text; (at = strstr(at, word)); at++)
		if ((at == text || at[-1] == ' ') && (!at[length] || at[length] == ' '))
			return true;
	return false;
}

const char *after_prefix(const char *text, const char *prefix)
{
	size_t length = strlen(prefix);

	return strncmp(text, prefix, length) ? NULL : text + length;
}
