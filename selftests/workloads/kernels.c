// SPDX-License-Identifier: GPL-2.0-only
/*
 * The arithmetic is on integers even where the original has doubles: memory
 * sees no difference, and the emulator is faster.
 */
#include <emmintrin.h>
#include <linux/mempolicy.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "kernels.h"

#define WORD_BYTES	sizeof(uint64_t)
#define LINE_WORDS	8UL
#define STEP_WORDS	(STEP_BYTES / WORD_BYTES)
#define HUGE_PAGE	(2 * MIB)

/* Each is exactly one access, which the compiler can neither drop nor widen. */
static inline uint64_t get(const uint64_t *word)
{
	return __atomic_load_n(word, __ATOMIC_RELAXED);
}

static inline void put(uint64_t *word, uint64_t value)
{
	__atomic_store_n(word, value, __ATOMIC_RELAXED);
}

/* SplitMix64. */
uint64_t next_random(uint64_t *state)
{
	uint64_t bits = *state += 0x9e3779b97f4a7c15;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return bits ^ bits >> 31;
}

/* The index of the next @count of the first @size words, going round. */
static size_t advance(struct workload *load, size_t count, size_t size)
{
	size_t start = load->position + count <= size ? load->position : 0;

	load->position = start + count;
	return start;
}

static uint64_t *next_chunk(struct workload *load)
{
	return load->words + advance(load, STEP_WORDS, load->size);
}

static void step_read(struct workload *load)
{
	const uint64_t *chunk = next_chunk(load);

	for (size_t i = 0; i < STEP_WORDS; i += LINE_WORDS)
		get(chunk + i);
}

static void store_words(uint64_t *words, size_t count, size_t stride)
{
	for (size_t i = 0; i < count; i += stride)
		put(words + i, i);
}

static void step_write(struct workload *load)
{
	store_words(next_chunk(load), STEP_WORDS, 1);
}

static void step_sparse(struct workload *load)
{
	store_words(next_chunk(load), STEP_WORDS, LINE_WORDS);
}

static void step_hot(struct workload *load)
{
	for (size_t done = 0; done < STEP_WORDS; done += load->size)
		store_words(load->words, load->size, 1);
}

static void step_nt(struct workload *load)
{
	long long *chunk = (long long *)next_chunk(load);

	for (size_t i = 0; i < STEP_WORDS; i++)
		_mm_stream_si64(chunk + i, (long long)i);
}

static void step_update(struct workload *load)
{
	uint64_t *chunk = next_chunk(load);

	for (size_t i = 0; i < STEP_WORDS; i += LINE_WORDS)
		put(chunk + i, get(chunk + i) + 1);
}

/* The last chunk takes the stores: too large for L1, and small enough for L2. */
static void step_mixed(struct workload *load)
{
	uint64_t *scratch = load->words + load->size - STEP_WORDS;
	const uint64_t *chunk = load->words + advance(load, STEP_WORDS, load->size - STEP_WORDS);

	for (size_t i = 0; i < STEP_WORDS; i += LINE_WORDS)
		put(scratch + i, get(chunk + i));
}

static void step_sleep(struct workload *load)
{
}

/* STREAM's a = b * @scale, or with three @arrays, a = b * @scale + c. */
static inline void stream(struct workload *load, size_t arrays, uint64_t scale)
{
	size_t count = STEP_WORDS / arrays & -LINE_WORDS, size = load->size / arrays & -LINE_WORDS;
	uint64_t *a = load->words + advance(load, count, size);
	const uint64_t *b = a + size, *c = b + size;

	for (size_t i = 0; i < count; i++)
		put(a + i, get(b + i) * scale + (arrays == 3 ? get(c + i) : 0));
}

static void step_copy(struct workload *load)
{
	stream(load, 2, 1);
}

static void step_scale(struct workload *load)
{
	stream(load, 2, 3);
}

