// SPDX-License-Identifier: GPL-2.0-only
/*
 * The period's work: what the whole machine does in a period, less what it
 * does unmonitored. Time is taken from the scheduler's statistics.
 *
 * needs: linux-perf
 * timeout: 900
 */
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "lib/bench.h"

#define PERIODS	25
#define PERF	"perf stat -o /dev/null -I 200 -a " \
		"-e uncore_imc/cas_count_read/,uncore_imc/cas_count_write/"

struct period {
	double work;
	double accesses;
	double interrupts[CPU_SETSIZE];
};

/* The seventh number of each "cpu" line is the time that tasks have run there. */
static double busy_ns(void)
{
	char *line = file_read("/proc/schedstat");
	double total = 0;

	if (!line)
		bail_out("cannot read /proc/schedstat: %m");
	while ((line = strstr(line, "\ncpu"))) {
		line = strchr(line, ' ');
		for (int field = 1; field < 7; field++)
			strtod(line, &line);
		total += strtod(line, &line);
	}
	return total;
}

static void add_totals(struct period *period, double weight)
{
	static const enum xeon_counter accesses[] = { XEON_PCI_ACCESSES, XEON_MMIO_ACCESSES };

	if (!bench_counts_instructions()) {
		period->work += weight * busy_ns();
		return;
	}
	period->work += weight * bench_work();
	for (size_t i = 0; i < ARRAY_SIZE(accesses); i++)
		period->accesses += weight * (double)xeon_count(XEON_MACHINE, 0, accesses[i]);
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		period->interrupts[cpu] +=
			weight * (double)xeon_count(XEON_CPU, cpu, XEON_INTERRUPTS);
}

/* In each period, @running threads of the crowd run once. */
static struct period watch(struct crowd crowd, int running)
{
	long long start = now_ns();
	struct period period = {};

	add_totals(&period, -1.0 / PERIODS);
	for (int i = running ? 1 : PERIODS; i <= PERIODS; i++) {
		if (running)
			crowd_wake(crowd, running);
		sleep_ms(i * DEFAULT_PERIOD_MS - (now_ns() - start) / NSEC_PER_MSEC);
	}
	add_totals(&period, 1.0 / PERIODS);
	return period;
}

static int cpus_woken(const struct period *monitored, const struct period *bare)
{
	int woken = 0;

	for (int cpu = 0; cpu < cpu_count(); cpu++)
		woken += monitored->interrupts[cpu] - bare->interrupts[cpu] > 0.5;
	return woken;
}

static void idle_rows(struct crowd crowd, const char *path, bool with_accesses)
{
	struct period bare, own, perf;
	struct peer peer;
	struct row row;

	bench_use_module(false);
	bare = watch(crowd, 0);
	peer = peer_start(PERF);
	perf = watch(crowd, 0);
	peer_stop(peer);
	bench_use_module(true);
	own = watch(crowd, 0);

	row = (struct row){ path, NULL, own.work - bare.work, "perf stat -I",
			    perf.work - bare.work };
	row.ratio = 0.5;
	bench_row(&row);
	if (!with_accesses)
		return;

	row.ratio = 0;
	row.unit = "PCI and MMIO accesses";
	row.own = own.accesses - bare.accesses;
	row.peer = perf.accesses - bare.accesses;
	bench_row(&row);

	row.unit = format("CPUs woken, of %d", cpu_count());
	row.own = cpus_woken(&own, &bare);
	row.peer = cpus_woken(&perf, &bare);
	row.limited = true;
	row.limit = 1;
	bench_row(&row);
}

/* It includes the thread's one switch, which is dearer for being its first in the period. */
static void running_row(struct crowd crowd, int running)
{
	double work = 0;

	for (int loaded = 0; loaded < 2; loaded++) {
		bench_use_module(loaded);
		work = watch(crowd, running).work - watch(crowd, 0).work - work;
	}
	bench_row(&(struct row){
		.path = format("a period, for each of %d threads that ran", running),
		.own = work / running,
	});
}

int main(void)
{
	int threads = bench_scaled(10000);
	struct crowd crowd = {};

	pin_to_cpu(0);
	idle_rows(crowd, "a period of an idle machine", bench_counts_instructions());
	crowd = crowd_start(threads);
	idle_rows(crowd, strdupa(format("a period, %d threads asleep", threads)), false);
	running_row(crowd, 100);
	running_row(crowd, 1000);
	bench_setting_up(true);
	reap(crowd.pid);
	return 0;
}
