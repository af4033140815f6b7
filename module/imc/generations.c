// SPDX-License-Identifier: GPL-2.0-only
/*
 * The memory controllers of each CPU generation.
 *
 * Registers and device ids are from Linux 6.12: arch/x86/events/intel/
 * uncore_snb.c, uncore_snbep.c and uncore_discovery.h, and drivers/edac/
 * sb_edac.c for the address decoders. Events are from Intel's perfmon lists.
 * The socket-wide freeze registers are from pcm's src/types.h.
 */
#include <linux/bits.h>
#include <linux/pci.h>

#include "generations.h"

#define ENABLE	BIT(22)

/*
 * The events are pcm's (src/types.h), as perfmon lists no uncore here. QHL
 * counts the requests that other sockets make of this one's memory.
 */
const struct membw_imc membw_imc_nhm = {
	.find = membw_imc_find_msr,
	.layout = {
		.slots = 8,
		.control = 0x3c0, .control_step = 1,
		.counter = 0x3b0, .counter_step = 1,
		.enable = ENABLE,
		.gate = 0x391,
	},
	.events = {
		{ "qmc_normal_reads", 0x072c, MEMBW_READ },
		{ "qmc_full_writes", 0x072f, MEMBW_WRITE },
		{ "qhl_remote_reads", 0x0420, MEMBW_REMOTE_READ },
		{ "qhl_remote_writes", 0x0820, MEMBW_REMOTE_WRITE },
	},
};

#define PCI_BOXES \
	.find = membw_imc_find_pci, \
	.layout = { \
		.slots = 4, \
		.control = 0xd8, .control_step = 4, \
		.counter = 0xa0, .counter_step = 8, \
		.enable = ENABLE, \
		.box_control = 0xf4, .freeze = BIT(8), \
		.clock_control = 0xf0, .clock = 0xd0, \
	}

/* UNC_M_CAS_COUNT.RD and .WR. */
#define CAS_READS	{ "cas_reads", 0x0304, MEMBW_READ }
#define CAS_WRITES	{ "cas_writes", 0x0c04, MEMBW_WRITE }
/* UNC_M_PMM_RPQ_INSERTS and UNC_M_PMM_WPQ_INSERTS. */
#define PMEM_READS	{ "pmem_read_inserts", 0x00e3, MEMBW_PMEM_READ }
#define PMEM_WRITES	{ "pmem_write_inserts", 0x00e7, MEMBW_PMEM_WRITE }

/* Channels are numbered as intel_uncore numbers its uncore_imc_<n>. */
const struct membw_imc membw_imc_snb = {
	PCI_BOXES,
	.events = { CAS_READS, CAS_WRITES },
	.ubox = { 0x3ce0, 0x40, 0x54 },
	.channels = { { 0x3cb0, 0, 0 }, { 0x3cb1, 0, 1 }, { 0x3cb4, 0, 2 }, { 0x3cb5, 0, 3 } },
	.decoders = { 0x3caa },
};

const struct membw_imc membw_imc_ivb = {
	PCI_BOXES,
	.events = { CAS_READS, CAS_WRITES },
	.unfreeze_msr = 0xc00, .unfreeze_value = BIT(29),
	.ubox = { 0x0e1e, 0x40, 0x54 },
	.channels = {
		{ 0x0eb4, 0, 0 }, { 0x0eb5, 0, 1 }, { 0x0eb0, 0, 2 }, { 0x0eb1, 0, 3 },
		{ 0x0ef4, 0, 4 }, { 0x0ef5, 0, 5 }, { 0x0ef0, 0, 6 }, { 0x0ef1, 0, 7 },
	},
	.decoders = { 0x0eaa, 0x0e6a },
};

