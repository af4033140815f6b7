// SPDX-License-Identifier: GPL-2.0-only
/*
 * The core events of each CPU generation.
 *
 * "perfmon" is Intel's event list, github.com/intel/perfmon. A value called
 * "composed" is put together from bits that the list documents, but is not
 * itself in the list. An L3 miss "from DRAM" is the list's any-response value
 * without snoop bits 35-37, which stand for other caches and for MMIO.
 *
 * Dirt is counted as it leaves L1. An eviction is charged to whoever causes it,
 * and an L2 holds eight times as much of the previous task's dirt.
 */
#include <linux/kernel.h>
#include <linux/perf_event.h>
#include <asm/processor.h>

#include "imc/generations.h"
#include "xeon.h"

/* perf moves an event to the second offcore register if the first is taken. */
#define OFFCORE(response)	{ 0x01b7, response }
#define OFFCORE_SPR(response)	{ 0x012a, response }

/* STREAMING_STORES.ANY_RESPONSE, later STREAMING_WR.ANY_RESPONSE. */
#define NT_STORES		0x10800
/* WRITE_ESTIMATE.MEMORY: requests for ownership of a line that is not dirty yet. */
#define WRITE_ESTIMATE		0xfbff80822
/* MEM_UOPS_RETIRED.ALL_STORES, later MEM_INST_RETIRED.ALL_STORES. */
#define ALL_STORES		{ 0x82d0 }

/* perfmon NHM-EP: L2_TRANSACTIONS.L1D_WB and MEM_INST_RETIRED.STORES. */
#define NEHALEM_EVENTS \
	[MEMBW_ROLE_DIRTY]	= { 0x10f0 }, \
	[MEMBW_ROLE_STORES]	= { 0x020b }

/*
 * perfmon JKT, IVT, HSX and BDX: L2_TRANS.L1D_WB. Owned lines are composed as
 * WRITE_ESTIMATE is, with "no supplier" for the streaming stores. If those do
 * not show in it, the published value for them alone is used.
 */
#define SANDY_BRIDGE_EVENTS \
	[MEMBW_ROLE_OWN]	= OFFCORE(0xfbffa0922), \
	[MEMBW_ROLE_DIRTY]	= { 0x10f0 }, \
	[MEMBW_ROLE_STORES]	= ALL_STORES

/*
 * perfmon CLX: ALL_READS.L3_MISS from DRAM, as in Intel's
 * PerTaskMemBWMonitoring, and ALL_READS.L3_MISS_REMOTE_DRAM. Owned lines are
 * composed as WRITE_ESTIMATE is, from ALL_RFO.L3_HIT_E, _S, _F and .L3_MISS, with
 * the streaming store bit, which Intel does not publish here. LIKWID: L1D_M_EVICT.
 */
#define SKYLAKE_EVENTS \
	[MEMBW_ROLE_READ]	= OFFCORE(0x7bc0007f7), \
	[MEMBW_ROLE_OWN]	= OFFCORE(0xfbc380922), \
	[MEMBW_ROLE_REMOTE]	= OFFCORE(0x63b8007f7), \
	[MEMBW_ROLE_DIRTY]	= { 0x0451 }, \
	[MEMBW_ROLE_STORES]	= ALL_STORES

/*
 * perfmon ICX: READS_TO_CORE.DRAM, .REMOTE_DRAM, and .LOCAL_SOCKET_PMM with
 * .REMOTE_PMM. LIKWID: L2_TRANS_L1D_WB.
 */
#define ICE_LAKE_EVENTS \
	[MEMBW_ROLE_READ]	= OFFCORE(0x73c000477), \
	[MEMBW_ROLE_OWN]	= OFFCORE(WRITE_ESTIMATE), \
	[MEMBW_ROLE_REMOTE]	= OFFCORE(0x730000477), \
	[MEMBW_ROLE_PMEM]	= OFFCORE(0x703c00477), \
	[MEMBW_ROLE_DIRTY]	= { 0x10f0 }, \
	[MEMBW_ROLE_STORES]	= ALL_STORES

