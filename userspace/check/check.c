// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * --check: run workloads of known traffic, and compare that with what this
 * process is billed, with what the controllers count, and with perf's reading
 * of the controllers. Each workload is warmed up first, so that the lines it
 * leaves dirty in the cache are matched by those that it found there.
 */
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "formats/grid.h"
#include "loader.h"
#include "monitor.h"
#include "output.h"
#include "sources/procfs.h"
#include "workload.h"

/* Of the bytes swept. */
#define TOLERANCE		0.10
/* A workload stops at whichever comes first. */
#define SWEEPS			4
#define RUN_NS			(2 * NSEC_PER_SEC)
/* The module leaves perf this many of a channel's counters, outside the pmem mode. */
#define SPARE_COUNTERS		2

enum witness { TASK, CONTROLLERS, PERF, WITNESSES };

/* Bytes read and written, or NAN, by each witness. */
struct testimony {
	double bytes[WITNESSES][2];
	__u64 span_ns[WITNESSES];
};

struct check {
	struct monitor *monitor;
	struct source *perf;
	const char *no_perf;
	struct ledger perf_ledger;
	struct keyed own;
	struct sweep_buffer buffer;
	struct testimony idle;
	char state[STATE_SIZE];
	unsigned int failed, drowned, unmeasured;
};

static void testify(struct testimony *testimony, enum witness witness,
		    const struct membw_bytes *bytes, __u64 span_ns)
{
	testimony->bytes[witness][MEMBW_READ] = bytes_of(bytes, BIT(MEMBW_READ));
	testimony->bytes[witness][MEMBW_WRITE] = bytes_of(bytes, BIT(MEMBW_WRITE));
	testimony->span_ns[witness] = span_ns;
}

/* What each witness has seen since the last call. */
static struct testimony hear_witnesses(struct check *check)
{
	const struct interval *interval = &check->monitor->ledger.interval;
	const struct interval *perf = &check->perf_ledger.interval;
	struct keyed before = check->own;
	struct testimony testimony;
	struct membw_bytes own;

	monitor_catch_up(check->monitor);
	if (check->perf)
		check->perf->read(check->perf, &check->perf_ledger, NULL);
	task_counts_read(AT_FDCWD, "/proc/self/membw", &check->own);
	own = bytes_between(&before.bytes, &check->own.bytes);
	own.valid &= interval->tasks.valid;

	testify(&testimony, TASK, &own, interval->span_ns);
	testify(&testimony, CONTROLLERS, &interval->system, interval->span_ns);
	testify(&testimony, PERF, &perf->system, perf->span_ns);
	if (strcmp(interval->state, "ok") != 0)
		memcpy(check->state, interval->state, sizeof(check->state));
	return testimony;
}

/* Whether a figure is one that this machine can have. */
static bool should_know(const struct check *check, enum witness witness, enum membw_count count)
{
	const struct interval *interval = &check->monitor->ledger.interval;

	if (witness == CONTROLLERS)
		return !has_word(interval->state, "no-controllers");
	return witness == TASK && interval->mode[0] &&
	       (count == MEMBW_READ || !has_word(interval->state, "no-task-writes"));
}

static void judge(struct check *check, struct libscols_line *line, const struct workload *workload,
		  const struct testimony *testimony, enum membw_count count, double swept)
{
	bool moves = count == MEMBW_READ ? workload->reads : workload->writes;
	double expected = moves ? swept : 0, allowed = TOLERANCE * swept;
	const char *verdict = "-";
	bool failed = false;

	grid_text(line, 0, "%s", workload->name);
	grid_text(line, 1, "%s", count == MEMBW_READ ? "read" : "written");
	grid_number(line, 2, 0, expected);
	for (int witness = 0; witness < WITNESSES; witness++) {
		double bytes = testimony->bytes[witness][count], background = 0;

		if (witness != TASK)
			background = per_second(check->idle.bytes[witness][count],
						check->idle.span_ns[witness]) *
				     (double)testimony->span_ns[witness] / GIGA;
		bytes = bytes < background ? 0 : bytes - background;
		grid_number(line, 3 + witness, 0, bytes);
		if (isnan(bytes)) {
			check->unmeasured += should_know(check, witness, count);
			continue;
		}
		if (witness == TASK && count == MEMBW_WRITE && workload->blind_spot &&
		    has_word(check->monitor->ledger.interval.state, workload->blind_spot)) {
			verdict = workload->blind_spot;
			continue;
		}
		if (*verdict == '-')
			verdict = "ok";
		if (fabs(bytes - expected) <= allowed)
			continue;
		/* Other traffic may have changed by as much as there was of it. */
		if (fabs(bytes - expected) <= allowed + background) {
			verdict = "too busy";
			check->drowned++;
		} else {
			failed = true;
		}
	}
	check->failed += failed;
	grid_text(line, 3 + WITNESSES, "%s", failed ? "FAIL" : verdict);
}

