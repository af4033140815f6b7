// SPDX-License-Identifier: GPL-2.0-or-later
/* InfluxDB line protocol, with the names and tags of cc-metric-collector. */
#include <math.h>

#include "format.h"

static const struct {
	const char *name;
	__u32 counts;
} metrics[] = {
	{ "mem_bw", COUNTS_DRAM },
	{ "mem_read_bw", BIT(MEMBW_READ) },
	{ "mem_write_bw", BIT(MEMBW_WRITE) },
	{ "mem_remote_read_bw", BIT(MEMBW_REMOTE_READ) },
	{ "mem_remote_write_bw", BIT(MEMBW_REMOTE_WRITE) },
	{ "pmem_read_bw", BIT(MEMBW_PMEM_READ) },
	{ "pmem_write_bw", BIT(MEMBW_PMEM_WRITE) },
};

static void print_tag(FILE *out, const char *key, const char *value)
{
	/* The protocol has no empty tag. */
	if (!value || !*value)
		return;
	fprintf(out, ",%s=", key);
	for (; *value; value++) {
		if (*value == ',' || *value == '=' || *value == ' ')
			putc('\\', out);
		putc(*value, out);
		/* Nor can it escape a backslash, which would swallow a separator. */
		if (*value == '\\' && value[1] != 'x')
			fputs("x5c", out);
	}
}

/* The whole machine, if there is no @row. */
static void print_scope(FILE *out, enum kind kind, const struct row *row)
{
	if (row && BIT(kind) & KINDS_CONTROLLER)
		fprintf(out, ",type=socket,type-id=%u", row->who.socket);
	else
		fputs(",type=node", out);
	if (!row || kind == KIND_SOCKET)
		return;

	print_tag(out, "stype", kind_names[kind]);
	if (kind == KIND_CGROUP)
		print_tag(out, "stype-id", row->who.cgroup);
	else if (kind == KIND_CHANNEL)
		fprintf(out, ",stype-id=%u", row->who.channel);
	else
		fprintf(out, ",stype-id=%u", kind == KIND_THREAD ? row->who.tid : row->who.pid);
	if (BIT(kind) & KINDS_TASK)
		print_tag(out, "comm", row->who.name);
}

static void print_point(FILE *out, const struct interval *interval, const char *name,
			enum kind kind, const struct row *row, const char *unit, double value)
{
	if (!isfinite(value))
		return;
	fputs(name, out);
	print_tag(out, "hostname", interval->host);
	print_scope(out, kind, row);
	print_tag(out, "unit", unit);
	fprintf(out, " value=%.9f %llu\n", value, interval->time_ms * NSEC_PER_MSEC);
}

static void print_traffic(FILE *out, const struct interval *interval, enum kind kind,
			  const struct traffic *traffic)
{
	for (size_t i = 0; i < ARRAY_SIZE(metrics); i++)
		print_point(out, interval, metrics[i].name, kind, traffic->row, "GBytes/s",
			    per_second(bytes_of(&traffic->bytes, metrics[i].counts),
				       traffic->span_ns) / GIGA);
}

static void print_influx(FILE *out, const struct report *report)
{
	const struct interval *interval = &report->ledger->interval;
	struct traffic system = { NULL, interval->system, interval->span_ns };

	print_traffic(out, interval, KIND_SOCKET, &system);
	for (int kind = 0; kind < KINDS; kind++) {
		struct selection selection;

		if (!(BIT(kind) & (report_kinds(report) | BIT(KIND_SOCKET))))
			continue;
		selection = report_select(report, kind);
		for (size_t i = 0; i < selection.count; i++)
			print_traffic(out, interval, kind, &selection.entries[i].traffic);
		if (report->command && kind == KIND_PROCESS)
			print_point(out, interval, "cpi", kind, selection.entries[0].traffic.row,
				    NULL, report->command->cpi);
		selection_free(&selection);
	}
}

const struct format format_influx = { "influx", print_influx };
