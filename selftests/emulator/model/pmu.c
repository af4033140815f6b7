// SPDX-License-Identifier: GPL-2.0-only
/*
 * A core's performance counters. Signals only ever grow; a counter is brought up to date from
 * those it is wired to when somebody looks. Edge, invert and threshold are not modelled.
 */
#include <string.h>

#include "model.h"

#define MSR_PMC0		0xc1
#define MSR_TSX_FORCE_ABORT	0x10f
#define MSR_EVENT_SELECT0	0x186
#define MSR_OFFCORE_RESPONSE0	0x1a6
#define MSR_FIXED_COUNTER0	0x309
#define MSR_PERF_CAPABILITIES	0x345
#define MSR_FIXED_CONTROL	0x38d
#define MSR_GLOBAL_STATUS	0x38e
#define MSR_GLOBAL_CONTROL	0x38f
#define MSR_GLOBAL_STATUS_RESET	0x390
#define MSR_FULL_WIDTH_PMC0	0x4c1

#define FULL_WIDTH_WRITES	BIT(13)
#define SELECT_USER		BIT(16)
#define SELECT_KERNEL		BIT(17)
#define SELECT_INTERRUPT	BIT(20)
#define FIXED_KERNEL		BIT(0)
#define FIXED_USER		BIT(1)
#define FIXED_INTERRUPT		BIT(3)
#define ANY_RESPONSE		BIT(16)
#define RDPMC_FIXED		BIT(30)

#define MAX_GENERAL		8
#define MAX_FIXED		4
#define FIRST_FIXED_BIT		32

struct counter {
	uint64_t select, value;
	uint64_t mark;			/* input() when @value was right */
	uint64_t bit;			/* in the global registers */
	bool running, user, kernel, interrupts;
	unsigned int percent, nr_signals;
	uint8_t signals[NR_CORE_SIGNALS];
};

static struct pmu {
	struct counter counters[MAX_GENERAL + MAX_FIXED];
	uint64_t responses[2], fixed_control, global_control, status, force_abort;
	uint64_t undelivered;		/* overflows that have not raised a PMI yet */
} pmus[MAX_CPUS];

unsigned int pmu_counters(void)
{
	return settings.threads > 1 ? generation->counters_with_smt : generation->counters;
}

void pmu_reset(void)
{
	memset(pmus, 0, sizeof(pmus));
}

static uint64_t input(const struct cpu *cpu, const struct counter *counter)
{
	uint64_t sum = 0;

	for (unsigned int i = 0; i < counter->nr_signals; i++)
		sum += counter->kernel * cpu->signals_by_mode[0][counter->signals[i]] +
		       counter->user * cpu->signals_by_mode[1][counter->signals[i]];
	return sum * counter->percent / 100;
}

static void settle(struct cpu *cpu, struct counter *counter)
{
	struct pmu *pmu = &pmus[cpu->index];
	uint64_t now;

	if (!counter->running)
		return;
	now = input(cpu, counter);
	counter->value += now - counter->mark;
	counter->mark = now;
	if (counter->value > COUNTER_MASK) {
		counter->value &= COUNTER_MASK;
		pmu->status |= counter->bit;
		pmu->undelivered |= counter->bit;
	}
}

void pmu_settle(struct cpu *cpu)
{
	cpu_count_instructions(cpu);
	for (unsigned int i = 0; i < MAX_GENERAL + MAX_FIXED; i++)
		settle(cpu, &pmus[cpu->index].counters[i]);
}

/* A PMI comes up to one turn of the CPU late, at whatever instruction the turn ends on. */
void pmu_deliver_overflow(struct cpu *cpu)
{
	struct pmu *pmu = &pmus[cpu->index];

	for (unsigned int i = 0; i < MAX_GENERAL + MAX_FIXED; i++) {
		struct counter *counter = &pmu->counters[i];

		if (!counter->running || !counter->interrupts)
			continue;
		settle(cpu, counter);
		if (pmu->undelivered & pmu->status & counter->bit) {
			pmu->undelivered = 0;
			xeon_raise_pmi(cpu->index);
		}
	}
}

