/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MEMBW_EXITS_H
#define MEMBW_EXITS_H

#include <linux/list.h>

#include "row.h"

/**
 * struct membw_exit_queue - one descriptor's exit records
 * @link: in the list of all queues
 * @viewer: whose they are
 * @rows: oldest first; NULL until the descriptor asks for exits
 * @capacity: of @rows
 * @count: rows in use. Those below it stay as they are until they are consumed
 * @lost: records that did not fit
 *
 * Guarded by membw_lock.
 */
struct membw_exit_queue {
	struct list_head link;
	const struct membw_viewer *viewer;
	struct membw_task *rows;
	u32 capacity;
	u32 count;
	u64 lost;
};

/* For the ledger. */
void membw_exits_add_thread(const struct membw_thread *thread);
void membw_exits_add_process(const struct membw_process *process);

/* These take membw_lock. */
int membw_exits_watch(struct membw_exit_queue *queue, const struct membw_viewer *viewer,
		      u32 capacity);
void membw_exits_consume(struct membw_exit_queue *queue, u32 count, u64 lost);
void membw_exits_unwatch(struct membw_exit_queue *queue);

#endif
