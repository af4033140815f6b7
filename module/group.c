// SPDX-License-Identifier: GPL-2.0-only
/*
 * The records of cgroups. None holds a reference to its cgroup. Bytes are
 * added to every ancestor as they are billed, so rmdir has nothing to fold.
 */
#include <linux/cgroup.h>

#include "group.h"
#include "pool.h"
#include "scan.h"

/*
 * Billing costs a step for each ancestor, and any user with a delegated cgroup
 * can nest more. Deeper cgroups count in their ancestor at this depth.
 */
#define DEPTH_MAX	128

struct membw_group *membw_root_group __ro_after_init;

static LLIST_HEAD(groups_with_strays);

/* Guarded by membw_table_lock. Children come before their parents. */
static LIST_HEAD(listed_groups);
static unsigned long listed_count;

static atomic_long_t generation;

/* Under RCU, or with IRQs off. */
struct membw_group *membw_group_find(const struct cgroup *cgroup)
{
	struct membw_node *node = membw_table_find(cgroup);

	return node ? container_of(node, struct membw_group, node) : NULL;
}

/* rmdir takes a cgroup offline before its tracepoint. */
static bool needs_record(const struct cgroup *cgroup)
{
	return cgroup->level <= DEPTH_MAX && READ_ONCE(cgroup->self.flags) & CSS_ONLINE;
}

/* The record of the task's cgroup, or else of the nearest ancestor that has one. */
static struct membw_group *nearest_group(struct task_struct *task, bool *misplaced)
{
	struct membw_group *group;
	struct cgroup *cgroup;

	*misplaced = false;
	rcu_read_lock();
	for (cgroup = task_dfl_cgroup(task); !(group = membw_group_find(cgroup));
	     cgroup = cgroup_parent(cgroup))
		*misplaced |= needs_record(cgroup);
	rcu_read_unlock();
	return group;
}

/* With IRQs off: the table's reference then keeps the record alive until ours is taken. */
struct membw_group *membw_group_get(struct task_struct *task, bool *misplaced)
{
	struct membw_group *group = nearest_group(task, misplaced);

	lockdep_assert_irqs_disabled();
	refcount_inc(&group->refs);
	return group;
}

/* Not for probes. */
void membw_group_put(struct membw_group *group)
{
	while (group && refcount_dec_and_test(&group->refs)) {
		struct membw_group *parent = group->parent;

		membw_pool_free(MEMBW_POOL_GROUP, group);
		group = parent;
	}
}

/* The switch hook's way out when memory is short, and its only locked instructions. */
void membw_group_charge_strays(struct task_struct *task, const u64 *counted)
{
	struct membw_group *group;
	enum membw_slot slot;
	bool misplaced;

	group = nearest_group(task, &misplaced);
	for (slot = 0; slot < MEMBW_SLOTS; slot++)
		atomic64_add(counted[slot], &group->stray_raw[slot]);
	if (!atomic_xchg(&group->stray_queued, 1)) {
		refcount_inc(&group->refs);
		llist_add(&group->stray_node, &groups_with_strays);
	}
}

/* Hands @take each account that strays have added to. */
void membw_group_drain_strays(void (*take)(struct membw_account *account))
{
	struct llist_node *first = llist_del_all(&groups_with_strays);
	struct membw_group *group, *next;
	enum membw_slot slot;

	llist_for_each_entry_safe(group, next, first, stray_node) {
		/* Fully ordered: counts that the reads below miss queue the group anew. */
		atomic_xchg(&group->stray_queued, 0);
		for (slot = 0; slot < MEMBW_SLOTS; slot++)
			local64_set(&group->strays.raw[slot],
				    atomic64_read(&group->stray_raw[slot]));

		/* An active account keeps one reference, until the ledger closes it. */
		if (group->strays.active)
			refcount_dec(&group->refs);
		take(&group->strays);
	}
}

