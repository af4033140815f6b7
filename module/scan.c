// SPDX-License-Identifier: GPL-2.0-only
/* Making the records that no probe made: at load, and after memory was short. */
#include <linux/atomic.h>

#include "pool.h"
#include "scan.h"
#include "task.h"

static atomic_t requested;

/* Works in any context. The scan comes with the next period. */
void membw_scan_request(void)
{
	atomic_set(&requested, 1);
}

/* Returns whether a scan was asked for, and so some record was missing. */
bool membw_scan_if_requested(void)
{
	unsigned long missing;

	if (!atomic_xchg(&requested, 0))
		return false;

	/* A scan cannot sleep, so the first finds out how much to set aside. */
	missing = membw_task_scan();
	if (missing) {
		membw_pools_fill(missing);
		if (membw_task_scan())
			membw_scan_request();
	}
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
