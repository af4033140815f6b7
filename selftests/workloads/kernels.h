/* SPDX-License-Identifier: GPL-2.0-only */
/* Loops with known memory behaviour. The same seed gives the same accesses. */
#ifndef SELFTESTS_KERNELS_H
#define SELFTESTS_KERNELS_H

#include <stdint.h>

#include "lib/system.h"

/* A step sweeps about this much memory, in whichever cache or DRAM that lies. */
#define STEP_BYTES	(64 * KIB)
#define LOCAL_NODE	(-1)

struct workload {
	const struct kernel *kernel;
	uint64_t *words;
	size_t size;		/* of @words, in words */
	size_t position;
	uint64_t random;
};

enum footprint { FITS_L1, FITS_L2, FITS_L3, EXCEEDS_CACHES };

struct kernel {
	const char *name;
	const char *summary;
	enum footprint footprint;
	void (*step)(struct workload *load);
	void (*prepare)(struct workload *load);
};

/* Ends with an entry that has no name. */
extern const struct kernel kernels[];

/* Bails out if there is none of that name. */
const struct kernel *kernel_find(const char *name);

/* Maps and fills its memory, which is traffic too. */
void workload_init(struct workload *load, const char *name, uint64_t seed, int node);
void workload_run(struct workload *load, long long bytes);
/* Both in one, on the calling thread. */
void make_traffic(const char *name, long mib);

uint64_t next_random(uint64_t *state);

#endif
