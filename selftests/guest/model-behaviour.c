// SPDX-License-Identifier: GPL-2.0-only
/* The model's caches, truth and tallies, on accesses whose outcome follows from MESI alone. */
#include <emmintrin.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/audit.h"
#include "lib/counter.h"

#define LINE_BYTES	64
#define BYTES		(16 * MIB)
#define WORDS_PER_LINE	(LINE_BYTES / sizeof(long long))

/* Skylake-SP */
#define DRAM_READS	RAW_EVENT(0x01b7, 0x7bc0007f7)
#define DEMAND_READS	RAW_EVENT(0x01b7, 0x7bc000001)
#define NO_SNOOP_BITS	RAW_EVENT(0x01b7, 0x03c0007f7)
#define DRAM_OWNS	RAW_EVENT(0x01bb, 0x7bc000922)
#define L1_EVICTIONS	RAW_EVENT(0x0451, 0)

enum action { LOAD, STORE, UPDATE, STREAM, FLUSH_AND_LOAD };
enum share { NONE, ALL };

static long long *buffer;

static void sweep(enum action action, size_t footprint)
{
	for (size_t line = 0; line < BYTES / LINE_BYTES; line++) {
		long long *word = &buffer[line * LINE_BYTES % footprint / sizeof(*word)];

		if (action == FLUSH_AND_LOAD)
			_mm_clflush(word);
		if (action == LOAD || action == FLUSH_AND_LOAD || action == UPDATE)
			__atomic_load_n(word, __ATOMIC_RELAXED);
		if (action == STORE || action == UPDATE)
			__atomic_store_n(word, 1, __ATOMIC_RELAXED);
		for (size_t i = 0; action == STREAM && i < WORDS_PER_LINE; i++)
			_mm_stream_si64(word + i, 1);
	}
}

static void check_share(double bytes, enum share share, const char *name, const char *what)
{
	if (share == NONE)
		tap_at_most(bytes, 0.07 * BYTES, "%s: next to no %s", name, what);
	else
		tap_near(bytes, BYTES, 3, "%s: a %s for each line", name, what);
}

static void check_patterns(void)
{
	static const struct {
		const char *name;
		enum action action;
		size_t footprint;
		enum share reads, writes, owns, evictions;
	} patterns[] = {
		{ "loads", LOAD, BYTES, ALL, NONE, NONE, NONE },
		{ "stores", STORE, BYTES, ALL, ALL, ALL, ALL },
		{ "updates", UPDATE, BYTES, ALL, ALL, NONE, ALL },
		{ "non-temporal stores", STREAM, BYTES, NONE, ALL, ALL, NONE },
		{ "stores within L1", STORE, 16 * KIB, NONE, NONE, NONE, NONE },
		{ "stores within the LLC", STORE, 512 * KIB, NONE, NONE, NONE, ALL },
		{ "loads of one flushed line", FLUSH_AND_LOAD, LINE_BYTES, ALL, NONE, NONE, NONE },
	};

	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++) {
		int fds[] = { counter_open(DRAM_READS, -1), counter_open(DRAM_OWNS, -1),
			      counter_open(L1_EVICTIONS, -1) };
		const char *name = patterns[i].name;
		double counts[ARRAY_SIZE(fds)];
		struct traffic truth;

		xeon_flush();
		truth = true_traffic(XEON_THREAD, getpid());
		sweep(patterns[i].action, patterns[i].footprint);
		for (size_t j = 0; j < ARRAY_SIZE(fds); j++) {
			counts[j] = (double)must(counter_read(fds[j])) * LINE_BYTES;
			close(fds[j]);
		}
		xeon_flush();
		truth = traffic_since(truth, true_traffic(XEON_THREAD, getpid()));
		check_share((double)truth.read, patterns[i].reads, name, "DRAM read");
		check_share((double)truth.write, patterns[i].writes, name, "DRAM write");
		check_share(counts[0], patterns[i].reads, name, "read request");
		check_share(counts[1], patterns[i].owns, name, "request for ownership");
		check_share(counts[2], patterns[i].evictions, name, "dirty eviction");
	}
}

static double requests(struct perf_event_attr event, enum action action)
{
	int fd = (int)must(counter_open(event, -1));
	double bytes;

	sweep(action, BYTES);
	bytes = (double)counter_read(fd) * LINE_BYTES;
	close(fd);
	return bytes;
}

