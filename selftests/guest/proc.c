// SPDX-License-Identifier: GPL-2.0-only
/*
 * The per-task files: their form, where they are listed, and who may read them.
 *
 * machine: --kernel {6.1,6.12}
 */
#include <fcntl.h>
#include <regex.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/truth.h"
#include "workloads/kernels.h"

#define OTHER_USER	(ORDINARY_USER + 1)
/* Room for one entry of a listing. */
#define TINY_BUFFER	48

static pid_t target;
static int held_fd;

/* 0 if the file can be read, or -errno. */
static int readable(const char *path)
{
	return file_read(path) ? 0 : -errno;
}

static void check_keys(const char *path, const char *const *keys)
{
	const char *text = file_read(path) ?: "";
	int missing = 0, lines = 1, count;
	regex_t form;

	for (count = 0; keys[count]; count++)
		missing += text_value(text, keys[count]) < 0;
	for (const char *at = text; *at; at++)
		lines += *at == '\n';
	must(-regcomp(&form, "^([a-z_]+: [^\n]+\n?)+$", REG_EXTENDED | REG_NOSUB));
	if (!tap_check(!missing && lines == count && !regexec(&form, text, 0, NULL, 0),
		       "%s has its %d keys, and no other", path, count))
		tap_note("%s", text);
	regfree(&form);
}

static void form(void)
{
	static const char *const task[] = {
		"children_read_bytes", "children_write_bytes",
		"read_bytes", "write_bytes", "timestamp_ns", "measured_ns", "load_id", NULL
	};
	static const char *const machine[] = {
		"read_bytes", "write_bytes", "task_read_bytes", "task_write_bytes", "timestamp_ns",
		"measured_ns", "controllers_measured_ns", "load_id", "period_ms", "mode", "state",
		NULL
	};
	static const char *const shared[] = { "timestamp_ns", "measured_ns", "load_id" };
	long long before = now_ns(), stamp;

	freeze_period();
	stamp = key_value(MACHINE_FILE, "timestamp_ns");
	tap_check(before <= stamp && stamp <= now_ns(), "timestamp_ns is CLOCK_MONOTONIC");
	check_keys("/proc/self/membw", task);
	check_keys("/proc/thread-self/membw", task + 2);
	check_keys(MACHINE_FILE, machine);
	for (size_t i = 0; i < ARRAY_SIZE(shared); i++)
		tap_equal(key_value("/proc/1/membw", shared[i]), key_value(MACHINE_FILE, shared[i]),
			  "a task's %s is the machine's", shared[i]);
	thaw_period();
	tap_check(file_write("/proc/self/membw", "0") < 0, "a task's file cannot be written");
}

static void listing(void)
{
	static const char *const places[] = { "/proc", "/proc/1", "/proc/1/task/1", "/proc/2" };
	static const char *const elsewhere[] = { "/proc/1/task", "/proc/1/attr", "/proc/1/fd" };
	int directory = (int)must(open("/proc/self", O_RDONLY));

	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		tap_check(times_listed(places[i], "membw", 4 * KIB) == 1 &&
			  times_listed(places[i], "membw", TINY_BUFFER) == 1,
			  "%s lists membw once, with a large buffer and a tiny one", places[i]);
	for (size_t i = 0; i < ARRAY_SIZE(elsewhere); i++)
		tap_check(times_listed(elsewhere[i], "membw", 4 * KIB) == 0 &&
			  readable(format("%s/membw", elsewhere[i])) == -ENOENT,
			  "%s has no membw", elsewhere[i]);
	tap_equal(readable("/proc/1/membw_cgroups"), -ENOENT, "no longer name matches");
	tap_equal(shell("ls -l /proc/1/ /proc/1/task/1/ | grep -c ' membw$' | grep -qx 2"), 0,
		  "ls -l shows both files");
	tap_equal(or_errno(syscall(SYS_pidfd_send_signal, directory, 0, NULL, 0)), 0,
		  "a process's directory still serves as a pidfd");
	close(directory);
}

static void check_access(pid_t pid, int want, const char *whose)
{
	const char *places[2] = { format("/proc/%d", pid), format("/proc/%d/task/%d", pid, pid) };

	for (int i = 0; i < 2; i++) {
		int got = readable(format("%s/membw", places[i]));
		int io = readable(format("%s/io", places[i]));

		if (!tap_check(got == want && io == want, "%s, %s: %s, as for io", whose,
			       i ? "thread" : "process", strerror(-want)))
			tap_note("membw: %s; io: %s", strerror(-got), strerror(-io));
	}
}

static void be_other_user(void)
{
	become_user(OTHER_USER);
}

