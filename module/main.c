// SPDX-License-Identifier: GPL-2.0-only
/*
 * membw: memory bandwidth by task, cgroup, socket and channel.
 *
 *   switch.c -> raw counts in records.h --+
 *                                         +-> period.c -> proc*.c, sysfs.c, device.c
 *   imc/ -> channel totals ---------------+   (ledger.c, billing.c, attribution.c)
 *
 * This file only orders loading and unloading.
 */
#include <linux/module.h>

#include "billing.h"
#include "control.h"
#include "device.h"
#include "group.h"
#include "imc/imc.h"
#include "ledger.h"
#include "period.h"
#include "pool.h"
#include "probes.h"
#include "proc.h"
#include "scan.h"
#include "switch.h"
#include "sysfs.h"
#include "worker.h"

static bool proc_hook = true;
module_param(proc_hook, bool, 0444);
MODULE_PARM_DESC(proc_hook, "0 loads without /proc/<pid>/membw, for hosts that livepatch procfs");

/* The probes are gone. */
static void stop_recording(void)
{
	membw_ledger_exit();
	membw_worker_exit();
	membw_group_exit();
}

static int __init start_recording(void)
{
	int err;

	membw_switch_init();
	membw_billing_init();
	err = membw_group_init();
	if (err)
		return err;
	err = membw_probes_init();
	if (err) {
		stop_recording();
		return err;
	}
	membw_scan_init();
	return 0;
}

/* The other interfaces work without the hook, so its failure is no reason to refuse. */
static void __init hook_proc(void)
{
	int err = proc_hook ? membw_proc_hook_init() : 0;

	if (!err)
		return;
	pr_warn("no /proc/<pid>/membw: ftrace refuses the hook with error %d\n", err);
	mutex_lock(&membw_lock);
	membw_period_set_state(MEMBW_STATE_NO_PROC_HOOK, true);
	membw_control_end_period();
	mutex_unlock(&membw_lock);
}

static int __init membw_init(void)
{
	int err;

	err = membw_xeon_identify() ?: membw_imc_init();
	if (err)
		return err;
	err = membw_plan_prove_events() ?: membw_table_init();
	if (err)
		goto exit_imc;
	err = membw_pools_init();
	if (err)
		goto exit_table;
	err = start_recording();
	if (err)
		goto exit_pools;
	err = membw_control_init();
	if (err)
		goto exit_recording;
	err = membw_worker_start();
	if (err)
		goto exit_control;
	err = membw_sysfs_init();
	if (err)
		goto stop_worker;
	err = membw_proc_init();
	if (err)
		goto exit_sysfs;
	err = membw_device_init();
	if (err)
		goto exit_proc;

	hook_proc();
	pr_info("counting on %s\n", membw_xeon->name);
	return 0;

exit_proc:
	membw_proc_exit();
exit_sysfs:
	membw_sysfs_exit();
stop_worker:
	membw_worker_stop();
exit_control:
	membw_control_exit();
exit_recording:
	membw_probes_exit();
	stop_recording();
exit_pools:
	membw_pools_exit();
exit_table:
	membw_table_exit();
exit_imc:
	membw_imc_exit();
	return err;
}

static void __exit membw_exit(void)
{
	membw_proc_hook_exit();
	membw_device_exit();
	membw_proc_exit();
	membw_sysfs_exit();
	membw_worker_stop();
	membw_control_exit();
	membw_probes_exit();
	stop_recording();
	membw_pools_exit();
	membw_table_exit();
	membw_imc_exit();
}

module_init(membw_init);
module_exit(membw_exit);

MODULE_DESCRIPTION("Memory bandwidth by task, cgroup, socket and channel");
MODULE_VERSION(MEMBW_VERSION);
MODULE_LICENSE("GPL");
