// SPDX-License-Identifier: GPL-2.0-only
/*
 * What monitoring adds to one context switch. Every peer counts the module's own three events.
 *
 * needs: linux-perf clang libbpf-dev
 * prepare: make -s -C selftests bpf-peer
 * timeout: 900
 */
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/device.h"
#include "workloads/switching.h"

#define TARGET_INSTRUCTIONS	100

enum monitor { NOBODY, MEMBW, BPF, PERF_THREADS, PERF_CGROUPS, MONITORS };

static const char *const monitor_names[MONITORS] = {
	[BPF] = "BPF, task storage",
	[PERF_THREADS] = "perf stat --per-thread",
	[PERF_CGROUPS] = "perf stat --for-each-cgroup",
};

static const char *const kind_names[PAIR_KINDS] = {
	[PAIR_THREADS] = "between threads",
	[PAIR_PROCESSES] = "between processes",
	[PAIR_CGROUPS] = "across cgroups",
	[PAIR_DEEP_CGROUPS] = "across deep cgroups",
	[PAIR_IDLE] = "to and from idle",
};

static char *commands[MONITORS];
static struct costs costs[MONITORS][PAIR_KINDS];
static double contended[MONITORS];

static void compose_commands(void)
{
	const char *for_perf = "", *for_bpf = "", *cgroups = PAIR_CGROUP_A "," PAIR_CGROUP_B;
	struct membw_info info;
	int fd = device_open();

	must(ioctl(fd, MEMBW_GET_INFO_IOCTL, &info));
	close(fd);
	for (const struct membw_event *e = info.events; e < info.events + info.num_events; e++) {
		if (e->unit != MEMBW_UNIT_CORE)
			continue;
		for_perf = format("%s -e cpu/config=%#llx,config1=%#llx/", for_perf, e->config,
				  e->config1);
		for_bpf = format("%s %#llx %#llx", for_bpf, e->config, e->config1);
	}
	commands[BPF] = strdup(format("bpf-peer build/selftests/bpf-peer.bpf %s", for_bpf));
	commands[PERF_THREADS] =
		strdup(format("perf stat -o /dev/null -a --per-thread %s", for_perf));
	commands[PERF_CGROUPS] = strdup(format("perf stat -o /dev/null -a %s --for-each-cgroup %s",
					       for_perf, cgroups));
}

static void measure(enum monitor monitor)
{
	struct peer peer = {};

	bench_use_module(monitor == MEMBW);
	if (commands[monitor])
		peer = peer_start(commands[monitor]);
	for (int kind = 0; kind < PAIR_KINDS; kind++)
		costs[monitor][kind] = pair_measure(kind);
	if (bench_counts_instructions())
		contended[monitor] = pairs_contended_lines();
	if (commands[monitor])
		peer_stop(peer);
}

static double added(enum monitor monitor, enum pair_kind kind, enum switch_cost cost)
{
	return costs[monitor][kind].of[cost] - costs[NOBODY][kind].of[cost];
}

static void work_row(enum pair_kind kind, enum monitor peer, const char *detail)
{
	if (bench_counts_instructions() && added(peer, kind, COST_WORK) <= 0)
		bail_out("%s was not monitoring", monitor_names[peer]);
	bench_row(&(struct row){
		.path = format("switch %s%s", kind_names[kind], detail),
		.own = added(MEMBW, kind, COST_WORK),
		.peer_name = monitor_names[peer],
		.peer = added(peer, kind, COST_WORK),
		.limited = true,
		.limit = TARGET_INSTRUCTIONS,
	});
}

static void access_rows(void)
{
	static const struct {
		const char *unit;
		enum monitor peer;
		int limit;
	} rows[SWITCH_COSTS] = {
		[COST_RDPMCS] = { "RDPMC", BPF, 3 },
		[COST_MSR_READS] = { "MSR reads", BPF, 0 },
		[COST_MSR_WRITES] = { "MSR writes", PERF_THREADS, 0 },
		[COST_LOCKED] = { "locked instructions", BPF, 0 },
		[COST_LINES] = { "cache lines", BPF, -1 },
		[COST_WRITTEN_LINES] = { "written lines", BPF, -1 },
	};

	for (int cost = COST_RDPMCS; cost < SWITCH_COSTS; cost++)
		bench_row(&(struct row){
			.path = cost < COST_LINES ? "switch across cgroups" : "the same, and back",
			.unit = rows[cost].unit,
			.own = added(MEMBW, PAIR_CGROUPS, cost),
			.peer_name = monitor_names[rows[cost].peer],
			.peer = added(rows[cost].peer, PAIR_CGROUPS, cost),
			.limited = rows[cost].limit >= 0,
			.limit = rows[cost].limit,
		});
	bench_row(&(struct row){
		.path = "switches of one process on two CPUs",
		.unit = "lines both write",
		.own = contended[MEMBW] - contended[NOBODY],
		.peer_name = monitor_names[BPF],
		.peer = contended[BPF] - contended[NOBODY],
		.limited = true,
	});
}

int main(void)
{
	int threads = bench_scaled(10000);
	struct crowd crowd;

	bench_use_module(true);
	compose_commands();
	/* Until some controller has been enabled, as by systemd, no group has perf_event either. */
	must(file_write(CGROUP_ROOT "/cgroup.subtree_control", "+pids"));
	pairs_start();
	for (int monitor = 0; monitor < MONITORS; monitor++)
		measure(monitor);

	/* Sleeping hides the cost of a switch from the clock. */
	for (int kind = 0; kind < (bench_counts_instructions() ? PAIR_KINDS : PAIR_IDLE); kind++)
		work_row(kind, BPF, "");
	work_row(PAIR_PROCESSES, PERF_THREADS, "");
	work_row(PAIR_CGROUPS, PERF_CGROUPS, "");
	if (bench_counts_instructions())
		access_rows();

	crowd = crowd_start(threads);
	for (int monitor = 0; monitor <= BPF; monitor++)
		measure(monitor);
	work_row(PAIR_THREADS, BPF, format(", %d more asleep", threads));
	bench_setting_up(true);
	reap(crowd.pid);
	pairs_stop();
	return 0;
}
