// SPDX-License-Identifier: GPL-2.0-only
/*
 * The generations. Encodings and registers are those of Linux's arch/x86/events/intel/ and
 * drivers/edac/, of Intel's perfmon event lists and, for L1 evictions, of LIKWID's.
 */
#include <stddef.h>
#include <string.h>

#include "generation.h"

const struct wire architectural_wires[] = {
	{ 0x3c, 0x00, CYCLES },
	{ 0xc0, 0x00, INSTRUCTIONS },
	{ 0x2e, 0x41, LLC_MISSES },
	{ 0x2e, 0x4f, LLC_HITS },
	{}
};

static const struct wire nhm_core[] = {
	{ 0x0b, 0x01, LOADS },
	{ 0x0b, 0x02, STORES },
	{ 0xf0, 0x10, L1_DIRTY_EVICTIONS },
	{ 0xf0, 0x40, L2_DIRTY_EVICTIONS },
	{ 0xf2, 0x01, L2_CLEAN_EVICTIONS },
	{ 0xf2, 0x02, L2_DIRTY_EVICTIONS },
	{}
};

static const struct wire snb_core[] = {
	{ 0xd0, 0x81, LOADS },
	{ 0xd0, 0x82, STORES },
	{ 0xf0, 0x10, L1_DIRTY_EVICTIONS },
	{ 0xf0, 0x40, L2_DIRTY_EVICTIONS },
	{ 0xf2, 0x01, L2_CLEAN_EVICTIONS },
	{ 0xf2, 0x02, L2_DIRTY_EVICTIONS },
	{}
};

/* From here on the LLC is a victim cache. Assume the worst: L2 events count clean victims too. */
static const struct wire skx_core[] = {
	{ 0xd0, 0x81, LOADS },
	{ 0xd0, 0x82, STORES },
	{ 0x51, 0x04, L1_DIRTY_EVICTIONS },
	{ 0xf0, 0x40, L2_DIRTY_EVICTIONS }, { 0xf0, 0x40, L2_CLEAN_EVICTIONS },
	{ 0xf2, 0x02, L2_DIRTY_EVICTIONS }, { 0xf2, 0x02, L2_CLEAN_EVICTIONS },
	{}
};

static const struct wire icx_core[] = {
	{ 0xd0, 0x81, LOADS },
	{ 0xd0, 0x82, STORES },
	{ 0xf0, 0x10, L1_DIRTY_EVICTIONS },
	{ 0xf0, 0x40, L2_DIRTY_EVICTIONS }, { 0xf0, 0x40, L2_CLEAN_EVICTIONS },
	{ 0xf2, 0x02, L2_DIRTY_EVICTIONS }, { 0xf2, 0x02, L2_CLEAN_EVICTIONS },
	{}
};

static const struct wire spr_core[] = {
	{ 0xd0, 0x81, LOADS },
	{ 0xd0, 0x82, STORES },
	{ 0x23, 0x10, L1_DIRTY_EVICTIONS },
	{ 0x23, 0x40, L2_DIRTY_EVICTIONS }, { 0x23, 0x40, L2_CLEAN_EVICTIONS },
	{ 0x26, 0x02, L2_DIRTY_EVICTIONS }, { 0x26, 0x02, L2_CLEAN_EVICTIONS },
	{}
};

static const struct wire srf_core[] = {
	{ 0xd0, 0x81, LOADS },
	{ 0xd0, 0x82, STORES },
	{ 0x51, 0x01, L1_DIRTY_EVICTIONS },
	{ 0x26, 0x02, L2_DIRTY_EVICTIONS }, { 0x26, 0x02, L2_CLEAN_EVICTIONS },
	{}
};

#define NO_SUPPLIER		BIT(17)
#define SNOOP_NONE		BIT(31)
#define SNOOP_NOT_NEEDED	BIT(32)
#define SNOOP_MISS		BIT(33)
#define SNOOP_FORWARD		BIT(35)
#define SNOOP_HITM		BIT(36)

#define COMMON_REQUESTS \
	[DEMAND_READ] = BIT(0), [DEMAND_RFO] = BIT(1), \
	[L2_PREFETCH_READ] = BIT(4), [L2_PREFETCH_RFO] = BIT(5)

