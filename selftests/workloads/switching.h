/* SPDX-License-Identifier: GPL-2.0-only */
/* Pairs of tasks that do nothing but switch, and what one such switch costs. */
#ifndef SELFTESTS_SWITCHING_H
#define SELFTESTS_SWITCHING_H

#include "lib/bench.h"

enum pair_kind {
	PAIR_THREADS,
	PAIR_PROCESSES,
	PAIR_CGROUPS,		/* processes in PAIR_CGROUP_A and _B */
	PAIR_DEEP_CGROUPS,	/* the same, PAIR_DEPTH levels further down */
	PAIR_IDLE,		/* one task, and the idle task */
	PAIR_KINDS
};

#define PAIR_CGROUP_A	"membw-bench-a"
#define PAIR_CGROUP_B	"membw-bench-b"
#define PAIR_DEPTH	10

/* All but the work are known only on the emulator. */
enum switch_cost {
	COST_WORK,
	COST_RDPMCS,
	COST_MSR_READS,
	COST_MSR_WRITES,
	COST_LOCKED,
	COST_LINES,		/* distinct cache lines, in a switch there and back */
	COST_WRITTEN_LINES,
	SWITCH_COSTS
};

struct costs {
	double of[SWITCH_COSTS];
};

/* Starts a pair of each kind, asleep until it is measured. Some peers see only older tasks. */
void pairs_start(void);
void pairs_stop(void);

struct costs pair_measure(enum pair_kind kind);
/* The lines that both of two CPUs write, while threads of one process switch on each. */
double pairs_contended_lines(void);

#endif
