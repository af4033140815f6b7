// SPDX-License-Identifier: GPL-2.0-only
/* A task alone on a nohz_full CPU gets no interrupt from membw, and is billed when it switches. */
// machine: --cpu skx --cores 2 --append 'nohz_full=2 isolcpus=2 irqaffinity=0'
#include <signal.h>
#include <unistd.h>

#include "lib/audit.h"
#include "workloads/kernels.h"

#define ISOLATED_CPU	2	/* the first of socket 1 */
#define WATCH_MS	2000
#define LLC_BALANCING	"/sys/kernel/debug/sched/llc_balancing/enabled"

static void run_isolated(void)
{
	struct workload load;

	pin_to_cpu(ISOLATED_CPU);
	workload_init(&load, "write", 1, LOCAL_NODE);
	hold();
	for (;;)
		workload_run(&load, STEP_BYTES);
}

static long long ipis(void)
{
	return (long long)xeon_count(XEON_CPU, ISOLATED_CPU, XEON_IPIS);
}

int main(void)
{
	struct traffic billed, truth;
	long long before;
	pid_t pid;

	/* Where the scheduler has it, this interrupts the task each second by itself. */
	if (!access(LLC_BALANCING, F_OK))
		must(file_write(LLC_BALANCING, "0"));
	pid = spawn_and_hold(run_isolated);
	settle();
	billed = process_traffic(pid);
	truth = true_traffic(XEON_PROCESS, pid);
	kill(pid, SIGCONT);
	sleep_ms(WATCH_MS);

	before = ipis();
	for (int ms = 0; ms < WATCH_MS; ms += DEFAULT_PERIOD_MS) {
		sleep_ms(DEFAULT_PERIOD_MS);
		process_traffic(pid);
		file_read(CGROUPS_FILE);
		end_period();
	}
	tap_equal(ipis() - before, 0, "periods, readers and the device send it no interrupt");
	tap_check(key_value(format("/proc/%d/membw", pid), "timestamp_ns") <
		  now_ns() - WATCH_MS * NSEC_PER_MSEC, "its figures keep their older timestamp");

	kill(pid, SIGSTOP);
	settle();
	check_traffic(traffic_since(billed, process_traffic(pid)),
		      traffic_since(truth, true_traffic(XEON_PROCESS, pid)), "after a switch");
	reap(pid);
	return tap_done();
}
