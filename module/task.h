/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MEMBW_TASK_H
#define MEMBW_TASK_H

#include <linux/types.h>

#include "records.h"

void membw_task_new_probe(void *data, struct task_struct *task, u64 clone_flags);
void membw_task_exit_probe(void *data, struct task_struct *task, bool group_dead);
void membw_task_free_probe(void *data, struct task_struct *task);
bool membw_task_mend(struct task_struct *task);

void membw_task_identify(struct membw_identity *identity, struct task_struct *task);
void membw_task_keep_names(bool keep);

#endif
