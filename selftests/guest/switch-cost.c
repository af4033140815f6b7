// SPDX-License-Identifier: GPL-2.0-only
/*
 * What the hook must never do at a context switch. The emulator's counts repeat exactly.
 *
 * machine: --kernel {6.1,6.12}
 */
#include "workloads/switching.h"

int main(void)
{
	struct costs bare, own;

	pairs_start();
	bench_use_module(false);
	bare = pair_measure(PAIR_DEEP_CGROUPS);
	bench_use_module(true);
	own = pair_measure(PAIR_DEEP_CGROUPS);
	pairs_stop();

	for (int cost = 0; cost < SWITCH_COSTS; cost++)
		own.of[cost] -= bare.of[cost];
	tap_at_most(own.of[COST_WORK], 100, "instructions added to a switch");
	tap_near(own.of[COST_RDPMCS], 3, 0, "RDPMC");
	tap_at_most(own.of[COST_MSR_READS], 0, "MSR reads");
	tap_at_most(own.of[COST_MSR_WRITES], 0, "MSR writes");
	tap_at_most(own.of[COST_LOCKED], 0, "locked instructions");
	return tap_done();
}
