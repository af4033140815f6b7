// SPDX-License-Identifier: GPL-2.0-only
/*
 * Without a PMU the load fails, and says why.
 *
 * machine: --cpu none --no-load --kernel {6.1,6.12}
 */
#include <unistd.h>

#include "lib/device.h"
#include "lib/tap.h"

/* The kernel has its own words about the first out-of-tree, unsigned module. */
static int lines_from_module(void)
{
	return kernel_log_count(";membw: ") - kernel_log_count("taint");
}

int main(void)
{
	int before = lines_from_module();

	tap_equal(module_load(""), -ENODEV, "the load fails");
	tap_equal(lines_from_module() - before, 1, "one line is logged");
	tap_equal(shell("dmesg | grep 'membw: .*PMU'"), 0, "it names the PMU");
	tap_check(access(SYSFS_DIR, F_OK) && access(MACHINE_FILE, F_OK) &&
		  access(DEVICE_PATH, F_OK) && access("/proc/1/membw", F_OK), "no file is left");
	return tap_done();
}
