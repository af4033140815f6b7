// SPDX-License-Identifier: GPL-2.0-only
/*
 * Loading and unloading, at any moment and with files held open.
 *
 * machine: --kernel {6.1,6.12}
 * timeout: 300
 */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/device.h"
#include "lib/truth.h"
#include "workloads/kernels.h"

#define CYCLES	4

static const char *const files[] = {
	"/proc/1/membw", "/proc/1/task/1/membw", MACHINE_FILE, CGROUPS_FILE, "/proc/membw_events",
	SYSFS_DIR "/read_bytes", SYSFS_DIR "/socket0/channel0/state",
};

static void work_in_two_parts(void)
{
	make_traffic("sparse", 16);
	hold();
	make_traffic("sparse", 32);
}

static void older_than_the_load(void)
{
	long long load_id = key_value(MACHINE_FILE, "load_id");
	struct traffic before;
	int entries;
	pid_t pid;

	must(module_unload());
	entries = times_listed("/proc/1", NULL, 4 * KIB);
	tap_check(access("/proc/1/membw", F_OK) && access(SYSFS_DIR, F_OK) &&
		  access(MACHINE_FILE, F_OK) && access(DEVICE_PATH, F_OK),
		  "unloading leaves no file");
	cgroup_make("/old");
	cgroup_make("/old/deep");
	pid = spawn_and_hold(work_in_two_parts);
	cgroup_move("/old/deep", pid);
	xeon_flush();

	must(module_load(""));
	before = true_traffic(XEON_PROCESS, pid);
	tap_equal(times_listed("/proc/1", NULL, 4 * KIB), entries + 1, "a listing gains one entry");
	tap_check(key_value(MACHINE_FILE, "load_id") != load_id, "each load has its own load_id");
	resume(pid);
	settle();
	before = traffic_since(before, true_traffic(XEON_PROCESS, pid));
	check_traffic(process_traffic(pid), before, "a process older than the load");
	check_traffic(cgroup_traffic("/old"), before, "a cgroup older than the load");
	reap(pid);
}

static void check_held_files(const int *fds, int path_fd, const char *bound, const char *when)
{
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		tap_check(!fd_read(fds[i]), "%s: a held %s gives an error", when, files[i]);
	tap_check(!file_read(format("/proc/self/fd/%d", path_fd)) && !file_read(bound),
		  "%s: so do an O_PATH descriptor and a bind mount", when);
}

static void unload_with_files_held(void)
{
	int path_fd = (int)must(open("/proc/1/membw", O_PATH)), fds[ARRAY_SIZE(files)];
	int directory = (int)must(open("/proc/1", O_RDONLY)), device = device_open();
	char bound[] = "/run/bound-XXXXXX";

	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		fds[i] = (int)must(open(files[i], O_RDONLY));
	private_mounts();
	close((int)must(mkstemp(bound)));
	must(mount("/proc/1/membw", bound, NULL, MS_BIND, NULL));

	tap_equal(module_unload(), -EWOULDBLOCK, "an open device makes rmmod refuse");
	close(device);
	tap_equal(module_unload(), 0, "open files do not");
	check_held_files(fds, path_fd, bound, "unloaded");
	tap_equal(or_errno(openat(directory, "membw", O_RDONLY)), -ENOENT,
		  "unloaded: a held directory has no file");

	must(module_load(""));
	check_held_files(fds, path_fd, bound, "loaded again");
	tap_check(text_value(fd_read(openat(directory, "membw", O_RDONLY)), "read_bytes") >= 0,
		  "loaded again: the held directory has the new file");
	must(file_write("/proc/sys/vm/drop_caches", "2"));
}

static void check_refused(const char *parameters, int want)
{
	int lines = kernel_log_count("membw: ");

	tap_equal(module_load(parameters), want, "%s is refused", parameters);
	tap_check(kernel_log_count("membw: ") > lines && access(SYSFS_DIR, F_OK) &&
		  access(MACHINE_FILE, F_OK), "%s: the log says so, and nothing stays", parameters);
}

static void parameters(void)
{
	must(module_unload());
	check_refused("period_ms=0", -ERANGE);
	check_refused("period_ms=soon", -EINVAL);
	check_refused("mode=best", -EINVAL);
	check_refused("mode=pmem", -EOPNOTSUPP);

	must(module_load("period_ms=50 mode=numa enabled=0 proc_hook=0"));
	tap_equal(knob_number("period_ms"), 50, "period_ms is a parameter");
	tap_text(knob_text("mode"), "numa", "mode is a parameter");
	tap_check(knob_number("enabled") == 0 && state_has("disabled"), "enabled is a parameter");
	tap_check(access("/proc/1/membw", F_OK) && !times_listed("/proc/1", "membw", 4 * KIB),
		  "proc_hook=0 leaves out the per-task files");
	must(knob_write("enabled", "1"));
	make_traffic("read", 8);
	end_period();
	tap_check(tasks_traffic().read >= 8 * MIB, "and tasks are still counted");
}

static struct bystanders {
	_Atomic long good_reads, wrong_results, forks;
} *seen;

static void keep_reading(void)
{
	for (unsigned int turn = 0;; turn++) {
		const char *text = file_read(files[turn % ARRAY_SIZE(files)]);
		int listed;

		if (text && *text)
			seen->good_reads++;
		else if (text || (errno != ENOENT && errno != EIO && errno != ENODEV))
			seen->wrong_results++;
		listed = times_listed("/proc/1", "membw", turn % 2 ? 48 : 4 * KIB);
		seen->wrong_results += listed != 0 && listed != 1;
		sleep_ms(turn % 16);
	}
}

static void visit_cgroup(void)
{
	cgroup_move("/churn", 0);
	file_read("/proc/self/membw");
}

static void keep_forking(void)
{
	for (;; seen->forks++) {
		cgroup_make("/churn");
		wait_for(spawn(visit_cgroup));
		cgroup_remove("/churn");
		sleep_ms(50);
	}
}

static void cycles_under_load(void)
{
	uint64_t seed = 1;
	int failures = 0;
	pid_t reader, forker;

	seen = shared_memory(sizeof(*seen));
	reader = spawn(keep_reading);
	forker = spawn(keep_forking);
	for (int i = 0; i < CYCLES; i++) {
		/* It may refuse for the instant that a listing is under way. */
		failures += !eventually(!module_unload(), 2000);
		failures += module_load("period_ms=10") != 0;
		sleep_ms((long)(next_random(&seed) % 60));
	}
	tap_equal(failures, 0, "%d unloads and loads amid reads, forks and cgroups", CYCLES);
	tap_check(!waitpid(-1, NULL, WNOHANG) && seen->good_reads && seen->forks,
		  "the bystanders live: %ld reads, %ld forks", seen->good_reads, seen->forks);
	tap_equal(seen->wrong_results, 0, "a file was whole or absent");
	reap(reader);
	reap(forker);
}

int main(void)
{
	older_than_the_load();
	tap_in_child(unload_with_files_held);
	parameters();
	cycles_under_load();
	return tap_done();
}
