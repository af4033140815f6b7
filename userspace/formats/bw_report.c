// SPDX-License-Identifier: GPL-2.0-or-later
/* The columns and units of bw-report.py, from Intel's PerTaskMemBWMonitoring. */
#include <math.h>
#include <string.h>

#include "format.h"
#include "text.h"

#define MEBI		1048576.0
#define UNIT		" MiB/s"
#define NAME_WIDTH	21
/* That script lists no task under this share of every count. */
#define LEAST_SHARE	0.0005

static const struct field {
	enum membw_count count;
	const char *system, *task, *share;
	int task_width, share_width;
} fields[] = {
	{ MEMBW_READ, "DramReadBW", "TaskDramReadBW", "DramReadBW%", 15, 12 },
	{ MEMBW_WRITE, "DramWriteBW", "*TaskDramWriteBW", "*DramWriteBW%", 17, 14 },
	{ MEMBW_PMEM_READ, "PmemReadBW", "TaskPmemReadBW", "PmemReadBW%", 15, 12 },
	{ MEMBW_PMEM_WRITE, "PmemWriteBW", "*TaskPmemWriteBW", "*PmemWriteBW%", 17, 14 },
};

#define SYSTEM_WIDTH	16

struct span {
	const struct field *first, *end;
};

static struct span fields_of(const struct view *view)
{
	return (struct span){ fields + (view->no_dram ? 2 : 0), fields + (view->pmem ? 4 : 2) };
}

static void print_header(FILE *out, struct span span)
{
	fprintf(out, "%8s", "Time");
	for (const struct field *field = span.first; field < span.end; field++)
		fprintf(out, "%*s", SYSTEM_WIDTH, field->system);
	fprintf(out, "%8s%*s", "TaskPID", NAME_WIDTH, "TaskName");
	for (const struct field *field = span.first; field < span.end; field++)
		fprintf(out, "%*s%*s", field->task_width, field->task, field->share_width,
			field->share);
	putc('\n', out);
}

/* A space always leads, so that a wide value cannot join its neighbour. */
static void print_value(FILE *out, int width, double value, const char *unit)
{
	width -= (int)strlen(unit) + 1;
	if (isfinite(value))
		fprintf(out, " %*.1f%s", width, value, unit);
	else
		fprintf(out, " %*s%s", width, "-", unit);
}

static double rate(const struct traffic *traffic, const struct field *field)
{
	return per_second(bytes_of(&traffic->bytes, BIT(field->count)), traffic->span_ns) / MEBI;
}

static double share(const struct traffic *task, const struct traffic *system,
		    const struct field *field)
{
	if (rate(task, field) == 0 && rate(system, field) == 0)
		return 0;
	return rate(task, field) / rate(system, field);
}

static bool is_negligible(struct span span, const struct traffic *task,
			  const struct traffic *system)
{
	for (const struct field *field = span.first; field < span.end; field++)
		if (rate(task, field) > 0 && !(share(task, system, field) <= LEAST_SHARE))
			return false;
	return true;
}

static void print_row(FILE *out, struct span span, const struct traffic *task,
		      const struct traffic *system)
{
	char name[LINE_SIZE];
	int taken = text_fit(name, sizeof(name), task->row->who.name ?: "-", LINE_SIZE);

	for (const struct field *field = span.first; field < span.end; field++)
		print_value(out, SYSTEM_WIDTH, rate(system, field), UNIT);
	fprintf(out, " %7u%*s%s", task->row->who.tid, taken < NAME_WIDTH ? NAME_WIDTH - taken : 1,
		"", name);
	for (const struct field *field = span.first; field < span.end; field++) {
		print_value(out, field->task_width, rate(task, field), UNIT);
		print_value(out, field->share_width, 100 * share(task, system, field), "%");
	}
	putc('\n', out);
}

static void print_bw_report(FILE *out, const struct report *report)
{
	const struct interval *interval = &report->ledger->interval;
	const struct view *view = report->view;
	struct traffic system = { NULL, interval->system, interval->span_ns };
	struct selection selection = view_select(report->ledger, view);
	bool every_row = view->num_pids || view->idle || report->command;
	struct span span = fields_of(view);

	if (report->first)
		print_header(out, span);
	for (size_t i = 0; i < selection.count; i++) {
		const struct traffic *task = &selection.entries[i].traffic;

		if (!every_row && is_negligible(span, task, &system))
			continue;
		/* Its time is that of the interval's start. */
		fputs(time_of_day(interval->time_ms - interval->span_ns / NSEC_PER_MSEC), out);
		print_row(out, span, task, &system);
	}
	selection_free(&selection);
}

const struct format format_bw_report = { "bw-report", print_bw_report };
