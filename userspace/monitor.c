// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "loader.h"
#include "monitor.h"
#include "output.h"
#include "peak.h"
#include "sources/recording.h"
#include "text.h"

static bool is_one_off(const struct options *options)
{
	return options->command || options->check || options->events;
}

/* An open device keeps the module from being unloaded, so hold it only where it pays. */
static bool device_pays(const struct options *options)
{
	if (is_one_off(options) || options->format == &format_prometheus)
		return false;
	return !options->batch || options->record || BIT(options->view.by) & KINDS_BILLED;
}

static struct source *open_without_module(const struct options *options)
{
	bool fallback = options->source == SOURCE_AUTO;
	struct source *source;
	int error;

	if (options->source != SOURCE_PERF && !fallback)
		die(EXIT_FAILURE, "%s", module_absence());
	if (options->by_given && BIT(options->view.by) & KINDS_BILLED && !is_one_off(options)) {
		if (!fallback)
			die(EXIT_BAD_INPUT, "%s need the membw module; --source perf has only "
			    "sockets and channels", kind_plurals[options->view.by]);
		die(EXIT_FAILURE, "%s need the membw module: %s", kind_plurals[options->view.by],
		    module_absence());
	}
	source = perf_open();
	error = errno;
	if (fallback)
		note("%s", module_absence());
	if (!source)
		die(EXIT_FAILURE, "%s", perf_absence(error));
	if (fallback)
		note("reading the memory controllers through perf; task figures need the module");
	return source;
}

static struct source *open_live(const struct options *options)
{
	bool forced = options->source == SOURCE_DEVICE;
	struct source *source = NULL;

	if (options->source == SOURCE_PERF || !module_is_loaded())
		return open_without_module(options);
	if (forced || (options->source == SOURCE_AUTO && device_pays(options)))
		source = device_open();
	if (!source && forced)
		die(EXIT_FAILURE, "cannot open %s: %s", DEVICE_PATH, errno == EACCES ?
		    "not permitted; be root or in the membw group" : strerror(errno));
	source = source ?: files_open();
	if (!source)
		die(EXIT_FAILURE, "cannot read %s: %m", MACHINE_PATH);
	return source;
}

const char *monitor_lack(const struct monitor *monitor, enum kind kind)
{
	static char text[128];

	if (kind == KIND_CGROUP && monitor->source->cgroup_v1_only)
		return "no cgroup v2 here: boot with systemd.unified_cgroup_hierarchy=1";
	if (monitor->source->kinds & BIT(kind))
		return NULL;

	if (monitor->options->replay)
		snprintf(text, sizeof(text), "the recording holds no %s", kind_plurals[kind]);
	else if (!strcmp(monitor->source->name, "perf"))
		snprintf(text, sizeof(text), "%s need the membw module", kind_plurals[kind]);
	else if (kind == KIND_CGROUP)
		snprintf(text, sizeof(text), "not permitted: cgroups are for root and group membw");
	else
		snprintf(text, sizeof(text), "%s need %s: the module has no per-process files",
			 kind_plurals[kind], DEVICE_PATH);
	return text;
}

/* Sort the PIDs, and make the cgroup comparable with the ledger's names. */
static void prepare_view(struct view *view)
{
	if (view->num_pids)
		qsort(view->pids, view->num_pids, sizeof(*view->pids), compare_pids);
	if (view->cgroup) {
		size_t size = TEXT_CLEAN_SIZE(strlen(view->cgroup));
		char *clean = zalloc(size);

		text_clean(clean, size, view->cgroup, TEXT_RAW);
		free(view->cgroup);
		view->cgroup = clean;
	}
}

/* Unless the user chose the rows, show what the source has. */
static void settle_kind(struct monitor *monitor)
{
	struct options *options = monitor->options;
	const char *lack = monitor_lack(monitor, options->view.by);

	if (!lack || is_one_off(options))
		return;
	if (options->by_given)
		die(options->replay ? EXIT_BAD_INPUT : EXIT_FAILURE, "%s", lack);
	options->view.by = __builtin_ctz(monitor->source->kinds);
}

void monitor_open(struct monitor *monitor, struct options *options)
{
	struct utsname system;

	*monitor = (struct monitor){ .options = options };
	if (options->replay) {
		monitor->source = replay_open(options->replay);
	} else {
		check_targets_exist(&options->view);
		if (options->load)
			module_load();
		monitor->source = open_live(options);
		if (!monitor->source->cheap)
			check_targets_readable(&options->view);
		settle_kind(monitor);
	}
	prepare_view(&options->view);
	if (options->record)
		monitor->recording = recording_open(options->record);
	uname(&system);
	text_clean(monitor->host, sizeof(monitor->host), system.nodename, TEXT_RAW);
}

static struct request make_request(const struct monitor *monitor)
{
	const struct options *options = monitor->options;
	const struct view *view = &options->view;
	struct request request = { .kinds = BIT(view->by) | BIT(KIND_SOCKET), .only = view };

	request.task_cgroups = view->cgroup && BIT(view->by) & KINDS_TASK;
	if (is_one_off(options)) {
		request.kinds = KINDS_CONTROLLER;
	} else if (options->record) {
		request = (struct request){ KINDS_ALL, .task_cgroups = true };
	} else if (options->format == &format_prometheus) {
		request.kinds |= KINDS_CONTROLLER | BIT(KIND_CGROUP);
	} else if (!options->batch && monitor->source->cheap) {
		request.kinds = KINDS_ALL;
		request.task_cgroups = view->cgroup;
	}
	/* The first reading counts the channels, for the peak. */
	if (!monitor->ledger.generation)
		request.kinds |= BIT(KIND_CHANNEL);
	request.kinds &= monitor->source->kinds;
	return request;
}

