// SPDX-License-Identifier: GPL-2.0-only
/*
 * The context switch hook: the only code that runs often.
 *
 * It reads three counters and adds their advance to the outgoing thread's
 * record. It takes no lock, and writes only to this CPU's state and to that
 * record, whose raw counts have one writer at a time because a thread runs on
 * one CPU at a time.
 */
#include <linux/percpu.h>
#include <linux/perf_event.h>
#include <linux/seqlock.h>

#include "cpus.h"
#include "group.h"
#include "records.h"
#include "switch.h"

#define CPUID_LEAF_PERFMON	0xa

/**
 * struct switch_cpu - the hook's state on one CPU
 * @counters: never NULL: an unused slot points to @stopped
 * @last: each counter's value at the last switch or flush
 * @running: the task on the CPU; only ever compared, or used as a key
 * @inspect: the next switch is to check that the counters are still ours
 * @idle: this CPU's idle task, once it has been seen
 * @queue_seq: makes @queue_head and @queued one value to the ledger
 * @queue_head: the newest thread that has begun to run
 * @queued: how many were ever queued
 * @drained: how many of them the ledger has taken
 *
 * A switch touches the first cache line only.
 */
struct switch_cpu {
	struct perf_event *counters[MEMBW_SLOTS];
	u64 last[MEMBW_SLOTS];
	const struct task_struct *running;
	bool inspect;

	const struct task_struct *idle;
	seqcount_t queue_seq;
	struct membw_thread *queue_head;
	unsigned long queued;
	unsigned long drained;
};

static DEFINE_PER_CPU_ALIGNED(struct switch_cpu, switch_cpus);

/* The bits that a hardware counter has. */
static u64 width_mask __ro_after_init;

/* Stands in for an absent counter, which saves the hook a test. */
static struct perf_event stopped __ro_after_init = { .state = PERF_EVENT_STATE_OFF };

/*
 * What perf would report, without its indirect call and without writing to its
 * state. perf moves a counter and reloads it as it pleases, so nothing about
 * the hardware is cached. With IRQs off only an overflow NMI can intervene, and
 * that always advances the count.
 */
static __always_inline u64 read_counter(const struct switch_cpu *cpu, enum membw_slot slot)
{
	const struct perf_event *counter = cpu->counters[slot];
	u64 count, pending;
	bool overflowed;

	if (unlikely(counter->state != PERF_EVENT_STATE_ACTIVE))
		return local64_read(&counter->count);
	do {
		count = local64_read(&counter->count);
		/* In C the loads would be volatile, and the kernel's rdpmc has a tracepoint. */
		asm volatile("rdpmc\n\t"
			     "shl $32, %%rdx\n\t"
			     "or %%rdx, %[pending]\n\t"
			     "sub %[prev_count], %[pending]\n\t"
			     "cmp %[count_now], %[count]"
			     : [pending] "=&a" (pending), "=@ccne" (overflowed)
			     : "c" (counter->hw.event_base_rdpmc), [count] "r" (count),
			       [prev_count] "m" (counter->hw.prev_count),
			       [count_now] "m" (counter->count)
			     : "rdx");
	} while (unlikely(overflowed));

	return count + (pending & width_mask);
}

static __always_inline u64 advance(struct switch_cpu *cpu, enum membw_slot slot)
{
	u64 counted = read_counter(cpu, slot) - cpu->last[slot];

	cpu->last[slot] += counted;
	return counted;
}

static __always_inline void skip(struct switch_cpu *cpu, enum membw_slot slot)
{
	cpu->last[slot] = read_counter(cpu, slot);
}

static __always_inline void charge(struct switch_cpu *cpu, struct membw_thread *thread,
				   enum membw_slot slot)
{
	local64_add(advance(cpu, slot), &thread->account.raw[slot]);
}

/* Has the ledger look at @thread, which must not be running on another CPU. */
noinline void membw_switch_queue(struct membw_thread *thread)
{
	struct switch_cpu *cpu = this_cpu_ptr(&switch_cpus);

	if (READ_ONCE(thread->queue_state) != MEMBW_UNWATCHED)
		return;
	WRITE_ONCE(thread->queue_state, MEMBW_QUEUED);
	thread->next_queued = cpu->queue_head;

	raw_write_seqcount_begin(&cpu->queue_seq);
	WRITE_ONCE(cpu->queue_head, thread);
	WRITE_ONCE(cpu->queued, cpu->queued + 1);
	raw_write_seqcount_end(&cpu->queue_seq);
}

static noinline void charge_strays(struct switch_cpu *cpu, struct task_struct *task)
{
	u64 counted[MEMBW_SLOTS];
	enum membw_slot slot;

	for (slot = 0; slot < MEMBW_SLOTS; slot++)
		counted[slot] = advance(cpu, slot);
	membw_group_charge_strays(task, counted);
}

