/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where counts come from: the device, the module's files, perf, or a recording. */
#ifndef MEMBWTOP_SOURCE_H
#define MEMBWTOP_SOURCE_H

#include "view.h"

#define DEVICE_PATH	"/dev/membw"
#define MACHINE_PATH	"/proc/membw"
#define CGROUPS_PATH	"/proc/membw_cgroups"
#define EVENTS_PATH	"/proc/membw_events"
#define SYSFS_PATH	"/sys/kernel/membw"

enum reading {
	READING_TAKEN,
	READING_NOT_YET,	/* no period has ended since the last one */
	READING_END,
};

struct request {
	unsigned int kinds;
	bool task_cgroups;		/* find out which cgroup each task is in */
	const struct view *only;	/* if set, tasks outside its PIDs may be skipped */
};

struct source {
	const char *name;
	unsigned int kinds;		/* that it can give this user */
	bool cgroup_v1_only;		/* at the last reading of cgroups */
	bool cheap;			/* idle rows cost nothing, so ask for every kind */
	__u64 retry_ns;			/* how long to wait after READING_NOT_YET */
	enum reading (*read)(struct source *source, struct ledger *ledger,
			     const struct request *request);
	void (*close)(struct source *source);
};

/* These return NULL with errno set. */
struct source *device_open(void);
struct source *files_open(void);
struct source *perf_open(void);

/* The calls below need a source from perf_open(). */
void perf_print_events(FILE *out, const struct source *source);
/* The most counters that it takes in one channel, without opening any. */
unsigned int perf_counters_needed(void);

/*
 * These die if the recording is at fault. "-" is standard input. Unless
 * @join_ns is 0, intervals are joined to make that length, and cannot be sought.
 */
struct source *replay_open(const char *path, __u64 join_ns);
/* Intervals read so far. */
size_t replay_position(const struct source *source);
/* Make interval @index, from 0, the next to be read. Returns where it got to. */
size_t replay_seek(struct source *source, size_t index);

/* Ask the module to end its period now. False if this user may not. */
bool device_end_period(void);
/* Wait until everything that happened before the call has been published. */
void module_catch_up(void);
bool module_is_loaded(void);

#endif
