// SPDX-License-Identifier: GPL-2.0-only
/* The kernel memory of a record, with the slab allocator's padding. */
#include "lib/bench.h"

static void record_row(const char *kind, int limit)
{
	double bytes =
		(double)must(file_number(format("/sys/kernel/slab/membw_%s/slab_size", kind)));

	bench_row(&(struct row){
		.path = format("kernel memory of a %s", kind),
		.unit = "bytes",
		.own = bytes,
		.limited = limit,
		.limit = limit,
	});
}

int main(void)
{
	bench_use_module(true);
	record_row("thread", 192);
	record_row("process", 0);
	record_row("cgroup", 256);
	return 0;
}