/* The idle task's traffic belongs to nobody. */
static noinline void charge_unrecorded(struct switch_cpu *cpu, struct task_struct *task)
{
	if (unlikely(task != cpu->idle)) {
		if (task->pid) {
			charge_strays(cpu, task);
			return;
		}
		WRITE_ONCE(cpu->idle, task);
	}
	skip(cpu, MEMBW_SLOT_READ);
	skip(cpu, MEMBW_SLOT_OFFCORE);
	skip(cpu, MEMBW_SLOT_STORE);
}

static __always_inline void charge_task(struct switch_cpu *cpu, struct task_struct *prev)
{
	struct membw_thread *thread = membw_thread_find(prev);

	if (unlikely(!thread)) {
		charge_unrecorded(cpu, prev);
		return;
	}

	charge(cpu, thread, MEMBW_SLOT_READ);
	charge(cpu, thread, MEMBW_SLOT_OFFCORE);
	charge(cpu, thread, MEMBW_SLOT_STORE);
	if (unlikely(READ_ONCE(thread->queue_state) == MEMBW_UNWATCHED))
		membw_switch_queue(thread);
}

static noinline void inspect_and_charge(struct switch_cpu *cpu, struct task_struct *prev)
{
	WRITE_ONCE(cpu->inspect, false);
	membw_cpus_inspect_this();
	charge_task(cpu, prev);
}

void membw_switch_probe(void *data, bool preempt, struct task_struct *prev,
			struct task_struct *next, unsigned int prev_state)
{
	struct switch_cpu *cpu = this_cpu_ptr(&switch_cpus);

	WRITE_ONCE(cpu->running, next);
	if (unlikely(READ_ONCE(cpu->inspect)))
		inspect_and_charge(cpu, prev);
	else
		charge_task(cpu, prev);
}

/* The next switch or flush on @cpu first checks that the counters are still ours. */
void membw_switch_inspect_next(unsigned int cpu)
{
	if (!READ_ONCE(per_cpu(switch_cpus, cpu).inspect))
		WRITE_ONCE(per_cpu(switch_cpus, cpu).inspect, true);
}

/* Charges the running task as if it were switched out and in again. */
void membw_switch_flush(void)
{
	lockdep_assert_irqs_disabled();
	membw_switch_probe(NULL, false, current, current, 0);
}

/* Reads @counter, or nothing if it is NULL, in @slot from now on. Uncharged counts are lost. */
void membw_switch_use(enum membw_slot slot, struct perf_event *counter)
{
	struct switch_cpu *cpu = this_cpu_ptr(&switch_cpus);

	lockdep_assert_irqs_disabled();
	counter = counter ?: &stopped;
	if (cpu->counters[slot] == counter)
		return;
	cpu->counters[slot] = counter;
	skip(cpu, slot);
}

/*
 * Hands each newly queued thread to @take. The queues are never unlinked, as
 * that would cost the hook a locked instruction: the count tells how many
 * links are good, and they stay so until the ledger stops watching the thread.
 */
void membw_switch_drain(void (*take)(struct membw_thread *thread))
{
	unsigned int i;

	for_each_possible_cpu(i) {
		struct switch_cpu *cpu = per_cpu_ptr(&switch_cpus, i);
		struct membw_thread *thread, *older;
		unsigned long queued;
		unsigned int seq;

		do {
			seq = raw_read_seqcount_begin(&cpu->queue_seq);
			thread = READ_ONCE(cpu->queue_head);
			queued = READ_ONCE(cpu->queued);
		} while (read_seqcount_retry(&cpu->queue_seq, seq));

		for (; cpu->drained != queued; cpu->drained++, thread = older) {
			older = thread->next_queued;
			WRITE_ONCE(thread->queue_state, MEMBW_WATCHED);
			take(thread);
			cond_resched();
		}
	}
}

/* The task on @cpu, or NULL if it is idle. It may be gone already: never follow it. */
const struct task_struct *membw_switch_running(unsigned int cpu)
{
	const struct switch_cpu *state = per_cpu_ptr(&switch_cpus, cpu);
	const struct task_struct *task = READ_ONCE(state->running);

	return task == READ_ONCE(state->idle) ? NULL : task;
}

void __init membw_switch_init(void)
{
	const union cpuid10_eax pmu = { .full = cpuid_eax(CPUID_LEAF_PERFMON) };
	enum membw_slot slot;
	unsigned int i;

	width_mask = GENMASK_ULL(pmu.split.bit_width - 1, 0);
	for_each_possible_cpu(i) {
		struct switch_cpu *cpu = per_cpu_ptr(&switch_cpus, i);

		for (slot = 0; slot < MEMBW_SLOTS; slot++)
			cpu->counters[slot] = &stopped;
		seqcount_init(&cpu->queue_seq);
	}
}
