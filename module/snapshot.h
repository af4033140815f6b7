/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MEMBW_SNAPSHOT_H
#define MEMBW_SNAPSHOT_H

#include <linux/mutex.h>

#include "exits.h"

/* The timestamps of the periods in which a descriptor last got each kind of row. */
struct membw_cursor {
	u64 machine_ns;
	u64 cgroups_ns;
	u64 processes_ns;
	u64 threads_ns;
	unsigned long cgroup_generation;
};

/**
 * struct membw_reader - an open /dev/membw
 * @lock: taken before membw_lock
 * @viewer: its opener's namespaces; holds references
 * @cursor: what it has seen
 * @exits: its exit records
 */
struct membw_reader {
	struct mutex lock;	/* one call at a time */
	struct membw_viewer viewer;
	struct membw_cursor cursor;
	struct membw_exit_queue exits;
};

int membw_snapshot_take(struct membw_reader *reader, struct membw_snapshot __user *argument);

#endif
