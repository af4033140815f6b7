// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * One object a line, which is also the format of recordings. Rows are
 * streamed: a tree of 10,000 of them would outweigh the rest of the program.
 */
#include <math.h>

#include "format.h"
#include "text.h"

static void print_text(FILE *out, const char *key, const char *text)
{
	fprintf(out, ", \"%s\": ", key);
	text_print_quoted(out, text);
}

static void print_span(FILE *out, const char *key, __u64 ns)
{
	fprintf(out, ", \"%s\": ", key);
	print_seconds(out, ns);
}

static void print_counts(FILE *out, const char *key, const struct membw_bytes *bytes)
{
	fprintf(out, ", \"%s\": {", key);
	for (int i = 0; i < MEMBW_COUNTS; i++) {
		if ((bytes->valid | COUNTS_DRAM) & BIT(i))
			fprintf(out, "%s\"%s\": ", i ? ", " : "", count_keys[i]);
		if (bytes->valid & BIT(i))
			fprintf(out, "%llu", bytes->count[i]);
		else if (COUNTS_DRAM & BIT(i))
			fputs("null", out);
	}
	putc('}', out);
}

/* Leaves the object open. */
static void print_row(FILE *out, const struct selection *selection, const struct traffic *traffic)
{
	const char *separator = "{\"";

	for (const struct column *column = columns; column->key; column++) {
		struct cell cell;

		if (!(column->stored & BIT(selection->view->by)))
			continue;
		cell = column_cell(column, selection, traffic);
		if (cell.type == CELL_UNKNOWN && !column_is_counted(column, selection))
			continue;
		fputs_unlocked(separator, out);
		fputs_unlocked(column->key, out);
		fputs_unlocked("\": ", out);
		if (cell.type == CELL_UNKNOWN)
			fputs("null", out);
		else if (cell.type == CELL_TEXT)
			text_print_quoted(out, cell.text);
		else
			cell_print_number(out, cell);
		separator = ", \"";
	}
	if (traffic->row->who.birth)
		fprintf(out, ", \"birth\": %llu", traffic->row->who.birth);
	if (traffic->row->who.exited && !traffic->row->gone)
		fputs(", \"settling\": true", out);
	if (traffic->span_ns != selection->ledger->interval.span_ns)
		print_span(out, "interval_s", traffic->span_ns);
}

static void print_rows(FILE *out, const char *key, struct selection selection)
{
	fprintf(out, ", \"%s\": [", key);
	for (size_t i = 0; i < selection.count; i++) {
		if (i)
			fputs(", ", out);
		print_row(out, &selection, &selection.entries[i].traffic);
		putc('}', out);
	}
	putc(']', out);
	selection_free(&selection);
}

static void print_command(FILE *out, const struct report *report)
{
	struct selection selection = report_select(report, KIND_PROCESS);
	const struct command_result *command = report->command;

	fputs(", \"command\": ", out);
	print_row(out, &selection, &selection.entries[0].traffic);
	print_span(out, "run_time_s", command->run_ns);
	if (isfinite(command->cpi))
		fprintf(out, ", \"cpi\": %.6f", command->cpi);
	else
		fputs(", \"cpi\": null", out);
	fprintf(out, ", \"exit_status\": %d}", command->status);
	selection_free(&selection);
}

/* The view's rows, and beside them those of the @other_kinds. */
static void print_interval(FILE *out, const struct report *report, unsigned int other_kinds)
{
	const struct interval *interval = &report->ledger->interval;
	struct membw_bytes rest = bytes_unattributed(interval);

	fprintf(out, "{\"version\": %d", JSON_VERSION);
	print_span(out, "time", interval->time_ms * NSEC_PER_MSEC);
	print_span(out, "interval_s", interval->span_ns);
	print_text(out, "state", interval->state);
	print_text(out, "host", interval->host);
	print_text(out, "source", interval->source);
	if (interval->mode[0])
		print_text(out, "mode", interval->mode);
	print_span(out, "measured_s", interval->measured_ns);
	print_span(out, "controllers_measured_s", interval->controllers_measured_ns);
	if (interval->socket_peak)
		fprintf(out, ", \"socket_peak_bytes_per_s\": %.0f", interval->socket_peak);
	print_counts(out, "system", &interval->system);
	print_counts(out, "tasks", &interval->tasks);
	print_counts(out, "unattributed", &rest);
	if (report->command)
		print_command(out, report);

	print_text(out, "by", kind_names[report->view->by]);
	print_rows(out, "rows", view_select(report->ledger, report->view));
	for (int kind = 0; kind < KINDS; kind++)
		if (other_kinds & interval->kinds & ~BIT(report->view->by) & BIT(kind))
			print_rows(out, kind_plurals[kind], view_select_kind(report->ledger, kind));
	fputs("}\n", out);
}

static void print_json(FILE *out, const struct report *report)
{
	print_interval(out, report, BIT(KIND_SOCKET));
}

void json_print_recording(FILE *out, const struct ledger *ledger)
{
	struct view view = { .by = __builtin_ctz(ledger->interval.kinds), .uid = UID_UNKNOWN };

	print_interval(out, &(struct report){ ledger, &view }, KINDS_ALL);
}

const struct format format_json = { "json", print_json };
