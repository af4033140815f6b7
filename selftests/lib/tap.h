/* SPDX-License-Identifier: GPL-2.0-only */
/* Checks that print TAP. They may be made from any forked child or thread. */
#ifndef SELFTESTS_TAP_H
#define SELFTESTS_TAP_H

#include <stdbool.h>

#include "system.h"

/* Each check returns whether it passed, and prints its figures after the description. */
__printf(2, 3) bool tap_check(bool passed, const char *fmt, ...);
__printf(3, 4) bool tap_equal(long long got, long long want, const char *fmt, ...);
__printf(3, 4) bool tap_text(const char *got, const char *want, const char *fmt, ...);
/* @want must be positive: a negative errno or a workload that moved nothing never passes. */
__printf(4, 5) bool tap_near(double got, double want, double percent, const char *fmt, ...);
/* @got must not be negative, for the same reason. */
__printf(3, 4) bool tap_at_most(double got, double limit, const char *fmt, ...);
__printf(1, 2) void tap_note(const char *fmt, ...);

/* Runs @fn in a child, which may change its user or namespaces, and waits for it. */
void tap_in_child(void (*fn)(void));

/* Prints the plan, and returns the exit status. */
int tap_done(void);

#endif
