// SPDX-License-Identifier: GPL-2.0-only
/*
 * Opening, reading and closing the module's files, beside their nearest kin in the kernel.
 *
 * timeout: 900
 */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/bench.h"

#define PARENT	"/membw-bench"

static char file[64];
static int cgroups;

static void read_through(const char *path)
{
	static char buffer[128 * KIB];
	int fd = (int)must(open(path, O_RDONLY));

	while (must(read(fd, buffer, sizeof(buffer))))
		;
	close(fd);
}

static void read_file(void)
{
	read_through(file);
}

static double cost_of_file(pid_t pid, const char *name)
{
	snprintf(file, sizeof(file), "/proc/%d/%s", pid, name);
	return bench_least(read_file, 50);
}

static void task_file(int threads)
{
	struct crowd crowd = crowd_start(threads);

	crowd_wake(crowd, threads);
	sleep_ms(1000);
	bench_row(&(struct row){
		.path = format("read /proc/PID/membw, %d thread%s", threads,
			       threads > 1 ? "s" : ""),
		.own = cost_of_file(crowd.pid, "membw"),
		.peer_name = "/proc/PID/io",
		.peer = cost_of_file(crowd.pid, "io"),
		.ratio = 3,
	});
	reap(crowd.pid);
}

static void read_table(void)
{
	read_through(CGROUPS_FILE);
}

/* It is spared the walk through the directories. */
static void read_every_cpu_stat(void)
{
	read_through(CGROUP_ROOT "/cpu.stat");
	read_through(CGROUP_ROOT PARENT "/cpu.stat");
	for (int i = 0; i < cgroups; i++)
		read_through(format(CGROUP_ROOT PARENT "/job-%d.service/cpu.stat", i));
}

/* Every group has had some traffic, as an empty one has short numbers to print. */
static void cgroup_table(int count)
{
	struct row row = { .peer_name = "every cpu.stat", .ratio = 0.1 };

	/* The root and the parent are two of them. */
	for (; cgroups < count - 2; cgroups++) {
		const char *path = format(PARENT "/job-%d.service", cgroups);

		cgroup_make(path);
		cgroup_move(path, 0);
	}
	sleep_ms(1000);
	row.own = bench_least(read_table, 3);
	row.peer = bench_least(read_every_cpu_stat, 2);
	row.path = format("read /proc/membw_cgroups, %d cgroups", count);
	bench_row(&row);
}

int main(void)
{
	pin_to_cpu(0);
	bench_use_module(true);
	task_file(1);
	task_file(bench_scaled(1000));

	cgroup_make(PARENT);
	cgroup_table(10);
	cgroup_table(500);
	cgroup_table(bench_scaled(5000));

	bench_setting_up(true);
	cgroup_move("/", 0);
	while (cgroups--)
		cgroup_remove(format(PARENT "/job-%d.service", cgroups));
	cgroup_remove(PARENT);
	return 0;
}