static void turn_non_dumpable(void)
{
	hold();
	must(prctl(PR_SET_DUMPABLE, 0));
}

static void as_ordinary_user(void)
{
	pid_t own;
	int fd;

	become_user(ORDINARY_USER);
	tap_equal(readable(MACHINE_FILE), 0, "anybody may read " MACHINE_FILE);
	check_access(getpid(), 0, "a user's own");
	check_access(target, -EACCES, "another user's");
	check_access(1, -EACCES, "root's");
	check_access(2, -EACCES, "a kernel thread's");
	tap_equal(fd_read(held_fd) ? 0 : -errno, -EACCES, "a file that root opened: EACCES");

	own = spawn_and_hold(turn_non_dumpable);
	fd = (int)must(open(format("/proc/%d/membw", own), O_RDONLY));
	tap_check(fd_read(fd), "a user may read another process of theirs");
	resume(own);
	tap_equal(fd_read(fd) ? 0 : -errno, -EACCES, "and no longer once it is not dumpable");
	reap(own);
}

static void with_io_covered(void)
{
	private_mounts();
	must(mount("/proc/self/io", format("/proc/%d/io", target), NULL, MS_BIND, NULL));
	become_user(ORDINARY_USER);
	tap_equal(readable(format("/proc/%d/membw", target)), -EACCES,
		  "a mount over the io file grants nothing");
}

static void with_proc_options(const char *options, int want)
{
	pid_t child = (pid_t)must(fork());

	if (child) {
		tap_equal(wait_for(child), 0, "%s: the checks ran", options);
		return;
	}
	private_mounts();
	must(mount("proc", "/proc", "proc", 0, options));
	become_user(ORDINARY_USER);
	check_access(target, want, format("%s, another user's", options));
	check_access(getpid(), 0, format("%s, one's own", options));
	_exit(EXIT_SUCCESS);
}

static void with_pids_only(void)
{
	private_mounts();
	must(mount("proc", "/proc", "proc", 0, "subset=pid"));
	tap_equal(times_listed("/proc/1", "membw", 4 * KIB), !readable("/proc/1/membw"),
		  "subset=pid: the file is listed only if it can be read");
}

static void access_rules(void)
{
	target = spawn_and_hold(be_other_user);
	held_fd = (int)must(open(format("/proc/%d/membw", target), O_RDONLY));
	check_access(target, 0, "root reads a user's");
	tap_in_child(as_ordinary_user);
	tap_in_child(with_io_covered);
	with_proc_options("hidepid=noaccess", -EPERM);
	with_proc_options("hidepid=invisible", -ENOENT);
	with_proc_options("hidepid=ptraceable", -ENOENT);
	tap_in_child(with_pids_only);
	close(held_fd);
	reap(target);
}

static void read_much(void)
{
	make_traffic("read", 32);
}

static void as_process_one(void)
{
	long long before;

	settle();
	before = process_traffic(1).read;
	read_much();
	settle();
	tap_at_most((double)before, 4 * MIB, "pid namespace: process 1 is the new one");
	tap_check(process_traffic(1).read - before >= 32 * MIB &&
		  thread_traffic(1, 1).read - before >= 32 * MIB,
		  "pid namespace: its files show its traffic");
}

static void pid_namespace(void)
{
	in_pid_namespace(as_process_one);
}

static void end_of_life(void)
{
	pid_t pid = spawn_and_hold(read_much);
	int fd = (int)must(open(format("/proc/%d/membw", pid), O_RDONLY));
	int directory = (int)must(open(format("/proc/%d", pid), O_RDONLY));
	siginfo_t exited;

	must(kill(pid, SIGKILL));
	must(waitid(P_PID, pid, &exited, WEXITED | WNOWAIT));
	settle();
	tap_near((double)text_value(fd_read(fd), "read_bytes"),
		 (double)true_traffic(XEON_PROCESS, pid).read, 2, "a zombie's file has its reads");
	wait_for(pid);
	tap_equal(text_value(fd_read(fd), "read_bytes"), -ESRCH, "once it is reaped: ESRCH");

	reuse_pid(pid);
	tap_equal(spawn_sleeper(), pid, "a new process gets the same pid");
	settle();
	tap_equal(text_value(fd_read(fd), "read_bytes"), -ESRCH, "the old file still gives ESRCH");
	tap_check(openat(directory, "membw", O_RDONLY) < 0, "the old directory has no file");
	tap_at_most((double)process_traffic(pid).read, MIB, "the new process inherits no bytes");
	reap(pid);
}

int main(void)
{
	form();
	listing();
	access_rules();
	tap_in_child(pid_namespace);
	end_of_life();
	return tap_done();
}
