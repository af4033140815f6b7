// SPDX-License-Identifier: GPL-2.0-only
/* What CPUID says of the model, its PMU and its caches. */
#include <string.h>

#include "model.h"

enum { EAX, EBX, ECX, EDX };

#define UNKNOWN_MODEL		0xfe
#define HAS_PERF_CAPABILITIES	BIT(15)
#define HAS_HYPERVISOR		BIT(31)
#define HAS_TSX_FORCE_ABORT	BIT(13)
#define NO_BRANCH_EVENTS	(BIT(5) | BIT(6))
#define CACHES_ARE_IN_LEAF_4	0xff01

static unsigned int id_span(unsigned int count)
{
	return count > 1 ? 1U << g_bit_storage(count - 1) : 1;
}

static void describe_cache(uint32_t subleaf, uint32_t regs[4])
{
	static const struct {
		unsigned int type, level, ways, sets;
	} caches[] = {
		{ 1, 1, L1_WAYS, L1_SETS },
		{ 2, 1, L1_WAYS, L1_SETS },
		{ 3, 2, L2_WAYS, L2_SETS },
		{ 3, 3, LLC_WAYS, LLC_SETS },
	};
	unsigned int cores = id_span(settings.cores), sharers;

	memset(regs, 0, 4 * sizeof(*regs));
	if (subleaf >= G_N_ELEMENTS(caches))
		return;
	sharers = settings.threads * (caches[subleaf].level == 3 ? cores : 1);
	regs[EAX] = (cores - 1) << 26 | (sharers - 1) << 14 | BIT(8) |
		    caches[subleaf].level << 5 | caches[subleaf].type;
	regs[EBX] = (caches[subleaf].ways - 1) << 22 | (LINE_SIZE - 1);
	regs[ECX] = caches[subleaf].sets - 1;
}

static void describe_pmu(uint32_t regs[4])
{
	memset(regs, 0, 4 * sizeof(*regs));
	if (!generation->pmu_version)
		return;
	regs[EAX] = 7 << 24 | 48 << 16 | pmu_counters() << 8 | generation->pmu_version;
	regs[EBX] = NO_BRANCH_EVENTS;
	if (generation->pmu_version >= 5)
		regs[ECX] = BIT(generation->fixed_counters) - 1;
	regs[EDX] = 48 << 5 | generation->fixed_counters;
}

void cpuid_adjust(int cpu, uint32_t leaf, uint32_t subleaf, uint32_t regs[4])
{
	unsigned int model = settings.unknown_model ? UNKNOWN_MODEL : generation->model;

	switch (leaf) {
	case 1:
		regs[EAX] = (model >> 4) << 16 | 6 << 8 | (model & 15) << 4 | generation->stepping;
		if (generation->pmu_version)
			regs[ECX] |= HAS_PERF_CAPABILITIES;
		if (generation->hypervisor)
			regs[ECX] |= HAS_HYPERVISOR;
		break;
	case 2:
		memset(regs, 0, 4 * sizeof(*regs));
		regs[EAX] = CACHES_ARE_IN_LEAF_4;
		break;
	case 4:
		describe_cache(subleaf, regs);
		break;
	case 7:
		if (!subleaf && generation->tsx_force_abort)
			regs[EDX] |= HAS_TSX_FORCE_ABORT;
		break;
	case 0xa:
		describe_pmu(regs);
		break;
	case 0x80000006:
		regs[ECX] = L2_SETS * L2_WAYS * LINE_SIZE / 1024 << 16 | 6 << 12 | LINE_SIZE;
		regs[EDX] = 0;
		break;
	}
}
