// SPDX-License-Identifier: GPL-2.0-only
/*
 * Making and ending tasks and cgroups, and ps, beside the same unmonitored.
 * On the emulator each figure includes what is left to the worker and to RCU.
 *
 * needs: procps
 * timeout: 900
 */
#include <math.h>
#include <unistd.h>

#include "lib/bench.h"

#define DRAIN_MS	3000
#define RUNS		3
#define LISTED		200

static void do_nothing(void)
{
}

static void *return_at_once(void *unused)
{
	return NULL;
}

static void fork_and_exit(void)
{
	wait_for(spawn(do_nothing));
}

static void create_and_join(void)
{
	pthread_join(start_thread(return_at_once, NULL), NULL);
}

static void make_and_remove(void)
{
	cgroup_make("/membw-bench");
	cgroup_remove("/membw-bench");
}

static void list_processes(void)
{
	if (shell("exec ps -e >/dev/null"))
		bail_out("ps failed");
}

static const struct path {
	const char *name;
	void (*operation)(void);
	int times;
	double ratio;
} paths[] = {
	{ "fork, exit and wait", fork_and_exit, 200, 1.01 },
	{ "create and join a thread", create_and_join, 1000, 1.01 },
	{ "mkdir and rmdir of a cgroup", make_and_remove, 300, 1.01 },
	{ "ps -e, 200 more processes", list_processes, 1, 1.02 },
};

/* The work of an idle machine in a nanosecond. */
static double idle_rate(void)
{
	long long start = now_ns();
	double before = bench_work();

	sleep_ms(4 * DRAIN_MS);
	return (bench_work() - before) / (double)(now_ns() - start);
}

static double cost_of(const struct path *path)
{
	double idle = bench_counts_instructions() ? idle_rate() : 0, least = INFINITY;

	for (int run = 0; run < RUNS; run++) {
		long long start = now_ns();
		double work = -bench_work();

		for (int i = 0; i < path->times; i++)
			path->operation();
		if (bench_counts_instructions())
			sleep_ms(DRAIN_MS);
		work += bench_work() - idle * (double)(now_ns() - start);
		least = fmin(least, work / path->times);
	}
	return least;
}

int main(void)
{
	pid_t listed[LISTED];

	/* The emulator runs one CPU at a time, so waiting for another would count as work. */
	pin_to_cpu(0);
	for (int i = 0; i < LISTED; i++)
		listed[i] = spawn_sleeper();

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		struct row row = {
			.path = paths[i].name, .peer_name = "unmonitored", .ratio = paths[i].ratio,
		};

		bench_use_module(false);
		row.peer = cost_of(&paths[i]);
		bench_use_module(true);
		row.own = cost_of(&paths[i]);
		bench_row(&row);
	}

	for (int i = 0; i < LISTED; i++)
		reap(listed[i]);
	return 0;
}
