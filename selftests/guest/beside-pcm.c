// SPDX-License-Identifier: GPL-2.0-only
/* pcm-memory overwrites every slot of every box, whoever is using it, and zeroes them at exit. */
// needs: pcm
// timeout: 600
#include <stdlib.h>
#include <string.h>

#include "lib/audit.h"

int main(void)
{
	struct audit audit;
	const char *last;
	double rate;

	audit_start(&audit);
	tap_equal(audit_beside(&audit, "pcm-memory 4 -i=1 -csv >$TMPDIR/pcm 2>/dev/null"), 0,
		  "pcm-memory runs");
	/* The last field is the machine's total. A step moves about 8 MB in half a second. */
	last = strrchr(file_read(format("%s/pcm", getenv("TMPDIR"))), ',');
	rate = last ? strtod(last + 1, NULL) : 0;
	tap_check(rate > 10 && rate < 25, "and sees the traffic: %.1f MB/s", rate);
	audit_finish(&audit, "pcm-memory");
	tap_check(audit.degraded > 0, "the module noticed it");
	return tap_done();
}