/* perfmon SPR, EMR and GNR: READS_TO_CORE.DRAM, .REMOTE_DRAM. LIKWID: L2_TRANS_L1D_WB. */
#define SAPPHIRE_RAPIDS_EVENTS \
	[MEMBW_ROLE_READ]	= OFFCORE_SPR(0x73c004477), \
	[MEMBW_ROLE_OWN]	= OFFCORE_SPR(WRITE_ESTIMATE), \
	[MEMBW_ROLE_REMOTE]	= OFFCORE_SPR(0x730004477), \
	[MEMBW_ROLE_DIRTY]	= { 0x1023 }, \
	[MEMBW_ROLE_STORES]	= ALL_STORES

/* The first match wins, so later steppings come first. */
static const struct membw_xeon generations[] = {
	{
		/* perfmon NHM-EP: DATA_IFETCH.ANY_DRAM. It has one offcore register. */
		.name = "Nehalem-EP",
		.models = { 0x1a, 0x1e },
		.events = {
			NEHALEM_EVENTS,
			[MEMBW_ROLE_READ] = OFFCORE(0x6077),
		},
		.imc = &membw_imc_nhm,
	}, {
		/*
		 * perfmon WSM-EP-DP: DATA_IFETCH and ANY_RFO, each composed of
		 * .ALL_LOCAL_DRAM_AND_REMOTE_CACHE_HIT and .REMOTE_DRAM.
		 */
		.name = "Westmere-EP",
		.models = { 0x2c },
		.events = {
			NEHALEM_EVENTS,
			[MEMBW_ROLE_READ] = OFFCORE(0x7077),
			[MEMBW_ROLE_OWN] = OFFCORE(0x7022),
			[MEMBW_ROLE_REMOTE] = OFFCORE(0x2077),
		},
		.imc = &membw_imc_nhm,
	}, {
		/* Composed from perfmon's JKT matrix, to match Ivy Bridge. */
		.name = "Sandy Bridge-EP",
		.models = { 0x2d },
		.events = {
			SANDY_BRIDGE_EVENTS,
			[MEMBW_ROLE_READ] = OFFCORE(0x7ffc203f7),
			[MEMBW_ROLE_REMOTE] = OFFCORE(0x67f8003f7),
		},
		.nt_stores = NT_STORES,
		.imc = &membw_imc_snb,
	}, {
		/* perfmon IVT: ALL_READS.LLC_MISS from DRAM; remote is composed. */
		.name = "Ivy Bridge-EP",
		.models = { 0x3e },
		.events = {
			SANDY_BRIDGE_EVENTS,
			[MEMBW_ROLE_READ] = OFFCORE(0x7ffc203f7),
			[MEMBW_ROLE_REMOTE] = OFFCORE(0x67f8003f7),
		},
		.nt_stores = NT_STORES,
		.imc = &membw_imc_ivb,
	}, {
		/* perfmon HSX: ALL_READS.LLC_MISS from DRAM, and .REMOTE_DRAM. */
		.name = "Haswell-EP",
		.models = { 0x3f },
		.events = {
			SANDY_BRIDGE_EVENTS,
			[MEMBW_ROLE_READ] = OFFCORE(0x7bfc007f7),
			[MEMBW_ROLE_REMOTE] = OFFCORE(0x63f8007f7),
		},
		.nt_stores = NT_STORES,
		.imc = &membw_imc_hsx,
	}, {
		/* perfmon BDX: the same names. None is published for the -DE. */
		.name = "Broadwell-EP/DE",
		.models = { 0x4f, 0x56 },
		.events = {
			SANDY_BRIDGE_EVENTS,
			[MEMBW_ROLE_READ] = OFFCORE(0x7bfc007f7),
			[MEMBW_ROLE_REMOTE] = OFFCORE(0x63bc007f7),
		},
		.nt_stores = NT_STORES,
		.imc = &membw_imc_bdx,
	}, {
		/* PMem: PerTaskMemBWMonitoring's value for local and remote reads. */
		.name = "Cascade Lake/Cooper Lake",
		.models = { 0x55 },
		.min_stepping = 5,
		.events = {
			SKYLAKE_EVENTS,
			[MEMBW_ROLE_PMEM] = OFFCORE(0x783c007f7),
		},
		.imc = &membw_imc_skx,
	}, {
		.name = "Skylake-SP",
		.models = { 0x55 },
		.events = { SKYLAKE_EVENTS },
		.imc = &membw_imc_skx,
	}, {
		.name = "Ice Lake-SP",
		.models = { 0x6a },
		.events = { ICE_LAKE_EVENTS },
		.imc = &membw_imc_icx,
	}, {
		.name = "Ice Lake-D",
		.models = { 0x6c },
		.events = { ICE_LAKE_EVENTS },
		.imc = &membw_imc_icx_d,
	}, {
		/* perfmon SPR: PMem as on Ice Lake. Its HBM metrics use the same bits. */
		.name = "Sapphire Rapids",
		.models = { 0x8f },
		.events = {
			SAPPHIRE_RAPIDS_EVENTS,
			[MEMBW_ROLE_PMEM] = OFFCORE_SPR(0x703c04477),
		},
		.read_with_hbm = 0x73fc04477,
		.imc = &membw_imc_spr,
	}, {
		/* perfmon EMR lists no core event for PMem or CXL. */
		.name = "Emerald Rapids",
		.models = { 0xcf },
		.events = { SAPPHIRE_RAPIDS_EVENTS },
		.imc = &membw_imc_spr,
	}, {
		/* perfmon GNR: READS_TO_CORE.CXL_MEM. */
		.name = "Granite Rapids",
		.models = { 0xad, 0xae },
		.events = {
			SAPPHIRE_RAPIDS_EVENTS,
			[MEMBW_ROLE_PMEM] = OFFCORE_SPR(0x703c04477),
		},
		.imc = &membw_imc_gnr,
	}, {
		/*
		 * perfmon SRF: the responses of DEMAND_DATA_RD.LOCAL_DRAM and
		 * .REMOTE_DRAM, composed with every read request;
		 * DL1.DIRTY_EVICTION.
		 */
		.name = "Sierra Forest",
		.models = { 0xaf },
		.events = {
			[MEMBW_ROLE_READ] = OFFCORE(0x7b4004477),
			[MEMBW_ROLE_OWN] = OFFCORE(NT_STORES),
			[MEMBW_ROLE_REMOTE] = OFFCORE(0x730004477),
			[MEMBW_ROLE_DIRTY] = { 0x0151 },
			[MEMBW_ROLE_STORES] = ALL_STORES,
		},
		.imc = &membw_imc_gnr,
	},
};

