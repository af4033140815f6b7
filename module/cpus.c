// SPDX-License-Identifier: GPL-2.0-only
/* Keeping the plan's counters running on every CPU, and flushing them. */
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/perf_event.h>
#include <linux/sched/isolation.h>
#include <linux/smp.h>

#include "counter.h"
#include "cpus.h"
#include "plan.h"
#include "switch.h"

/* A repair interrupts the CPU, so one that keeps failing is not tried every period. */
#define REPAIR_INTERVAL	HZ

/* Changed by the hotplug callbacks, or under both membw_lock and cpus_read_lock(). */
struct cpu_counters {
	struct perf_event *counters[MEMBW_SLOTS];
	enum membw_tamper tampered[MEMBW_SLOTS];
};

static DEFINE_PER_CPU(struct cpu_counters, cpu_counters);
static const struct membw_plan *running_plan;
static enum cpuhp_state hotplug_state;
static unsigned long last_repair;

bool membw_cpu_is_isolated(unsigned int cpu)
{
	return !housekeeping_cpu(cpu, HK_TYPE_TICK);
}

/* Charges the running task, then lets the hook read just the counters that are ours. */
static void flush_this_cpu(void *unused)
{
	struct cpu_counters *cpu = this_cpu_ptr(&cpu_counters);
	enum membw_slot slot;

	membw_switch_flush();
	for (slot = 0; slot < MEMBW_SLOTS; slot++) {
		struct perf_event *counter = cpu->counters[slot];

		cpu->tampered[slot] = counter ? membw_counter_inspect(counter) : MEMBW_UNTOUCHED;
		membw_switch_use(slot, cpu->tampered[slot] ? NULL : counter);
	}
}

static bool slot_is_well(const struct cpu_counters *cpu, enum membw_slot slot)
{
	if (running_plan->roles[slot] == MEMBW_ROLES)
		return true;
	return cpu->counters[slot] && membw_counter_runs(cpu->counters[slot]) &&
	       !cpu->tampered[slot];
}

static bool cpu_is_well(unsigned int cpu)
{
	enum membw_slot slot;

	for (slot = 0; slot < MEMBW_SLOTS; slot++)
		if (!slot_is_well(per_cpu_ptr(&cpu_counters, cpu), slot))
			return false;
	return true;
}

/* Starts whichever of the CPU's counters are not running. Never fails a CPU coming up. */
static int start_cpu(unsigned int number)
{
	struct cpu_counters *cpu = per_cpu_ptr(&cpu_counters, number);
	struct perf_event *counter;
	enum membw_slot slot;

	for (slot = 0; slot < MEMBW_SLOTS; slot++) {
		/* Taking a counter back from another tool would corrupt its counts. */
		if (slot_is_well(cpu, slot) || cpu->tampered[slot] == MEMBW_TAKEN)
			continue;
		if (cpu->counters[slot]) {
			membw_counter_restart(cpu->counters[slot]);
			continue;
		}
		counter = membw_counter_create(membw_plan_event(running_plan->roles[slot]), number);
		if (!IS_ERR(counter))
			cpu->counters[slot] = counter;
	}
	smp_call_function_single(number, flush_this_cpu, NULL, true);
	return 0;
}

static int stop_cpu(unsigned int number)
{
	struct cpu_counters *cpu = per_cpu_ptr(&cpu_counters, number);
	struct cpu_counters old = *cpu;
	enum membw_slot slot;

	memset(cpu, 0, sizeof(*cpu));
	smp_call_function_single(number, flush_this_cpu, NULL, true);
	for (slot = 0; slot < MEMBW_SLOTS; slot++)
		if (old.counters[slot])
			perf_event_release_kernel(old.counters[slot]);
	return 0;
}

/* @plan must stay as it is until membw_cpus_stop(). */
int membw_cpus_start(const struct membw_plan *plan)
{
	int state;

	running_plan = plan;
	last_repair = jiffies;
	state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "membw:online", start_cpu, stop_cpu);
	if (state < 0) {
		running_plan = NULL;
		return state;
	}
	hotplug_state = state;
	return 0;
}

/* Every count is in some record when this returns. */
void membw_cpus_stop(void)
{
	if (running_plan)
		cpuhp_remove_state(hotplug_state);
	running_plan = NULL;
}

static bool needs_flush(int cpu, void *unused)
{
	return membw_switch_running(cpu) && !membw_cpu_is_isolated(cpu);
}

/*
 * Charges the task on each CPU that is neither idle nor isolated. Returns
 * whether every CPU's counters have run since the last call.
 */
bool membw_cpus_flush(void)
{
	bool repair = !time_in_range(jiffies, last_repair, last_repair + REPAIR_INTERVAL);
	bool well = true;
	unsigned int cpu;

	if (!running_plan)
		return false;

	cpus_read_lock();
	/* A flush can find a counter restored, which does not bring back the gap. */
	for_each_online_cpu(cpu)
		well &= cpu_is_well(cpu);
	on_each_cpu_cond(needs_flush, flush_this_cpu, NULL, true);

	for_each_online_cpu(cpu) {
		if (cpu_is_well(cpu))
			continue;
		well = false;
		if (repair && !(membw_cpu_is_isolated(cpu) && membw_switch_running(cpu))) {
			start_cpu(cpu);
			last_repair = jiffies;
		}
	}
	cpus_read_unlock();
	return well;
}

void membw_cpus_flush_one(unsigned int cpu)
{
	cpus_read_lock();
	if (cpu_online(cpu) && needs_flush(cpu, NULL))
		smp_call_function_single(cpu, flush_this_cpu, NULL, true);
	cpus_read_unlock();
}
