// SPDX-License-Identifier: GPL-2.0-only
/* The records of processes, and the passing of their bytes to their parents. */
#include <linux/pid.h>
#include <linux/sched/signal.h>

#include "exits.h"
#include "period.h"
#include "pool.h"
#include "process.h"

/* Those with a thread that is not closed, in order of their last change. */
static LIST_HEAD(processes);

/*
 * Ended processes, in the order of their ends, so that one pass takes bytes up
 * a chain of any length. A child that ends while its parent is exiting comes
 * after that heir, and needs a second. Each stays until nothing can add to it,
 * as its last slice and its write-backs come later.
 */
static LIST_HEAD(newly_ended);	/* guarded by membw_table_lock */
static LIST_HEAD(estates);

void membw_process_init(struct membw_process *process, struct task_struct *leader, u64 id)
{
	refcount_set(&process->refs, 1);
	atomic_set(&process->open_threads, 1);
	process->id = id;
	process->pid = get_pid(task_tgid(leader));
	INIT_LIST_HEAD(&process->link);
	INIT_LIST_HEAD(&process->moved);
}

/* @task, its last thread, is exiting. */
void membw_process_end(struct membw_process *process, struct task_struct *task)
{
	const struct membw_thread *parent;

	lockdep_assert_held(&membw_table_lock);
	WRITE_ONCE(process->ended, true);

	rcu_read_lock();
	parent = membw_thread_find(rcu_dereference(task->real_parent));
	rcu_read_unlock();
	if (!parent)
		return;

	refcount_inc(&parent->process->refs);
	process->heir = parent->process;
	refcount_inc(&process->refs);
	list_add_tail(&process->estate, &newly_ended);
}

/* Not for probes. */
void membw_process_put(struct membw_process *process)
{
	while (process && refcount_dec_and_test(&process->refs)) {
		struct membw_process *heir = process->heir;

		put_pid(process->pid);
		membw_pool_free(MEMBW_POOL_PROCESS, process);
		process = heir;
	}
}

void membw_process_touch(struct membw_process *process, u64 now)
{
	if (process->changed_ns == now || !atomic_read(&process->open_threads))
		return;
	process->changed_ns = now;
	list_move_tail(&process->link, &processes);
}

void membw_process_close_thread(struct membw_process *process)
{
	if (!atomic_dec_and_test(&process->open_threads))
		return;
	list_del_init(&process->link);
	membw_exits_add_process(process);
}

static void pass_to_heir(struct membw_process *process, u64 now)
{
	enum membw_count count;

	for (count = 0; count < MEMBW_TASK_COUNTS; count++) {
		u64 total = process->bytes[count] + process->children_bytes[count];

		if (total == process->bequeathed[count])
			continue;
		process->heir->children_bytes[count] += total - process->bequeathed[count];
		process->bequeathed[count] = total;
		membw_process_touch(process->heir, now);
	}
}

/*
 * Nobody can see a closed heir's bytes any more, so go straight to its own. A
 * zombie would otherwise keep the records of all its ended ancestors.
 */
static void skip_closed_heir(struct membw_process *process)
{
	struct membw_process *heir = process->heir;

	if (atomic_read(&heir->open_threads) || !heir->heir)
		return;
	refcount_inc(&heir->heir->refs);
	process->heir = heir->heir;
	membw_process_put(heir);
}

void membw_process_bequeath(u64 now)
{
	struct membw_process *process, *next;

	raw_spin_lock_irq(&membw_table_lock);
	list_splice_tail_init(&newly_ended, &estates);
	raw_spin_unlock_irq(&membw_table_lock);

	list_for_each_entry_safe(process, next, &estates, estate) {
		pass_to_heir(process, now);
		skip_closed_heir(process);
		if (refcount_read(&process->refs) == 1) {
			list_del(&process->estate);
			membw_process_put(process);
		}
		cond_resched();
	}
}

/* Calls @visit for each process that changed after @since, until it returns an error. */
int membw_process_for_each(u64 since, void *data,
			   int (*visit)(const struct membw_process *process, void *data))
{
	const struct membw_process *process;
	int err;

	lockdep_assert_held(&membw_lock);
	list_for_each_entry_reverse(process, &processes, link) {
		if (process->changed_ns <= since)
			break;
		err = visit(process, data);
		if (err)
			return err;
		cond_resched();
	}
	return 0;
}

/* No probe is left. */
void membw_process_exit(void)
{
	struct membw_process *process, *next;

	list_splice_tail_init(&newly_ended, &estates);
	list_for_each_entry_safe(process, next, &estates, estate) {
		membw_process_put(process);
		cond_resched();
	}
}
