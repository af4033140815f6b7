// SPDX-License-Identifier: GPL-2.0-only
/*
 * /dev/membw, used as it is meant to be.
 *
 * machine: --kernel {6.1,6.12}
 */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/device.h"
#include "lib/truth.h"
#include "workloads/kernels.h"

#define ODD_NAME	"a\n\033[m\xff"

static struct view view;

static void work_when_resumed(void)
{
	become_user(ORDINARY_USER);
	must(prctl(PR_SET_NAME, ODD_NAME));
	for (;;) {
		hold();
		make_traffic("sparse", 16);
	}
}

static void info(int fd)
{
	const char *text = file_read("/proc/membw_events") ?: "";
	unsigned int in_unit[2] = {}, unlisted = 0;
	struct membw_info about;

	must(ioctl(fd, MEMBW_GET_INFO_IOCTL, &about));
	for (unsigned int i = 0; i < about.num_events; i++) {
		in_unit[about.events[i].unit == MEMBW_UNIT_CONTROLLER]++;
		unlisted += !strstr(text, about.events[i].name);
	}
	tap_text(about.version, file_read("VERSION"), "info: the version");
	tap_equal(in_unit[MEMBW_UNIT_CORE], 3, "info: three core events");
	tap_check(in_unit[MEMBW_UNIT_CONTROLLER] >= 2, "info: the controllers' events");
	tap_equal(unlisted, 0, "info: /proc/membw_events names them all");
	tap_check(*about.cpu && *about.formulas[MEMBW_READ] && *about.formulas[MEMBW_WRITE] &&
		  !*about.formulas[MEMBW_PMEM_READ], "info: a formula for just what is counted");
	tap_equal(about.modes, 0x1f & ~(1 << MEMBW_MODE_PMEM),
		  "info: Skylake has all modes but pmem");
}

static const struct membw_task *found(const struct membw_task *row)
{
	if (!row)
		bail_out("a task has no row");
	return row;
}

static void rows(int fd, pid_t pid)
{
	const struct membw_task *process, *thread;
	int unordered = 0;

	settle();
	device_snapshot(fd, 0, &view);
	process = found(view_process(&view, pid));
	thread = found(view_thread(&view, pid));
	check_traffic(bytes_traffic(&process->bytes), true_traffic(XEON_PROCESS, pid), "a process");
	tap_check(thread->process_id == process->id && process->process_id == process->id &&
		  thread->id != process->id, "a thread's row refers to its process's");
	tap_text(process->comm, ODD_NAME, "comm is passed on as it is");
	tap_equal(process->uid, ORDINARY_USER, "uid");
	tap_equal((long long)thread->cgroup_id, cgroup_id("/top/job"), "cgroup_id");
	tap_equal(process->flags, MEMBW_TASK_PROCESS, "a process's flags");
	tap_equal(found(view_thread(&view, 2))->flags, MEMBW_TASK_KERNEL,
		  "a kernel thread's flags");
	tap_equal(process->bytes.valid, 1 << MEMBW_READ | 1 << MEMBW_WRITE,
		  "only what is measured is valid");
	tap_equal(view.request.channels.count, 2 * (1 + 6), "two sockets, of six channels each");
	for (unsigned int i = 0; i < view.request.channels.count; i++)
		unordered += view.channels[i].socket != i / 7 ||
			     view.channels[i].channel != (i % 7 ? i % 7 - 1 : MEMBW_WHOLE_SOCKET);
	tap_equal(unordered, 0, "a socket comes before its channels");
	tap_check(view_cgroup(&view, "/top") && view_cgroup(&view, "/top/job") >
		  view_cgroup(&view, "/top") &&
		  view_cgroup(&view, "/top/job")->parent_id == (__u64)cgroup_id("/top"),
		  "a cgroup comes after its parent");
}