static uint64_t *response_register(const struct cpu *cpu, unsigned int number)
{
	unsigned int holder = cpu->index;

	if (generation->offcore->shared_by_siblings)
		holder -= holder % settings.threads;
	return &pmus[holder].responses[number];
}

static bool offcore_matches(uint64_t bits, enum request request, enum supplier supplier)
{
	const struct offcore *offcore = generation->offcore;
	const struct response *response = &offcore->responses[supplier];
	bool bypasses_core = request == STREAMING_STORE || request == LLC_PREFETCH_READ ||
			     request == LLC_PREFETCH_RFO;

	if (!(bits & offcore->requests[request]) ||
	    (request == STREAMING_STORE && settings.no_nt_count))
		return false;
	if (offcore->no_snoop_field)
		return bits & response->supplier;
	if (bits & ANY_RESPONSE)
		return true;
	if (request == CORE_WRITEBACK)
		return false;
	if (bypasses_core && supplier >= LOCAL_DRAM && offcore->homed_locally.supplier)
		response = supplier == REMOTE_DRAM || supplier == REMOTE_TIER ?
			   &offcore->homed_remotely : &offcore->homed_locally;
	return (bits & response->supplier) && (bits & response->snoop);
}

static void wire_offcore(struct counter *counter, uint64_t bits)
{
	for (enum request request = 0; request < NR_REQUESTS; request++)
		for (enum supplier supplier = 0; supplier < NR_SUPPLIERS; supplier++)
			if (offcore_matches(bits, request, supplier))
				counter->signals[counter->nr_signals++] =
					OFFCORE_SIGNAL(request, supplier);
	if (settings.miscount)
		counter->percent = settings.miscount;
}

static void wire_events(struct counter *counter, const struct wire *wire)
{
	uint8_t event = counter->select, umask = counter->select >> 8;

	for (; wire && wire->signal; wire++) {
		bool eviction = wire->signal >= L1_DIRTY_EVICTIONS &&
				wire->signal <= L2_CLEAN_EVICTIONS;

		if (wire->event == event && (umask & wire->umask) == wire->umask &&
		    !(eviction && settings.dead_evictions))
			counter->signals[counter->nr_signals++] = wire->signal;
	}
}

static void wire_general(const struct cpu *cpu, struct counter *counter, unsigned int number)
{
	const struct offcore *offcore = generation->offcore;

	counter->bit = BIT(number);
	counter->user = counter->select & SELECT_USER;
	counter->kernel = counter->select & SELECT_KERNEL;
	counter->interrupts = counter->select & SELECT_INTERRUPT;
	counter->running = counter->select & COUNTER_ENABLE;
	if (!counter->running)
		return;
	wire_events(counter, architectural_wires);
	wire_events(counter, generation->wires);
	for (unsigned int i = 0; offcore && i < 2 && offcore->selects[i]; i++)
		if ((uint16_t)counter->select == offcore->selects[i] &&
		    !(settings.dead_offcore & BIT(i)))
			wire_offcore(counter, *response_register(cpu, i));
}

static void wire_fixed(const struct pmu *pmu, struct counter *counter, unsigned int number)
{
	uint64_t control = pmu->fixed_control >> 4 * number;

	counter->bit = BIT(FIRST_FIXED_BIT + number);
	counter->user = control & FIXED_USER;
	counter->kernel = control & FIXED_KERNEL;
	counter->interrupts = control & FIXED_INTERRUPT;
	counter->running = counter->user || counter->kernel;
	counter->signals[counter->nr_signals++] = number ? CYCLES : INSTRUCTIONS;
}

/* Call pmu_settle() before changing what this reads. */
void pmu_rewire(struct cpu *cpu)
{
	struct pmu *pmu = &pmus[cpu->index];

	for (unsigned int i = 0; i < MAX_GENERAL + MAX_FIXED; i++) {
		struct counter *counter = &pmu->counters[i];

		counter->nr_signals = 0;
		counter->percent = 100;
		if (i < MAX_GENERAL)
			wire_general(cpu, counter, i);
		else
			wire_fixed(pmu, counter, i - MAX_GENERAL);
		counter->running &= !!(pmu->global_control & counter->bit);
		counter->mark = input(cpu, counter);
	}
}

