// SPDX-License-Identifier: GPL-2.0-only
/*
 * A host with only cgroup v1 is told that there are no groups.
 *
 * machine: --kernel {6.1,6.12}
 * boot: last
 */
#include <string.h>
#include <sys/mount.h>

#include "lib/device.h"
#include "lib/truth.h"
#include "workloads/kernels.h"

static void work(void)
{
	cgroup_move("/cpu/job", 0);
	make_traffic("sparse", 16);
}

int main(void)
{
	struct view view = {};
	const char *table;
	pid_t pid;

	must(module_unload());
	must(umount(CGROUP_ROOT));
	must(mount("tmpfs", CGROUP_ROOT, "tmpfs", 0, NULL));
	cgroup_make("/cpu");
	cgroup_make("/systemd");
	must(mount("cgroup", CGROUP_ROOT "/cpu", "cgroup", 0, "cpu,cpuacct"));
	must(mount("cgroup", CGROUP_ROOT "/systemd", "cgroup", 0, "none,name=systemd"));
	cgroup_make("/systemd/system.slice");
	must(module_load(""));
	cgroup_make("/cpu/job");

	pid = spawn_and_hold(work);
	settle();
	table = file_read(CGROUPS_FILE) ?: "";
	tap_note("%s", table);
	tap_check(table[0] == '#' && strstr(table, "v1") && !strchr(table, '\n'),
		  "the table is one line, which says why");
	device_snapshot(device_open(), 0, &view);
	tap_check(view.request.result & MEMBW_RESULT_CGROUP_V1_ONLY, "the device says so too");
	tap_check(!view_cgroup(&view, "/job"), "no v1 group passes for a v2 one");
	check_traffic(process_traffic(pid), true_traffic(XEON_PROCESS, pid),
		      "a process still counts");
	return tap_done();
}
