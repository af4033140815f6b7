// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * -- COMMAND. The module adds the traffic of each process that ends to its
 * parent's children_* counts. As a subreaper, membwtop is the last heir of
 * every descendant, so its own file tells of them all, with no privilege.
 */
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "monitor.h"
#include "output.h"
#include "sources/counter.h"
#include "sources/procfs.h"

/* The module bills a task's last write-backs within this time of its exit. */
#define SETTLE_NS	(1200 * NSEC_PER_MSEC)
#define ANCESTORS_MAX	4096
#define EXIT_CANNOT_RUN	126
#define EXIT_NOT_FOUND	127
#define EXIT_SIGNALLED	128

static pid_t child;

static void forward_signal(int number)
{
	kill(child, number);
}

/* The child waits for a byte on @release, so that it can be counted from its start. */
static void start_child(char **command, int *release)
{
	int gate[2];
	char byte;

	signal(SIGCHLD, SIG_DFL);
	if (prctl(PR_SET_CHILD_SUBREAPER, 1) || pipe2(gate, O_CLOEXEC))
		die(EXIT_FAILURE, "cannot start %s: %m", *command);
	child = fork();
	if (child < 0)
		die(EXIT_FAILURE, "cannot start %s: %m", *command);
	if (!child) {
		int error;

		close(gate[1]);
		if (read(gate[0], &byte, 1) != 1)
			_exit(EXIT_FAILURE);
		execvp(*command, command);
		error = errno;
		note("cannot run %s: %m", *command);
		_exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
	}
	close(gate[0]);
	*release = gate[1];
}

/* The terminal's signals reach the command by themselves, and the report is still due. */
static void stand_by(bool running)
{
	signal(SIGINT, running ? SIG_IGN : SIG_DFL);
	signal(SIGQUIT, running ? SIG_IGN : SIG_DFL);
	signal(SIGTERM, running ? forward_signal : SIG_DFL);
	signal(SIGHUP, running ? forward_signal : SIG_DFL);
}

static int wait_for_child(void)
{
	int status = 0;
	pid_t ended;

	do {
		ended = wait(&status);
	} while (ended != child && (ended >= 0 || errno == EINTR));
	return WIFSIGNALED(status) ? EXIT_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
}

static int open_core_counter(__u64 event)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE, .config = event,
		.disabled = 1, .inherit = 1, .enable_on_exec = 1,
	};
	int fd = counter_open(&attr, child, -1);

	if (fd >= 0 || errno != EACCES)
		return fd;
	/* An ordinary user may still be allowed to count user space. */
	attr.exclude_kernel = 1;
	attr.exclude_hv = 1;
	return counter_open(&attr, child, -1);
}

static double take_count(int fd)
{
	struct counter_value zero = {}, value = {};

	if (fd < 0)
		return NAN;
	counter_read(fd, &value);
	close(fd);
	return counter_between(&zero, &value);
}

static bool is_live_descendant(pid_t pid)
{
	const pid_t self = getpid();

	for (int depth = 0; pid > 0 && depth < ANCESTORS_MAX; depth++) {
		struct task_stat stat;
		char path[32];

		snprintf(path, sizeof(path), "/proc/%d/stat", pid);
		/* A zombie's bytes have passed to its heir. */
		if (!task_stat_read(AT_FDCWD, path, &stat) || (!depth && stat.state == 'Z'))
			return false;
		pid = (pid_t)stat.parent;
		if (pid == self)
			return true;
	}
	return false;
}

/* Descendants that outlive the command count as far as they have got. */
static void add_survivors(struct membw_bytes *bytes)
{
	pid_t reaped;
	DIR *proc;

	while ((reaped = waitpid(-1, NULL, WNOHANG)) > 0)
		;
	proc = reaped < 0 ? NULL : opendir("/proc");
	if (!proc)
		return;
	for (long pid; (pid = next_number(proc, "")) >= 0;) {
		struct keyed keyed;
		char path[32];

		if (!is_live_descendant((pid_t)pid))
			continue;
		snprintf(path, sizeof(path), "%ld/membw", pid);
		if (!task_counts_read(dirfd(proc), path, &keyed)) {
			note("process %ld outlives the command, and is left out: %m", pid);
			continue;
		}
		note("process %ld outlives the command, and is counted up to now", pid);
		bytes_add(bytes->count, &keyed.bytes);
		bytes_add(bytes->count, &keyed.children);
	}
	closedir(proc);
}

static struct keyed read_own_counts(void)
{
	struct keyed keyed = {};

	task_counts_read(AT_FDCWD, "/proc/self/membw", &keyed);
	return keyed;
}

static struct membw_bytes descendants_since(const struct keyed *before, __u64 ended_ns)
{
	__u64 since_ns = clock_ns(CLOCK_MONOTONIC) - ended_ns;
	struct membw_bytes bytes = {};
	struct keyed after;

	if (!before->children.valid)
		return bytes;
	sleep_ns(since_ns < SETTLE_NS ? SETTLE_NS - since_ns : 0);
	module_catch_up();
	after = read_own_counts();
	if (after.load_id != before->load_id)
		return bytes;
	bytes = bytes_between(&before->children, &after.children);
	add_survivors(&bytes);
	return bytes;
}

int run_command(struct monitor *monitor)
{
	struct options *options = monitor->options;
	struct output output = output_open(options, stderr);
	struct observation command = { .who.uid = geteuid() };
	struct ledger *ledger = &monitor->ledger;
	struct command_result result;
	int release, cycles, instructions;
	struct keyed before = {};
	__u64 started_ns;

	start_child(options->command, &release);
	cycles = open_core_counter(PERF_COUNT_HW_CPU_CYCLES);
	instructions = open_core_counter(PERF_COUNT_HW_INSTRUCTIONS);
	if (instructions < 0)
		note("no CPI: %s", errno == EACCES ?
		     "that takes CAP_PERFMON, or kernel.perf_event_paranoid of 2 or less" :
		     "perf cannot count instructions here");
	monitor_catch_up(monitor);
	if (monitor->source->kinds & KINDS_TASK)
		before = read_own_counts();
	else
		note("the command's own bytes need the module's per-process files");

	stand_by(true);
	started_ns = clock_ns(CLOCK_MONOTONIC);
	if (write(release, "", 1) != 1)
		die(EXIT_FAILURE, "cannot start %s: %m", *options->command);
	close(release);
	result.status = wait_for_child();
	result.run_ns = clock_ns(CLOCK_MONOTONIC) - started_ns;
	stand_by(false);
	result.cpi = take_count(cycles) / take_count(instructions);
	monitor_catch_up(monitor);

	command.bytes = descendants_since(&before, started_ns + result.run_ns);
	command.bytes.valid &= ledger->interval.tasks.valid;
	command.who.pid = child;
	command.who.tid = child;
	command.who.name = basename(*options->command);
	ledger_add(ledger, KIND_PROCESS, &command, result.run_ns);
	/* The command is listed even if it moved nothing. */
	options->view.idle = true;
	output_print(&output, &(struct report){ ledger, &options->view, &result });
	output_close(&output);
	return result.status;
}
