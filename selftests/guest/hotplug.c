// SPDX-License-Identifier: GPL-2.0-only
/* CPUs and whole sockets go and come back. */
// machine: --cpu {nhm,skx} --smt
// machine: --cpu spr --snc --smt
#include "lib/audit.h"

static int cpus;

static void set_online(int first, int count, const char *online)
{
	for (int cpu = first; cpu < first + count; cpu++)
		must(file_write(format("/sys/devices/system/cpu/cpu%d/online", cpu), online));
}

static void check_unplugged(int first, int count, const char *what)
{
	struct audit audit;

	audit_start(&audit);
	pin_to_cpu(first);
	audit_step(&audit);
	pin_to_cpu(0);
	set_online(first, count, "0");
	for (int i = 0; i < 3; i++)
		audit_step(&audit);
	set_online(first, count, "1");
	pin_to_cpu(first);
	audit_finish(&audit, what);
	if (count == 1)
		tap_equal(audit.degraded, 0, "%s loses nothing", what);
}

static void check_absent_at_load(void)
{
	struct audit audit;

	pin_to_cpu(0);
	must(module_unload());
	set_online(cpus / 2, cpus / 2, "0");
	must(module_load(""));
	set_online(cpus / 2, cpus / 2, "1");
	pin_to_cpu(cpus - 1);
	sleep_ms(5000);
	audit_start(&audit);
	audit_finish(&audit, "a socket that was offline at load");
}

int main(void)
{
	cpus = cpu_count();
	check_unplugged(cpus / 2, 1, "unplugging a socket's first CPU");
	check_unplugged(cpus / 2, cpus / 2, "unplugging a socket");
	check_absent_at_load();
	return tap_done();
}
