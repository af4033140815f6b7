// SPDX-License-Identifier: GPL-2.0-only
/*
 * One tenant uses up the moves that a period can note. More take no memory,
 * and another tenant's still takes effect when the period ends.
 */
#include "lib/bench.h"
#include "workloads/kernels.h"

#define MOVES_A_PERIOD	131072
/* As many as the probe notes itself, so that none is merged with the next. */
#define THREADS		64
#define EXTRA_MOVES	200

static void read_when_resumed(void)
{
	struct workload load;

	workload_init(&load, "read", 1, LOCAL_NODE);
	for (;;) {
		hold();
		workload_run(&load, 16 * MIB);
	}
}

static long long records(void)
{
	return must(file_number("/sys/kernel/slab/membw_thread/objects"));
}

/* A write of the period wakes the worker, as the move of a running thread does. */
static void flood_past_the_limit(pid_t pid)
{
	long long before = records();

	for (int i = 0; i < EXTRA_MOVES; i++) {
		cgroup_move("/flood", pid);
		must(knob_write("period_ms", "10000"));
		sleep_ms(2);
	}
	tap_check(records() - before < EXTRA_MOVES * THREADS / 4,
		  "past the limit, %d moves take %lld records", EXTRA_MOVES * THREADS,
		  records() - before);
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
	flood_past_the_limit(crowd.pid);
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