/* Returns false if a record is needed and could not be made. */
static bool add_group(struct cgroup *cgroup)
{
	struct cgroup *above = cgroup_parent(cgroup);
	struct membw_group *group, *parent;
	unsigned long flags;
	bool done;

	group = membw_pool_take(MEMBW_POOL_GROUP);

	raw_spin_lock_irqsave(&membw_table_lock, flags);
	parent = above ? membw_group_find(above) : NULL;
	/* A cgroup seen alive under the lock has its rmdir or release still to come. */
	done = membw_group_find(cgroup) || (above && !needs_record(cgroup));
	if (!done && group && (parent || !above)) {
		if (parent)
			refcount_inc(&parent->refs);
		group->parent = parent;
		group->id = cgroup_id(cgroup);
		refcount_set(&group->refs, 1);
		group->strays.kind = MEMBW_ACCOUNT_STRAYS;
		group->strays.group = group;
		INIT_LIST_HEAD(&group->strays.link);

		membw_table_add(&group->node, cgroup);
		list_add(&group->listed, &listed_groups);
		WRITE_ONCE(listed_count, listed_count + 1);
		group = NULL;
		done = true;
	}
	raw_spin_unlock_irqrestore(&membw_table_lock, flags);

	membw_pool_put_back(MEMBW_POOL_GROUP, group);
	return done;
}

void membw_group_mkdir_probe(void *data, struct cgroup *cgroup, const char *path)
{
	if (cgroup->root != &cgrp_dfl_root)
		return;
	if (!add_group(cgroup))
		membw_scan_request();
	atomic_long_inc(&generation);
}

static void put_table_reference(struct rcu_head *rcu)
{
	membw_group_put(container_of(rcu, struct membw_group, rcu));
}

/* Comes for every cgroup, even one whose mkdir failed after a scan had seen it. */
void membw_group_release_probe(void *data, struct cgroup *cgroup, const char *path)
{
	struct membw_group *group;
	unsigned long flags;

	raw_spin_lock_irqsave(&membw_table_lock, flags);
	group = membw_group_find(cgroup);
	if (group) {
		membw_table_remove(&group->node);
		list_del(&group->listed);
		WRITE_ONCE(listed_count, listed_count - 1);
	}
	raw_spin_unlock_irqrestore(&membw_table_lock, flags);

	if (group)
		call_rcu(&group->rcu, put_table_reference);
}

/* Page cache can put off a cgroup's release for days, so the record goes now. */
void membw_group_rmdir_probe(void *data, struct cgroup *cgroup, const char *path)
{
	if (cgroup->root != &cgrp_dfl_root)
		return;
	membw_group_release_probe(data, cgroup, path);
	atomic_long_inc(&generation);
}

/* Makes a record for each cgroup that lacks one. Returns how many still do. */
unsigned long membw_group_scan(void)
{
	struct cgroup_subsys_state *css;
	unsigned long missing = 0;

	rcu_read_lock();
	css_for_each_descendant_pre(css, &cgrp_dfl_root.cgrp.self)
		if (needs_record(css->cgroup) && !membw_group_find(css->cgroup) &&
		    !add_group(css->cgroup))
			missing++;
	rcu_read_unlock();
	return missing;
}

unsigned long membw_group_count(void)
{
	return READ_ONCE(listed_count);
}

/* Changes whenever a cgroup is made or removed. */
unsigned long membw_group_generation(void)
{
	return atomic_long_read(&generation);
}

int __init membw_group_init(void)
{
	if (!add_group(&cgrp_dfl_root.cgrp))
		return -ENOMEM;
	membw_root_group = list_first_entry(&listed_groups, struct membw_group, listed);
	return 0;
}

/* No probe is left, and the ledger is closed. */
void membw_group_exit(void)
{
	struct membw_group *group, *next;

	list_for_each_entry_safe(group, next, &listed_groups, listed)
		membw_group_put(group);
	rcu_barrier();
}
