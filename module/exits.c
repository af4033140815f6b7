// SPDX-License-Identifier: GPL-2.0-only
/* The queues of exit records. A full one drops the newest, and counts it. */
#include <linux/mm.h>
#include <linux/slab.h>

#include "exits.h"
#include "period.h"

static LIST_HEAD(queues);

static void push(struct membw_exit_queue *queue, const struct membw_task *row)
{
	if (queue->count == queue->capacity) {
		queue->lost++;
		return;
	}
	queue->rows[queue->count] = *row;
	queue->rows[queue->count++].flags |= MEMBW_TASK_EXITED;
}

void membw_exits_add_thread(const struct membw_thread *thread)
{
	struct membw_exit_queue *queue;

	lockdep_assert_held(&membw_lock);
	list_for_each_entry(queue, &queues, link) {
		struct membw_task row;

		if (thread->account.flags_seen & MEMBW_THREAD_NAMELESS)
			queue->lost++;
		else if (membw_row_of_thread(&row, thread, queue->viewer))
			push(queue, &row);
	}
}

void membw_exits_add_process(const struct membw_process *process)
{
	struct membw_exit_queue *queue;

	lockdep_assert_held(&membw_lock);
	list_for_each_entry(queue, &queues, link) {
		struct membw_task row;

		if (membw_row_of_process(&row, process, queue->viewer))
			push(queue, &row);
	}
}

int membw_exits_watch(struct membw_exit_queue *queue, const struct membw_viewer *viewer,
		      u32 capacity)
{
	if (queue->rows)
		return -EBUSY;
	queue->rows = kvmalloc_array(capacity, sizeof(*queue->rows),
				     GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!queue->rows)
		return -ENOMEM;
	queue->viewer = viewer;
	queue->capacity = capacity;

	mutex_lock(&membw_lock);
	list_add(&queue->link, &queues);
	mutex_unlock(&membw_lock);
	return 0;
}

/* Forgets the @count oldest records and @lost losses, which the reader now has. */
void membw_exits_consume(struct membw_exit_queue *queue, u32 count, u64 lost)
{
	if (!count && !lost)
		return;
	mutex_lock(&membw_lock);
	queue->count -= count;
	queue->lost -= lost;
	memmove(queue->rows, queue->rows + count, array_size(queue->count, sizeof(*queue->rows)));
	mutex_unlock(&membw_lock);
}

void membw_exits_unwatch(struct membw_exit_queue *queue)
{
	if (!queue->rows)
		return;
	mutex_lock(&membw_lock);
	list_del(&queue->link);
	mutex_unlock(&membw_lock);
	kvfree(queue->rows);
}
