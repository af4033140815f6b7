/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The module's text files, and the little else that /proc must tell. */
#ifndef MEMBWTOP_PROCFS_H
#define MEMBWTOP_PROCFS_H

#include <dirent.h>

#include "source.h"

/* Any of the module's keyed files. Each fills in the keys that it has. */
struct keyed {
	struct membw_bytes bytes;
	struct membw_bytes tasks;
	struct membw_bytes children;
	__u64 load_id, timestamp_ns, measured_ns, controllers_measured_ns, period_ms, id;
	const char *state, *mode;	/* inside the text that was parsed */
};

#define KEYED_SIZE	2048

/* Parse "key: value" lines, or "key=value" words, in place. */
struct keyed keyed_parse(char *text, char between_pairs, char after_key);
/* /proc/membw. False, with errno set, if the module is not loaded. */
bool machine_read(struct machine *machine, __u64 *period_ns);
/* The file of a task. */
bool task_counts_read(int dir, const char *path, struct keyed *keyed);

struct task_stat {
	char comm[64];
	char state;
	__u32 parent;
	__u64 start_ticks;	/* since boot */
};

bool task_stat_read(int dir, const char *path, struct task_stat *stat);
/* The number in the next entry of @dir that is @prefix and a number, or -1. */
long next_number(DIR *dir, const char *prefix);

/* Observe every process, thread or both that this user may read. */
void files_observe_tasks(struct ledger *ledger, const struct request *request,
			 __u64 last_scan_ticks);

#endif
