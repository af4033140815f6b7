// SPDX-License-Identifier: GPL-2.0-only
/*
 * When a record cannot be had, the bytes still reach a cgroup and the totals.
 *
 * machine: --kernel {6.1,6.12}
 * prepare: selftests/fixtures/kprobes/build KERNEL
 */
#include <stdlib.h>

#include "lib/truth.h"
#include "workloads/kernels.h"

static void work_when_resumed(void)
{
	for (;;) {
		hold();
		make_traffic("sparse", 32);
	}
}

static pid_t start_in(const char *path)
{
	pid_t pid = spawn_and_hold(work_when_resumed);

	cgroup_move(path, pid);
	resume(pid);
	return pid;
}

int main(void)
{
	struct traffic tasks, truth, before;
	pid_t first, second;

	cgroup_make("/job");
	cgroup_make("/parent");
	settle();
	tap_check(!state_has("records-short"), "at first no record is missing");
	if (shell("insmod build/kprobes/$MEMBW_KERNEL/starve.ko"))
		bail_out("cannot starve the module");
	tasks = tasks_traffic();
	truth = true_traffic(XEON_TASKS, 0);

	first = start_in("/job");
	cgroup_make("/parent/new");
	second = start_in("/parent/new");
	settle();
	tap_check(state_has("records-short"), "the state says that records are short");
	tap_equal(process_traffic(first).read, -ENODATA, "a task without one shows no count");
	check_traffic(cgroup_traffic("/job"), true_traffic(XEON_CGROUP, cgroup_id("/job")),
		      "its cgroup");
	check_traffic(cgroup_traffic("/parent"), true_traffic(XEON_CGROUP, cgroup_id("/parent")),
		      "the parent of a cgroup without a record");
	check_traffic(traffic_since(tasks, tasks_traffic()),
		      traffic_since(truth, true_traffic(XEON_TASKS, 0)), "the totals");

	if (shell("rmmod starve"))
		bail_out("cannot stop starving the module");
	tap_check(eventually(!state_has("records-short"), 10000),
		  "with memory, the state recovers");
	settle();
	before = true_traffic(XEON_PROCESS, second);
	resume(second);
	settle();
	truth = traffic_since(before, true_traffic(XEON_PROCESS, second));
	check_traffic(process_traffic(second), truth, "the task, from then on");
	check_traffic(cgroup_traffic("/parent/new"), truth, "the cgroup, from then on");
	reap(first);
	reap(second);
	return tap_done();
}
