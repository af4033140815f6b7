// SPDX-License-Identifier: GPL-2.0-only
/*
 * Memory for records. They are made in tracepoint probes, which cannot sleep
 * and on PREEMPT_RT cannot call the allocator while preemption is off, so the
 * worker keeps a reserve of each kind. A mempool's lock would sleep there too.
 */
#include <linux/llist.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/spinlock.h>

#include "pool.h"
#include "records.h"
#include "worker.h"

#define RESERVE	(IS_ENABLED(CONFIG_PREEMPT_RT) ? 1024UL : 64UL)

static const struct {
	const char *name;
	size_t size;
	size_t align;
} kinds[MEMBW_POOLS] = {
	[MEMBW_POOL_THREAD]	= { "membw_thread", sizeof(struct membw_thread), L1_CACHE_BYTES },
	[MEMBW_POOL_PROCESS]	= { "membw_process", sizeof(struct membw_process) },
	[MEMBW_POOL_GROUP]	= { "membw_cgroup", sizeof(struct membw_group) },
	[MEMBW_POOL_EXIT]	= { "membw_exit", sizeof(struct membw_exit) },
};

static struct kmem_cache *caches[MEMBW_POOLS] __ro_after_init;

static DEFINE_RAW_SPINLOCK(reserve_lock);
static struct reserve {
	struct llist_head records;
	unsigned long count;
} reserves[MEMBW_POOLS];

static void *take_reserved(struct reserve *reserve)
{
	unsigned long flags;
	void *record;

	raw_spin_lock_irqsave(&reserve_lock, flags);
	record = llist_del_first(&reserve->records);
	if (record)
		WRITE_ONCE(reserve->count, reserve->count - 1);
	raw_spin_unlock_irqrestore(&reserve_lock, flags);
	return record;
}

/* Returns a zeroed record, or NULL. Works in any probe, but not under membw_table_lock. */
void *membw_pool_take(enum membw_pool pool)
{
	struct reserve *reserve = &reserves[pool];
	void *record = NULL;

	if (!IS_ENABLED(CONFIG_PREEMPT_RT) || preemptible())
		record = kmem_cache_zalloc(caches[pool], GFP_NOWAIT | __GFP_NOWARN);
	if (record)
		return record;

	record = take_reserved(reserve);
	if (!record)
		return NULL;
	if (READ_ONCE(reserve->count) <= RESERVE / 2)
		membw_worker_kick();
	return memset(record, 0, kinds[pool].size);
}

void __membw_pool_put_back(enum membw_pool pool, void *record)
{
	struct reserve *reserve = &reserves[pool];
	unsigned long flags;

	raw_spin_lock_irqsave(&reserve_lock, flags);
	llist_add(record, &reserve->records);
	WRITE_ONCE(reserve->count, reserve->count + 1);
	raw_spin_unlock_irqrestore(&reserve_lock, flags);
}

/* Not for probes. */
void membw_pool_free(enum membw_pool pool, void *record)
{
	kmem_cache_free(caches[pool], record);
}

/* Returns false if memory is short. */
static bool level_reserve(enum membw_pool pool, unsigned long level)
{
	struct reserve *reserve = &reserves[pool];
	void *record;

	while (READ_ONCE(reserve->count) > level && (record = take_reserved(reserve))) {
		membw_pool_free(pool, record);
		cond_resched();
	}
	while (READ_ONCE(reserve->count) < level) {
		record = kmem_cache_alloc(caches[pool], GFP_KERNEL | __GFP_NORETRY | __GFP_NOWARN);
		if (!record)
			return false;
		membw_pool_put_back(pool, record);
		cond_resched();
	}
	return true;
}

/* Brings each reserve to its size. Returns false if memory is short. */
bool membw_pools_fill(void)
{
	enum membw_pool pool;
	bool full = true;

	for (pool = 0; pool < MEMBW_POOLS; pool++)
		full &= level_reserve(pool, RESERVE);
	return full;
}

void membw_pools_exit(void)
{
	enum membw_pool pool;

	for (pool = 0; pool < MEMBW_POOLS; pool++) {
		level_reserve(pool, 0);
		kmem_cache_destroy(caches[pool]);
	}
}

int __init membw_pools_init(void)
{
	enum membw_pool pool;

	for (pool = 0; pool < MEMBW_POOLS; pool++) {
		caches[pool] = kmem_cache_create(kinds[pool].name, kinds[pool].size,
						 kinds[pool].align, 0, NULL);
		if (!caches[pool]) {
			membw_pools_exit();
			return -ENOMEM;
		}
	}
	membw_pools_fill();
	return 0;
}
