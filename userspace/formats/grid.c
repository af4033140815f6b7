// SPDX-License-Identifier: GPL-2.0-or-later
#include <math.h>
#include <stdarg.h>

#include "grid.h"

struct libscols_table *grid_new(const char *const *titles)
{
	struct libscols_table *grid = allocated(scols_new_table());

	/* Reports get pasted, so no cell may be cut to fit a terminal. */
	scols_table_set_termforce(grid, SCOLS_TERMFORCE_NEVER);
	scols_table_set_column_separator(grid, "  ");
	for (; *titles; titles++) {
		bool right = **titles == '>';

		allocated(scols_table_new_column(grid, *titles + right, 0,
						 right ? SCOLS_FL_RIGHT : 0));
	}
	return grid;
}

struct libscols_line *grid_line(struct libscols_table *grid)
{
	return allocated(scols_table_new_line(grid, NULL));
}

void grid_text(struct libscols_line *line, size_t column, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		text = NULL;
	va_end(args);
	scols_line_refer_data(line, column, allocated(text));
}

void grid_number(struct libscols_line *line, size_t column, int decimals, double value)
{
	if (isfinite(value))
		grid_text(line, column, "%.*f", decimals, value);
	else
		grid_text(line, column, "-");
}

void grid_print(struct libscols_table *grid, FILE *out)
{
	scols_table_set_stream(grid, out);
	scols_print_table(grid);
	scols_unref_table(grid);
}
