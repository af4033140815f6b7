// SPDX-License-Identifier: GPL-2.0-only
/*
 * A task that never switches is at most a period stale, and reading disturbs nobody.
 *
 * machine: --kernel {6.1,6.12}
 */
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <sched.h>
#include <unistd.h>

#include "lib/device.h"
#include "lib/truth.h"
#include "workloads/kernels.h"

#define BUSY_CPU	1
#define PERIODS		8

static void read_without_switching(void)
{
	struct workload load;

	pin_to_cpu(BUSY_CPU);
	workload_init(&load, "read", 1, LOCAL_NODE);
	must(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 50 }));
	for (;;) {
		workload_run(&load, STEP_BYTES);
		/* Registers alone are cheap to emulate. */
		for (int i = 0; i < 10000; i++)
			asm volatile("");
	}
}

static void each_period_is_fresh(pid_t pid)
{
	int fd = (int)must(open(format("/proc/%d/membw", pid), O_RDONLY)), stale = 0;
	struct pollfd device = { device_open(), POLLIN };
	long long truth_a_period_ago = 0, first = 0, stamp = 0;
	struct view view = {};

	for (int period = 0; period <= PERIODS; period++) {
		const char *text;

		device_snapshot(device.fd, 0, &view);
		must(poll(&device, 1, -1));
		text = fd_read(fd);
		stamp = text_value(text, "timestamp_ns");
		first = first ?: stamp;
		stale += text_value(text, "read_bytes") <= truth_a_period_ago ||
			 stamp <= (long long)view.request.machine.timestamp_ns;
		truth_a_period_ago = true_traffic(XEON_PROCESS, pid).read;
	}
	tap_equal(stale, 0, "each period brings more than was true at the one before");
	tap_near((double)(stamp - first) / PERIODS, DEFAULT_PERIOD_MS * NSEC_PER_MSEC, 10,
		 "the length of a period in ns");
	view_free(&view);
	close(device.fd);
	close(fd);
}

static void reading_interrupts_nobody(pid_t pid)
{
	int device = device_open();
	struct view view = {};
	uint64_t before[3];
	static const enum xeon_counter hardware[] = { XEON_PCI_ACCESSES, XEON_MMIO_ACCESSES };

	freeze_period();
	for (int i = 0; i < 2; i++)
		before[i] = xeon_count(XEON_MACHINE, 0, hardware[i]);
	before[2] = xeon_count(XEON_CPU, BUSY_CPU, XEON_IPIS);
	for (int i = 0; i < 50; i++) {
		must(process_traffic(pid).read);
		must(cgroup_traffic("/").read);
		must(knob_number("socket1/channel0/read_bytes"));
		device_snapshot(device, 0, &view);
	}
	tap_at_most((double)(xeon_count(XEON_CPU, BUSY_CPU, XEON_IPIS) - before[2]), 5,
		    "IPIs to the busy CPU in 200 reads");
	for (int i = 0; i < 2; i++)
		tap_equal((long long)(xeon_count(XEON_MACHINE, 0, hardware[i]) - before[i]), 0,
			  "%s accesses in 200 reads", i ? "MMIO" : "PCI");
	view_free(&view);
	close(device);
}

/* Or a real-time task there could hold up the change, and every period after it. */
static void settings_need_no_thread_there(void)
{
	pid_t thread = (pid_t)must(process_named("cpuhp/1"));
	uint64_t before = xeon_count(XEON_THREAD, thread, XEON_INSTRUCTIONS);

	must(knob_write("enabled", "0"));
	must(knob_write("enabled", "1"));
	tap_check(xeon_count(XEON_THREAD, thread, XEON_INSTRUCTIONS) == before,
		  "stopping and starting do not wait for another CPU's hotplug thread");
}

int main(void)
{
	pid_t pid;

	pin_to_cpu(0);
	pid = spawn(read_without_switching);
	sleep_ms(500);
	each_period_is_fresh(pid);
	reading_interrupts_nobody(pid);
	reap(pid);
	settings_need_no_thread_there();
	return tap_done();
}
