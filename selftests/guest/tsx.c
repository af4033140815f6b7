// SPDX-License-Identifier: GPL-2.0-only
/* On Skylake, using the fourth counter aborts every TSX transaction. membw never takes it. */
#include <unistd.h>

#include "lib/audit.h"
#include "lib/counter.h"

#define LLC_REFERENCES	0x4f2e

static long long aborts(void)
{
	return (long long)xeon_count(XEON_MACHINE, 0, XEON_TSX_FORCE_ABORTS);
}

int main(void)
{
	static const char *const modes[] = { "numa", "stores", "shared", "default" };
	long long before = aborts();
	int fd;

	module_reload("");
	tap_equal(aborts() - before, 0, "loading forces no abort");
	for (size_t i = 0; i < ARRAY_SIZE(modes); i++) {
		must(knob_write("mode", modes[i]));
		stir_memory(1);
		tap_equal(aborts() - before, 0, "nor does a switch to %s mode", modes[i]);
	}
	fd = (int)must(counter_open(RAW_EVENT(LLC_REFERENCES, 0), 0));
	tap_check(aborts() > before, "another tool's event, as the fourth, does");
	close(fd);
	return tap_done();
}
