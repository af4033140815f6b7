// SPDX-License-Identifier: GPL-2.0-only
/*
 * The hook reads the counters behind perf's back. It stays right while perf
 * moves them at every switch, and when an overflow NMI lands in mid-read.
 *
 * machine: --cpu hsx
 * prepare: selftests/fixtures/kprobes/build KERNEL
 * timeout: 600
 */
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/counter.h"
#include "lib/truth.h"

#define BUFFER_BYTES	(8 * MIB)
#define LINE_BYTES	64
#define LINES_A_SLICE	64
/* The lines that the switches themselves read go to the next task, and come to tens of KiB. */
#define ERROR_MAX	(64 * KIB)
#define MSR_SELECT0	0x186
#define SELECT_EVENT	0xffff
#define CPU_TIME_LIMIT	"/proc/sys/kernel/perf_cpu_time_max_percent"
/* On Haswell each of these can use one counter only. */
#define ONLY_COUNTER_1	0x01c0
#define ONLY_COUNTER_2	0x0148

/* Two tasks that yield to each other on CPU 0. Only the first touches memory. */
static struct pair {
	bool stop;
	long slices;
	bool with_events;
	/* What the first finds in counter 1, and the second in counter 2. */
	long long selects[2];
} *pair;
static char *buffer;

static void take_counter(int task)
{
	int msr = (int)must(open("/dev/cpu/0/msr", O_RDONLY));

	must(counter_open(RAW_EVENT(task ? ONLY_COUNTER_1 : ONLY_COUNTER_2, 0), -1));
	must(pread(msr, &pair->selects[task], sizeof(long long), MSR_SELECT0 + 1 + task));
	pair->selects[task] &= SELECT_EVENT;
}

static void start(int task)
{
	pin_to_cpu(0);
	if (pair->with_events)
		take_counter(task);
	must(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }));
	hold();
}

static void read_and_yield(void)
{
	size_t at = 0;

	start(0);
	for (long slice = 0; slice < pair->slices; slice++) {
		for (int i = 0; i < LINES_A_SLICE; i++, at += LINE_BYTES)
			__atomic_load_n(&buffer[at % BUFFER_BYTES], __ATOMIC_RELAXED);
		sched_yield();
	}
	pair->stop = true;
}

static void only_yield(void)
{
	start(1);
	while (!__atomic_load_n(&pair->stop, __ATOMIC_RELAXED))
		sched_yield();
}

static struct traffic truth_of(pid_t pid)
{
	return true_traffic(XEON_PROCESS, pid);
}

static void run_pair(const char *what, long slices, bool with_events)
{
	struct traffic billed[2], truth[2];
	pid_t pids[2];

	*pair = (struct pair){ .slices = slices, .with_events = with_events };
	pids[0] = spawn_and_hold(read_and_yield);
	pids[1] = spawn_and_hold(only_yield);
	settle();
	for (int i = 0; i < 2; i++) {
		billed[i] = process_traffic(pids[i]);
		truth[i] = truth_of(pids[i]);
	}

	kill(pids[1], SIGCONT);
	resume(pids[0]);
	end_period();
	tap_text(knob_text("state"), "ok", "%s: no count is discarded", what);
	for (int i = 0; i < 2; i++) {
		billed[i] = traffic_since(billed[i], process_traffic(pids[i]));
		truth[i] = traffic_since(truth[i], truth_of(pids[i]));
		reap(pids[i]);
	}
	tap_near((double)billed[0].read, (double)truth[0].read, 0.1, "%s: the reader", what);
	tap_at_most((double)llabs(billed[1].read - truth[1].read), ERROR_MAX,
		    "%s: the other task's error in bytes", what);
}

static long long landed(const char *where)
{
	return must(file_number(format("/sys/module/overflow/parameters/%s", where)));
}

static void moving_counters(void)
{
	run_pair("moved at every switch", 5000, true);
	tap_check(pair->selects[0] && pair->selects[0] == pair->selects[1],
		  "one of membw's events did change counter: %#llx in 1, %#llx in 2",
		  pair->selects[0], pair->selects[1]);
}

static void overflowing_counters(void)
{
	long long limit = must(file_number(CPU_TIME_LIMIT));

	/* Or perf would stop the counters for taking too many NMIs. */
	must(file_write(CPU_TIME_LIMIT, "0"));
	must(knob_write("enabled", "0"));
	if (shell("insmod build/kprobes/$MEMBW_KERNEL/overflow.ko"))
		bail_out("cannot load the fixture");
	must(knob_write("enabled", "1"));

	run_pair("overflowing", 40000, false);
	tap_check(landed("before_rdpmc") >= 3 && landed("after_rdpmc") >= 3,
		  "of %lld overflows, %lld came just before RDPMC and %lld just after",
		  landed("overflows"), landed("before_rdpmc"), landed("after_rdpmc"));

	must(knob_write("enabled", "0"));
	if (shell("rmmod overflow"))
		bail_out("cannot unload the fixture");
	must(knob_write("enabled", "1"));
	must(file_write(CPU_TIME_LIMIT, format("%lld", limit)));
}

int main(void)
{
	pin_to_cpu(1);
	pair = shared_memory(sizeof(*pair));
	buffer = memset(malloc(BUFFER_BYTES), 1, BUFFER_BYTES);
	moving_counters();
	overflowing_counters();
	return tap_done();
}
