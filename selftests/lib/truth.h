/* SPDX-License-Identifier: GPL-2.0-only */
/* What the emulated Xeon really moved, in the form of the module's figures. */
#ifndef SELFTESTS_TRUTH_H
#define SELFTESTS_TRUTH_H

#include "emulator/xeon.h"
#include "module.h"
#include "tap.h"

static inline struct traffic true_traffic(enum xeon_scope scope, long long id)
{
	return (struct traffic){
		.read = (long long)xeon_count(scope, id, XEON_READ_BYTES),
		.write = (long long)xeon_count(scope, id, XEON_WRITE_BYTES),
		.remote_read = (long long)xeon_count(scope, id, XEON_REMOTE_READ_BYTES),
		.pmem_read = (long long)xeon_count(scope, id, XEON_PMEM_READ_BYTES),
		.pmem_write = (long long)xeon_count(scope, id, XEON_PMEM_WRITE_BYTES),
	};
}

/* Two checks: reads within 2% of the truth, and writes, which are an estimate, within 5%. */
static inline void check_traffic(struct traffic billed, struct traffic truth, const char *what)
{
	tap_near((double)billed.read, (double)truth.read, 2, "%s: reads", what);
	tap_near((double)billed.write, (double)truth.write, 5, "%s: writes", what);
}

static inline void model_set(const char *setting)
{
	if (!xeon_set(setting))
		bail_out("the model refuses %s", setting);
}

#endif
