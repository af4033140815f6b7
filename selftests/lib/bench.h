/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * For the programs in bench/, each of which prints some rows of one table.
 * "Work" is emulated instructions; or nanoseconds, when run with --here.
 */
#ifndef SELFTESTS_BENCH_H
#define SELFTESTS_BENCH_H

#include <stdatomic.h>

#include "truth.h"

struct row {
	const char *path;
	/* NULL for work. */
	const char *unit;
	double own;
	/* NULL if there is none. */
	const char *peer_name;
	double peer;
	/* The target is for @own: at most @ratio times @peer, or if @limited, at most @limit. */
	double ratio;
	bool limited;
	double limit;
};

void bench_row(const struct row *row);

bool bench_counts_instructions(void);
/* @size times the factor given with --scale. */
int bench_scaled(int size);
/* A running total of the machine's work. Only differences mean anything. */
double bench_work(void);
/* The least work that any of @runs calls of @fn took. */
double bench_least(void (*fn)(void), int runs);

/* Loads the module afresh, or leaves it unloaded. */
void bench_use_module(bool loaded);
/* Spares the emulator the caches while a benchmark sets up. The module then counts nothing. */
void bench_setting_up(bool setting_up);

/* A peer runs "COMMAND -- cat", and counts as started once cat answers. */
struct peer {
	pid_t pid;
	int input;
};

struct peer peer_start(const char *command);
void peer_stop(struct peer peer);

/* A process of sleeping threads. */
struct crowd {
	pid_t pid;
	struct {
		int futex;
		atomic_bool complete;
	} *shared;
};

struct crowd crowd_start(int threads);
/* That many of them run once, and sleep again. */
void crowd_wake(struct crowd crowd, int threads);

#endif