static void changes(pid_t pid)
{
	int fd = device_open(), other = device_open();
	pid_t newcomer;

	freeze_period();
	device_snapshot(fd, MEMBW_SNAPSHOT_CHANGES, &view);
	tap_check(view_thread(&view, pid) && view_process(&view, 2) && view_cgroup(&view, "/idle"),
		  "changes: the first snapshot has everything");
	device_snapshot(fd, MEMBW_SNAPSHOT_CHANGES, &view);
	tap_equal(view.request.threads.count + view.request.processes.count +
			  view.request.cgroups.count,
		  0, "changes: a second in the same period has nothing");
	device_snapshot(other, MEMBW_SNAPSHOT_CHANGES, &view);
	tap_check(view_thread(&view, pid), "changes: each descriptor has its own place");

	thaw_period();
	resume(pid);
	newcomer = spawn_sleeper();
	settle();
	device_snapshot(fd, MEMBW_SNAPSHOT_CHANGES, &view);
	tap_check(view_thread(&view, pid) && view_process(&view, pid) &&
		  view_thread(&view, newcomer),
		  "changes: a task that ran several periods ago, and a new one");
	tap_check(view_cgroup(&view, "/top") && view_cgroup(&view, "/top/job") &&
		  !view_cgroup(&view, "/idle") && !(view.request.result & MEMBW_RESULT_ALL_CGROUPS),
		  "changes: its cgroups, and not an idle one");

	cgroup_remove("/idle");
	settle();
	device_snapshot(fd, MEMBW_SNAPSHOT_CHANGES, &view);
	tap_check(!view_thread(&view, pid) && !view_process(&view, pid), "changes: no idle task");
	tap_check(view.request.result & MEMBW_RESULT_ALL_CGROUPS && view_cgroup(&view, "/top") &&
		  !view_cgroup(&view, "/idle"), "changes: all cgroups, after one is removed");
	reap(newcomer);
	close(other);
	close(fd);
}

static void exit_records(pid_t pid)
{
	int fd = device_open(), other = device_open();
	const struct membw_task *record;
	siginfo_t exited;
	__u64 id;

	device_watch_exits(fd, 256);
	device_watch_exits(other, 256);
	device_snapshot(fd, 0, &view);
	id = found(view_process(&view, pid))->id;
	must(kill(pid, SIGKILL));
	must(waitid(P_PID, pid, &exited, WEXITED | WNOWAIT));
	settle();
	device_snapshot(fd, VIEW_EXITS, &view);
	tap_check(found(view_process(&view, pid))->flags & MEMBW_TASK_EXITED, "a zombie is marked");

	wait_for(pid);
	reuse_pid(pid);
	tap_equal(spawn_sleeper(), pid, "a new process gets its pid");
	settle();
	settle();
	device_snapshot(fd, VIEW_EXITS, &view);
	record = found(view_exit(&view, pid, MEMBW_TASK_PROCESS));
	tap_check(record->id == id && record->uid == ORDINARY_USER &&
		  !strcmp(record->comm, ODD_NAME), "exits: the record says who it was");
	tap_check(record->bytes.count[MEMBW_READ] >= 32 * MIB &&
		  found(view_exit(&view, pid, 0))->bytes.count[MEMBW_READ] ==
		  record->bytes.count[MEMBW_READ], "exits: its one thread's has the same count");
	tap_check(found(view_process(&view, pid))->id != id, "the new process has a new id");
	tap_equal((long long)view.request.exits_lost, 0, "exits: none was lost");

	device_snapshot(fd, VIEW_EXITS, &view);
	tap_check(!view_exit(&view, pid, 0), "exits: a record comes once");
	device_snapshot(other, VIEW_EXITS, &view);
	tap_check(view_exit(&view, pid, 0), "exits: on each descriptor");
	reap(pid);
	close(other);
	close(fd);
}

static void do_nothing(void)
{
}

