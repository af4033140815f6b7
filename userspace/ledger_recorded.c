// SPDX-License-Identifier: GPL-2.0-or-later
/* The ledger's entries from a recording, which holds intervals and not cumulative counts. */
#include <string.h>

#include "rows.h"

void ledger_begin_interval(struct ledger *ledger, const struct interval *interval)
{
	struct machine *machine = &ledger->machine;

	ledger->interval = *interval;
	ledger_turn_page(ledger, interval->kinds);

	machine->load_id = !has_word(interval->state, "module-unloaded");
	machine->timestamp_ns += interval->span_ns;
	machine->measured_ns += interval->measured_ns;
	machine->controllers_measured_ns += interval->controllers_measured_ns;
	machine->controllers = ledger->system_sum;
	machine->tasks.valid |= interval->tasks.valid;
	bytes_add(machine->tasks.count, &interval->tasks);
}

void ledger_add(struct ledger *ledger, enum kind kind, const struct observation *seen,
		__u64 span_ns)
{
	struct table *table = &ledger->tables[kind];
	struct row *row = ledger_find(ledger, kind, seen->who.id) ?:
			  table_add_row(table, seen->who.id);

	row_update(ledger, row, seen, TEXT_ESCAPED);
	table_enter_change(table, row, &seen->bytes, span_ns);
	row->overdue = !seen->bytes.valid;
	row->total.valid |= seen->bytes.valid;
	bytes_add(row->total.count, &seen->bytes);
}
