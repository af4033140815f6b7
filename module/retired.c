// SPDX-License-Identifier: GPL-2.0-only
/*
 * Freeing the threads that the ledger has closed. A look-up may still be
 * passing through one, or reading it and its process, so they wait for a grace
 * period. A period's worth wait together, which is cheaper than a callback each.
 */
#include <linux/pid.h>
#include <linux/workqueue.h>

#include "pool.h"
#include "process.h"
#include "retired.h"

/* Guarded by membw_lock. */
static LIST_HEAD(retired);
/* The work's own while @releasing is set. */
static LIST_HEAD(batch);
static bool releasing;

static void free_batch(struct work_struct *work)
{
	struct membw_thread *thread, *next;

	list_for_each_entry_safe(thread, next, &batch, account.link) {
		if (thread->exit) {
			put_pid(thread->exit->tid);
			membw_pool_free(MEMBW_POOL_EXIT, thread->exit);
		}
		membw_process_put(thread->process);
		membw_pool_free(MEMBW_POOL_THREAD, thread);
		cond_resched();
	}
	INIT_LIST_HEAD(&batch);
	/* Pairs with the acquire in membw_retired_release(). */
	smp_store_release(&releasing, false);
}

static struct rcu_work release_work = {
	.work = __WORK_INITIALIZER(release_work.work, free_batch),
};

/* @thread is in no list, and no new look-up can find it. */
void membw_retire(struct membw_thread *thread)
{
	list_add_tail(&thread->account.link, &retired);
}

/* While one batch waits, the next one grows. */
void membw_retired_release(void)
{
	/* Pairs with the release in free_batch(). */
	if (list_empty(&retired) || smp_load_acquire(&releasing))
		return;
	WRITE_ONCE(releasing, true);
	list_splice_init(&retired, &batch);
	queue_rcu_work(system_dfl_wq, &release_work);
}

void membw_retired_exit(void)
{
	flush_rcu_work(&release_work);
	membw_retired_release();
	flush_rcu_work(&release_work);
}