static void step_add(struct workload *load)
{
	stream(load, 3, 1);
}

static void step_triad(struct workload *load)
{
	stream(load, 3, 3);
}

/* As the C library copies a buffer that is larger than the cache. */
static void step_memcpy(struct workload *load)
{
	uint64_t *to = load->words + advance(load, STEP_WORDS / 2, load->size / 2);
	const uint64_t *from = to + load->size / 2;

	for (size_t i = 0; i < STEP_WORDS / 2; i += 2)
		_mm_stream_si128((__m128i *)(to + i), _mm_load_si128((const __m128i *)(from + i)));
}

static void step_memset(struct workload *load)
{
	uint64_t *to = next_chunk(load);
	size_t count = STEP_WORDS;

	asm volatile("rep stosq" : "+D" (to), "+c" (count) : "a" (0L) : "memory");
}

/*
 * The first half of the memory is the matrix: a line for each row, and a word
 * for each entry, which is both its column and its value. Then come x and y.
 */
static void prepare_spmv(struct workload *load)
{
	size_t rows = load->size / 2 / LINE_WORDS, band = rows / 16;

	for (size_t i = 0; i < load->size / 2; i++)
		load->words[i] = (i / LINE_WORDS + (next_random(&load->random) & (band - 1))) &
				 (rows - 1);
}

static void step_spmv(struct workload *load)
{
	size_t rows = load->size / 2 / LINE_WORDS, count = STEP_WORDS / (LINE_WORDS + 2);
	uint64_t *x = load->words + load->size / 2, *y = x + rows;
	size_t first = advance(load, count, rows);

	for (size_t row = first; row < first + count; row++) {
		uint64_t sum = 0;

		for (size_t i = 0; i < LINE_WORDS; i++) {
			uint64_t entry = get(load->words + row * LINE_WORDS + i);

			sum += entry * get(x + entry);
		}
		put(y + row, sum);
	}
}

/* A quarter of the memory holds the rows that probe, a quarter the result, and half the table. */
static void prepare_hashjoin(struct workload *load)
{
	for (size_t i = 0; i < load->size / 4; i += 2)
		load->words[i] = next_random(&load->random);
}

static void step_hashjoin(struct workload *load)
{
	size_t quarter = load->size / 4, count = STEP_WORDS / 6 & -LINE_WORDS;
	uint64_t *probe = load->words + advance(load, count, quarter), *result = probe + quarter;
	const uint64_t *table = load->words + 2 * quarter;

	for (size_t i = 0; i < count; i += 2) {
		const uint64_t *bucket = table + (get(probe + i) & (quarter - 1)) * 2;

		put(result + i, get(probe + i + 1) + get(bucket));
		put(result + i + 1, get(bucket + 1));
	}
}

/* Sattolo's shuffle links all lines into one cycle. */
static void prepare_chase(struct workload *load)
{
	for (size_t i = 0; i < load->size; i += LINE_WORDS)
		load->words[i] = i;
	for (size_t line = load->size / LINE_WORDS - 1; line; line--) {
		uint64_t *other = load->words + next_random(&load->random) % line * LINE_WORDS;
		uint64_t next = *other;

		*other = load->words[line * LINE_WORDS];
		load->words[line * LINE_WORDS] = next;
	}
}

static void step_chase(struct workload *load)
{
	for (size_t i = 0; i < STEP_WORDS / LINE_WORDS; i++)
		load->position = get(load->words + load->position);
}