static void check_encodings(void)
{
	check_share(requests(DEMAND_READS, LOAD), NONE, "a prefetched stream", "demand read");
	tap_equal((long long)requests(NO_SNOOP_BITS, LOAD), 0, "a supplier needs a snoop bit");
	model_set("no-nt-count");
	check_share(requests(DRAM_OWNS, STREAM), NONE, "no-nt-count", "request for ownership");
	model_set("no-nt-count=0");
	model_set("miscount=50");
	tap_near(requests(DRAM_READS, LOAD), 0.5 * BYTES, 3, "miscount halves the count");
	model_set("miscount=0");
}

static void dirty_a_mebibyte(void)
{
	sweep(STORE, MIB);
	model_set("cache=1");
	sweep(STORE, MIB);
	model_set("cache=0");
}

static void check_late_write_backs(void)
{
	long long tree;
	pid_t child;

	model_set("cache=0");
	xeon_flush();
	tree = true_traffic(XEON_TREE, getpid()).write;
	child = spawn(dirty_a_mebibyte);
	wait_for(child);
	tap_at_most((double)true_traffic(XEON_PROCESS, child).write, 0.5 * MIB, "write-backs lag");
	xeon_flush();
	tap_check(true_traffic(XEON_PROCESS, child).write >= MIB,
		  "they go to the task that dirtied the lines, though it has ended");
	tap_equal(true_traffic(XEON_TREE, getpid()).write - tree,
		  true_traffic(XEON_PROCESS, child).write, "and to its parent's tree, once");
	model_set("cache=1");
}

/* The least of a few tries holds no timer tick. */
static __attribute__((noinline)) long long tally(enum xeon_counter counter, int increments)
{
	uint64_t least = UINT64_MAX;

	for (int try = 0; try < 10; try++) {
		uint64_t count;

		model_set("window=1");
		count = xeon_count(XEON_CPU, 0, counter);
		for (int i = 0; i < increments; i++)
			__sync_fetch_and_add(&buffer[i * WORDS_PER_LINE], 1);
		count = xeon_count(XEON_CPU, 0, counter) - count;
		least = count < least ? count : least;
	}
	model_set("window=0");
	return (long long)least;
}

static void check_tallies(void)
{
	long long instructions = tally(XEON_INSTRUCTIONS, 200) - tally(XEON_INSTRUCTIONS, 100);

	tap_equal(tally(XEON_LOCKED, 100), 100, "locked instructions");
	tap_equal(tally(XEON_LINES, 200) - tally(XEON_LINES, 100), 100, "distinct lines");
	tap_check(instructions > 100 && instructions % 100 == 0,
		  "100 more turns of a loop cost %lld instructions", instructions);
}

static void check_device(void)
{
	long long start = now_ns(), written = true_traffic(XEON_DEVICES, 0).write;

	model_set("dma=100");
	sleep_ms(1000);
	model_set("dma=0");
	tap_near((double)(true_traffic(XEON_DEVICES, 0).write - written),
		 (double)(now_ns() - start) / 10, 1, "a device writes at the set rate");
}

/* Unpatched, QEMU 7.2 takes the operand of the last addition for the flags. */
static void check_compare_exchange(void)
{
	static unsigned __int128 word;
	uint64_t flags, low = 0, high = 0, reserved = 1UL << 28;

	/* A page fault would restart the instruction with the right flags. */
	word = 1;
	asm volatile("lea -128(%%rsp), %%rsp; pushf; popf\n\t"
		     "add %[reserved], %%rdx; cmpxchg16b %[word]\n\t"
		     "pushf; pop %[flags]; lea 128(%%rsp), %%rsp"
		     : [flags] "=r" (flags), [word] "+m" (word), "+a" (low), "+d" (high)
		     : [reserved] "r" (reserved), "b" (0UL), "c" (0UL));
	tap_check(!(flags & reserved), "CMPXCHG16B sets no stray flag: %#lx", flags);
}

int main(void)
{
	if (module_loaded())
		must(module_unload());
	pin_to_cpu(0);
	buffer = mmap(NULL, BYTES, PROT_READ | PROT_WRITE,
		      MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	check_patterns();
	check_encodings();
	check_late_write_backs();
	check_tallies();
	check_device();
	check_compare_exchange();
	return tap_done();
}
