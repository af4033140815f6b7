/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MEMBW_COUNTER_H
#define MEMBW_COUNTER_H

#include <linux/types.h>

struct membw_core_event;
struct perf_event;

struct perf_event *membw_counter_create(const struct membw_core_event *event, unsigned int cpu);
bool membw_counter_runs(const struct perf_event *counter);
bool membw_counter_aborts_tsx(const struct perf_event *counter);
void membw_counter_spare_tsx(struct perf_event *counter);

/**
 * enum membw_tamper - what another tool did to a counter behind perf's back
 * @MEMBW_UNTOUCHED: nothing
 * @MEMBW_TAKEN: it counts another event
 * @MEMBW_SWITCHED_OFF: it is off, and so free to be programmed again
 */
enum membw_tamper {
	MEMBW_UNTOUCHED,
	MEMBW_TAKEN,
	MEMBW_SWITCHED_OFF,
};

enum membw_tamper membw_counter_inspect(const struct perf_event *counter);

#endif
