// SPDX-License-Identifier: GPL-2.0-or-later
/* The ledger's rows: keeping and finding them, and listing those that changed. */
#include <limits.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "rows.h"

/* A row starts with its id, so a bare id serves as a key. */
static int compare_ids(const void *left, const void *right)
{
	__u64 a = *(const __u64 *)left, b = *(const __u64 *)right;

	return (a > b) - (a < b);
}

struct row *ledger_find(const struct ledger *ledger, enum kind kind, __u64 id)
{
	struct row **node = tfind(&id, &ledger->tables[kind].rows, compare_ids);

	return node ? *node : NULL;
}

struct walk {
	void (*visit)(struct row *row, void *context);
	void *context;
};

static void visit_node(const void *node, VISIT order, void *context)
{
	const struct walk *walk = context;

	if (order == postorder || order == leaf)
		walk->visit(*(struct row *const *)node, walk->context);
}

void ledger_walk(const struct ledger *ledger, enum kind kind,
		 void (*visit)(struct row *row, void *context), void *context)
{
	struct walk walk = { visit, context };

	twalk_r(ledger->tables[kind].rows, visit_node, &walk);
}

static void free_row(void *node)
{
	struct row *row = node;

	free((char *)row->who.name);
	free((char *)row->who.cgroup);
	free(row->rated);
	free(row);
}

void table_clear(struct table *table)
{
	tdestroy(table->rows, free_row);
	free(table->changes);
	*table = (struct table){};
}

static void drop_row(struct table *table, struct row *row)
{
	tdelete(row, &table->rows, compare_ids);
	free_row(row);
}

void table_retire_changes(struct table *table)
{
	for (size_t i = 0; i < table->num_changes; i++) {
		struct row *row = table->changes[i].row;

		row->change = 0;
		if (row->gone)
			drop_row(table, row);
	}
	table->num_changes = 0;
}

static const char *updated_text(const char *known, const char *text, enum text_origin origin)
{
	static char clean[TEXT_CLEAN_SIZE(PATH_MAX)];

	if (!text)
		return known;
	text_clean(clean, sizeof(clean), text, origin);
	if (known && !strcmp(known, clean))
		return known;
	free((char *)known);
	return allocated(strdup(clean));
}

struct row *table_add_row(struct table *table, __u64 id)
{
	struct row *row = zalloc(sizeof(*row));

	row->who.id = id;
	allocated(tsearch(row, &table->rows, compare_ids));
	return row;
}

void table_move_row(struct table *table, struct row *row, __u64 id)
{
	tdelete(row, &table->rows, compare_ids);
	row->who.id = id;
	allocated(tsearch(row, &table->rows, compare_ids));
}

void table_displace_row(struct table *table, struct row *row)
{
	row->gone = true;
	if (row->change)
		table_move_row(table, row, ID_DISPLACED | row->change);
	else
		drop_row(table, row);
}

void row_update(const struct ledger *ledger, struct row *row, const struct observation *seen,
		enum text_origin origin)
{
	struct identity who = seen->who;

	who.id = row->who.id;
	who.name = updated_text(row->who.name, who.name, origin);
	if (seen->cgroup_row)
		who.cgroup = updated_text(row->who.cgroup, seen->cgroup_row->who.cgroup,
					  TEXT_ESCAPED);
	else
		who.cgroup = updated_text(row->who.cgroup, who.cgroup, origin);
	row->who = who;
	row->seen = ledger->generation;
	row->gone = seen->final;
}

struct change *table_enter_change(struct table *table, struct row *row,
				  const struct membw_bytes *bytes, __u64 extra_ns)
{
	struct change *change;

	if (!row->change) {
		table->changes = grow(table->changes, table->num_changes, sizeof(*table->changes));
		table->changes[table->num_changes++] = (struct change){
			.row = row, .bytes.valid = bytes->valid, .extra_ns = extra_ns
		};
		row->change = table->num_changes;
	}
	change = &table->changes[row->change - 1];
	bytes_add(change->bytes.count, bytes);
	bytes_add(row->sum, bytes);
	table->sum_valid |= bytes->valid;
	return change;
}
