// SPDX-License-Identifier: GPL-2.0-or-later
/* The ledger's entries from a recording, which holds intervals and not cumulative counts. */
#include <math.h>
#include <string.h>

#include "rows.h"

/* Between the end of an interval and the start of the next, as where a recording was appended. */
#define BREAK_MS	1000

static bool follows(const struct interval *last, const struct interval *next)
{
	double start_ms = (double)next->time_ms - (double)next->span_ns / NSEC_PER_MSEC;

	return fabs(start_ms - (double)last->time_ms) <= BREAK_MS &&
	       !strcmp(last->host, next->host);
}

static bool are_alike(const struct interval *a, const struct interval *b)
{
	return a->kinds == b->kinds && a->system.valid == b->system.valid &&
	       a->tasks.valid == b->tasks.valid && !strcmp(a->state, b->state) &&
	       !strcmp(a->mode, b->mode) && !strcmp(a->source, b->source);
}

static void advance_machine(struct ledger *ledger, const struct interval *interval)
{
	struct machine *machine = &ledger->machine;

	machine->load_id = !has_word(interval->state, "module-unloaded");
	machine->timestamp_ns += interval->span_ns;
	machine->measured_ns += interval->measured_ns;
	machine->controllers_measured_ns += interval->controllers_measured_ns;
	machine->controllers = ledger->system_sum;
	machine->tasks.valid |= interval->tasks.valid;
	bytes_add(machine->tasks.count, &interval->tasks);
}

void ledger_begin_interval(struct ledger *ledger, const struct interval *interval)
{
	if (!follows(&ledger->interval, interval))
		ledger->resumed = ledger->generation + 1;
	ledger->interval = *interval;
	ledger_turn_page(ledger, interval->kinds);
	advance_machine(ledger, interval);
}

bool ledger_join_interval(struct ledger *ledger, const struct interval *next)
{
	struct interval *interval = &ledger->interval;

	if (!follows(interval, next) || !are_alike(interval, next))
		return false;
	interval->time_ms = next->time_ms;
	interval->span_ns += next->span_ns;
	interval->measured_ns += next->measured_ns;
	interval->controllers_measured_ns += next->controllers_measured_ns;
	bytes_add(interval->system.count, &next->system);
	bytes_add(interval->tasks.count, &next->tasks);

	ledger->generation++;
	ledger->part_ns = next->span_ns;
	for (int kind = 0; kind < KINDS; kind++)
		ledger->tables[kind].sum_ns += next->kinds & BIT(kind) ? next->span_ns : 0;
	bytes_add(ledger->system_sum.count, &next->system);
	advance_machine(ledger, next);
	return true;
}

/* A break may hide a reboot, after which even a birth can recur. */
static bool is_same_task(const struct ledger *ledger, const struct row *row,
			 const struct identity *who)
{
	if (row->gone || row->seen == ledger->generation || row->who.birth != who->birth)
		return false;
	return row->seen >= ledger->resumed || !strcmp(row->who.name ?: "", who->name ?: "");
}

/*
 * A living task's id is its TID. One that has exited moves out of the way of
 * an heir, as it is listed until its last write-backs have been billed.
 */
static struct row *row_of_task(struct ledger *ledger, enum kind kind, const struct identity *who)
{
	__u64 id = who->exited ? ID_EXITED | (who->birth << 32) % ID_EXITED | who->tid : who->tid;
	struct row *row = ledger_find(ledger, kind, id);
	struct table *table = &ledger->tables[kind];

	if (row && is_same_task(ledger, row, who))
		return row;
	if (row)
		table_displace_row(table, row);
	row = who->exited ? ledger_find(ledger, kind, who->tid) : NULL;
	if (!row || !is_same_task(ledger, row, who))
		return table_add_row(table, id);
	table_move_row(table, row, id);
	return row;
}

void ledger_add(struct ledger *ledger, enum kind kind, const struct observation *seen,
		__u64 span_ns)
{
	struct table *table = &ledger->tables[kind];
	const __u32 valid = seen->bytes.valid;
	struct change *change;
	struct row *row;

	if (BIT(kind) & KINDS_TASK)
		row = row_of_task(ledger, kind, &seen->who);
	else
		row = ledger_find(ledger, kind, seen->who.id) ?: table_add_row(table, seen->who.id);
	row_update(ledger, row, seen, TEXT_ESCAPED);
	row->overdue = !valid;
	row->total.valid |= valid;
	bytes_add(row->total.count, &seen->bytes);

	change = table_enter_change(table, row, &seen->bytes, 0);
	change->extra_ns += span_ns - ledger->part_ns;
	if (valid)
		change->bytes.valid = (change->bytes.valid ?: valid) & valid;
	else
		change->unknown_ns += span_ns;
}
