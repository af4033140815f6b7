// SPDX-License-Identifier: GPL-2.0-or-later
/* Batch mode, as in "top -b". */
#include "format.h"

/* The titles, if there is no @traffic. */
static void print_line(FILE *out, const struct layout *layout, const struct traffic *traffic)
{
	char text[LINE_SIZE];

	for (int i = 0; i < layout->count; i++) {
		if (traffic)
			layout_cell(layout, i, traffic, text, sizeof(text));
		else
			layout_title(layout, i, text, sizeof(text));
		fputs(text, out);
		putc(i + 1 < layout->count ? ' ' : '\n', out);
	}
}

static void print_table(FILE *out, const struct report *report)
{
	const struct interval *interval = &report->ledger->interval;
	struct selection selection;
	struct layout layout;
	char text[256];

	if (report->command) {
		table_print_command(out, report);
		return;
	}
	fprintf(out, "%smembwtop - %s  interval %.3f s  state %s\n", report->first ? "" : "\n",
		time_of_day(interval->time_ms), (double)interval->span_ns / GIGA, interval->state);
	for (int line = 0; summary_line(report->ledger, line, text, sizeof(text)); line++)
		fprintf(out, "%s\n", text);

	selection = view_select(report->ledger, report->view);
	layout = layout_choose(&selection);
	print_line(out, &layout, NULL);
	for (size_t i = 0; i < selection.count; i++)
		print_line(out, &layout, &selection.entries[i].traffic);
	selection_free(&selection);
}

const struct format format_table = { "table", print_table };
