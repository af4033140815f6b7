// SPDX-License-Identifier: GPL-2.0-or-later
/* Print interval after interval, in any format. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "monitor.h"
#include "output.h"

static void print_interval(const struct monitor *monitor, struct output *output)
{
	const struct options *options = monitor->options;
	static char noted[STATE_SIZE] = "ok";
	const char *state = monitor->ledger.interval.state;

	/* These formats have no place for it. */
	if ((options->format == &format_bw_report || options->format == &format_influx) &&
	    strcmp(noted, state) != 0) {
		note("state is %s", state);
		memcpy(noted, state, sizeof(noted));
	}
	output_print(output, &(struct report){ &monitor->ledger, &options->view });
}

static bool all_pids_are_gone(const struct view *view)
{
	for (size_t i = 0; i < view->num_pids; i++)
		if (!kill((pid_t)view->pids[i], 0) || errno != ESRCH)
			return false;
	return view->num_pids;
}

static void follow_live(struct monitor *monitor, struct output *output)
{
	int fd = output->stream ? fileno(output->stream) : -1;
	bool last = false;

	while (!monitor_is_done(monitor)) {
		/* With no event asked for, only a closed pipe or terminal answers. */
		if (wait_for(monitor_deadline(monitor), fd, 0) || stop_was_asked())
			return;
		if (clock_ns(CLOCK_MONOTONIC) < monitor_deadline(monitor) ||
		    monitor_read(monitor) != READING_TAKEN)
			continue;
		print_interval(monitor, output);
		/* One more interval brings their last bytes. */
		if (last)
			return;
		last = !monitor->recording && all_pids_are_gone(&monitor->options->view);
	}
}

/* A recording cannot tell a mistyped PID or cgroup from an idle one, until its end. */
struct sightings {
	bool *pids;
	bool cgroup;
};

static void note_sightings(const struct monitor *monitor, struct sightings *sighted)
{
	const struct view *view = &monitor->options->view;
	const struct table *table = &monitor->ledger.tables[view->by];

	for (size_t i = 0; i < table->num_changes; i++) {
		const struct identity *who = &table->changes[i].row->who;

		for (size_t k = 0; k < view->num_pids; k++)
			sighted->pids[k] |= view->pids[k] == who->pid;
		if (view->cgroup && who->cgroup)
			sighted->cgroup |= cgroup_within(who->cgroup, view->cgroup);
	}
}

static void follow_recording(struct monitor *monitor, struct output *output)
{
	const struct view *view = &monitor->options->view;
	struct sightings sighted = { zalloc(view->num_pids + 1), !view->cgroup };
	/* Counters have no timestamps, so only their last values are of use. */
	bool only_last = monitor->options->format == &format_prometheus;
	__u32 missing = 0;

	do {
		note_sightings(monitor, &sighted);
		if (!only_last)
			print_interval(monitor, output);
	} while (!monitor_is_done(monitor) && !stop_was_asked() &&
		 monitor_read(monitor) == READING_TAKEN);
	if (only_last)
		print_interval(monitor, output);

	for (size_t i = 0; i < view->num_pids && !missing; i++)
		missing = sighted.pids[i] ? 0 : view->pids[i];
	free(sighted.pids);
	if (missing)
		die(EXIT_BAD_INPUT, "-p %u: no traffic of that process was replayed", missing);
	if (!sighted.cgroup)
		die(EXIT_BAD_INPUT, "--cgroup '%s': no traffic of that cgroup was replayed",
		    view->cgroup);
}

int run_batch(struct monitor *monitor)
{
	struct output output;

	monitor_start(monitor);
	output = output_open(monitor->options, stdout);
	catch_stop_signals();
	if (monitor->options->replay)
		follow_recording(monitor, &output);
	else
		follow_live(monitor, &output);
	output_close(&output);
	return EXIT_SUCCESS;
}
