/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the parts of the ledger share. Sources and views use ledger.h. */
#ifndef MEMBWTOP_ROWS_H
#define MEMBWTOP_ROWS_H

#include "ledger.h"
#include "text.h"

/* No task's own id has these bits. */
#define ID_DISPLACED	(1ULL << 63)
#define ID_EXITED	(1ULL << 62)

struct row *table_add_row(struct table *table, __u64 id);
/* No row may have @id yet. */
void table_move_row(struct table *table, struct row *row, __u64 id);
/* Free the id of @row for another. Its change, if it has one, stays to the interval's end. */
void table_displace_row(struct table *table, struct row *row);
/* Add @bytes to the row's change. If that is new, it gets @extra_ns. */
struct change *table_enter_change(struct table *table, struct row *row,
				  const struct membw_bytes *bytes, __u64 extra_ns);
/* Forget the last interval's changes, and the rows that ended with it. */
void table_retire_changes(struct table *table);
void table_clear(struct table *table);
void row_update(const struct ledger *ledger, struct row *row, const struct observation *seen,
		enum text_origin origin);

/* Start on the rows of the interval. Only the kinds in @kept go on from the last. */
void ledger_turn_page(struct ledger *ledger, unsigned int kept);

#endif