static void try_workload(struct check *check, struct libscols_table *grid,
			 const struct workload *workload)
{
	struct testimony testimony;
	double swept = 0;
	__u64 end_ns;

	workload->sweep(check->buffer.words, check->buffer.size);
	hear_witnesses(check);
	end_ns = clock_ns(CLOCK_MONOTONIC) + RUN_NS;
	for (int left = SWEEPS; left && clock_ns(CLOCK_MONOTONIC) < end_ns; left--) {
		workload->sweep(check->buffer.words, check->buffer.size);
		swept += (double)check->buffer.size;
	}
	testimony = hear_witnesses(check);

	judge(check, grid_line(grid), workload, &testimony, MEMBW_READ, swept);
	judge(check, grid_line(grid), workload, &testimony, MEMBW_WRITE, swept);
}

static void call_second_opinion(struct check *check)
{
	const char *mode = check->monitor->ledger.machine.mode;

	if (!*mode)
		check->no_perf = "it is the source";
	else if (!strcmp(mode, "pmem") || perf_counters_needed() > SPARE_COUNTERS)
		check->no_perf = "it would take counters from the module";
	else
		check->perf = perf_open();
	if (!check->perf && !check->no_perf)
		check->no_perf = perf_absence(errno);
}

static void print_machine(FILE *out, const struct check *check)
{
	const struct machine *machine = &check->monitor->ledger.machine;
	char cpuinfo[1024] = "", version[64] = "not used";
	struct utsname system;
	char *rest = cpuinfo;

	uname(&system);
	if (machine->mode[0])
		read_text(version, sizeof(version), "/sys/module/membw/version");
	fprintf(out, "membwtop %s --check\nkernel:  %s %s\ncpu:    ", VERSION, system.release,
		system.machine);
	read_text(cpuinfo, sizeof(cpuinfo), "/proc/cpuinfo");
	for (char *line; (line = strsep(&rest, "\n")) && *line;) {
		const char *key = strsep(&line, "\t");

		if (!line || !strchr(line, ':'))
			continue;
		if (!strcmp(key, "model name") || !strcmp(key, "cpu"))
			fprintf(out, "%s", strchr(line, ':') + 1);
		else if (has_word("model stepping microcode revision", key))
			fprintf(out, " (%s%s)", key, strchr(line, ':') + 1);
	}
	fprintf(out, "\nmodule:  %s%s%s\nsource:  %s\nbuffer:  %zu MiB, for a cache of %zu KiB\n",
		version, machine->mode[0] ? ", mode " : "", machine->mode,
		check->monitor->source->name, check->buffer.size >> 20, check->buffer.cache >> 10);
	if (check->no_perf)
		fprintf(out, "no second opinion from perf: %s\n", check->no_perf);
	fflush(out);
}

static int print_verdict(FILE *out, const struct check *check)
{
	fprintf(out, "\nFigures are bytes, and may be off by %.0f%% of those swept.\n",
		100 * TOLERANCE);
	if (check->failed) {
		fprintf(out, "FAIL: %u of the rows are wrong\n", check->failed);
		return EXIT_FAILURE;
	}
	if (check->drowned || check->unmeasured) {
		fprintf(out, "INCONCLUSIVE: %s\n", check->unmeasured ?
			"some figures were not measured; the state says why" :
			"other traffic drowns the workloads; try again on a quieter machine");
		return EXIT_INCONCLUSIVE;
	}
	fputs("PASS\n", out);
	return EXIT_SUCCESS;
}

int run_check(struct monitor *monitor)
{
	static const char *const titles[] = {
		"WORKLOAD", "BYTES", ">EXPECTED", ">TASK", ">CONTROLLERS", ">PERF", "VERDICT", NULL
	};
	struct output output = output_open(monitor->options, stdout);
	struct check check = { .monitor = monitor, .state = "ok" };
	const double *idle = check.idle.bytes[CONTROLLERS];
	struct libscols_table *grid = grid_new(titles);
	int status;

	check.buffer = sweep_buffer_map();
	monitor_catch_up(monitor);
	call_second_opinion(&check);
	print_machine(output.stream, &check);

	/* Push out the lines that filling the buffer left dirty. */
	workloads[0].sweep(check.buffer.words, check.buffer.size);
	hear_witnesses(&check);
	sleep_ns(RUN_NS);
	check.idle = hear_witnesses(&check);
	for (const struct workload *workload = workloads; workload->name; workload++)
		try_workload(&check, grid, workload);

	fprintf(output.stream, "state:   %s\n", check.state);
	if (isfinite(idle[MEMBW_READ] + idle[MEMBW_WRITE]))
		fprintf(output.stream, "idle:    %.1f MB/s, taken off the controllers' figures\n",
			per_second(idle[MEMBW_READ] + idle[MEMBW_WRITE],
				   check.idle.span_ns[CONTROLLERS]) / MEGA);
	putc('\n', output.stream);
	grid_print(grid, output.stream);
	status = print_verdict(output.stream, &check);

	output_close(&output);
	sweep_buffer_unmap(&check.buffer);
	ledger_clear(&check.perf_ledger);
	if (check.perf)
		check.perf->close(check.perf);
	return status;
}
