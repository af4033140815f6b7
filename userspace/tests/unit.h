/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef MEMBWTOP_UNIT_H
#define MEMBWTOP_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
/* It needs the four above. */
#include <cmocka.h>

#include "util.h"

/* Seeded, so that every run draws the same numbers. */
__u64 random_below(__u64 limit);

/* Fixtures that give a test an empty directory as its state. */
int make_directory(void **state);
int remove_directory(void **state);
/* Create a file below @root, with its directories. */
__printf(4, 5) void put_bytes(const char *root, const void *data, size_t size,
			      const char *path_format, ...);
void put_text(const char *root, const char *directory, const char *name, const char *text);

#define directory_test(test) cmocka_unit_test_setup_teardown(test, make_directory, remove_directory)

/* Each returns how many of its tests failed. */
int test_ledger(void);
int test_parsers(void);
int test_peak(void);
int test_perf(void);
int test_pmu(void);
int test_text(void);

#endif
