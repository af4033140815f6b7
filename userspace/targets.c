// SPDX-License-Identifier: GPL-2.0-or-later
/* The PIDs and the cgroup that the user named must exist, and be readable. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "monitor.h"

static __u32 process_of(__u32 pid)
{
	char path[32];
	__u32 process;

	snprintf(path, sizeof(path), "/proc/%u/status", pid);
	process = read_field(path, "\nTgid:");
	if (!process)
		die(EXIT_BAD_INPUT, "-p %u: no such process", pid);
	if (process != pid)
		note("%u is a thread, so showing its process, %u", pid, process);
	return process;
}

void check_targets_readable(const struct view *view)
{
	char text[8];

	for (size_t i = 0; i < view->num_pids; i++)
		if (!read_text(text, sizeof(text), "/proc/%u/membw", view->pids[i]) &&
		    errno == EACCES)
			die(EXIT_FAILURE, "-p %u: not permitted: to see another user's tasks, be "
			    "root or in the membw group", view->pids[i]);
}

static bool cgroup_exists(const char *cgroup)
{
	char path[PATH_MAX];

	for (const char *const *mount = cgroup_mounts; *mount; mount++) {
		snprintf(path, sizeof(path), "%s%s/cgroup.controllers", *mount, cgroup);
		if (!access(path, F_OK))
			return true;
	}
	return false;
}

void check_targets_exist(struct view *view)
{
	for (size_t i = 0; i < view->num_pids; i++)
		view->pids[i] = process_of(view->pids[i]);
	if (view->cgroup && !cgroup_exists(view->cgroup))
		die(EXIT_BAD_INPUT, "--cgroup '%s': no such cgroup v2", view->cgroup);
}
