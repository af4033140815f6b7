// SPDX-License-Identifier: GPL-2.0-only
/* Making the records that no probe made: at load, and after memory was short. */
#include <linux/atomic.h>
#include <linux/idr.h>
#include <linux/pid_namespace.h>

#include "pool.h"
#include "scan.h"
#include "task.h"

static atomic_t requested;

/* Works in any context. The scan comes with the next period. */
void membw_scan_request(void)
{
	atomic_set(&requested, 1);
}

/*
 * Goes by pid, as a place in the task list does not survive a sleep. Returns
 * false as soon as memory is short.
 */
static bool scan(void)
{
	struct task_struct *task;
	struct pid *pid;
	int number = 1;
	bool mended;

	do {
		if (!membw_pools_fill())
			return false;

		/* The free probe of a task seen here waits for this read-side section. */
		rcu_read_lock();
		pid = idr_get_next(&init_pid_ns.idr, &number);
		task = pid_task(pid, PIDTYPE_PID);
		mended = !task || membw_task_mend(task);
		rcu_read_unlock();

		number++;
		cond_resched();
	} while (pid && mended);
	return mended;
}

/* Returns whether a scan was asked for, and so some record was missing. */
bool membw_scan_if_requested(void)
{
	if (!atomic_xchg(&requested, 0))
		return false;
	if (!scan())
		membw_scan_request();
	return true;
}

/* The probes are attached, so nothing that the scan misses goes unseen. */
void __init membw_scan_init(void)
{
	membw_scan_request();
	membw_scan_if_requested();
	/* A probe that ran ahead of that scan asks for another, which is no shortage. */
	membw_scan_if_requested();
}
