/* SPDX-License-Identifier: GPL-2.0-only */
/* Core counters opened through perf, as another tool on the host would. */
#ifndef SELFTESTS_COUNTER_H
#define SELFTESTS_COUNTER_H

#include <linux/perf_event.h>

#include "system.h"

#define RAW_EVENT(select, response) ((struct perf_event_attr){ \
	.type = PERF_TYPE_RAW, .config = (select), .config1 = (response) })

/* Counts the calling thread, or with @cpu >= 0 that whole CPU. Returns a descriptor or -errno. */
int counter_open(struct perf_event_attr event, int cpu);
/* -ENODATA if it is pinned and has found no counter. */
long long counter_read(int fd);

#endif
