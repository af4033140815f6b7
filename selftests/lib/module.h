/* SPDX-License-Identifier: GPL-2.0-only */
/* Loading the module, and its text files. What can fail returns -errno. */
#ifndef SELFTESTS_MODULE_H
#define SELFTESTS_MODULE_H

#include "system.h"

#define MACHINE_FILE	"/proc/membw"
#define CGROUPS_FILE	"/proc/membw_cgroups"
#define SYSFS_DIR	"/sys/kernel/membw"
#define DEFAULT_PERIOD_MS	200

struct traffic {
	long long read;
	long long write;
	long long remote_read;
	long long pmem_read;
	long long pmem_write;
};

bool module_loaded(void);
int module_load(const char *parameters);
int module_unload(void);
/* Bails out on failure. */
void module_reload(const char *parameters);

/* The number after "KEY: " or "KEY=" in @text; -ENODATA if left out, -errno if @text is NULL. */
long long text_value(const char *text, const char *key);
long long key_value(const char *path, const char *key);
/* Each count that is left out is negative. */
struct traffic text_traffic(const char *text);
struct traffic process_traffic(pid_t pid);
struct traffic thread_traffic(pid_t pid, pid_t tid);
/* The line of @path, escaped as the module does it, in the text of CGROUPS_FILE; or NULL. */
const char *cgroup_line(const char *table, const char *path);
struct traffic cgroup_traffic(const char *path);
/* @after less @before, for the counts that @after has. */
struct traffic traffic_since(struct traffic before, struct traffic after);

/* What /proc/membw says was billed to tasks. */
struct traffic tasks_traffic(void);
bool traffic_equal(struct traffic a, struct traffic b);

/* @name is relative to SYSFS_DIR. */
int knob_write(const char *name, const char *text);
long long knob_number(const char *name);
const char *knob_text(const char *name);
bool state_has(const char *word);

void end_period(void);
/* Ends the period, and makes the next last 10 s: all files then stay at one timestamp. */
void freeze_period(void);
void thaw_period(void);
/* Empties the model's caches, and waits until all traffic so far has been published. */
void settle(void);

/* The number of lines in the kernel's log that hold @text. */
int kernel_log_count(const char *text);

#endif