static unsigned int count_measured(const struct ledger *ledger, enum kind kind)
{
	struct selection selection = view_select_kind(ledger, kind);
	unsigned int count = 0;

	for (size_t i = 0; i < selection.count; i++)
		count += !!selection.entries[i].traffic.row->total.valid;
	selection_free(&selection);
	return count;
}

/* Fill in what the source does not know about the interval that it has just read. */
static void annotate(struct monitor *monitor)
{
	struct options *options = monitor->options;
	struct ledger *ledger = &monitor->ledger;
	struct interval *interval = &ledger->interval;
	__u64 age_ns = clock_ns(CLOCK_MONOTONIC) - ledger->machine.timestamp_ns;

	if (!options->socket_peak && ledger->generation == 1)
		options->socket_peak = socket_peak("/sys", count_measured(ledger, KIND_SOCKET),
						   count_measured(ledger, KIND_CHANNEL));
	/* In a time namespace, the two monotonic clocks are unrelated. */
	if (age_ns > 20 * NSEC_PER_SEC)
		age_ns = 0;
	interval->time_ms = (clock_ns(CLOCK_REALTIME) - age_ns) / NSEC_PER_MSEC;
	snprintf(interval->source, sizeof(interval->source), "%s", monitor->source->name);
	memcpy(interval->host, monitor->host, sizeof(interval->host));
}

/* Keep to the beat; but after a stall, start a new one instead of catching up. */
static void schedule(struct monitor *monitor)
{
	__u64 now = clock_ns(CLOCK_MONOTONIC), interval_ns = monitor->options->interval_ns;
	__u64 late_ns = now - monitor->due_ns;
	bool on_time = monitor->due_ns && now >= monitor->due_ns && late_ns < interval_ns / 2;

	if (monitor->options->replay)
		monitor->elapsed_ns += monitor->ledger.interval.span_ns;
	else if (monitor->due_ns)
		monitor->elapsed_ns += interval_ns + (on_time ? 0 : late_ns);
	monitor->due_ns = (on_time ? monitor->due_ns : now) + interval_ns;
	monitor->retry_ns = 0;
}

enum reading monitor_read(struct monitor *monitor)
{
	const struct options *options = monitor->options;
	struct request request = make_request(monitor);
	struct ledger *ledger = &monitor->ledger;
	enum reading reading = monitor->source->read(monitor->source, ledger, &request);

	if (reading == READING_NOT_YET)
		monitor->retry_ns = clock_ns(CLOCK_MONOTONIC) + monitor->source->retry_ns;
	if (reading != READING_TAKEN)
		return reading;
	if (!options->replay)
		annotate(monitor);
	if (options->socket_peak)
		ledger->interval.socket_peak = options->socket_peak;
	schedule(monitor);
	if (!ledger->interval.span_ns)
		return reading;

	monitor->intervals++;
	if (monitor->recording) {
		json_print_recording(monitor->recording, ledger);
		flush_or_die(monitor->recording, options->record);
	}
	return reading;
}

static void check_pmem(const struct monitor *monitor)
{
	const struct machine *machine = &monitor->ledger.machine;

	if ((machine->controllers.valid | machine->tasks.valid) & COUNTS_PMEM)
		return;
	if (monitor->options->replay)
		die(EXIT_BAD_INPUT, "--pmem: the recording was not made in the pmem mode");
	if (!machine->mode[0])
		die(EXIT_FAILURE, "--pmem needs the membw module, in its pmem mode");
	if (strcmp(machine->mode, "pmem") != 0)
		die(EXIT_FAILURE, "--pmem needs the pmem mode, and the mode is %s. As root, run "
		    "'echo pmem > " SYSFS_PATH "/mode'", machine->mode);
}

void monitor_start(struct monitor *monitor)
{
	monitor_read(monitor);
	settle_kind(monitor);
	if (monitor->options->view.pmem)
		check_pmem(monitor);
}

void monitor_catch_up(struct monitor *monitor)
{
	do {
		if (strcmp(monitor->source->name, "perf") != 0)
			module_catch_up();
		if (!monitor->ledger.generation) {
			monitor_start(monitor);
			return;
		}
	} while (monitor_read(monitor) == READING_NOT_YET);
}

__u64 monitor_deadline(const struct monitor *monitor)
{
	return monitor->retry_ns ?: monitor->due_ns;
}

bool monitor_is_done(const struct monitor *monitor)
{
	const struct options *options = monitor->options;
	/* Recorded intervals are never exactly as long as was asked. */
	__u64 slack_ns = options->replay ? monitor->ledger.interval.span_ns / 2 : 0;

	return (options->count && monitor->intervals >= options->count) ||
	       (options->duration_ns && monitor->elapsed_ns + slack_ns >= options->duration_ns);
}

void monitor_close(struct monitor *monitor)
{
	if (monitor->recording && fclose(monitor->recording))
		die(EXIT_FAILURE, "cannot write %s: %m", monitor->options->record);
	monitor->source->close(monitor->source);
	ledger_clear(&monitor->ledger);
}
