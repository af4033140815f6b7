/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MEMBW_XEON_H
#define MEMBW_XEON_H

#include <linux/types.h>

#define MEMBW_LINE_BYTES	64

struct membw_imc;

/* A core event as perf takes it. A config of 0 means that there is none. */
struct membw_core_event {
	u64 config;
	u64 config1;
};

/**
 * enum membw_role - what a core event stands for
 * @MEMBW_ROLE_READ: lines read from DRAM
 * @MEMBW_ROLE_OWN: lines fetched for ownership, stored non-temporally, or both
 * @MEMBW_ROLE_DIRTY: dirty evictions from the core's L1
 * @MEMBW_ROLE_REMOTE: lines read from another socket's DRAM
 * @MEMBW_ROLE_PMEM: lines read from PMem or CXL memory
 * @MEMBW_ROLE_STORES: retired stores
 * @MEMBW_ROLE_LLC_MISSES: the architectural stand-in for @MEMBW_ROLE_READ
 * @MEMBW_ROLES: the number of roles; as a role, none
 */
enum membw_role {
	MEMBW_ROLE_READ,
	MEMBW_ROLE_OWN,
	MEMBW_ROLE_DIRTY,
	MEMBW_ROLE_REMOTE,
	MEMBW_ROLE_PMEM,
	MEMBW_ROLE_STORES,
	MEMBW_ROLE_LLC_MISSES,
	MEMBW_ROLES,
};

/**
 * struct membw_xeon - all that is particular to one CPU generation
 * @name: as users know it
 * @models: family 6 model numbers
 * @min_stepping: the first stepping of those models that this describes
 * @events: by &enum membw_role
 * @read_with_hbm: the offcore value for reads where HBM boxes are found
 * @nt_stores: the offcore value for owned lines if the first misses non-temporal stores
 * @imc: the memory controllers, or NULL if unknown
 */
struct membw_xeon {
	const char *name;
	u8 models[2];
	u8 min_stepping;
	struct membw_core_event events[MEMBW_ROLES];
	u64 read_with_hbm;
	u64 nt_stores;
	const struct membw_imc *imc;
};

/* This machine's generation. Set once, at load. */
extern const struct membw_xeon *membw_xeon;

int membw_xeon_identify(void);

#endif