#define SNB_REQUESTS \
	[LLC_PREFETCH_READ] = BIT(7), [LLC_PREFETCH_RFO] = BIT(8), [STREAMING_STORE] = BIT(11), \
	COMMON_REQUESTS

#define SNB_RESPONSES(local, remote, snoop) \
	[LLC_CLEAN] = { BIT(19), SNOOP_NOT_NEEDED }, \
	[LLC_MODIFIED] = { BIT(18), SNOOP_NOT_NEEDED }, \
	[REMOTE_CACHE_CLEAN] = { BIT(remote), SNOOP_FORWARD }, \
	[REMOTE_CACHE_MODIFIED] = { BIT(remote), SNOOP_HITM }, \
	[LOCAL_DRAM] = { BIT(local), snoop }, \
	[REMOTE_DRAM] = { BIT(remote), SNOOP_MISS }

#define SKX_RESPONSES(snoop) \
	[OTHER_CLUSTER_DRAM] = { BIT(27), SNOOP_MISS }, \
	[LOCAL_TIER] = { BIT(22), snoop }, \
	[REMOTE_TIER] = { BIT(24), SNOOP_MISS }, \
	SNB_RESPONSES(26, 28, snoop)

#define NHM_OFFCORE(local) \
	.valid_bits = 0xffff, .shared_by_siblings = true, .no_snoop_field = true, \
	.requests = { COMMON_REQUESTS, [L1_PREFETCH] = BIT(0), [CORE_WRITEBACK] = BIT(3), \
		      [LLC_PREFETCH_READ] = BIT(4), [LLC_PREFETCH_RFO] = BIT(5), \
		      [STREAMING_STORE] = BIT(7) }, \
	.responses = { [LLC_CLEAN] = { BIT(8) }, [LLC_MODIFIED] = { BIT(8) }, \
		       [REMOTE_CACHE_MODIFIED] = { BIT(11) }, [REMOTE_CACHE_CLEAN] = { BIT(12) }, \
		       [REMOTE_DRAM] = { BIT(13) }, [LOCAL_DRAM] = { BIT(local) } }

#define SNB_OFFCORE(local, remote) \
	.valid_bits = 0x3fffff8fff, .selects = { 0x01b7, 0x01bb }, \
	.requests = { SNB_REQUESTS, [L1_PREFETCH] = BIT(0), [CORE_WRITEBACK] = BIT(3) }, \
	.responses = { SNB_RESPONSES(local, remote, SNOOP_MISS) }, \
	.homed_locally = { NO_SUPPLIER, SNOOP_NONE }, .homed_remotely = { NO_SUPPLIER, SNOOP_NONE }

#define ICX_OFFCORE(writeback) \
	.requests = { SNB_REQUESTS, [L1_PREFETCH] = BIT(10), [CORE_WRITEBACK] = (writeback) }, \
	.responses = { SKX_RESPONSES(SNOOP_NOT_NEEDED) }, \
	.homed_locally = { BIT(26), SNOOP_NONE }, .homed_remotely = { BIT(28), SNOOP_NONE }

static const struct offcore nhm_offcore = { NHM_OFFCORE(14), .selects = { 0x01b7 } };
static const struct offcore wsm_offcore = { NHM_OFFCORE(12), .selects = { 0x01b7, 0x01bb } };
static const struct offcore snb_offcore = { SNB_OFFCORE(22, 24) };
static const struct offcore hsx_offcore = { SNB_OFFCORE(22, 28) };
static const struct offcore bdx_offcore = { SNB_OFFCORE(26, 28) };

static const struct offcore skx_offcore = {
	.valid_bits = 0x3fffff8fff, .selects = { 0x01b7, 0x01bb },
	.requests = { SNB_REQUESTS, [L1_PREFETCH] = BIT(10) },
	.responses = { SKX_RESPONSES(SNOOP_MISS) },
};

static const struct offcore icx_offcore = {
	ICX_OFFCORE(0), .valid_bits = 0x3fffffbfff, .selects = { 0x01b7, 0x01bb },
};

