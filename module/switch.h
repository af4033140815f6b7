/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MEMBW_SWITCH_H
#define MEMBW_SWITCH_H

#include <linux/types.h>

#include "plan.h"

struct membw_thread;
struct perf_event;
struct task_struct;

void membw_switch_probe(void *data, bool preempt, struct task_struct *prev,
			struct task_struct *next, unsigned int prev_state);

/* These three work on the calling CPU, and need IRQs off. */
void membw_switch_flush(void);
void membw_switch_use(enum membw_slot slot, struct perf_event *counter);
void membw_switch_queue(struct membw_thread *thread);

void membw_switch_drain(void (*take)(struct membw_thread *thread));
void membw_switch_inspect_next(unsigned int cpu);
const struct task_struct *membw_switch_running(unsigned int cpu);
void membw_switch_init(void);

#endif
