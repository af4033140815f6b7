/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MEMBW_GROUP_WALK_H
#define MEMBW_GROUP_WALK_H

#include <linux/types.h>

struct cgroup_namespace;

/**
 * struct membw_group_view - one cgroup, as a walk shows it
 * @id: the cgroup's
 * @parent_id: 0 for the top of the walk
 * @bytes: by &enum membw_count; NULL if it is too deep, or memory too short
 * @changed_ns: the last period in which @bytes grew
 * @path: from the top of the walk
 * @path_length: without the NUL
 * @shared_length: how much of it is its parent's, and so was in the path of the view before
 */
struct membw_group_view {
	u64 id;
	u64 parent_id;
	const u64 *bytes;
	u64 changed_ns;
	const char *path;
	size_t path_length;
	size_t shared_length;
};

int membw_group_walk(const struct cgroup_namespace *namespace,
		     int (*visit)(const struct membw_group_view *view, void *data), void *data);
bool membw_group_v1_only(void);

#endif
