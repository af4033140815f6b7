/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MEMBW_GROUP_H
#define MEMBW_GROUP_H

#include <linux/types.h>

#include "records.h"

struct cgroup;

/* The root cgroup's record, which is also the total of all tasks. */
extern struct membw_group *membw_root_group;

struct membw_group *membw_group_find(const struct cgroup *cgroup);
struct membw_group *membw_group_get(struct task_struct *task, bool *misplaced);
void membw_group_put(struct membw_group *group);

void membw_group_charge_strays(struct task_struct *task, const u64 *counted);
void membw_group_drain_strays(void (*take)(struct membw_account *account));

unsigned long membw_group_count(void);
unsigned long membw_group_generation(void);

void membw_group_mkdir_probe(void *data, struct cgroup *cgroup, const char *path);
void membw_group_rmdir_probe(void *data, struct cgroup *cgroup, const char *path);
void membw_group_release_probe(void *data, struct cgroup *cgroup, const char *path);
unsigned long membw_group_scan(void);

int membw_group_init(void);
void membw_group_exit(void);

#endif
