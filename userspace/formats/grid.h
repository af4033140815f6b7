/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One-off tables whose widths follow their contents. */
#ifndef MEMBWTOP_GRID_H
#define MEMBWTOP_GRID_H

#include <libsmartcols.h>

#include "util.h"

/* @titles ends with NULL. A title that starts with '>' aligns its column right. */
struct libscols_table *grid_new(const char *const *titles);
struct libscols_line *grid_line(struct libscols_table *grid);
__printf(3, 4) void grid_text(struct libscols_line *line, size_t column, const char *format, ...);
/* NAN shows as "-". */
void grid_number(struct libscols_line *line, size_t column, int decimals, double value);
/* Print it, and free it. */
void grid_print(struct libscols_table *grid, FILE *out);

#endif
