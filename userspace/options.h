/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef MEMBWTOP_OPTIONS_H
#define MEMBWTOP_OPTIONS_H

#include "formats/format.h"

enum source_choice { SOURCE_AUTO, SOURCE_DEVICE, SOURCE_FILES, SOURCE_PERF };

struct options {
	struct view view;
	bool by_given;		/* else the view follows what the source has */
	const struct format *format;
	enum source_choice source;
	__u64 interval_ns;
	__u64 join_ns;		/* the length to make of a recording's intervals, or 0 */
	__u64 duration_ns;	/* 0 for no end */
	__u64 count;		/* 0 for no end */
	double socket_peak;
	const char *output, *record, *replay;
	char **command;
	bool batch, load, events, check;
	bool to_stdout;		/* -o - */
	bool one_off;		/* --events, --check or a command */
};

/* What only matters until the defaults are filled in. */
struct parse {
	struct options *options;
	const char *row_option, *time_option;	/* one of each that was given, as typed */
	bool duration_given, all_pids, threads;
};

/* Dies on bad input, and exits after --help or --version. */
void options_parse(struct options *options, int argc, char **argv);
/* Fill in the defaults, or die if an option would have no effect. */
void options_reconcile(const struct parse *parse);
/* Die unless the view's rows have the column that it sorts by. */
void check_sort(const struct view *view);
void options_free(struct options *options);
void print_usage(FILE *out);

/* What people type. Each returns NULL, or what is wrong with @text. */
const char *parse_seconds(const char *text, __u64 *ns);
const char *parse_interval(const char *text, __u64 *ns);
const char *parse_count(const char *text, __u64 *count);
const char *parse_peak(const char *text, double *bytes_per_second);
const char *parse_user(const char *text, __u32 *uid);

/* Add PIDs split by spaces or commas to @view, or die. Returns whether -1 was one. */
bool parse_pids(const char *text, struct view *view);
/* Where cgroup v2 may be mounted. Ends with NULL. */
extern const char *const cgroup_mounts[];
/* A path from the cgroup root, however it was written. Free it. */
char *parse_cgroup(const char *text);

#endif