const struct kernel kernels[] = {
	{ "read", "loads a word of each line", EXCEEDS_CACHES, step_read },
	{ "write", "stores every word", EXCEEDS_CACHES, step_write },
	{ "sparse", "stores a word of each line", EXCEEDS_CACHES, step_sparse },
	{ "nt", "stores every word, non-temporally", EXCEEDS_CACHES, step_nt },
	{ "update", "increments a word of each line", EXCEEDS_CACHES, step_update },
	{ "mixed", "reads a stream, and stores within L2", EXCEEDS_CACHES, step_mixed },
	{ "hot", "stores within L1", FITS_L1, step_hot },
	{ "sleep", "does nothing", FITS_L1, step_sleep },
	{ "copy", "STREAM: a = b", EXCEEDS_CACHES, step_copy },
	{ "scale", "STREAM: a = k * b", EXCEEDS_CACHES, step_scale },
	{ "add", "STREAM: a = b + c", EXCEEDS_CACHES, step_add },
	{ "triad", "STREAM: a = k * b + c", EXCEEDS_CACHES, step_triad },
	{ "memcpy", "copies with non-temporal stores", EXCEEDS_CACHES, step_memcpy },
	{ "memset", "fills with REP STOS", EXCEEDS_CACHES, step_memset },
	{ "spmv", "sparse matrix times vector", EXCEEDS_CACHES, step_spmv, prepare_spmv },
	{ "hashjoin", "probes a hash table", EXCEEDS_CACHES, step_hashjoin, prepare_hashjoin },
	{ "chase", "follows pointers in random order", EXCEEDS_CACHES, step_chase, prepare_chase },
	{ "l2loop", "stores within L2", FITS_L2, step_write },
	{ "l3loop", "stores within L3", FITS_L3, step_write },
	{}
};

const struct kernel *kernel_find(const char *name)
{
	for (const struct kernel *kernel = kernels; kernel->name; kernel++)
		if (!strcmp(kernel->name, name))
			return kernel;
	bail_out("no workload is called '%s'", name);
}

/* Rounded up to a power of two. */
static size_t cache_bytes(int index)
{
	long long kib = file_number(format("/sys/devices/system/cpu/cpu0/cache/index%d/size",
					   index));
	size_t bytes = KIB;

	if (kib <= 0)
		bail_out("sysfs does not give the size of cache %d", index);
	while (bytes < (size_t)(kib * KIB))
		bytes *= 2;
	return bytes;
}

static size_t footprint_bytes(enum footprint footprint)
{
	switch (footprint) {
	case FITS_L1:
		return 16 * KIB;
	case FITS_L2:
		return cache_bytes(2) / 2;
	case FITS_L3:
		return cache_bytes(3) / 4;
	default:
		return cache_bytes(3) * 4;
	}
}

void workload_init(struct workload *load, const char *name, uint64_t seed, int node)
{
	const struct kernel *kernel = kernel_find(name);
	size_t bytes = footprint_bytes(kernel->footprint);
	char *memory = mmap(NULL, bytes + HUGE_PAGE, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		bail_out("cannot map %zu bytes: %m", bytes);
	/* Huge pages fall on the same cache sets in every run, and fault less often. */
	memory += -(uintptr_t)memory % HUGE_PAGE;
	madvise(memory, bytes, MADV_HUGEPAGE);
	if (node != LOCAL_NODE) {
		unsigned long nodes = 1UL << node;

		must(syscall(SYS_mbind, memory, bytes, MPOL_BIND, &nodes, 8 * sizeof(nodes), 0));
	}
	/* Linux 5.10 has no MADV_POPULATE_WRITE. */
	for (size_t at = 0; at < bytes; at += 4 * KIB)
		memory[at] = 0;

	*load = (struct workload){
		.kernel = kernel,
		.words = (uint64_t *)memory,
		.size = bytes / WORD_BYTES,
		.random = seed,
	};
	if (kernel->prepare)
		kernel->prepare(load);
}

void workload_run(struct workload *load, long long bytes)
{
	for (long long done = 0; done < bytes; done += STEP_BYTES)
		load->kernel->step(load);
}

void make_traffic(const char *name, long mib)
{
	struct workload load;

	workload_init(&load, name, 1, LOCAL_NODE);
	workload_run(&load, mib * MIB);
	munmap(load.words, load.size * WORD_BYTES);
}
