// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "monitor.h"
#include "output.h"
#include "peak.h"
#include "sources/recording.h"
#include "text.h"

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

void monitor_open(struct monitor *monitor, struct options *options)
{
	struct utsname system;

	*monitor = (struct monitor){ .options = options };
	choose_source(monitor);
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
	bool by_cgroup = view->cgroup || (view->sort && view->sort->content == CONTENT_CGROUP);

	request.task_cgroups = by_cgroup && BIT(view->by) & KINDS_TASK;
	if (options->one_off) {
		request.kinds = KINDS_CONTROLLER;
	} else if (options->record) {
		request = (struct request){ KINDS_ALL, .task_cgroups = true };
	} else if (options->format == &format_prometheus) {
		request.kinds |= KINDS_CONTROLLER | BIT(KIND_CGROUP);
	} else if (!options->batch && monitor->source->cheap) {
		request.kinds = KINDS_ALL;
		request.task_cgroups = by_cgroup;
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

void monitor_start(struct monitor *monitor)
{
	monitor_read(monitor);
	check_first_reading(monitor);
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
