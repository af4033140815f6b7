// SPDX-License-Identifier: GPL-2.0-or-later
/* Rows as text for people. Widths are fixed, so that intervals line up. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "text.h"
#include "view.h"

#define COUNTS_ESTIMATED	(BIT(MEMBW_WRITE) | BIT(MEMBW_PMEM_WRITE))

struct layout layout_choose(const struct selection *selection)
{
	struct layout layout = { .selection = selection };

	for (const struct column *column = columns; column->key; column++)
		if (column_is_shown(column, selection))
			layout.columns[layout.count++] = column;
	return layout;
}

void layout_title(const struct layout *layout, int index, char *text, size_t size)
{
	const struct column *column = layout->columns[index];
	const struct view *view = layout->selection->view;
	const char *state = layout->selection->ledger->interval.state;
	__u32 estimates = has_word(state, "reads-from-llc-misses") ? COUNTS_ALL : COUNTS_ESTIMATED;
	bool estimated = column->counts & estimates && BIT(view->by) & KINDS_BILLED;
	const char *unit = view->accumulate ? " GB" : " MB/s";
	char title[32];

	snprintf(title, sizeof(title), "%s%s%s", estimated ? "*" : "", column->title,
		 column->counts ? unit : "");
	snprintf(text, size, "%*s", column->width, title);
}

const char *rate_text(char text[static 32], const struct membw_bytes *bytes, __u32 counts,
		      __u64 span_ns)
{
	double rate = per_second(bytes_of(bytes, counts), span_ns);

	if (isnan(rate))
		return "-";
	snprintf(text, 32, "%.1f", rate / MEGA);
	return text;
}

static void put_text(const struct column *column, const struct row *row, const char *clean,
		     char *text, size_t size)
{
	int width = abs(column->width);
	int taken = text_fit(text, size, clean, width ?: INT_MAX);
	size_t length = strlen(text);

	if (width)
		snprintf(text + length, size - length, "%*s", width - taken, "");
	else if (row->who.exited)
		snprintf(text + length, size - length, " (exited)");
}

void layout_cell(const struct layout *layout, int index, const struct traffic *traffic,
		 char *text, size_t size)
{
	const struct column *column = layout->columns[index];
	struct cell cell = column_cell(column, layout->selection, traffic);
	int width = column->width;
	char rate[32];

	if (cell.type == CELL_UNKNOWN)
		snprintf(text, size, "%*s", width, "-");
	else if (cell.type == CELL_TEXT)
		put_text(column, traffic->row, cell.text, text, size);
	else if (cell.type == CELL_REAL)
		snprintf(text, size, "%*.*f", width, *column->title == '%' ? 1 : 3, cell.real);
	else if (!column->counts)
		snprintf(text, size, "%*llu", width, cell.integer);
	else if (layout->selection->view->accumulate)
		snprintf(text, size, "%*.3f", width, (double)cell.integer / GIGA);
	else
		snprintf(text, size, "%*s", width,
			 rate_text(rate, &traffic->bytes, column->counts, traffic->span_ns));
}

static void count_row(struct row *row, void *count)
{
	++*(unsigned int *)count;
}

static void describe(char *text, size_t size, const char *title, char mark,
		     const struct membw_bytes *bytes, __u64 span_ns)
{
	char read[32], write[32], total[32];

	snprintf(text, size, "%-12s  read %9s %cwrite %9s %ctotal %9s MB/s", title,
		 rate_text(read, bytes, BIT(MEMBW_READ), span_ns), mark,
		 rate_text(write, bytes, BIT(MEMBW_WRITE), span_ns), mark,
		 rate_text(total, bytes, COUNTS_DRAM, span_ns));
}

static void append_peak(const struct ledger *ledger, char *text, size_t size)
{
	const struct interval *interval = &ledger->interval;
	size_t length = strlen(text);
	unsigned int sockets = 0;
	double share;

	ledger_walk(ledger, KIND_SOCKET, count_row, &sockets);
	share = per_second(bytes_of(&interval->system, COUNTS_DRAM), interval->span_ns) /
		(interval->socket_peak * sockets);
	if (isfinite(share))
		snprintf(text + length, size - length, "  %.0f%% peak", 100 * share);
}

bool summary_line(const struct ledger *ledger, int line, char *text, size_t size)
{
	const struct interval *interval = &ledger->interval;
	struct membw_bytes rest = bytes_unattributed(interval);

	if (line > (strcmp(interval->source, "perf") ? 2 : 0))
		return false;
	if (line == 0) {
		describe(text, size, "Controllers", ' ', &interval->system, interval->span_ns);
		append_peak(ledger, text, size);
	} else if (line == 1) {
		describe(text, size, "Tasks", '*', &interval->tasks, interval->span_ns);
	} else {
		describe(text, size, "Unattributed", '*', &rest, interval->span_ns);
	}
	return true;
}
