// SPDX-License-Identifier: GPL-2.0-only
/* One tenant uses up the moves that a period can note. Another's still takes effect at its end. */
#include "lib/bench.h"
#include "workloads/kernels.h"

#define MOVES_A_PERIOD	131072
/* As many as the probe notes itself, so that none is merged with the next. */
#define THREADS		64

static void read_when_resumed(void)
{
	struct workload load;

	workload_init(&load, "read", 1, LOCAL_NODE);
	for (;;) {
		hold();
		workload_run(&load, 16 * MIB);
	}
}

int main(void)
{
	pid_t victim = spawn_and_hold(read_when_resumed);
	struct crowd crowd = crowd_start(THREADS);

	cgroup_make("/flood");
	cgroup_make("/victim");
	bench_setting_up(true);
	freeze_period();
	for (int i = 0; i < MOVES_A_PERIOD / THREADS + 10; i++)
		cgroup_move("/flood", crowd.pid);
	cgroup_move("/victim", victim);
	end_period();
	bench_setting_up(false);
	tap_check(state_has("records-short"), "the state says that the limit was reached");

	resume(victim);
	thaw_period();
	settle();
	tap_near((double)cgroup_traffic("/victim").read,
		 (double)true_traffic(XEON_CGROUP, cgroup_id("/victim")).read, 2,
		 "the other tenant's reads from then on");
	tap_check(eventually(!state_has("records-short"), 5000), "the state recovers");
	reap(victim);
	reap(crowd.pid);
	return tap_done();
}
