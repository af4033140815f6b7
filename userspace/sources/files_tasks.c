// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Tasks, from /proc. An idle one costs a single file: its name, owner and
 * start time are read again only once its counts have moved.
 */
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "procfs.h"

struct scan {
	struct ledger *ledger;
	const struct request *request;
	__u64 last_ticks;
	int proc;
};

static const char *read_cgroup(const struct scan *scan, __u32 pid, __u32 tid)
{
	static char text[4 * PATH_MAX];
	char path[64];
	char *line;

	snprintf(path, sizeof(path), "%u/task/%u/cgroup", pid, tid);
	if (!read_text_at(scan->proc, path, text, sizeof(text)))
		return NULL;
	/* The line of cgroup v2 comes last. */
	line = strrchr(text, '\n');
	return after_prefix(line ? line + 1 : text, "0::");
}

/* @stat lends @seen its name. */
static bool identify(const struct scan *scan, struct observation *seen, struct task_stat *stat)
{
	struct identity *who = &seen->who;
	struct stat directory;
	char path[64];
	int length;

	/* The stat file of a whole process would add up all its threads. */
	length = snprintf(path, sizeof(path), "%u/task/%u/stat", who->pid, who->tid);
	if (!task_stat_read(scan->proc, path, stat))
		return false;
	path[length - strlen("/stat")] = '\0';
	if (fstatat(scan->proc, path, &directory, 0))
		return false;

	who->name = stat->comm;
	who->uid = directory.st_uid;
	who->birth = stat->start_ticks;
	/* An older task has only now become readable, and its past is not this interval's. */
	seen->newborn = stat->start_ticks >= scan->last_ticks;
	if (scan->request->task_cgroups)
		who->cgroup = read_cgroup(scan, who->pid, who->tid);
	return true;
}

static bool observe_task(const struct scan *scan, enum kind kind, int dir, __u32 pid, __u32 tid)
{
	const struct row *row = ledger_find(scan->ledger, kind, tid);
	struct observation seen = { .who = { .id = tid, .pid = pid, .tid = tid } };
	struct task_stat stat;
	struct keyed keyed;
	char path[32];

	snprintf(path, sizeof(path), "%u/membw", tid);
	if (!task_counts_read(dir, path, &keyed) || keyed.load_id != scan->ledger->machine.load_id)
		return false;
	seen.bytes = keyed.bytes;
	seen.timestamp_ns = keyed.timestamp_ns;
	if (row && !memcmp(&row->total, &keyed.bytes, sizeof(keyed.bytes))) {
		seen.who.birth = row->who.birth;
		seen.who.uid = row->who.uid;
	} else if (!identify(scan, &seen, &stat)) {
		return false;
	}
	ledger_observe(scan->ledger, kind, &seen);
	return true;
}

static void observe_threads(const struct scan *scan, __u32 pid)
{
	char path[32];
	DIR *dir;

	snprintf(path, sizeof(path), "/proc/%u/task", pid);
	dir = opendir(path);
	if (!dir)
		return;
	for (long tid; (tid = next_number(dir, "")) >= 0;)
		observe_task(scan, KIND_THREAD, dirfd(dir), pid, tid);
	closedir(dir);
}

static bool may_read(const struct scan *scan, __u32 pid)
{
	char path[32];

	snprintf(path, sizeof(path), "%u/membw", pid);
	return !faccessat(scan->proc, path, R_OK, AT_EACCESS);
}

static void observe_process(const struct scan *scan, __u32 pid)
{
	unsigned int kinds = scan->request->kinds;
	bool readable = kinds & BIT(KIND_PROCESS) ?
			observe_task(scan, KIND_PROCESS, scan->proc, pid, pid) :
			may_read(scan, pid);

	if (readable && kinds & BIT(KIND_THREAD))
		observe_threads(scan, pid);
}

void files_observe_tasks(struct ledger *ledger, const struct request *request,
			 __u64 last_scan_ticks)
{
	struct scan scan = { ledger, request, last_scan_ticks };
	const struct view *only = request->only;
	DIR *proc = opendir("/proc");

	if (!proc)
		die(EXIT_FAILURE, "cannot list /proc: %m");
	scan.proc = dirfd(proc);
	if (only && only->num_pids)
		for (size_t i = 0; i < only->num_pids; i++)
			observe_process(&scan, only->pids[i]);
	else
		for (long pid; (pid = next_number(proc, "")) >= 0;)
			observe_process(&scan, pid);
	closedir(proc);
}
