/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which rows are shown, in what order, and the columns that describe them. */
#ifndef MEMBWTOP_VIEW_H
#define MEMBWTOP_VIEW_H

#include "ledger.h"

struct view {
	enum kind by;
	const struct column *sort;	/* NULL for the kind's usual order */
	bool reverse;
	bool idle;			/* also rows with no traffic */
	bool accumulate;		/* totals since the start, not rates */
	bool no_dram;
	bool pmem;
	__u32 *pids;			/* sorted */
	size_t num_pids;
	__u32 uid;			/* UID_UNKNOWN for any */
	char *cgroup;			/* clean; with the groups below it */
	char filter[128];		/* text that a row must hold */
};

struct entry {
	struct traffic traffic;
	/* Cgroups form a tree of those that are selected. */
	const struct row *parent;
	unsigned int depth;
	bool last_child;
};

struct selection {
	const struct ledger *ledger;
	const struct view *view;
	struct entry *entries;
	size_t count;
};

struct selection view_select(const struct ledger *ledger, const struct view *view);
/* Every row of a controller @kind, or those with traffic of any other. */
struct selection view_select_kind(const struct ledger *ledger, enum kind kind);
void selection_free(struct selection *selection);
void view_arrange_tree(struct selection *selection);
int view_compare(const struct selection *selection, const struct entry *a, const struct entry *b);
const struct column *view_sort_column(const struct view *view);
/* Whether a row's name, cgroup or id holds @text, in either case. */
bool row_holds(const struct row *row, enum kind kind, const char *text);
bool cgroup_within(const char *path, const char *ancestor);
int compare_pids(const void *left, const void *right);

struct cell {
	enum { CELL_UNKNOWN, CELL_INTEGER, CELL_REAL, CELL_BOOLEAN, CELL_TEXT } type;
	union {
		__u64 integer;
		double real;
		const char *text;
	};
};

enum content {
	CONTENT_PID, CONTENT_TID, CONTENT_UID, CONTENT_USER, CONTENT_SOCKET, CONTENT_CHANNEL,
	CONTENT_NAME, CONTENT_CGROUP, CONTENT_EXITED, CONTENT_RUNTIME, CONTENT_BYTES, CONTENT_SHARE,
	CONTENT_PEAK,
};

struct column {
	const char *key;	/* in JSON, CSV and --sort */
	const char *title;	/* for people */
	int width;		/* negative to align left, 0 for the rest of the line */
	unsigned int stored;	/* the kinds that have it in JSON and CSV */
	unsigned int shown;	/* the kinds that have it in tables */
	__u32 counts;		/* the counts that it sums, if any */
	enum content content;
	const char *help;
};

/* Ends with a NULL key. */
extern const struct column columns[];

struct cell column_cell(const struct column *column, const struct selection *selection,
			const struct traffic *traffic);
const struct column *column_find(const char *key);
/* Print a cell that holds no text and is known, for a machine to read. */
void cell_print_number(FILE *out, struct cell cell);
/* Whether JSON and tables carry @column, given what is being counted. */
bool column_is_counted(const struct column *column, const struct selection *selection);
bool column_is_shown(const struct column *column, const struct selection *selection);

#define LAYOUT_MAX	24
#define LINE_SIZE	8192

/* The columns of a table for people, shared by batch mode and the screen. */
struct layout {
	const struct selection *selection;
	const struct column *columns[LAYOUT_MAX];
	int count;
};

struct layout layout_choose(const struct selection *selection);
/* The text of one cell or title, padded to the column's width. */
void layout_title(const struct layout *layout, int index, char *text, size_t size);
void layout_cell(const struct layout *layout, int index, const struct traffic *traffic,
		 char *text, size_t size);
/* Megabytes a second with one decimal, or "-". */
const char *rate_text(char text[static 32], const struct membw_bytes *bytes, __u32 counts,
		      __u64 span_ns);
/* The machine's rates in words, on lines from 0. False after the last. */
bool summary_line(const struct ledger *ledger, int line, char *text, size_t size);

#endif
