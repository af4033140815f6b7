// SPDX-License-Identifier: GPL-2.0-only
/*
 * /proc/membw_cgroups: hierarchical totals that outlast tasks and groups.
 *
 * machine: --kernel {6.1,6.12}
 */
#include <fcntl.h>
#include <grp.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/device.h"
#include "lib/truth.h"
#include "workloads/kernels.h"

#define READERS_GID	4242

static struct traffic true_cgroup(const char *path)
{
	return true_traffic(XEON_CGROUP, cgroup_id(path));
}

static long long cgroup_value(const char *path, const char *key)
{
	return text_value(cgroup_line(file_read(CGROUPS_FILE), path), key);
}

static void check_cgroup(const char *path, const char *what)
{
	check_traffic(cgroup_traffic(path), true_cgroup(path), what);
}

static void work_when_resumed(void)
{
	for (;;) {
		hold();
		make_traffic("sparse", 16);
	}
}

static void work_in(const char *path, pid_t pid)
{
	cgroup_move(path, pid);
	resume(pid);
}

static void hierarchy(void)
{
	pid_t pid = spawn_and_hold(work_when_resumed);
	struct traffic before;

	cgroup_make("/a");
	cgroup_make("/a/b");
	cgroup_make("/a/b/c");
	cgroup_make("/a/d");
	cgroup_make("/unused");
	work_in("/a/b/c", pid);
	work_in("/a/b", pid);
	settle();
	check_cgroup("/a/b/c", "a leaf");
	check_cgroup("/a/b", "its parent, with traffic of its own");
	check_cgroup("/a", "its grandparent");
	tap_equal(cgroup_traffic("/unused").read, 0, "a group that nothing ran in has 0");
	tap_equal(cgroup_value("/a/b", "id"), cgroup_id("/a/b"), "id is the inode number");

	before = cgroup_traffic("/a/b");
	work_in("/a/d", pid);
	reap(pid);
	settle();
	tap_check(traffic_equal(cgroup_traffic("/a/b"), before), "a move leaves past bytes behind");
	check_cgroup("/a/d", "the new group, after its task's exit");
}

static void removal(void)
{
	struct traffic before = cgroup_traffic("/a");
	long long old_id = cgroup_value("/a/d", "id");
	int changes = 0;

	cgroup_remove("/a/b/c");
	cgroup_remove("/a/b");
	cgroup_remove("/a/d");
	cgroup_make("/a/d");
	for (int i = 0; i < 60; i++) {
		changes += !traffic_equal(cgroup_traffic("/a"), before);
		sleep_ms(50);
	}
	tap_equal(changes, 0, "a total neither falls nor grows while children are removed");
	tap_equal(cgroup_traffic("/a/b").read, -ENOENT, "a removed group has no line");
	tap_check(cgroup_value("/a/d", "id") != old_id &&
		  cgroup_value("/a/d", "id") == cgroup_id("/a/d"),
		  "a group made anew has a new id");
	tap_equal(cgroup_traffic("/a/d").read, 0, "and starts from 0");
}

/* The group is gone before the module has published any of its traffic. */
static void removal_within_a_period(void)
{
	pid_t pid = spawn_and_hold(work_when_resumed);

	cgroup_make("/brief");
	freeze_period();
	cgroup_make("/brief/child");
	work_in("/brief/child", pid);
	reap(pid);
	cgroup_remove("/brief/child");
	sleep_ms(500);
	thaw_period();
	settle();
	check_cgroup("/brief", "the parent of a group that lasted less than a period");
}

/* It need not switch between the two parts. */
static void move_oneself(void)
{
	cgroup_move("/here", 0);
	make_traffic("read", 32);
	cgroup_move("/there", 0);
	make_traffic("read", 16);
}

static void move_while_running(void)
{
	cgroup_make("/here");
	cgroup_make("/there");
	wait_for(spawn(move_oneself));
	settle();
	tap_near((double)cgroup_traffic("/here").read, (double)true_cgroup("/here").read, 2,
		 "a running task moves: reads in the old group");
	tap_near((double)cgroup_traffic("/there").read, (double)true_cgroup("/there").read, 2,
		 "a running task moves: reads in the new group");
}

