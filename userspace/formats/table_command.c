// SPDX-License-Identifier: GPL-2.0-or-later
/* The report of "-- COMMAND", with the figures of LIKWID's MEM group. */
#include <math.h>
#include <stdlib.h>

#include "format.h"
#include "grid.h"

/* Each is a pair of columns: a rate and a volume. */
static const struct measure {
	const char *rate_title, *volume_title;
	__u32 counts;
} measures[] = {
	{ ">READ MB/s", ">READ GB", BIT(MEMBW_READ) },
	{ ">WRITE MB/s", ">WRITE GB", BIT(MEMBW_WRITE) },
	{ ">TOTAL MB/s", ">TOTAL GB", COUNTS_DRAM },
	{ ">REMOTE READ MB/s", ">REMOTE READ GB", BIT(MEMBW_REMOTE_READ) },
	{ ">REMOTE WRITE MB/s", ">REMOTE WRITE GB", BIT(MEMBW_REMOTE_WRITE) },
	{ ">PMEM READ MB/s", ">PMEM READ GB", BIT(MEMBW_PMEM_READ) },
	{ ">PMEM WRITE MB/s", ">PMEM WRITE GB", BIT(MEMBW_PMEM_WRITE) },
};

#define LEADING_COLUMNS	2

struct sheet {
	struct libscols_table *grid;
	const struct measure *measures[ARRAY_SIZE(measures)];
	size_t count;
};

static struct sheet new_sheet(__u32 counted)
{
	const char *titles[LEADING_COLUMNS + 2 * ARRAY_SIZE(measures) + 1] = {
		"SCOPE", ">RUNTIME s"
	};
	struct sheet sheet = {};

	for (size_t i = 0; i < ARRAY_SIZE(measures); i++)
		if (!(measures[i].counts & ~counted))
			sheet.measures[sheet.count++] = &measures[i];
	for (size_t i = 0; i < sheet.count; i++) {
		titles[LEADING_COLUMNS + i] = sheet.measures[i]->rate_title;
		titles[LEADING_COLUMNS + sheet.count + i] = sheet.measures[i]->volume_title;
	}
	sheet.grid = grid_new(titles);
	return sheet;
}

static struct libscols_line *add_line(const struct sheet *sheet, const struct membw_bytes *bytes,
				      __u64 span_ns)
{
	struct libscols_line *line = grid_line(sheet->grid);

	grid_number(line, 1, 3, (double)span_ns / GIGA);
	for (size_t i = 0; i < sheet->count; i++) {
		double amount = bytes_of(bytes, sheet->measures[i]->counts);

		grid_number(line, LEADING_COLUMNS + i, 1, per_second(amount, span_ns) / MEGA);
		grid_number(line, LEADING_COLUMNS + sheet->count + i, 4, amount / GIGA);
	}
	return line;
}

static void add_rows(const struct sheet *sheet, const struct report *report, enum kind kind)
{
	struct selection selection = report_select(report, kind);

	for (size_t i = 0; i < selection.count; i++) {
		const struct traffic *traffic = &selection.entries[i].traffic;
		struct libscols_line *line = add_line(sheet, &traffic->bytes, traffic->span_ns);
		const struct identity *who = &traffic->row->who;

		if (kind == KIND_PROCESS)
			grid_text(line, 0, "command*");
		else if (kind == KIND_SOCKET)
			grid_text(line, 0, "socket %u", who->socket);
		else
			grid_text(line, 0, "channel %u.%u", who->socket, who->channel);
	}
	selection_free(&selection);
}

void table_print_command(FILE *out, const struct report *report)
{
	const struct interval *interval = &report->ledger->interval;
	const struct command_result *command = report->command;
	struct sheet sheet = new_sheet(COUNTS_DRAM | interval->system.valid |
				       interval->tasks.valid);

	fprintf(out, "\nRun time: %.3f s\n", (double)command->run_ns / GIGA);
	if (isfinite(command->cpi))
		fprintf(out, "CPI:      %.3f\n", command->cpi);
	else
		fputs("CPI:      -\n", out);
	fprintf(out, "State:    %s\n\n", interval->state);

	for (int kind = 0; kind < KINDS; kind++)
		if (report_kinds(report) & BIT(kind))
			add_rows(&sheet, report, kind);
	grid_text(add_line(&sheet, &interval->system, interval->span_ns), 0, "system");
	grid_print(sheet.grid, out);
	fputs("* With all its descendants; writes are estimated. Other rows count everything.\n",
	      out);
}
