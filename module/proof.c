// SPDX-License-Identifier: GPL-2.0-only
/*
 * Proving that an event counts. Some of the events are unpublished, and a
 * hypervisor may accept any event and count nothing.
 */
#include <linux/cpu.h>
#include <linux/perf_event.h>
#include <linux/sched/isolation.h>
#include <linux/sizes.h>
#include <linux/vmalloc.h>
#include <linux/workqueue.h>
#include <asm/cacheflush.h>

#include "counter.h"
#include "proof.h"
#include "xeon.h"

#define LINE_WORDS	(MEMBW_LINE_BYTES / sizeof(u64))
#define MISS_LINES	(SZ_128K / MEMBW_LINE_BYTES)
/* Well beyond the cache whose evictions are counted: an L1, or a 256 KiB L2. */
#define UPDATE_LINES	(SZ_1M / MEMBW_LINE_BYTES)
/* Odd, so that a walk visits every line; over a page, so that no prefetcher helps. */
#define STRIDE_LINES	67
/* Other work on the CPU only adds counts, so the least of a few runs is taken. */
#define RUNS		3

struct proof {
	const struct membw_core_event *event;
	unsigned long walks;
	u64 *buffer;
};

static void touch(u64 *line, unsigned long walk)
{
	unsigned int i;

	switch (walk) {
	case MEMBW_SEES_LOAD_MISSES:
		(void)READ_ONCE(*line);
		break;
	case MEMBW_SEES_STORE_MISSES:
		WRITE_ONCE(*line, walk);
		break;
	case MEMBW_SEES_NT_STORES:
		for (i = 0; i < LINE_WORDS; i++)
			asm volatile("movnti %1, %0" : "=m" (line[i]) : "r" (walk));
		break;
	default:
		WRITE_ONCE(*line, READ_ONCE(*line) + 1);
	}
}

/* 1 if at least half of the walk's lines were counted, else 0; or -EBUSY. */
static int counts_walk(struct perf_event *counter, u64 *buffer, unsigned long walk)
{
	unsigned int lines = walk == MEMBW_SEES_UPDATES ? UPDATE_LINES : MISS_LINES;
	u64 before, after, enabled, running;
	unsigned int run, i;

	for (run = 0; run < RUNS; run++) {
		if (walk != MEMBW_SEES_UPDATES)
			clflush_cache_range(buffer, lines * MEMBW_LINE_BYTES);

		before = perf_event_read_value(counter, &enabled, &running);
		for (i = 0; i < lines; i++)
			touch(buffer + i * STRIDE_LINES % lines * LINE_WORDS, walk);
		mb(); /* Drain the write-combining buffers before the count is read. */
		after = perf_event_read_value(counter, &enabled, &running);

		if (!membw_counter_runs(counter))
			return -EBUSY;
		if (after - before < lines / 2)
			return 0;
	}
	return 1;
}

static long prove_on_this_cpu(void *data)
{
	const struct proof *proof = data;
	struct perf_event *counter;
	unsigned int bit;
	long seen = 0;
	int ret = 0;

	counter = membw_counter_create(proof->event, raw_smp_processor_id());
	if (IS_ERR(counter))
		return PTR_ERR(counter);
	membw_counter_spare_tsx(counter);

	for_each_set_bit(bit, &proof->walks, BITS_PER_LONG) {
		ret = counts_walk(counter, proof->buffer, BIT(bit));
		if (ret < 0)
			break;
		seen |= ret << bit;
	}
	perf_event_release_kernel(counter);
	return ret < 0 ? ret : seen;
}

/**
 * membw_prove() - find out what an event counts
 * @event: the event
 * @walks: the MEMBW_SEES_* kinds of access to try; with none, the event is only opened
 *
 * Return: those of @walks that it counts; -EBUSY if no counter is free to try
 * it on; or why it cannot be opened.
 */
int membw_prove(const struct membw_core_event *event, unsigned long walks)
{
	struct proof proof = { .event = event, .walks = walks };
	unsigned int cpu;
	int ret;

	proof.buffer = vmalloc(array_size(UPDATE_LINES, MEMBW_LINE_BYTES));
	if (!proof.buffer)
		return -ENOMEM;

	cpus_read_lock();
	/* Best here, as a real-time task may have any other CPU to itself. */
	cpu = raw_smp_processor_id();
	if (!housekeeping_cpu(cpu, HK_TYPE_TICK))
		cpu = cpumask_any_and(housekeeping_cpumask(HK_TYPE_TICK), cpu_online_mask);
	ret = cpu < nr_cpu_ids ? work_on_cpu(cpu, prove_on_this_cpu, &proof) : -EBUSY;
	cpus_read_unlock();

	vfree(proof.buffer);
	return ret;
}
