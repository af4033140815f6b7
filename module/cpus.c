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
static unsigned long last_repair, tainted_slots;

bool membw_cpu_is_isolated(unsigned int cpu)
{
	return !housekeeping_cpu(cpu, HK_TYPE_TICK);
}

/* Lets the hook read just the counters that are ours. Call with IRQs off. */
void membw_cpus_inspect_this(void)
{
	struct cpu_counters *cpu = this_cpu_ptr(&cpu_counters);
	enum membw_slot slot;

	for (slot = 0; slot < MEMBW_SLOTS; slot++) {
		struct perf_event *counter = READ_ONCE(cpu->counters[slot]);
		enum membw_tamper tamper;

		tamper = counter ? membw_counter_inspect(counter) : MEMBW_UNTOUCHED;
		if (tamper && !cpu->tampered[slot])
			set_bit(slot, &tainted_slots);
		WRITE_ONCE(cpu->tampered[slot], tamper);
		if (counter)
			membw_switch_use(slot, tamper ? NULL : counter);
	}
}

/* Inspects, charges the running task, and leaves the hook no counter that has been taken away. */
static void flush_this_cpu(void *unused)
{
	struct cpu_counters *cpu = this_cpu_ptr(&cpu_counters);
	enum membw_slot slot;

	membw_switch_inspect_next(smp_processor_id());
	membw_switch_flush();
	for (slot = 0; slot < MEMBW_SLOTS; slot++)
		if (!cpu->counters[slot])
			membw_switch_use(slot, NULL);
}

/* The slots that another tool has been found in since the last call. Their counts are its. */
unsigned long membw_cpus_take_tainted(void)
{
	return xchg(&tainted_slots, 0);
}

static bool slot_is_well(const struct cpu_counters *cpu, enum membw_slot slot)
{
	if (running_plan->roles[slot] == MEMBW_ROLES)
		return true;
	return cpu->counters[slot] && membw_counter_runs(cpu->counters[slot]) &&
	       !READ_ONCE(cpu->tampered[slot]);
}

static bool cpu_is_well(unsigned int cpu)
{
	enum membw_slot slot;

	for (slot = 0; slot < MEMBW_SLOTS; slot++)
		if (!slot_is_well(per_cpu_ptr(&cpu_counters, cpu), slot))
			return false;
	return true;
}

static void release_slots(unsigned int number, unsigned long slots)
{
	struct cpu_counters *cpu = per_cpu_ptr(&cpu_counters, number);
	struct cpu_counters old = *cpu;
	unsigned int slot;

	if (!slots)
		return;
	for_each_set_bit(slot, &slots, MEMBW_SLOTS)
		WRITE_ONCE(cpu->counters[slot], NULL);
	smp_call_function_single(number, flush_this_cpu, NULL, true);
	for_each_set_bit(slot, &slots, MEMBW_SLOTS)
		if (old.counters[slot])
			perf_event_release_kernel(old.counters[slot]);
}

/* The slots that another perf user has pushed onto the counter that aborts TSX. */
static unsigned long pushed_slots(unsigned int number)
{
	const struct cpu_counters *cpu = per_cpu_ptr(&cpu_counters, number);
	unsigned long slots = 0;
	enum membw_slot slot;

	for (slot = 0; slot < MEMBW_SLOTS; slot++)
		if (cpu->counters[slot] && membw_counter_aborts_tsx(cpu->counters[slot]))
			slots |= BIT(slot);
	return slots;
}

/*
 * Makes anew whichever of the CPU's counters are not as they should be: perf
 * would give an old event its old counter again. Never fails a CPU coming up.
 */
static int start_cpu(unsigned int number)
{
	struct cpu_counters *cpu = per_cpu_ptr(&cpu_counters, number);
	unsigned long pushed = pushed_slots(number), slots = pushed;
	struct perf_event *counter;
	unsigned int slot;

	for (slot = 0; slot < MEMBW_SLOTS; slot++) {
		/* Any change has perf program all our counters again, over the other tool's. */
		if (READ_ONCE(cpu->tampered[slot]) == MEMBW_TAKEN) {
			slots = 0;
			break;
		}
		if (!slot_is_well(cpu, slot))
			slots |= BIT(slot);
	}
	release_slots(number, slots);

	for_each_set_bit(slot, &slots, MEMBW_SLOTS) {
		counter = membw_counter_create(membw_plan_event(running_plan->roles[slot]), number);
		if (IS_ERR(counter))
			continue;
		/* Whoever came after us to fill the other counters is the cause of the aborts. */
		if (!(pushed & BIT(slot)))
			membw_counter_spare_tsx(counter);
		WRITE_ONCE(cpu->counters[slot], counter);
	}
	smp_call_function_single(number, flush_this_cpu, NULL, true);
	return 0;
}

static int stop_cpu(unsigned int number)
{
	release_slots(number, GENMASK(MEMBW_SLOTS - 1, 0));
	return 0;
}

/*
 * @plan must stay as it is until membw_cpus_stop(). Both call the callbacks
 * themselves, as a busy real-time task can hold off its CPU's hotplug thread.
 */
int membw_cpus_start(const struct membw_plan *plan)
{
	unsigned int cpu;
	int state;

	cpus_read_lock();
	state = cpuhp_setup_state_nocalls_cpuslocked(CPUHP_AP_ONLINE_DYN, "membw:online",
						     start_cpu, stop_cpu);
	if (state >= 0) {
		hotplug_state = state;
		running_plan = plan;
		last_repair = jiffies;
		for_each_online_cpu(cpu)
			start_cpu(cpu);
	}
	cpus_read_unlock();
	return min(state, 0);
}

/* Every count is in some record when this returns. */
void membw_cpus_stop(void)
{
	unsigned int cpu;

	if (!running_plan)
		return;
	cpus_read_lock();
	cpuhp_remove_state_nocalls_cpuslocked(hotplug_state);
	for_each_online_cpu(cpu)
		stop_cpu(cpu);
	running_plan = NULL;
	cpus_read_unlock();
}

static bool may_interrupt(int cpu, void *unused)
{
	return !membw_cpu_is_isolated(cpu);
}

static bool needs_flush(int cpu, void *unused)
{
	return membw_switch_running(cpu) && may_interrupt(cpu, NULL);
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
	/* A tool that has touched one CPU has likely touched all: mend them together. */
	on_each_cpu_cond(repair && !well ? may_interrupt : needs_flush, flush_this_cpu, NULL, true);

	for_each_online_cpu(cpu) {
		bool isolated = membw_cpu_is_isolated(cpu), sick = !cpu_is_well(cpu);

		well &= !sick;
		if (!needs_flush(cpu, NULL))
			membw_switch_inspect_next(cpu);
		if (repair && (sick || pushed_slots(cpu)) &&
		    !(isolated && membw_switch_running(cpu))) {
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
