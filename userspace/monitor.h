/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A source, the ledger that it feeds, and the schedule on which it is read. */
#ifndef MEMBWTOP_MONITOR_H
#define MEMBWTOP_MONITOR_H

#include "options.h"
#include "sources/source.h"

struct monitor {
	struct options *options;
	struct source *source;
	struct ledger ledger;
	FILE *recording;
	char host[MEMBW_TEXT_SIZE];
	__u64 due_ns;		/* when the next interval ends */
	__u64 retry_ns;		/* when to ask again for one that is late */
	__u64 elapsed_ns;
	__u64 intervals;
};

void monitor_open(struct monitor *monitor, struct options *options);
/* Take the first reading: a baseline if live, or else the first interval. */
void monitor_start(struct monitor *monitor);
/* Read now, whatever the schedule. */
enum reading monitor_read(struct monitor *monitor);
/* Start, or read again, once all that has happened so far is published. */
void monitor_catch_up(struct monitor *monitor);
/* When monitor_read() should next be called, by CLOCK_MONOTONIC. */
__u64 monitor_deadline(const struct monitor *monitor);
/* Whether -n or -t has been reached. */
bool monitor_is_done(const struct monitor *monitor);
void monitor_close(struct monitor *monitor);

/* Set monitor->source, or die saying why none can serve the options. */
void choose_source(struct monitor *monitor);
/* Die if the first reading lacks what was asked for. */
void check_first_reading(struct monitor *monitor);
/* Why the source has no rows of @kind, or NULL if it has. */
const char *monitor_lack(const struct monitor *monitor, enum kind kind);
/* Die unless the view's PIDs and cgroup exist. A thread becomes its process. */
void check_targets_exist(struct view *view);
/* Die unless this user may read the files of the view's PIDs. */
void check_targets_readable(const struct view *view);

/* Make SIGINT, SIGQUIT, SIGTERM and SIGHUP ask for a stop instead of killing. */
void catch_stop_signals(void);
bool stop_was_asked(void);
/* Sleep until @deadline_ns (0: for ever), a signal, or @events on @fd. Returns its revents. */
int wait_for(__u64 deadline_ns, int fd, short events);

/* The things that membwtop can do. Each returns the exit status. */
int run_batch(struct monitor *monitor);
int run_screen(struct monitor *monitor);
int run_command(struct monitor *monitor);
int run_check(struct monitor *monitor);
int run_events(struct monitor *monitor);

#endif
