// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The Prometheus text format. Counters are the source's own, so they survive
 * a restart of membwtop. No family mixes parts with their sum, except that a
 * cgroup includes those below it.
 */
#include <math.h>
#include <string.h>

#include "format.h"
#include "text.h"

static const char *const count_help[MEMBW_COUNTS] = {
	[MEMBW_READ]		= "Bytes read from DRAM",
	[MEMBW_WRITE]		= "Bytes written to DRAM",
	[MEMBW_REMOTE_READ]	= "Bytes read from another socket's DRAM",
	[MEMBW_PMEM_READ]	= "Bytes read from PMem or CXL memory",
	[MEMBW_PMEM_WRITE]	= "Bytes written to PMem",
	[MEMBW_REMOTE_WRITE]	= "Bytes written to another socket's DRAM",
};

static const char *const kind_help[KINDS] = {
	[KIND_PROCESS]	= "by a process; writes are estimated",
	[KIND_THREAD]	= "by a thread; writes are estimated",
	[KIND_CGROUP]	= "by a cgroup and those below it; writes are estimated",
	[KIND_SOCKET]	= "at a socket's memory controllers",
	[KIND_CHANNEL]	= "at a memory channel",
};

static void print_family(FILE *out, const char *name, const char *help)
{
	fprintf(out, "# HELP membw_%s %s.\n# TYPE membw_%s %s\n", name, help, name,
		strstr(name, "_total") ? "counter" : "gauge");
}

static void print_single(FILE *out, const char *name, const char *help, double value)
{
	print_family(out, name, help);
	fprintf(out, "membw_%s %.15g\n", name, value);
}

static void print_count_family(FILE *out, const char *scope, int count, const char *whose)
{
	char name[64], help[128];

	snprintf(name, sizeof(name), "%s_%s_total", scope, count_keys[count]);
	snprintf(help, sizeof(help), "%s %s", count_help[count], whose);
	print_family(out, name, help);
}

static void print_totals(FILE *out, const char *scope, const struct membw_bytes *bytes,
			 const char *whose)
{
	for (int i = 0; i < MEMBW_COUNTS; i++) {
		if (!(bytes->valid & BIT(i)))
			continue;
		print_count_family(out, scope, i, whose);
		fprintf(out, "membw_%s_%s_total %llu\n", scope, count_keys[i], bytes->count[i]);
	}
}

/* Leaves the braces open. */
static void print_labels(FILE *out, enum kind kind, const struct identity *who)
{
	if (kind == KIND_CGROUP) {
		fputs("{cgroup=", out);
		text_print_quoted(out, who->cgroup);
	} else if (BIT(kind) & KINDS_TASK) {
		fprintf(out, "{pid=\"%u\",", who->pid);
		if (kind == KIND_THREAD)
			fprintf(out, "tid=\"%u\",", who->tid);
		fputs("comm=", out);
		text_print_quoted(out, who->name ?: "");
	} else {
		fprintf(out, "{socket=\"%u\"", who->socket);
		if (kind == KIND_CHANNEL)
			fprintf(out, ",channel=\"%u\"", who->channel);
	}
}

static void print_count(FILE *out, const struct selection *selection, int count)
{
	enum kind kind = selection->view->by;
	bool announced = false;

	for (size_t i = 0; i < selection->count; i++) {
		const struct row *row = selection->entries[i].traffic.row;

		/* Its labels may already belong to another row. */
		if (row->gone || row->who.exited || !(row->total.valid & BIT(count)))
			continue;
		if (!announced)
			print_count_family(out, kind_names[kind], count, kind_help[kind]);
		announced = true;
		fprintf(out, "membw_%s_%s_total", kind_names[kind], count_keys[count]);
		print_labels(out, kind, &row->who);
		fprintf(out, "} %llu\n", row->total.count[count]);
	}
}

static void print_channel_status(FILE *out, const struct selection *channels)
{
	if (channels->count)
		print_family(out, "channel_status", "Always 1; status says if it is counted");
	for (size_t i = 0; i < channels->count; i++) {
		const struct identity *who = &channels->entries[i].traffic.row->who;

		fputs("membw_channel_status", out);
		print_labels(out, KIND_CHANNEL, who);
		fputs(",status=", out);
		text_print_quoted(out, who->name ?: "");
		fputs("} 1\n", out);
	}
}

static void print_kind(FILE *out, const struct report *report, enum kind kind)
{
	struct view view = *report->view;
	struct selection selection;

	/* A series must not come and go with its traffic. */
	view.by = kind;
	view.idle = true;
	selection = view_select(report->ledger, &view);
	for (int count = 0; count < MEMBW_COUNTS; count++)
		print_count(out, &selection, count);
	if (kind == KIND_CHANNEL)
		print_channel_status(out, &selection);
	selection_free(&selection);
}

static void print_state(FILE *out, const struct interval *interval)
{
	const char *reasons = after_prefix(interval->state, "degraded:");
	char words[STATE_SIZE], printed[STATE_SIZE + 1] = "", *rest = words;
	size_t length = 0;

	print_family(out, "info", "Always 1; the labels say how the figures are measured");
	fputs("membw_info{source=", out);
	text_print_quoted(out, interval->source);
	fputs(",mode=", out);
	text_print_quoted(out, interval->mode);
	fputs("} 1\n", out);

	if (!reasons)
		return;
	print_family(out, "degraded", "1 for each reason why the figures are degraded");
	snprintf(words, sizeof(words), "%s", reasons);
	for (const char *word; (word = strsep(&rest, " "));) {
		if (!*word || has_word(printed, word))
			continue;
		length += snprintf(printed + length, sizeof(printed) - length, " %s", word);
		fputs("membw_degraded{reason=", out);
		text_print_quoted(out, word);
		fputs("} 1\n", out);
	}
}

static void print_prometheus(FILE *out, const struct report *report)
{
	const struct interval *interval = &report->ledger->interval;
	const struct machine *machine = &report->ledger->machine;
	const struct command_result *command = report->command;

	print_single(out, "up", "0 while the module is unloaded, else 1", !!machine->load_id);
	print_state(out, interval);
	if (!machine->load_id)
		return;
	if (machine->tasks.valid)
		print_single(out, "measured_seconds_total", "Time for which tasks were counted",
			     (double)machine->measured_ns / GIGA);
	if (machine->controllers.valid)
		print_single(out, "controllers_measured_seconds_total",
			     "Time for which every channel was counted",
			     (double)machine->controllers_measured_ns / GIGA);
	if (interval->socket_peak)
		print_single(out, "socket_peak_bytes_per_second", "Peak bandwidth of each socket",
			     interval->socket_peak);
	if (command)
		print_single(out, "command_run_seconds", "Run time of the command",
			     (double)command->run_ns / GIGA);
	if (command && isfinite(command->cpi))
		print_single(out, "command_cycles_per_instruction", "CPI of the command",
			     command->cpi);
	print_totals(out, "system", &machine->controllers, "at all memory controllers");
	print_totals(out, "task", &machine->tasks, "by all tasks; writes are estimated");

	for (int kind = 0; kind < KINDS; kind++)
		if (BIT(kind) & (~KINDS_TASK | report_kinds(report)))
			print_kind(out, report, kind);
}

const struct format format_prometheus = { "prometheus", print_prometheus };