/* The register that @msr names, if it is one of those that simply hold what is written. */
static uint64_t *find_register(struct cpu *cpu, uint32_t msr, uint64_t *valid_bits)
{
	const struct offcore *offcore = generation->offcore;
	struct pmu *pmu = &pmus[cpu->index];
	unsigned int general = pmu_counters();

	*valid_bits = COUNTER_MASK;
	if (msr - MSR_PMC0 < general)
		return &pmu->counters[msr - MSR_PMC0].value;
	if (msr - MSR_FULL_WIDTH_PMC0 < general && !generation->narrow_counter_writes)
		return &pmu->counters[msr - MSR_FULL_WIDTH_PMC0].value;
	if (msr - MSR_FIXED_COUNTER0 < generation->fixed_counters)
		return &pmu->counters[MAX_GENERAL + msr - MSR_FIXED_COUNTER0].value;

	*valid_bits = UINT64_MAX;
	if (msr - MSR_EVENT_SELECT0 < general)
		return &pmu->counters[msr - MSR_EVENT_SELECT0].select;
	if (msr == MSR_FIXED_CONTROL)
		return &pmu->fixed_control;
	if (msr == MSR_GLOBAL_CONTROL)
		return &pmu->global_control;
	if (msr == MSR_TSX_FORCE_ABORT && generation->tsx_force_abort)
		return &pmu->force_abort;
	if (msr - MSR_OFFCORE_RESPONSE0 < 2 && offcore &&
	    offcore->selects[msr - MSR_OFFCORE_RESPONSE0]) {
		*valid_bits = offcore->valid_bits;
		return response_register(cpu, msr - MSR_OFFCORE_RESPONSE0);
	}
	return NULL;
}

static enum xeon_msr_result write_register(struct cpu *cpu, uint32_t msr, uint64_t *reg,
					   uint64_t value, uint64_t valid_bits)
{
	struct cpu *siblings = cpu - cpu->index % settings.threads;

	if (msr - MSR_PMC0 < MAX_GENERAL)
		value = (int32_t)value & COUNTER_MASK;
	if (value & ~valid_bits)
		return XEON_MSR_FAULT;
	if (msr == MSR_TSX_FORCE_ABORT)
		charge(cpu, XEON_TSX_FORCE_ABORTS, value & 1);

	for (unsigned int i = 0; i < settings.threads; i++)
		pmu_settle(&siblings[i]);
	*reg = value;
	for (unsigned int i = 0; i < settings.threads; i++)
		pmu_rewire(&siblings[i]);
	return XEON_MSR_DONE;
}

enum xeon_msr_result pmu_msr(struct cpu *cpu, uint32_t msr, uint64_t *value, bool write)
{
	struct pmu *pmu = &pmus[cpu->index];
	uint64_t valid_bits, *reg;

	if (!generation->pmu_version)
		return XEON_MSR_UNKNOWN;
	reg = find_register(cpu, msr, &valid_bits);
	if (reg && write)
		return write_register(cpu, msr, reg, *value, valid_bits);

	if (reg || (msr == MSR_GLOBAL_STATUS && !write)) {
		pmu_settle(cpu);
		*value = reg ? *reg : pmu->status;
	} else if (msr == MSR_GLOBAL_STATUS_RESET && write) {
		pmu_settle(cpu);
		pmu->status &= ~*value;
	} else if (msr == MSR_PERF_CAPABILITIES && !write) {
		*value = generation->narrow_counter_writes ? 0 : FULL_WIDTH_WRITES;
	} else {
		return msr - MSR_OFFCORE_RESPONSE0 < 2 ? XEON_MSR_FAULT : XEON_MSR_UNKNOWN;
	}
	return XEON_MSR_DONE;
}

bool pmu_rdpmc(struct cpu *cpu, uint32_t index, uint64_t *value)
{
	struct counter *counter;

	if (index < pmu_counters())
		counter = &pmus[cpu->index].counters[index];
	else if (index - RDPMC_FIXED < generation->fixed_counters)
		counter = &pmus[cpu->index].counters[MAX_GENERAL + index - RDPMC_FIXED];
	else
		return false;
	cpu_count_instructions(cpu);
	settle(cpu, counter);
	*value = counter->value;
	return true;
}
