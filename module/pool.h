/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MEMBW_POOL_H
#define MEMBW_POOL_H

#include <linux/types.h>

enum membw_pool {
	MEMBW_POOL_THREAD,
	MEMBW_POOL_PROCESS,
	MEMBW_POOL_GROUP,
	MEMBW_POOL_EXIT,
	MEMBW_POOLS,
};

void *membw_pool_take(enum membw_pool pool);
void __membw_pool_put_back(enum membw_pool pool, void *record);
void membw_pool_free(enum membw_pool pool, void *record);
bool membw_pools_fill(void);
int membw_pools_init(void);
void membw_pools_exit(void);

/* For a record, or NULL, that was not needed after all. Works in any probe. */
static inline void membw_pool_put_back(enum membw_pool pool, void *record)
{
	if (unlikely(record))
		__membw_pool_put_back(pool, record);
}

#endif