static void odd_names(void)
{
	char path[1100] = "";
	int device = device_open();
	struct view view = {};

	cgroup_make("/a b\tc\\d=\xff");
	for (int depth = 0; depth < 5; depth++) {
		snprintf(path + strlen(path), sizeof(path) - strlen(path), "/%0200d", depth);
		cgroup_make(path);
	}
	end_period();
	tap_equal(cgroup_traffic("/a\\040b\\011c\\134d=\xff").read, 0,
		  "a path is escaped as in /proc/mounts");
	tap_equal(cgroup_traffic(path).read, 0, "a path of %zu bytes is whole", strlen(path));
	device_snapshot(device, 0, &view);
	tap_check(view_cgroup(&view, "/a b\tc\\d=\xff") && view_cgroup(&view, path),
		  "the device has both, unescaped");
	view_free(&view);
	close(device);
}

static void within_namespace(void)
{
	long long top = cgroup_id("/a");
	struct view view = {};
	const char *table;

	cgroup_move("/a", 0);
	must(unshare(CLONE_NEWCGROUP));
	end_period();
	table = file_read(CGROUPS_FILE);
	tap_equal(text_value(cgroup_line(table, "/"), "id"), top, "namespace: / is its top");
	tap_check(cgroup_line(table, "/d") && strchr(table, '\n') == strrchr(table, '\n'),
		  "namespace: there is one other line, for the child");

	device_snapshot(device_open(), 0, &view);
	tap_check(view.request.cgroups.count == 2 && view_cgroup(&view, "/d") &&
		  view.cgroups[0].id == (__u64)top && !view.cgroups[0].parent_id,
		  "namespace: the device shows the same two");
	tap_check(view_process(&view, getpid()) &&
		  view_process(&view, getpid())->cgroup_id == (__u64)top,
		  "namespace: a task's row names its group");
}

static void as_ordinary_user(void)
{
	become_user(ORDINARY_USER);
	tap_equal(or_errno(open(CGROUPS_FILE, O_RDONLY)), -EACCES, "closed to an ordinary user");
}

static void as_member_of_group(void)
{
	must(setgroups(1, &(gid_t){ READERS_GID }));
	must(setresgid(ORDINARY_USER, ORDINARY_USER, ORDINARY_USER));
	must(setresuid(ORDINARY_USER, ORDINARY_USER, ORDINARY_USER));
	tap_check(cgroup_traffic("/").read > 0, "open to the group that owns it");
}

static void access_rules(void)
{
	tap_in_child(as_ordinary_user);
	must(chown(CGROUPS_FILE, 0, READERS_GID));
	tap_in_child(as_member_of_group);
	tap_in_child(as_ordinary_user);
	must(chown(CGROUPS_FILE, 0, 0));
}

static long long dying_groups(void)
{
	const char *stat = file_read(CGROUP_ROOT "/pins/cgroup.stat");

	return strtoll(strstr(stat, "nr_dying_descendants") + 20, NULL, 10);
}

/* The task lives on, asleep, and the table and the device are held open. */
static void pins_no_group(void)
{
	pid_t pid = spawn_and_hold(work_when_resumed);
	int table = (int)must(open(CGROUPS_FILE, O_RDONLY)), device = device_open();
	struct view view = {};

	cgroup_make("/pins");
	cgroup_make("/pins/left");
	work_in("/pins/left", pid);
	end_period();
	fd_read(table);
	device_snapshot(device, 0, &view);
	cgroup_move("/", pid);
	cgroup_remove("/pins/left");
	tap_check(eventually(dying_groups() == 0, 10000), "a removed group is freed");
	view_free(&view);
	close(device);
	close(table);
	reap(pid);
}

int main(void)
{
	hierarchy();
	removal();
	tap_in_child(within_namespace);
	removal_within_a_period();
	move_while_running();
	odd_names();
	pins_no_group();
	access_rules();
	return tap_done();
}
