/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MEMBW_ROW_H
#define MEMBW_ROW_H

#include <linux/types.h>

#include "records.h"

/* The namespaces that rows are made for. */
struct membw_viewer {
	struct pid_namespace *pid_ns;
	struct user_namespace *user_ns;
	struct cgroup_namespace *cgroup_ns;
};

/* Both need membw_lock, and return false for a task that @viewer is not shown. */
bool membw_row_of_thread(struct membw_task *row, const struct membw_thread *thread,
			 const struct membw_viewer *viewer);
bool membw_row_of_process(struct membw_task *row, const struct membw_process *process,
			  const struct membw_viewer *viewer);

#endif
