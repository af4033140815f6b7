/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Messages, memory, clocks, and the small text files of /proc and /sys. */
#ifndef MEMBWTOP_UTIL_H
#define MEMBWTOP_UTIL_H

#include <linux/types.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/types.h>
#include <time.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#define BIT(n)			(1U << (n))
#define __printf(text, first)	__attribute__((__format__(__printf__, text, first)))

#define NSEC_PER_MSEC	1000000ULL
#define NSEC_PER_SEC	1000000000ULL
#define MEGA		1e6
#define GIGA		1e9

/* Beside EXIT_SUCCESS, and EXIT_FAILURE for "cannot work here". */
#define EXIT_BAD_INPUT		2
#define EXIT_INCONCLUSIVE	3

/* Called before die() prints, so that the message outlives the screen. */
extern void (*before_dying)(void);
/* If set, it gets messages in place of standard error. */
extern void (*note_taker)(const char *clean);

/* Messages may quote anything: control bytes are escaped. */
__printf(1, 2) void note(const char *format, ...);
_Noreturn __printf(2, 3) void die(int status, const char *format, ...);

/* Pass on the result of an allocation, or die. */
void *allocated(void *memory);
void *zalloc(size_t size);
/* Make room for element @count of an array that only this function has sized. */
void *grow(void *array, size_t count, size_t size);

__u64 clock_ns(clockid_t clock);
void sleep_ns(__u64 ns);
/* Local time as HH:MM:SS, valid until the next call. */
const char *time_of_day(__u64 time_ms);

/* Read a file without its last newline. Returns false with errno set. */
bool read_text_at(int dir, const char *path, char *text, size_t size);
__printf(3, 4) bool read_text(char *text, size_t size, const char *path_format, ...);
/* The number after @label in the first lines of a file such as /proc/meminfo, or 0. */
__u64 read_field(const char *path, const char *label);

/* The whole of @text must be decimal digits. */
bool parse_u64(const char *text, __u64 *value);
/* Whether @word is one of the words, split by spaces, of @text. */
bool has_word(const char *text, const char *word);
/* What follows @prefix in @text, or NULL. */
const char *after_prefix(const char *text, const char *prefix);

#endif
