// SPDX-License-Identifier: GPL-2.0-only
/* The hardware forgets every register in a suspend to RAM. checks/suspend.sh runs this. */
#include "lib/audit.h"

int main(void)
{
	struct audit audit;

	pin_to_cpu(cpu_count() - 1);
	audit_start(&audit);
	audit_step(&audit);
	must(file_write("/sys/power/mem_sleep", "deep"));
	tap_equal(file_write("/sys/power/state", "mem"), 0, "the machine suspends and wakes");
	audit_step(&audit);
	pin_to_cpu(0);
	audit_finish(&audit, "suspend");
	return tap_done();
}
