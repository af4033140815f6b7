// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each mode counts what it promises, and a switch puts no step in any total.
 *
 * machine: --cpu clx --kernel {6.1,6.12}
 * timeout: 300
 */
#include <math.h>
#include <unistd.h>

#include "lib/counter.h"
#include "lib/truth.h"
#include "workloads/kernels.h"
#include "workloads/mix.h"

/* The PMem of socket N is this node plus N. */
#define FIRST_PMEM_NODE		2
#define GENERAL_COUNTERS	8

static void set_mode(const char *mode)
{
	must(knob_write("mode", mode));
}

static void numa(void)
{
	struct traffic tasks;
	struct mix mix;

	set_mode("numa");
	tasks = tasks_traffic();
	mix_run(&mix, "read@0/1+chase@1/1+copy@1/0", 1);
	tap_at_most(mix_read_error(&mix), 2, "numa: worst read error in percent");
	for (int i = 0; i < 3; i += 2)
		tap_near((double)mix.member[i].billed.remote_read,
			 (double)mix.member[i].truth.remote_read, 2,
			 "numa: the remote reads of %s", mix.member[i].name);
	tap_at_most((double)mix.member[1].billed.remote_read, 0.02 * 32 * MIB,
		    "numa: the remote reads of a local reader");
	tap_check(traffic_since(tasks, tasks_traffic()).remote_read >= 60 * MIB &&
		  cgroup_traffic("/").remote_read >= 60 * MIB,
		  "numa: they reach totals and cgroups");
	tap_check(state_has("nt-stores-unseen"), "numa: the state says what is given up");
	tap_equal(process_traffic(1).pmem_read, -ENODATA, "numa: PMem is left out");
}

static struct traffic socket_pmem(int socket)
{
	return (struct traffic){
		.pmem_read = knob_number(format("socket%d/pmem_read_bytes", socket)),
		.pmem_write = knob_number(format("socket%d/pmem_write_bytes", socket)),
	};
}

static void check_pmem(struct traffic billed, struct traffic truth, const char *what)
{
	tap_near((double)billed.pmem_read, (double)truth.pmem_read, 2, "pmem: reads of %s", what);
	tap_near((double)billed.pmem_write, (double)truth.pmem_write, 5, "pmem: writes of %s",
		 what);
}

static void pmem(void)
{
	struct traffic billed[2], truth[2];
	struct mix mix;

	set_mode("pmem");
	settle();
	for (int s = 0; s < 2; s++) {
		billed[s] = socket_pmem(s);
		truth[s] = true_traffic(XEON_SOCKET, s);
	}
	mix_run(&mix, format("write@0/%d+update:64@1/%d+read@0/%d+sparse@1", FIRST_PMEM_NODE,
			     FIRST_PMEM_NODE + 1, FIRST_PMEM_NODE + 1), 1);
	check_pmem(mix.member[0].billed, mix.member[0].truth, "a writer");
	check_pmem(mix.member[1].billed, mix.member[1].truth, "an updater");
	tap_near((double)mix.member[2].billed.pmem_read, (double)mix.member[2].truth.pmem_read, 2,
		 "pmem: reads from the other socket");
	tap_at_most((double)mix.member[2].billed.pmem_write,
		    0.05 * (double)mix.member[0].truth.pmem_write,
		    "pmem: writes of a reader on the writer's CPU");
	tap_at_most((double)(mix.member[3].billed.pmem_read + mix.member[3].billed.pmem_write), MIB,
		    "pmem: the PMem traffic of a task on DRAM");
	check_traffic(mix.member[3].billed, mix.member[3].truth, "pmem: that task's DRAM traffic");
	tap_at_most((double)(mix.member[0].billed.read + mix.member[0].billed.write), MIB,
		    "pmem: the DRAM traffic of a task on PMem");

	settle();
	for (int s = 0; s < 2; s++)
		check_pmem(traffic_since(billed[s], socket_pmem(s)),
			   traffic_since(truth[s], true_traffic(XEON_SOCKET, s)),
			   format("socket %d", s));
	tap_equal(process_traffic(1).remote_read, -ENODATA, "pmem: remote reads are left out");
}

/*
 * hot stores four times as often as write, and that is all that this mode sees.
 * Both store densely, so that even the debug kernel's own stores matter little.
 */
static void stores(void)
{
	struct mix mix;

	set_mode("stores");
	mix_run(&mix, "write:32+hot:128", 1);
	tap_at_most(mix_read_error(&mix), 2, "stores: worst read error in percent");
	tap_near((double)mix.member[1].billed.write, 4 * (double)mix.member[0].billed.write, 15,
		 "stores: writes are split by retired stores");
}

static void shared(void)
{
	struct mix mix;

	set_mode("shared");
	mix_run(&mix, "read+write+update+hot", 1);
	tap_at_most(mix_read_error(&mix), 2, "shared: worst read error in percent");
	tap_at_most(mix_misplaced(&mix), 10, "shared: percent of plain writes misplaced");
}

