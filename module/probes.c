// SPDX-License-Identifier: GPL-2.0-only
/* Attaching to tracepoints. None of them is exported, so they are found by name. */
#include <linux/cgroup.h>
#include <linux/tracepoint.h>
#include <trace/events/cgroup.h>
#include <trace/events/sched.h>
#include <trace/events/task.h>

#include "group.h"
#include "move.h"
#include "probes.h"
#include "switch.h"
#include "task.h"

/* Registration takes a void pointer, so have the compiler check the probe's type. */
#define PROBE(tracepoint, probe) { \
	.name = #tracepoint, \
	.function = __builtin_choose_expr(0, check_trace_callback_type_##tracepoint(probe), \
					  probe), \
}

/* Each end comes before its beginning, so that no record can miss its end. */
static const struct {
	const char *name;
	void *function;
} probes[] = {
	PROBE(sched_process_free, membw_task_free_probe),
	PROBE(sched_process_exit, membw_task_exit_probe),
	PROBE(cgroup_rmdir, membw_group_rmdir_probe),
	PROBE(cgroup_attach_task, membw_move_probe),
	PROBE(cgroup_mkdir, membw_group_mkdir_probe),
	PROBE(task_newtask, membw_task_new_probe),
	PROBE(sched_switch, membw_switch_probe),
};

static struct tracepoint *tracepoints[ARRAY_SIZE(probes)] __ro_after_init;

static void __init match(struct tracepoint *tracepoint, void *unused)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(probes); i++)
		if (!strcmp(tracepoint->name, probes[i].name))
			tracepoints[i] = tracepoint;
}

static void detach(unsigned int count)
{
	while (count--)
		tracepoint_probe_unregister(tracepoints[count], probes[count].function, NULL);
	tracepoint_synchronize_unregister();
}

int __init membw_probes_init(void)
{
	unsigned int i;
	int err;

	for_each_kernel_tracepoint(match, NULL);
	for (i = 0; i < ARRAY_SIZE(probes); i++) {
		err = -ENOENT;
		if (tracepoints[i])
			err = tracepoint_probe_register(tracepoints[i], probes[i].function, NULL);
		if (err) {
			pr_err("cannot attach to tracepoint %s: error %d\n", probes[i].name, err);
			detach(i);
			return err;
		}
	}
	return 0;
}

void membw_probes_exit(void)
{
	detach(ARRAY_SIZE(probes));
}