/* Nothing is guessed: only the architectural event is tried. */
static const struct membw_xeon unknown = { .name = "unknown Intel CPU" };

const struct membw_xeon *membw_xeon __ro_after_init;

static bool __init describes_this_cpu(const struct membw_xeon *xeon)
{
	const struct cpuinfo_x86 *cpu = &boot_cpu_data;

	return cpu->x86 == 6 && cpu->x86_model && cpu->x86_stepping >= xeon->min_stepping &&
	       memchr(xeon->models, cpu->x86_model, sizeof(xeon->models));
}

int __init membw_xeon_identify(void)
{
	unsigned int i;

	if (boot_cpu_data.x86_vendor != X86_VENDOR_INTEL) {
		pr_err("no usable PMU: this is not an Intel CPU\n");
		return -ENODEV;
	}
	if (!boot_cpu_has(X86_FEATURE_ARCH_PERFMON)) {
		pr_err("no usable PMU: the kernel found no performance counters%s\n",
		       boot_cpu_has(X86_FEATURE_HYPERVISOR) ? " in this virtual machine" : "");
		return -ENODEV;
	}

	for (i = 0; i < ARRAY_SIZE(generations); i++)
		if (describes_this_cpu(&generations[i]))
			break;
	membw_xeon = i < ARRAY_SIZE(generations) ? &generations[i] : &unknown;
	return 0;
}
