// SPDX-License-Identifier: GPL-2.0-only
/* likwid-perfctr programs the core's counters behind perf's back, and leaves the boxes frozen. */
// needs: likwid
// timeout: 600
// boot: last
#include <stdlib.h>
#include <string.h>

#include "lib/audit.h"

#define METRIC	"Memory bandwidth [MBytes/s],"

int main(void)
{
	struct audit audit;
	const char *line;
	double rate;

	pin_to_cpu(0);
	audit_start(&audit);
	/* Its daemon needs to write in /tmp. */
	tap_equal(audit_beside(&audit, "unshare -m sh -c 'mount -t tmpfs tmp /tmp && cd /tmp && "
			       "likwid-perfctr -f -O -c 0 -g MEM sleep 4' >$TMPDIR/likwid"), 0,
		  "likwid-perfctr runs");
	/* A step moves about 4 MB of each socket's in half a second. */
	line = strstr(file_read(format("%s/likwid", getenv("TMPDIR"))), METRIC);
	rate = line ? strtod(line + strlen(METRIC), NULL) : 0;
	tap_check(rate > 5 && rate < 13, "and sees socket 0's traffic: %.1f MB/s", rate);
	audit_finish(&audit, "likwid-perfctr");
	return tap_done();
}
