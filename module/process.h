/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MEMBW_PROCESS_H
#define MEMBW_PROCESS_H

#include <linux/types.h>

#include "records.h"

/* Under membw_table_lock. */
void membw_process_init(struct membw_process *process, struct task_struct *leader, u64 id);
void membw_process_end(struct membw_process *process, struct task_struct *task);

/* For the ledger. */
void membw_process_touch(struct membw_process *process, u64 now);
void membw_process_close_thread(struct membw_process *process);
void membw_process_bequeath(u64 now);
int membw_process_for_each(u64 since, void *data,
			   int (*visit)(const struct membw_process *process, void *data));

void membw_process_put(struct membw_process *process);
void membw_process_exit(void);

#endif
