// SPDX-License-Identifier: GPL-2.0-only
/* The distinct lines that each CPU has touched since the window opened. */
#include "model.h"

struct touches {
	unsigned __int128 users, writers;	/* a bit for each CPU */
};

_Static_assert(MAX_CPUS <= 128, "struct touches must hold every CPU");

static GHashTable *lines;

void window_clear(void)
{
	g_clear_pointer(&lines, g_hash_table_destroy);
}

void window_touch(const struct cpu *cpu, uint32_t line, bool store)
{
	unsigned __int128 bit = (unsigned __int128)1 << cpu->index;
	struct touches *touches;

	if (!lines)
		lines = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	touches = g_hash_table_lookup(lines, GUINT_TO_POINTER(line));
	if (!touches) {
		touches = g_new0(struct touches, 1);
		g_hash_table_insert(lines, GUINT_TO_POINTER(line), touches);
	}
	touches->users |= bit;
	if (store)
		touches->writers |= bit;
}

/* For one CPU, or with NULL for all. */
uint64_t window_count(const struct cpu *cpu, enum xeon_counter counter)
{
	unsigned __int128 one = 1, mask = cpu ? one << cpu->index : -one;
	GHashTableIter iterator;
	uint64_t count = 0;
	void *value;

	if (!lines)
		return 0;
	g_hash_table_iter_init(&iterator, lines);
	while (g_hash_table_iter_next(&iterator, NULL, &value)) {
		const struct touches *touches = value;
		bool several_writers = touches->writers & (touches->writers - 1);

		if ((counter == XEON_LINES ? touches->users : touches->writers) & mask)
			count += counter != XEON_CONTENDED_LINES || several_writers;
	}
	return count;
}
