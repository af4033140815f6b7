// SPDX-License-Identifier: GPL-2.0-only
/* One pinned perf counter on one CPU. */
#include <linux/perf_event.h>
#include <asm/msr.h>

#include "counter.h"
#include "xeon.h"

/* Where TSX force-abort applies, using this counter aborts every transaction. */
#define TSX_ABORT_COUNTER	3

bool membw_counter_runs(const struct perf_event *counter)
{
	return READ_ONCE(counter->state) == PERF_EVENT_STATE_ACTIVE;
}

bool membw_counter_aborts_tsx(const struct perf_event *counter)
{
	return membw_counter_runs(counter) && READ_ONCE(counter->hw.idx) == TSX_ABORT_COUNTER &&
	       boot_cpu_has(X86_FEATURE_RTM) && boot_cpu_has(X86_FEATURE_TSX_FORCE_ABORT);
}

/* perf cannot be told to avoid that counter, so hand it back if we were given it. */
void membw_counter_spare_tsx(struct perf_event *counter)
{
	if (membw_counter_aborts_tsx(counter))
		perf_event_disable(counter);
}

/* The counter is returned even if there is no room for it to run at present. */
struct perf_event *membw_counter_create(const struct membw_core_event *event, unsigned int cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_RAW,
		.size = sizeof(attr),
		.config = event->config,
		.config1 = event->config1,
		.pinned = 1,
	};
	struct perf_event *counter;

	counter = perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);
	if (IS_ERR(counter))
		return counter;

	/* A kernel that does not know this model ignores config1 without a word. */
	if (event->config1 && !counter->hw.extra_reg.reg) {
		perf_event_release_kernel(counter);
		return ERR_PTR(-EOPNOTSUPP);
	}
	return counter;
}

/* pcm and LIKWID write these registers directly. Call on the counter's CPU, with IRQs off. */
enum membw_tamper membw_counter_inspect(const struct perf_event *counter)
{
	const struct hw_perf_event *hw = &counter->hw;
	u64 select, enabled, response;

	if (!membw_counter_runs(counter) || hw->idx >= INTEL_PMC_IDX_FIXED)
		return MEMBW_UNTOUCHED;
	if (rdmsrq_safe(hw->config_base, &select) ||
	    rdmsrq_safe(MSR_CORE_PERF_GLOBAL_CTRL, &enabled))
		return MEMBW_UNTOUCHED;

	if (!(select & ARCH_PERFMON_EVENTSEL_ENABLE) || !(enabled & BIT_ULL(hw->idx)))
		return MEMBW_SWITCHED_OFF;
	if ((select ^ hw->config) & X86_RAW_EVENT_MASK)
		return MEMBW_TAKEN;
	if (!hw->extra_reg.reg || rdmsrq_safe(hw->extra_reg.reg, &response) ||
	    response == hw->extra_reg.config)
		return MEMBW_UNTOUCHED;
	return response ? MEMBW_TAKEN : MEMBW_SWITCHED_OFF;
}
