// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdlib.h>

#include "workload.h"

/* One word in 64 bytes is enough to move them all, and defeats write-combining. */
#define STRIDE		(64 / sizeof(__u64))
#define CACHED_BYTES	(16 << 10)

/* Accesses that the compiler can neither drop nor merge. */
#define load(address)		__atomic_load_n(address, __ATOMIC_RELAXED)
#define store(address, value)	__atomic_store_n(address, value, __ATOMIC_RELAXED)

static void sweep_read(__u64 *buffer, size_t size)
{
	for (size_t i = 0; i < size / sizeof(*buffer); i += STRIDE)
		load(&buffer[i]);
}

static void sweep_write(__u64 *buffer, size_t size)
{
	for (size_t i = 0; i < size / sizeof(*buffer); i += STRIDE)
		store(&buffer[i], i);
}

static void sweep_update(__u64 *buffer, size_t size)
{
	for (size_t i = 0; i < size / sizeof(*buffer); i += STRIDE)
		store(&buffer[i], load(&buffer[i]) + 1);
}

static void sweep_cached(__u64 *buffer, size_t size)
{
	for (size_t done = 0; done < size; done += CACHED_BYTES)
		sweep_write(buffer, CACHED_BYTES);
}

#ifdef __x86_64__
#include <emmintrin.h>

static void sweep_non_temporal(__u64 *buffer, size_t size)
{
	for (size_t i = 0; i < size / sizeof(*buffer); i++)
		_mm_stream_si64((long long *)&buffer[i], (long long)i);
	_mm_sfence();
}
#endif

const struct workload workloads[] = {
	{ "read", sweep_read, .reads = true },
	{ "write", sweep_write, .reads = true, .writes = true },
	{ "update", sweep_update, .reads = true, .writes = true, .blind_spot = "updates-unseen" },
#ifdef __x86_64__
	{ "non-temporal", sweep_non_temporal, .writes = true, .blind_spot = "nt-stores-unseen" },
#endif
	{ "cached", sweep_cached },
	{}
};
