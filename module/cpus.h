/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MEMBW_CPUS_H
#define MEMBW_CPUS_H

#include <linux/types.h>

struct membw_plan;

/* All of these need membw_lock. */
int membw_cpus_start(const struct membw_plan *plan);
void membw_cpus_stop(void);
bool membw_cpus_flush(void);
void membw_cpus_flush_one(unsigned int cpu);
unsigned long membw_cpus_take_tainted(void);

void membw_cpus_inspect_this(void);
bool membw_cpu_is_isolated(unsigned int cpu);

#endif
