/* SPDX-License-Identifier: GPL-2.0-only */
/* What differs between CPU generations. */
#ifndef GENERATION_H
#define GENERATION_H

#include <stdbool.h>
#include <stdint.h>

#define BIT(n)		(1ULL << (n))

/* What a core asks of the uncore. */
enum request {
	DEMAND_READ,
	DEMAND_RFO,
	L1_PREFETCH,
	L2_PREFETCH_READ,
	L2_PREFETCH_RFO,
	LLC_PREFETCH_READ,
	LLC_PREFETCH_RFO,
	STREAMING_STORE,
	CORE_WRITEBACK,
	NR_REQUESTS
};

/* Who answers it. */
enum supplier {
	LLC_CLEAN,
	LLC_MODIFIED,
	REMOTE_CACHE_CLEAN,
	REMOTE_CACHE_MODIFIED,
	LOCAL_DRAM,
	OTHER_CLUSTER_DRAM,
	REMOTE_DRAM,
	LOCAL_TIER,		/* PMem, HBM or CXL */
	REMOTE_TIER,
	NR_SUPPLIERS
};

/* What a core's counters can be wired to. */
enum core_signal {
	NO_CORE_SIGNAL,
	INSTRUCTIONS,
	CYCLES,
	LOADS,
	STORES,
	L1_DIRTY_EVICTIONS,
	L2_DIRTY_EVICTIONS,
	L2_CLEAN_EVICTIONS,
	LLC_HITS,
	LLC_MISSES,
	FIRST_OFFCORE_SIGNAL,
	NR_CORE_SIGNALS = FIRST_OFFCORE_SIGNAL + NR_REQUESTS * NR_SUPPLIERS
};

#define OFFCORE_SIGNAL(request, supplier) \
	(FIRST_OFFCORE_SIGNAL + (request) * NR_SUPPLIERS + (supplier))

/* What a channel's counters can be wired to. A write's signal follows its read's. */
enum channel_signal {
	NO_CHANNEL_SIGNAL,
	DRAM_CLOCK,
	READS_0,		/* the two halves of a channel */
	WRITES_0,
	READS_1,
	WRITES_1,
	LOCAL_READS,		/* the same traffic, by its origin */
	LOCAL_WRITES,
	REMOTE_READS,
	REMOTE_WRITES,
	DEVICE_READS,
	DEVICE_WRITES,
	PMEM_READS,
	PMEM_WRITES,
	NR_CHANNEL_SIGNALS
};

/* A counter takes the signal if it selects @event and all the bits of @umask. */
struct wire {
	uint8_t event;
	uint8_t umask;
	uint8_t signal;
	bool umask_by_channel;	/* shift @umask by the channel's number */
};

struct response {
	uint64_t supplier;
	uint64_t snoop;
};

struct offcore {
	uint64_t valid_bits;
	uint16_t selects[2];		/* umask << 8 | event, for each register */
	bool shared_by_siblings;
	bool no_snoop_field;
	uint16_t requests[NR_REQUESTS];
	struct response responses[NR_SUPPLIERS];
	/* If set, the answers to streaming stores and LLC prefetches that miss. */
	struct response homed_locally, homed_remotely;
};

enum access_method { BY_MSR, BY_PCI, BY_MMIO, BY_DISCOVERY };

enum tier { TIER_NONE, TIER_PMEM, TIER_HBM, TIER_CXL };

#define MAX_PCI_BOXES	8

struct pci_function {
	uint16_t id;
	uint8_t devfn;
};

struct uncore {
	enum access_method method;
	uint32_t channels;		/* mask of those that exist */
	const struct wire *wires;

	uint32_t reset_controls, reset_counters, freeze;	/* bits of the box control */
	uint32_t arm_freeze;
	bool no_enable_bit;
	uint32_t global_msr;
	uint64_t global_freeze, global_unfreeze;	/* without the latter, writing 0 thaws */

	struct pci_function ubox;
	uint8_t node_id_offset, node_map_offset;
	bool ubox_on_lower_bus;

	/* BY_PCI */
	struct pci_function boxes[MAX_PCI_BOXES], dimms[MAX_PCI_BOXES];
	uint32_t dimm_present;
	bool has_phantoms;

	/* BY_MMIO and BY_DISCOVERY */
	struct pci_function bars;
	unsigned int channels_per_controller;	/* 0: the channels form one block */
	uint32_t channel_stride;
	unsigned int tables;
};

struct generation {
	const char *name;
	uint8_t model, stepping;
	uint8_t pmu_version;		/* 0: no PMU */
	uint8_t counters, counters_with_smt, fixed_counters;
	bool narrow_counter_writes;
	bool tsx_force_abort;
	bool has_snc;
	bool hypervisor;
	unsigned int tiers;		/* mask of enum tier */
	const struct wire *wires;
	const struct offcore *offcore;
	const struct uncore *uncore;
};

extern const struct wire architectural_wires[];

const struct generation *generation_find(const char *name);

#endif