/* How many pinned counters of retired branches CPU 0 can take. */
static int free_counters(void)
{
	struct perf_event_attr branches = RAW_EVENT(0xc4, 0);
	int fds[GENERAL_COUNTERS], running = 0;

	branches.pinned = 1;
	for (int i = 0; i < GENERAL_COUNTERS; i++)
		fds[i] = (int)must(counter_open(branches, 0));
	for (int i = 0; i < GENERAL_COUNTERS; i++)
		running += counter_read(fds[i]) >= 0;
	for (int i = 0; i < GENERAL_COUNTERS; i++)
		close(fds[i]);
	return running;
}

static void disabled(void)
{
	long long stamp, measured;
	struct traffic tasks, own;
	int taken;

	set_mode("default");
	taken = -free_counters();
	make_traffic("read", 8);
	must(knob_write("enabled", "0"));
	taken += free_counters();
	tap_equal(taken, 3, "enabled=0 hands three counters back");
	tap_check(state_has("disabled"), "enabled=0: the state says so");

	stamp = key_value(MACHINE_FILE, "timestamp_ns");
	measured = key_value("/proc/self/membw", "measured_ns");
	tasks = tasks_traffic();
	own = process_traffic(getpid());
	make_traffic("sparse", 32);
	settle();
	tap_check(own.read >= 8 * MIB && traffic_equal(process_traffic(getpid()), own) &&
		  traffic_equal(tasks_traffic(), tasks), "enabled=0: the totals are kept");
	tap_check(key_value(MACHINE_FILE, "timestamp_ns") > stamp &&
		  key_value("/proc/self/membw", "measured_ns") == measured,
		  "enabled=0: time goes on, and measured_ns shows the gap");

	must(knob_write("enabled", "1"));
	settle();
	tap_at_most((double)traffic_since(own, process_traffic(getpid())).read, 4 * MIB,
		    "enabled=1: the gap's reads are not billed");
	tap_at_most((double)traffic_since(tasks, tasks_traffic()).write, 4 * MIB, "nor its writes");
	tap_check(key_value(MACHINE_FILE, "measured_ns") > measured && !state_has("disabled"),
		  "enabled=1: measuring goes on");
}

static void write_steadily(void)
{
	struct workload load;

	pin_to_cpu(1);
	/* Whole lines, so that its stores outweigh the kernel's where they split the writes. */
	workload_init(&load, "write", 1, LOCAL_NODE);
	for (;;) {
		workload_run(&load, MIB / 4);
		sleep_ms(5);
	}
}

enum { WRITER, CGROUP, TASKS, MACHINE, TOTALS };

static void read_totals(pid_t pid, struct traffic totals[TOTALS])
{
	totals[WRITER] = process_traffic(pid);
	totals[CGROUP] = cgroup_traffic("/job");
	totals[TASKS] = tasks_traffic();
	totals[MACHINE] = text_traffic(file_read(MACHINE_FILE));
}

/* No total may fall, nor grow by more than the whole machine really moved. */
static void switch_while_running(void)
{
	static const char *const changes[][2] = {
		{ "mode", "numa" }, { "mode", "pmem" }, { "mode", "stores" }, { "mode", "shared" },
		{ "enabled", "0" }, { "mode", "numa" }, { "enabled", "1" }, { "mode", "default" },
		{ "period_ms", "50" }, { "mode", "pmem" }, { "mode", "default" },
	};
	long long load_id = key_value(MACHINE_FILE, "load_id");
	pid_t pid = spawn(write_steadily);

	cgroup_make("/job");
	cgroup_move("/job", pid);
	sleep_ms(1000);
	for (size_t i = 0; i < ARRAY_SIZE(changes); i++) {
		struct traffic before[TOTALS], after[TOTALS], moved = true_traffic(XEON_MACHINE, 0);
		bool counting = knob_number("enabled");
		double least = INFINITY, most = 0;

		end_period();
		read_totals(pid, before);
		sleep_ms(300);
		must(knob_write(changes[i][0], changes[i][1]));
		counting &= knob_number("enabled");
		sleep_ms(500);
		end_period();
		read_totals(pid, after);
		moved = traffic_since(moved, true_traffic(XEON_MACHINE, 0));

		for (int total = 0; total < TOTALS; total++) {
			double read = (double)(after[total].read - before[total].read);
			double written = (double)(after[total].write - before[total].write);

			least = fmin(least, fmin(read / (double)moved.read,
						 written / (double)moved.write));
			most = fmax(most, fmax(read / (double)moved.read,
					       written / (double)moved.write));
		}
		tap_check(least >= (counting ? 0.8 : 0) && most <= 1.1,
			  "%s=%s: the totals grow by %.2f to %.2f of the machine's traffic",
			  changes[i][0], changes[i][1], least, most);
	}
	tap_equal(key_value(MACHINE_FILE, "load_id"), load_id, "load_id stays");
	reap(pid);
}

int main(void)
{
	numa();
	pmem();
	stores();
	shared();
	disabled();
	switch_while_running();
	return tap_done();
}
