// SPDX-License-Identifier: GPL-2.0-or-later
/* The memory that --check sweeps. */
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "workload.h"

#define CACHE_SIZE_PATH		"/sys/devices/system/cpu/cpu%d/cache/index%d/size"
/* Caches that resist streaming keep up to their size, which is then 1/16 of a sweep. */
#define CACHES_PER_BUFFER	16
#define LEAST_CACHES_PER_BUFFER	4

static size_t last_level_cache(int cpu)
{
	size_t largest = 0;
	char text[32];

	for (int index = 0; read_text(text, sizeof(text), CACHE_SIZE_PATH, cpu, index); index++) {
		size_t size = strtoull(text, NULL, 10) << 10;

		largest = size > largest ? size : largest;
	}
	return largest;
}

static void pin_to(int cpu)
{
	cpu_set_t *only = allocated(CPU_ALLOC(cpu + 1));

	CPU_ZERO_S(CPU_ALLOC_SIZE(cpu + 1), only);
	CPU_SET_S(cpu, CPU_ALLOC_SIZE(cpu + 1), only);
	sched_setaffinity(0, CPU_ALLOC_SIZE(cpu + 1), only);
	CPU_FREE(only);
}

struct sweep_buffer sweep_buffer_map(void)
{
	size_t spare = read_field("/proc/meminfo", "\nMemAvailable:") / 2 >> 10 << 20;
	int cpu = sched_getcpu();
	struct sweep_buffer buffer = { .cache = last_level_cache(cpu) };

	pin_to(cpu);
	if (!buffer.cache)
		die(EXIT_FAILURE, "--check: sysfs does not give the cache sizes of CPU %d", cpu);
	buffer.size = CACHES_PER_BUFFER * buffer.cache;
	if (buffer.size > spare)
		buffer.size = spare;
	if (buffer.size < LEAST_CACHES_PER_BUFFER * buffer.cache)
		die(EXIT_FAILURE, "--check needs %zu MiB of free memory",
		    buffer.cache * 2 * LEAST_CACHES_PER_BUFFER >> 20);
	buffer.words = mmap(NULL, buffer.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			    -1, 0);
	if (buffer.words == MAP_FAILED)
		die(EXIT_FAILURE, "--check: cannot map %zu MiB: %m", buffer.size >> 20);
	/* Walks of small pages would add reads of their own. */
	madvise(buffer.words, buffer.size, MADV_HUGEPAGE);
	memset(buffer.words, 1, buffer.size);
	return buffer;
}

void sweep_buffer_unmap(const struct sweep_buffer *buffer)
{
	munmap(buffer->words, buffer->size);
}
