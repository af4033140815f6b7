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

struct cost {
	double machine;
	/* The part that the caller and its children do, and so wait for. */
	double tasks;
};

static const struct path *path;
static struct cost *least;

static double own_work(void)
{
	if (!bench_counts_instructions())
		return 0;
	return (double)xeon_count(XEON_TREE, getpid(), XEON_INSTRUCTIONS);
}

static void measure(void)
{
	double idle = bench_counts_instructions() ? idle_rate() : 0;

	*least = (struct cost){ INFINITY, INFINITY };
	for (int run = 0; run < RUNS; run++) {
		long long start = now_ns();
		struct cost cost = { -bench_work(), -own_work() };

		for (int i = 0; i < path->times; i++)
			path->operation();
		cost.tasks += own_work();
		if (bench_counts_instructions())
			sleep_ms(DRAIN_MS);
		cost.machine += bench_work() - idle * (double)(now_ns() - start);
		least->machine = fmin(least->machine, cost.machine / path->times);
		least->tasks = fmin(least->tasks, cost.tasks / path->times);
	}
}

/* In a child, as a fork costs more for each page that its caller has ever touched. */
static struct cost cost_of_path(bool monitored)
{
	bench_use_module(monitored);
	if (wait_for(spawn(measure)))
		bail_out("cannot measure %s", path->name);
	return *least;
}

static void print_rows(void)
{
	struct cost bare = cost_of_path(false), own = cost_of_path(true);
	struct row row = { path->name, NULL, own.machine, "unmonitored", bare.machine };

	row.ratio = path->ratio;
	bench_row(&row);
	if (path->times == 1 || !bench_counts_instructions())
		return;
	row.path = "of that, in the tasks themselves";
	row.own = own.tasks;
	row.peer = bare.tasks;
	bench_row(&row);
}

int main(void)
{
	pid_t listed[LISTED];

	/* The emulator runs one CPU at a time, so waiting for another would count as work. */
	pin_to_cpu(0);
	for (int i = 0; i < LISTED; i++)
		listed[i] = spawn_sleeper();

	least = shared_memory(sizeof(*least));
	/* Both ways once, so that neither finds this process smaller than the other does. */
	bench_use_module(true);
	bench_use_module(false);

	for (path = paths; path < paths + ARRAY_SIZE(paths); path++)
		print_rows();

	for (int i = 0; i < LISTED; i++)
		reap(listed[i]);
	return 0;
}