static const struct offcore spr_offcore = {
	ICX_OFFCORE(BIT(3)), .valid_bits = 0x3fffffffff, .selects = { 0x012a, 0x012b },
};

static const struct offcore srf_offcore = {
	ICX_OFFCORE(0), .valid_bits = 0x800ff3ffffffffff, .selects = { 0x01b7, 0x02b7 },
};

static const struct wire nhm_imc[] = {
	{ 0x2c, 0x01, READS_0, true }, { 0x2c, 0x01, READS_1, true },
	{ 0x2f, 0x01, WRITES_0, true }, { 0x2f, 0x01, WRITES_1, true },
	{ 0x20, 0x01, DEVICE_READS }, { 0x20, 0x02, DEVICE_WRITES },
	{ 0x20, 0x04, REMOTE_READS }, { 0x20, 0x08, REMOTE_WRITES },
	{ 0x20, 0x10, LOCAL_READS }, { 0x20, 0x20, LOCAL_WRITES },
	{}
};

static const struct wire snb_imc[] = {
	{ 0x00, 0x00, DRAM_CLOCK },
	{ 0x04, 0x01, READS_0 }, { 0x04, 0x01, READS_1 },
	{ 0x04, 0x04, WRITES_0 }, { 0x04, 0x08, WRITES_1 },
	{ 0x10, 0x00, READS_0 }, { 0x10, 0x00, READS_1 },
	{ 0x20, 0x00, WRITES_0 }, { 0x20, 0x00, WRITES_1 },
	{ 0xe3, 0x00, PMEM_READS }, { 0xe7, 0x00, PMEM_WRITES },
	{}
};

static const struct wire icx_imc[] = {
	{ 0x00, 0x00, DRAM_CLOCK },
	{ 0x04, 0x01, READS_0 }, { 0x04, 0x02, READS_1 },
	{ 0x04, 0x10, WRITES_0 }, { 0x04, 0x20, WRITES_1 },
	{ 0x10, 0x01, READS_0 }, { 0x10, 0x02, READS_1 },
	{ 0x20, 0x01, WRITES_0 }, { 0x20, 0x02, WRITES_1 },
	{ 0xe3, 0x00, PMEM_READS }, { 0xe7, 0x00, PMEM_WRITES },
	{}
};

static const struct wire spr_imc[] = {
	{ 0x01, 0x00, DRAM_CLOCK },
	{ 0x05, 0x41, READS_0 }, { 0x05, 0x81, READS_1 },
	{ 0x05, 0x50, WRITES_0 }, { 0x05, 0x90, WRITES_1 },
	{ 0x10, 0x01, READS_0 }, { 0x10, 0x02, READS_1 },
	{ 0x20, 0x01, WRITES_0 }, { 0x20, 0x02, WRITES_1 },
	{ 0xe3, 0x00, PMEM_READS }, { 0xe7, 0x00, PMEM_WRITES },
	{}
};

static const struct wire gnr_imc[] = {
	{ 0x01, 0x00, DRAM_CLOCK },
	{ 0x05, 0xc1, READS_0 }, { 0x06, 0xc1, READS_1 },
	{ 0x05, 0xd0, WRITES_0 }, { 0x06, 0xd0, WRITES_1 },
	{}
};

#define AT(device, function)	((device) << 3 | (function))
#define FOUR_DECODERS(first, id, device) \
	[first] = { (id), AT(device, 2) }, { (id) + 1, AT(device, 3) }, \
	{ (id) + 2, AT(device, 4) }, { (id) + 3, AT(device, 5) }

#define SNB_BOX_CONTROL	.reset_controls = BIT(0), .reset_counters = BIT(1), .freeze = BIT(8)
#define SNB_UNCORE	SNB_BOX_CONTROL, .method = BY_PCI, .wires = snb_imc, \
			.node_id_offset = 0x40, .node_map_offset = 0x54, .dimm_present = BIT(14)
#define IVB_UNCORE	SNB_UNCORE, .global_freeze = BIT(31), .global_unfreeze = BIT(29), \
			.has_phantoms = true
