// SPDX-License-Identifier: GPL-2.0-only
/* Listing the cgroups of a namespace, with their paths and totals. */
#include <linux/cgroup.h>

#include "group.h"
#include "group_walk.h"
#include "period.h"

/* The path of the last cgroup visited, which holds its successor's parent. */
struct trail {
	char text[PATH_MAX];
	/* Of the path at each depth. A step adds at least two characters. */
	u16 lengths[PATH_MAX / 2];
	int depth;
};

/* Returns false for a path that no system call would take, and for all below it. */
static bool step_to(struct trail *trail, const struct cgroup *cgroup, int depth)
{
	/* A cgroup v2 cannot be renamed, so the name needs no protection. */
	const char *name = (__force const char *)cgroup->kn->name;
	ssize_t start, copied;

	if (depth > trail->depth + 1)
		return false;
	trail->depth = depth - 1;
	start = trail->lengths[depth - 1] + 1;
	trail->text[start - 1] = '/';
	copied = strscpy(trail->text + start, name, sizeof(trail->text) - start);
	if (copied < 0)
		return false;

	trail->lengths[depth] = start + copied;
	trail->depth = depth;
	return true;
}

static bool describe(struct membw_group_view *view, struct cgroup *cgroup,
		     const struct cgroup *top, struct trail *trail, u64 *bytes)
{
	const struct membw_group *group = membw_group_find(cgroup);

	*view = (struct membw_group_view){ .id = cgroup_id(cgroup), .path = "/", .path_length = 1 };
	if (cgroup != top) {
		if (!step_to(trail, cgroup, cgroup->level - top->level))
			return false;
		view->parent_id = cgroup_id(cgroup_parent(cgroup));
		view->path = trail->text;
		view->path_length = trail->lengths[trail->depth];
		view->shared_length = trail->lengths[trail->depth - 1];
	}
	if (group) {
		view->bytes = memcpy(bytes, group->bytes, sizeof(group->bytes));
		view->changed_ns = group->changed_ns;
		return true;
	}

	/* Pairs with the locks by which rmdir takes a cgroup offline before its record goes. */
	smp_rmb();
	if (!(READ_ONCE(cgroup->self.flags) & CSS_ONLINE))
		return false;
	/* No task has been in it. */
	if (cgroup->level <= MEMBW_GROUP_DEPTH_MAX &&
	    !(membw_machine.state & MEMBW_STATE_RECORDS_SHORT))
		view->bytes = memset(bytes, 0, sizeof(group->bytes));
	return true;
}

/*
 * Calls @visit, which may sleep, for each cgroup in @namespace, parents first,
 * until it returns an error. membw_lock keeps the totals still, and the trail ours.
 */
int membw_group_walk(const struct cgroup_namespace *namespace,
		     int (*visit)(const struct membw_group_view *view, void *data), void *data)
{
	struct cgroup *top = namespace->root_cset->dfl_cgrp;
	struct cgroup_subsys_state *css;
	struct membw_group_view view;
	u64 bytes[MEMBW_TASK_COUNTS];
	static struct trail trail;
	int err = 0;

	lockdep_assert_held(&membw_lock);
	trail.depth = 0;

	rcu_read_lock();
	css_for_each_descendant_pre(css, &top->self) {
		/* The reference keeps our place in the tree while RCU is dropped. */
		if (!(READ_ONCE(css->flags) & CSS_ONLINE) || !css_tryget(css))
			continue;
		if (describe(&view, css->cgroup, top, &trail, bytes)) {
			rcu_read_unlock();
			err = visit(&view, data);
			cond_resched();
			rcu_read_lock();
		}
		css_put(css);
		if (err)
			break;
	}
	rcu_read_unlock();
	return err;
}

/* The v2 root always exists, so look for controllers elsewhere and no groups here. */
bool membw_group_v1_only(void)
{
	bool v1 = false;
	int id;

	rcu_read_lock();
	for (id = 0; id < CGROUP_SUBSYS_COUNT; id++)
		v1 |= READ_ONCE(task_css(current, id)->cgroup)->root != &cgrp_dfl_root;
	rcu_read_unlock();
	return v1 && !READ_ONCE(cgrp_dfl_root.cgrp.nr_descendants);
}
