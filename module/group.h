/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MEMBW_GROUP_H
#define MEMBW_GROUP_H

#include <linux/types.h>

#include "records.h"

struct cgroup;

/*
 * Billing costs a step for each ancestor, and any user with a delegated cgroup
 * can nest more. Deeper cgroups count in their ancestor at this depth.
 */
#define MEMBW_GROUP_DEPTH_MAX	128

/* The root cgroup's record, which is also the total of all tasks. */
extern struct membw_group *membw_root_group;

struct membw_group *membw_group_find(const struct cgroup *cgroup);
void membw_group_prepare(struct task_struct *task);
struct membw_group *membw_group_get(struct task_struct *task, bool *misplaced);
void membw_group_put(struct membw_group *group);

void membw_group_charge_strays(struct task_struct *task, const u64 *counted);
void membw_group_drain_strays(void (*take)(struct membw_account *account));

unsigned long membw_group_count(void);
unsigned long membw_group_generation(void);

void membw_group_mkdir_probe(void *data, struct cgroup *cgroup, const char *path);
void membw_group_rmdir_probe(void *data, struct cgroup *cgroup, const char *path);

int membw_group_init(void);
void membw_group_exit(void);

#endif
