/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One perf counter, corrected for multiplexing. */
#ifndef MEMBWTOP_COUNTER_H
#define MEMBWTOP_COUNTER_H

#include <linux/perf_event.h>

#include "util.h"

struct counter_value {
	__u64 count, enabled_ns, running_ns;
};

/* Returns a descriptor, or -1 with errno set. Fills in the size and read format. */
int counter_open(struct perf_event_attr *attr, pid_t pid, int cpu);
bool counter_read(int fd, struct counter_value *value);
/* Events from @before to @now, scaled up to the time enabled; NAN if it never ran. */
double counter_between(const struct counter_value *before, const struct counter_value *now);

#endif