#define SKX_GLOBAL	.global_msr = 0x700, .global_freeze = BIT(63), .global_unfreeze = BIT(61)
#define SKX_NODE_IDS	.node_id_offset = 0xc0, .node_map_offset = 0xd4

#define HSX_UNCORE(ids) IVB_UNCORE, .global_msr = 0x700, .ubox = { (ids) | 0x1e, AT(0x10, 5) }, \
	.boxes = { { (ids) | 0xb0, AT(0x14, 0) }, { (ids) | 0xb1, AT(0x14, 1) }, \
		   { (ids) | 0xb4, AT(0x15, 0) }, { (ids) | 0xb5, AT(0x15, 1) }, \
		   { (ids) | 0xd0, AT(0x17, 0) }, { (ids) | 0xd1, AT(0x17, 1) }, \
		   { (ids) | 0xd4, AT(0x18, 0) }, { (ids) | 0xd5, AT(0x18, 1) } }, \
	.dimms = { FOUR_DECODERS(0, (ids) | 0xaa, 0x13), FOUR_DECODERS(4, (ids) | 0x6a, 0x16) }

#define SPR_UNCORE SKX_NODE_IDS, .method = BY_DISCOVERY, .no_enable_bit = true, \
	.reset_controls = BIT(8), .reset_counters = BIT(9), .freeze = BIT(0), \
	.global_freeze = BIT(0), .ubox = { 0x3250, AT(0, 0) }, .bars = { 0x3251, AT(0, 1) }

#define GNR_UNCORE SPR_UNCORE, .wires = gnr_imc, .global_msr = 0x3ff0, .channel_stride = 0x4000

static const struct uncore nhm_uncore = { .method = BY_MSR, .channels = 0x07, .wires = nhm_imc };

static const struct uncore snb_uncore = {
	SNB_UNCORE, .channels = 0x0f, .arm_freeze = BIT(16), .ubox = { 0x3ce0, AT(0x0b, 0) },
	.boxes = { { 0x3cb0, AT(0x10, 0) }, { 0x3cb1, AT(0x10, 1) },
		   { 0x3cb4, AT(0x10, 4) }, { 0x3cb5, AT(0x10, 5) } },
	.dimms = { FOUR_DECODERS(0, 0x3caa, 0x0f) },
};

static const struct uncore ivb_uncore = {
	IVB_UNCORE, .channels = 0x0f, .global_msr = 0xc00, .ubox = { 0x0e1e, AT(0x0b, 0) },
	.boxes = { { 0x0eb4, AT(0x10, 4) }, { 0x0eb5, AT(0x10, 5) },
		   { 0x0eb0, AT(0x10, 0) }, { 0x0eb1, AT(0x10, 1) },
		   { 0x0ef4, AT(0x1e, 4) }, { 0x0ef5, AT(0x1e, 5) },
		   { 0x0ef0, AT(0x1e, 0) }, { 0x0ef1, AT(0x1e, 1) } },
	.dimms = { FOUR_DECODERS(0, 0x0eaa, 0x0f), FOUR_DECODERS(4, 0x0e6a, 0x1d) },
};

/* A die with two controllers of two channels, and a die with one of four. */
static const struct uncore hsx_uncore = { HSX_UNCORE(0x2f00), .channels = 0x33 };
static const struct uncore bdx_uncore = { HSX_UNCORE(0x6f00), .channels = 0x0f };

static const struct uncore skx_uncore = {
	SNB_BOX_CONTROL, SKX_GLOBAL, SKX_NODE_IDS,
	.method = BY_PCI, .channels = 0x3f, .wires = snb_imc, .dimm_present = BIT(15),
	.ubox = { 0x2014, AT(0x08, 0) }, .ubox_on_lower_bus = true,
	.boxes = { { 0x2042, AT(0x0a, 2) }, { 0x2046, AT(0x0a, 6) }, { 0x204a, AT(0x0b, 2) },
		   { 0x2042, AT(0x0c, 2) }, { 0x2046, AT(0x0c, 6) }, { 0x204a, AT(0x0d, 2) } },
	.dimms = { { 0x2040, AT(0x0a, 0) }, { 0x2044, AT(0x0a, 4) }, { 0x2048, AT(0x0b, 0) },
		   { 0x2040, AT(0x0c, 0) }, { 0x2044, AT(0x0c, 4) }, { 0x2048, AT(0x0d, 0) } },
};

