// SPDX-License-Identifier: GPL-2.0-or-later
/* RFC 4180. Every view has the same columns; what is unknown is empty. */
#include <math.h>
#include <string.h>

#include "format.h"

static void print_text(FILE *out, const char *text)
{
	char first = text[strspn(text, " ")];

	putc('"', out);
	/* A spreadsheet would run it as a formula. */
	if (first && strchr("=+-@", first))
		putc('\'', out);
	for (; *text; text++) {
		if (*text == '"')
			putc('"', out);
		putc(*text, out);
	}
	putc('"', out);
}

static void print_system(FILE *out, const struct membw_bytes *system, enum membw_count count)
{
	putc(',', out);
	if (system->valid & BIT(count))
		fprintf(out, "%llu", system->count[count]);
}

static void print_header(FILE *out)
{
	fputs("time,interval_s,state,system_read_bytes,system_write_bytes,cpi,kind", out);
	for (const struct column *column = columns; column->key; column++)
		if (column->stored)
			fprintf(out, ",%s", column->key);
	fputs("\r\n", out);
}

static void print_row(FILE *out, const struct report *report, const struct selection *selection,
		      const struct traffic *traffic)
{
	const struct interval *interval = &report->ledger->interval;
	enum kind kind = selection->view->by;

	print_seconds(out, interval->time_ms * NSEC_PER_MSEC);
	putc(',', out);
	print_seconds(out, traffic->span_ns);
	putc(',', out);
	print_text(out, interval->state);
	print_system(out, &interval->system, MEMBW_READ);
	print_system(out, &interval->system, MEMBW_WRITE);
	putc(',', out);
	if (report->command && kind == KIND_PROCESS && isfinite(report->command->cpi))
		fprintf(out, "%.6f", report->command->cpi);
	fprintf(out, ",%s", kind_names[kind]);

	for (const struct column *column = columns; column->key; column++) {
		struct cell cell = {};

		if (!column->stored)
			continue;
		putc(',', out);
		if (column->stored & BIT(kind))
			cell = column_cell(column, selection, traffic);
		if (cell.type == CELL_TEXT)
			print_text(out, cell.text);
		else if (cell.type != CELL_UNKNOWN)
			cell_print_number(out, cell);
	}
	fputs("\r\n", out);
}

static void print_csv(FILE *out, const struct report *report)
{
	if (report->first)
		print_header(out);
	for (int kind = 0; kind < KINDS; kind++) {
		struct selection selection;

		if (!(report_kinds(report) & BIT(kind)))
			continue;
		selection = report_select(report, kind);
		for (size_t i = 0; i < selection.count; i++)
			print_row(out, report, &selection, &selection.entries[i].traffic);
		selection_free(&selection);
	}
}

const struct format format_csv = { "csv", print_csv };
