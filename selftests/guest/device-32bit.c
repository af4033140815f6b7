// SPDX-License-Identifier: GPL-2.0-only
/*
 * A 32-bit caller gets the same bytes as a 64-bit one.
 *
 * machine: --kernel {6.1,6.12}
 */
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fixtures/compat32.h"
#include "lib/device.h"
#include "lib/tap.h"

static int device, output;

static int call_device(unsigned int command, void *argument)
{
	return (int)or_errno(ioctl(device, command, argument));
}

static void run_32bit(void)
{
	must(dup2(device_open(), STDIN_FILENO));
	must(dup2(output, STDOUT_FILENO));
	execlp("compat32", "compat32", NULL);
	_exit(EXIT_FAILURE);
}

static bool same_bytes(const void *a, const void *b, size_t size)
{
	return !memcmp(a, b, size);
}

#define SAME(member) same_bytes(&narrow.member, &wide.member, sizeof(wide.member))

int main(void)
{
	static struct tour narrow, wide;
	const struct membw_task *kthreadd[2];

	device = device_open();
	output = (int)must(memfd_create("tour", 0));
	cgroup_make("/job");
	freeze_period();
	tap_equal(wait_for(spawn(run_32bit)), 0, "the 32-bit program runs");
	tap_equal(lseek(output, 0, SEEK_END), sizeof(narrow), "the structures have the same size");
	must(pread(output, &narrow, sizeof(narrow), 0));
	take_tour(&wide, call_device, false);

	for (size_t i = 0; i < ARRAY_SIZE(narrow.results); i++)
		tap_equal(narrow.results[i] ?: wide.results[i], 0, "ioctl %zu succeeds for both",
			  i);
	tap_check(wide.info.num_events && SAME(info), "the same info");
	tap_check(wide.request.machine.timestamp_ns && SAME(request.machine), "the same totals");
	tap_check(wide.request.channels.count && SAME(channels), "the same channels");
	tap_check(wide.request.cgroups.count && SAME(cgroups) && SAME(paths), "the same cgroups");
	for (int i = 0; i < 2; i++) {
		struct tour *tour = i ? &wide : &narrow;

		kthreadd[i] =
			view_thread(&(struct view){ tour->request, .threads = tour->threads }, 2);
	}
	tap_check(kthreadd[0] && kthreadd[1] &&
		  same_bytes(kthreadd[0], kthreadd[1], sizeof(*kthreadd[0])), "the same thread");
	return tap_done();
}
