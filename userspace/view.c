// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdlib.h>
#include <string.h>

#include "view.h"

int compare_pids(const void *left, const void *right)
{
	__u32 a = *(const __u32 *)left, b = *(const __u32 *)right;

	return (a > b) - (a < b);
}

bool cgroup_within(const char *path, const char *ancestor)
{
	const char *rest = after_prefix(path, ancestor);

	return rest && (!*rest || *rest == '/' || !strcmp(ancestor, "/"));
}

bool row_holds(const struct row *row, enum kind kind, const char *text)
{
	const char *name = kind == KIND_CGROUP ? row->who.cgroup : row->who.name;
	__u64 id;

	if (name && strcasestr(name, text))
		return true;
	return BIT(kind) & KINDS_TASK && parse_u64(text, &id) &&
	       (id == row->who.pid || id == row->who.tid);
}

static bool passes_filters(const struct view *view, const struct row *row)
{
	const struct identity *who = &row->who;

	if (BIT(view->by) & KINDS_CONTROLLER)
		return true;
	if (BIT(view->by) & KINDS_TASK) {
		if (view->uid != UID_UNKNOWN && view->uid != who->uid)
			return false;
		if (view->num_pids &&
		    !bsearch(&who->pid, view->pids, view->num_pids, sizeof(__u32), compare_pids))
			return false;
	}
	if (view->cgroup && (!who->cgroup || !cgroup_within(who->cgroup, view->cgroup)))
		return false;
	return !view->filter[0] || row_holds(row, view->by, view->filter);
}

static bool shows_idle(const struct view *view)
{
	return view->idle || BIT(view->by) & KINDS_CONTROLLER ||
	       (view->num_pids && BIT(view->by) & KINDS_TASK) ||
	       (view->cgroup && view->by == KIND_CGROUP);
}

static void consider(struct row *row, void *context)
{
	struct selection *selection = context;
	const struct view *view = selection->view;
	struct traffic traffic;

	/* A task that has gone is news; a cgroup or channel that has is not. */
	if (!passes_filters(view, row) || (row->gone && !(BIT(view->by) & KINDS_TASK)))
		return;
	traffic = view->accumulate ? ledger_accumulated(selection->ledger, view->by, row) :
				     ledger_traffic(selection->ledger, view->by, row);
	if (!shows_idle(view) && !bytes_any(&traffic.bytes) &&
	    !(row->change && (row->who.exited || row->overdue)))
		return;
	selection->entries = grow(selection->entries, selection->count, sizeof(struct entry));
	selection->entries[selection->count++] = (struct entry){ .traffic = traffic };
}

const struct column *view_sort_column(const struct view *view)
{
	static const struct column *total, *socket, *pmem;

	if (!total) {
		total = column_find("total");
		socket = column_find("socket");
		pmem = column_find("pmem_read");
	}
	if (view->sort && (view->sort->shown | view->sort->stored) & BIT(view->by))
		return view->sort;
	if (BIT(view->by) & KINDS_CONTROLLER)
		return socket;
	return view->no_dram ? pmem : total;
}

static double magnitude(const struct column *column, const struct selection *selection,
			const struct traffic *traffic)
{
	struct cell cell;

	/* Where writes are unknown, the reads should still set the order. */
	if (column->counts) {
		__u32 known = column->counts & traffic->bytes.valid;

		return known && traffic->span_ns ?
		       per_second(bytes_of(&traffic->bytes, known), traffic->span_ns) : -1;
	}
	cell = column_cell(column, selection, traffic);
	if (cell.type == CELL_UNKNOWN)
		return -1;
	return cell.type == CELL_REAL ? cell.real : (double)cell.integer;
}

/* Amounts go from large to small; names and ids the other way. */
static int compare_column(const struct column *column, const struct selection *selection,
			  const struct traffic *a, const struct traffic *b)
{
	struct cell first = {}, second = {};
	double x, y;

	if (!column->counts) {
		first = column_cell(column, selection, a);
		second = column_cell(column, selection, b);
	}
	if (first.type == CELL_TEXT || second.type == CELL_TEXT)
		return strcmp(first.type == CELL_TEXT ? first.text : "",
			      second.type == CELL_TEXT ? second.text : "");
	x = magnitude(column, selection, a);
	y = magnitude(column, selection, b);
	if (first.type == CELL_INTEGER || second.type == CELL_INTEGER)
		return (x > y) - (x < y);
	return (x < y) - (x > y);
}

int view_compare(const struct selection *selection, const struct entry *a, const struct entry *b)
{
	const struct identity *x = &a->traffic.row->who, *y = &b->traffic.row->who;
	const struct view *view = selection->view;
	int order = compare_column(view_sort_column(view), selection, &a->traffic, &b->traffic);

	if (!order && view->by == KIND_CGROUP)
		order = strcmp(x->cgroup, y->cgroup);
	if (!order)
		order = compare_pids(&x->pid, &y->pid) ?: compare_pids(&x->tid, &y->tid);
	return view->reverse ? (order < 0) - (order > 0) : order;
}

static int compare_entries(const void *a, const void *b, void *selection)
{
	return view_compare(selection, a, b);
}

struct selection view_select(const struct ledger *ledger, const struct view *view)
{
	const struct table *table = &ledger->tables[view->by];
	struct selection selection = { ledger, view };

	if (shows_idle(view) || view->accumulate)
		ledger_walk(ledger, view->by, consider, &selection);
	else
		for (size_t i = 0; i < table->num_changes; i++)
			consider(table->changes[i].row, &selection);

	if (!selection.count)
		return selection;
	if (view->by == KIND_CGROUP)
		view_arrange_tree(&selection);
	else
		qsort_r(selection.entries, selection.count, sizeof(struct entry), compare_entries,
			&selection);
	return selection;
}

struct selection view_select_kind(const struct ledger *ledger, enum kind kind)
{
	static struct view plain[KINDS];

	plain[kind] = (struct view){ .by = kind, .uid = UID_UNKNOWN };
	return view_select(ledger, &plain[kind]);
}

void selection_free(struct selection *selection)
{
	free(selection->entries);
	selection->entries = NULL;
	selection->count = 0;
}
