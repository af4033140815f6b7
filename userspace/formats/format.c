// SPDX-License-Identifier: GPL-2.0-or-later
#include "format.h"

const struct format *const formats[] = {
	&format_table, &format_csv, &format_json, &format_prometheus, &format_influx,
	&format_bw_report, NULL
};

unsigned int report_kinds(const struct report *report)
{
	unsigned int kinds = BIT(report->view->by);

	if (report->command)
		kinds |= BIT(KIND_PROCESS) | BIT(KIND_SOCKET);
	return kinds;
}

struct selection report_select(const struct report *report, enum kind kind)
{
	/* A command is listed even if it moved nothing. */
	static const struct view command = { .by = KIND_PROCESS, .idle = true, .uid = UID_UNKNOWN };

	if (kind == report->view->by)
		return view_select(report->ledger, report->view);
	if (kind == KIND_PROCESS && report->command)
		return view_select(report->ledger, &command);
	return view_select_kind(report->ledger, kind);
}

void print_seconds(FILE *out, __u64 ns)
{
	__u64 fraction = ns % NSEC_PER_SEC;
	int digits = 9;

	for (; digits > 1 && fraction % 10 == 0; digits--)
		fraction /= 10;
	fprintf(out, "%llu.%0*llu", ns / NSEC_PER_SEC, digits, fraction);
}
