// SPDX-License-Identifier: GPL-2.0-only
/* Tells the model where this kernel keeps its tasks, and does not stay loaded. */
#include <linux/cgroup.h>
#include <linux/module.h>
#include <linux/sched.h>

#include "../call.h"

#ifdef HAVE_PCPU_HOT
#define CURRENT_TASK	pcpu_hot.current_task
#else
#define CURRENT_TASK	current_task
#endif

static int __init xeon_probe_init(void)
{
	const struct xeon_layout layout = {
		.task_pid = offsetof(struct task_struct, pid),
		.task_start_time = offsetof(struct task_struct, start_time),
		.task_group_leader = offsetof(struct task_struct, group_leader),
		.task_real_parent = offsetof(struct task_struct, real_parent),
		.task_cgroups = offsetof(struct task_struct, cgroups),
		.css_set_cgroup = offsetof(struct css_set, dfl_cgrp),
		.cgroup_parent = offsetof(struct cgroup, self.parent),
		.cgroup_node = offsetof(struct cgroup, kn),
		.node_id = offsetof(struct kernfs_node, id),
	};
	int cpu;

	/* The model takes self.parent for the parent cgroup. */
	BUILD_BUG_ON(offsetof(struct cgroup, self));
	if (xeon_call(XEON_CALL_LAYOUT, (unsigned long)&layout, 0, 0) != 1)
		return -ENODEV;
	for_each_possible_cpu(cpu)
		xeon_call(XEON_CALL_WATCH, cpu, (unsigned long)per_cpu_ptr(&CURRENT_TASK, cpu), 0);
	return -ECANCELED;
}
module_init(xeon_probe_init);

MODULE_DESCRIPTION("Describes the kernel to the emulated Xeon");
MODULE_LICENSE("GPL");
