/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The output formats. Each prints one interval of a ledger. */
#ifndef MEMBWTOP_FORMAT_H
#define MEMBWTOP_FORMAT_H

#include "view.h"

/* Of JSON lines, and so of recordings. New keys do not change it; new meanings do. */
#define JSON_VERSION	1

/* What "-- COMMAND" adds. Its traffic is the ledger's only process. */
struct command_result {
	__u64 run_ns;
	double cpi;	/* NAN if unknown */
	int status;
};

struct report {
	const struct ledger *ledger;
	const struct view *view;
	const struct command_result *command;	/* or NULL */
	bool first;
};

struct format {
	const char *name;
	void (*print)(FILE *out, const struct report *report);
};

extern const struct format format_table, format_csv, format_json, format_prometheus,
			   format_influx, format_bw_report;
/* All of them. Ends with NULL. */
extern const struct format *const formats[];

/* A JSON line that holds every kind of row. */
void json_print_recording(FILE *out, const struct ledger *ledger);
/* The table for "-- COMMAND". */
void table_print_command(FILE *out, const struct report *report);
/* The kinds of row that a report on a command holds, or else the view's own. */
unsigned int report_kinds(const struct report *report);
/* Rows of @kind: as the view asks if it is of that kind, or else unfiltered. */
struct selection report_select(const struct report *report, enum kind kind);
/* Exact decimal seconds. */
void print_seconds(FILE *out, __u64 ns);

#endif