/* Haswell and Broadwell differ only in the high byte of each id. */
#define HASWELL_BOXES(ids) \
	PCI_BOXES, \
	.events = { CAS_READS, CAS_WRITES }, \
	.unfreeze_msr = 0x700, .unfreeze_value = BIT(29), \
	.ubox = { (ids) | 0x1e, 0x40, 0x54 }, \
	.channels = { \
		{ (ids) | 0xb0, 0, 0 }, { (ids) | 0xb1, 0, 1 }, \
		{ (ids) | 0xb4, 0, 2 }, { (ids) | 0xb5, 0, 3 }, \
		{ (ids) | 0xd0, 0, 4 }, { (ids) | 0xd1, 0, 5 }, \
		{ (ids) | 0xd4, 0, 6 }, { (ids) | 0xd5, 0, 7 }, \
	}, \
	.decoders = { (ids) | 0xaa, (ids) | 0x6a }

const struct membw_imc membw_imc_hsx = { HASWELL_BOXES(0x2f00) };
const struct membw_imc membw_imc_bdx = { HASWELL_BOXES(0x6f00) };

/* Both controllers have the same ids. Only Cascade Lake and later have PMem. */
const struct membw_imc membw_imc_skx = {
	PCI_BOXES,
	.events = { CAS_READS, CAS_WRITES, PMEM_READS, PMEM_WRITES },
	.unfreeze_msr = 0x700, .unfreeze_value = BIT_ULL(61),
	.ubox = { 0x2014, 0xc0, 0xd4, .is_first = true },
	.channels = {
		{ 0x2042, PCI_DEVFN(10, 2), 0 },
		{ 0x2046, PCI_DEVFN(10, 6), 1 },
		{ 0x204a, PCI_DEVFN(11, 2), 2 },
		{ 0x2042, PCI_DEVFN(12, 2), 3 },
		{ 0x2046, PCI_DEVFN(12, 6), 4 },
		{ 0x204a, PCI_DEVFN(13, 2), 5 },
	},
};

/* Free-running counters need no write, so no other tool can conflict with them. */
#define ICE_LAKE_BOXES \
	.find = membw_imc_find_free_running, \
	.layout = { .clock = 0x22b0 }, \
	.events = { \
		{ "free_running_reads", 0x2290, MEMBW_READ }, \
		{ "free_running_writes", 0x2298, MEMBW_WRITE }, \
		{ "free_running_pmem_reads", 0x22a0, MEMBW_PMEM_READ }, \
		{ "free_running_pmem_writes", 0x22a8, MEMBW_PMEM_WRITE }, \
	}, \
	.ubox = { 0x3450, 0xc0, 0xd4 }, \
	.channels = { { 0x3451 } }

const struct membw_imc membw_imc_icx = { ICE_LAKE_BOXES };
const struct membw_imc membw_imc_icx_d = { ICE_LAKE_BOXES, .lacks_controllers = true };

/* The controls are 4 bytes apart, whatever width the table gives the counters. */
#define DISCOVERED_BOXES \
	.find = membw_imc_find_discovered, \
	.layout = { \
		.control_step = 4, .counter_step = 8, \
		.freeze = BIT(0), \
		.clock_control = 0x54, .clock = 0x38, \
	}

const struct membw_imc membw_imc_spr = {
	DISCOVERED_BOXES,
	.events = {
		{ "cas_reads", 0xcf05, MEMBW_READ },
		{ "cas_writes", 0xf005, MEMBW_WRITE },
		PMEM_READS, PMEM_WRITES,
	},
	.unfreeze_msr = 0x2ff0,
	.hbm_type = 14,
};

/* UNC_M_CAS_COUNT_SCH0 and _SCH1. The table gives the socket-wide control. */
const struct membw_imc membw_imc_gnr = {
	DISCOVERED_BOXES,
	.events = {
		{ "cas_reads_sch0", 0xcf05, MEMBW_READ },
		{ "cas_writes_sch0", 0xf005, MEMBW_WRITE },
		{ "cas_reads_sch1", 0xcf06, MEMBW_READ },
		{ "cas_writes_sch1", 0xf006, MEMBW_WRITE },
	},
};
