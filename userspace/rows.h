/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the parts of the ledger share. Sources and views use ledger.h. */
#ifndef MEMBWTOP_ROWS_H
#define MEMBWTOP_ROWS_H

#include "ledger.h"
#include "text.h"

struct row *table_add_row(struct table *table, __u64 id);
void table_enter_change(struct table *table, struct row *row, const struct membw_bytes *bytes,
			__u64 span_ns);
/* Forget the last interval's changes, and the rows that ended with it. */
void table_retire_changes(struct table *table);
void table_clear(struct table *table);
void row_update(const struct ledger *ledger, struct row *row, const struct observation *seen,
		enum text_origin origin);

/* Start on the rows of the interval. Only the kinds in @kept go on from the last. */
void ledger_turn_page(struct ledger *ledger, unsigned int kept);

#endif