static void stopped_reader(void)
{
	enum { QUEUE = 8, CHILDREN = 100 };
	int slow = device_open(), prompt = device_open();
	long long stamp, records;

	settle();
	freeze_period();
	device_watch_exits(slow, QUEUE);
	device_watch_exits(prompt, 4096);
	thaw_period();
	for (int i = 0; i < CHILDREN; i++)
		wait_for(spawn(do_nothing));
	settle();
	sleep_ms(2000);
	stamp = key_value(MACHINE_FILE, "timestamp_ns");
	tap_at_most((double)(now_ns() - stamp) / NSEC_PER_MSEC, 1.5 * DEFAULT_PERIOD_MS,
		    "a full queue delays nobody: age of the period in ms");

	freeze_period();
	device_snapshot(prompt, VIEW_EXITS, &view);
	records = view.request.exits.count;
	tap_check(records >= 2 * CHILDREN && !view.request.exits_lost,
		  "another queue has them all");
	device_snapshot(slow, VIEW_EXITS, &view);
	tap_equal(view.request.exits.count, QUEUE, "the full queue kept its capacity");
	tap_equal((long long)view.request.exits_lost, records - QUEUE, "and reports the rest");
	device_snapshot(slow, VIEW_EXITS, &view);
	tap_equal((long long)view.request.exits_lost, 0, "once");
	thaw_period();
	close(prompt);
	close(slow);
}

static void polling(int fd)
{
	struct pollfd wait = { fd, POLLIN };
	long long stamp, asked;

	freeze_period();
	tap_equal(poll(&wait, 1, 0), 1, "poll: ready while a period is unread");
	device_snapshot(fd, 0, &view);
	tap_equal(poll(&wait, 1, 1000), 0, "poll: not ready after a snapshot");

	asked = now_ns();
	tap_equal(or_errno(ioctl(fd, MEMBW_END_PERIOD_IOCTL, 0)), 0, "root may end the period");
	stamp = key_value(MACHINE_FILE, "timestamp_ns");
	tap_check(stamp >= asked && now_ns() - asked < NSEC_PER_SEC, "it is published on return");
	tap_equal(poll(&wait, 1, 0), 1, "poll: ready again");

	for (int i = 0; i < 20; i++)
		must(ioctl(fd, MEMBW_END_PERIOD_IOCTL, 0));
	tap_check(key_value(MACHINE_FILE, "timestamp_ns") - stamp >= 20 * NSEC_PER_MSEC,
		  "a period lasts at least a millisecond");

	thaw_period();
	device_snapshot(fd, 0, &view);
	tap_equal(poll(&wait, 1, 2 * DEFAULT_PERIOD_MS), 1, "poll: woken by the next period");
}

static void as_process_one(void)
{
	int fd = device_open();
	pid_t child;

	device_watch_exits(fd, 256);
	child = spawn_sleeper();
	end_period();
	device_snapshot(fd, 0, &view);
	tap_check(view.request.processes.count == 2 && view.request.threads.count == 2 &&
		  view_process(&view, 1) && view_thread(&view, child),
		  "pid namespace: only its own tasks, by their own ids");
	reap(child);
	settle();
	settle();
	device_snapshot(fd, VIEW_EXITS, &view);
	tap_check(view.request.exits.count == 2 && view_exit(&view, child, MEMBW_TASK_PROCESS),
		  "pid namespace: so are exit records");
}

static void pid_namespace(void)
{
	in_pid_namespace(as_process_one);
}

int main(void)
{
	pid_t pid = spawn_and_hold(work_when_resumed);
	int fd = device_open();

	cgroup_make("/idle");
	cgroup_make("/top");
	cgroup_make("/top/job");
	cgroup_move("/top/job", pid);
	resume(pid);

	info(fd);
	rows(fd, pid);
	changes(pid);
	exit_records(pid);
	stopped_reader();
	polling(fd);
	tap_in_child(pid_namespace);
	return tap_done();
}
