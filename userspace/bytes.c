// SPDX-License-Identifier: GPL-2.0-or-later
/* Arithmetic on counts, any of which may be unknown. */
#include <math.h>

#include "ledger.h"

const char *const count_keys[MEMBW_COUNTS] = {
	[MEMBW_READ]		= "read_bytes",
	[MEMBW_WRITE]		= "write_bytes",
	[MEMBW_REMOTE_READ]	= "remote_read_bytes",
	[MEMBW_PMEM_READ]	= "pmem_read_bytes",
	[MEMBW_PMEM_WRITE]	= "pmem_write_bytes",
	[MEMBW_REMOTE_WRITE]	= "remote_write_bytes",
};

struct membw_bytes bytes_between(const struct membw_bytes *before, const struct membw_bytes *now)
{
	struct membw_bytes between = { .valid = before->valid & now->valid };

	for (int i = 0; i < MEMBW_COUNTS; i++) {
		if (now->count[i] < before->count[i])
			between.valid &= ~BIT(i);
		if (between.valid & BIT(i))
			between.count[i] = now->count[i] - before->count[i];
	}
	return between;
}

void bytes_add(__u64 *sum, const struct membw_bytes *bytes)
{
	for (int i = 0; i < MEMBW_COUNTS; i++)
		if (bytes->valid & BIT(i))
			sum[i] += bytes->count[i];
}

bool bytes_any(const struct membw_bytes *bytes)
{
	for (int i = 0; i < MEMBW_COUNTS; i++)
		if (bytes->valid & BIT(i) && bytes->count[i])
			return true;
	return false;
}

double bytes_of(const struct membw_bytes *bytes, __u32 mask)
{
	double sum = 0;

	if (mask & ~bytes->valid)
		return NAN;
	for (int i = 0; i < MEMBW_COUNTS; i++)
		if (mask & BIT(i))
			sum += (double)bytes->count[i];
	return sum;
}

struct membw_bytes bytes_unattributed(const struct interval *interval)
{
	struct membw_bytes rest = bytes_between(&interval->tasks, &interval->system);

	/* Task reads can run slightly over the controllers', which leaves none. */
	rest.valid = interval->tasks.valid & interval->system.valid;
	return rest;
}

double per_second(double amount, __u64 span_ns)
{
	return span_ns ? amount * GIGA / (double)span_ns : NAN;
}