/* Each controller has room for three channels, and uses two. */
static const struct uncore icx_uncore = {
	SNB_BOX_CONTROL, SKX_GLOBAL, SKX_NODE_IDS,
	.method = BY_MMIO, .channels = 0x6db, .wires = icx_imc,
	.ubox = { 0x3450, AT(0, 0) }, .bars = { 0x3451, AT(0, 1) },
	.channels_per_controller = 3, .channel_stride = 0x4000,
};

static const struct uncore spr_uncore = {
	SPR_UNCORE, .channels = 0xff, .wires = spr_imc, .global_msr = 0x2ff0,
	.channels_per_controller = 2, .channel_stride = 0x8000, .tables = 1,
};

static const struct uncore gnr_uncore = { GNR_UNCORE, .channels = 0xfff, .tables = 2 };
static const struct uncore srf_uncore = { GNR_UNCORE, .channels = 0xff, .tables = 1 };

#define PMU(version, without_smt, with_smt, fixed) \
	.pmu_version = (version), .counters = (without_smt), .counters_with_smt = (with_smt), \
	.fixed_counters = (fixed)

#define NHM	PMU(3, 4, 4, 3), .narrow_counter_writes = true, .wires = nhm_core, \
		.uncore = &nhm_uncore
#define SNB	PMU(3, 8, 4, 3), .wires = snb_core
#define SKX	PMU(4, 8, 4, 3), .wires = skx_core, .offcore = &skx_offcore, \
		.uncore = &skx_uncore, .tsx_force_abort = true, .has_snc = true
#define SPR	PMU(5, 8, 8, 4), .wires = spr_core, .offcore = &spr_offcore, .has_snc = true

static const struct generation generations[] = {
	{ "nhm", 0x1a, 5, NHM, .offcore = &nhm_offcore },
	{ "wsm", 0x2c, 2, NHM, .offcore = &wsm_offcore },
	{ "snb", 0x2d, 7, SNB, .offcore = &snb_offcore, .uncore = &snb_uncore },
	{ "ivb", 0x3e, 4, SNB, .offcore = &snb_offcore, .uncore = &ivb_uncore },
	{ "hsx", 0x3f, 2, SNB, .offcore = &hsx_offcore, .uncore = &hsx_uncore },
	{ "bdx", 0x4f, 1, SNB, .offcore = &bdx_offcore, .uncore = &bdx_uncore },
	{ "skx", 0x55, 4, SKX },
	{ "clx", 0x55, 7, SKX, .tiers = BIT(TIER_PMEM) },
	{ "icx", 0x6a, 6, PMU(5, 8, 8, 4), .wires = icx_core, .offcore = &icx_offcore,
	  .uncore = &icx_uncore, .has_snc = true, .tiers = BIT(TIER_PMEM) },
	{ "spr", 0x8f, 8, SPR, .uncore = &spr_uncore, .tiers = BIT(TIER_PMEM) | BIT(TIER_HBM) },
	{ "emr", 0xcf, 2, SPR, .uncore = &spr_uncore },
	{ "gnr", 0xad, 1, SPR, .uncore = &gnr_uncore, .tiers = BIT(TIER_CXL) },
	{ "srf", 0xaf, 3, PMU(5, 8, 0, 3), .wires = srf_core, .offcore = &srf_offcore,
	  .uncore = &srf_uncore },
	/* A Skylake-SP as KVM shows it, with a virtual PMU and without. */
	{ "guest", 0x55, 4, PMU(2, 4, 4, 3), .wires = skx_core, .hypervisor = true },
	{ "none", 0x55, 4, PMU(0, 0, 0, 0), .hypervisor = true },
};

const struct generation *generation_find(const char *name)
{
	for (size_t i = 0; i < sizeof(generations) / sizeof(*generations); i++)
		if (!strcmp(generations[i].name, name))
			return &generations[i];
	return NULL;
}
