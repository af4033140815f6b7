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

/* Each end comes before its beginning, so that no record can miss its end. */
#define FOR_EACH_PROBE(apply) \
	apply(sched_process_free, membw_task_free_probe) \
	apply(sched_process_exit, membw_task_exit_probe) \
	apply(cgroup_rmdir, membw_group_rmdir_probe) \
	apply(cgroup_attach_task, membw_move_probe) \
	apply(cgroup_mkdir, membw_group_mkdir_probe) \
	apply(task_newtask, membw_task_new_probe) \
	apply(sched_switch, membw_switch_probe)

#define TABLE_ROW(tracepoint, probe)	{ #tracepoint, probe },
#define CHECK_TYPE(tracepoint, probe)	check_trace_callback_type_##tracepoint(probe);

static const struct {
	const char *name;
	void *function;
} probes[] = { FOR_EACH_PROBE(TABLE_ROW) };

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

	/* Registration takes a void pointer, so have the compiler check the types. */
	FOR_EACH_PROBE(CHECK_TYPE)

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
