/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sweeps of a buffer, whose DRAM traffic follows from their size. */
#ifndef MEMBWTOP_WORKLOAD_H
#define MEMBWTOP_WORKLOAD_H

#include "util.h"

struct workload {
	const char *name;
	/* Touch @size bytes' worth of cache lines. */
	void (*sweep)(__u64 *buffer, size_t size);
	bool reads, writes;	/* whether each byte swept is read from DRAM, and written to it */
	const char *blind_spot;	/* the state in which no task is billed for its writes */
};

/* Ends with a NULL name. */
extern const struct workload workloads[];

struct sweep_buffer {
	__u64 *words;
	size_t size;
	size_t cache;	/* the size of the largest */
};

/* Pin this process to its CPU, and map a buffer far larger than that CPU's caches, or die. */
struct sweep_buffer sweep_buffer_map(void);
void sweep_buffer_unmap(const struct sweep_buffer *buffer);

#endif
