// SPDX-License-Identifier: GPL-2.0-or-later
/* What the options mean together: the defaults that they imply, and those that clash. */
#include <string.h>
#include <unistd.h>

#include "options.h"

#define BW_REPORT_INTERVAL_NS	(5 * NSEC_PER_SEC)
#define BW_REPORT_DURATION_NS	(1000 * NSEC_PER_SEC)

static void refuse(bool condition, const char *message)
{
	if (condition)
		die(EXIT_BAD_INPUT, "%s", message);
}

void check_sort(const struct view *view)
{
	if (view->sort && view_sort_column(view) != view->sort)
		die(EXIT_BAD_INPUT, "--sort '%s': %s have no such column", view->sort->key,
		    kind_plurals[view->by]);
}

static void choose_view(const struct parse *parse)
{
	struct options *options = parse->options;
	struct view *view = &options->view;
	bool bw_report = options->format == &format_bw_report;
	bool tasks_named = view->num_pids || parse->all_pids || view->uid != UID_UNKNOWN;

	if (parse->all_pids)
		view->num_pids = 0;
	if (options->by_given) {
		refuse(parse->threads && view->by != KIND_THREAD, "-H contradicts --by");
	} else if (parse->threads || (bw_report && !view->num_pids && !options->command)) {
		view->by = KIND_THREAD;
	} else if (!tasks_named && !options->command &&
		   (options->format == &format_prometheus || options->format == &format_influx)) {
		/* A series for each process would swamp a database, so it must be asked for. */
		view->by = view->cgroup ? KIND_CGROUP : KIND_SOCKET;
	}
	options->by_given |= parse->threads || tasks_named || view->cgroup || bw_report;

	refuse(!(BIT(view->by) & KINDS_TASK) && tasks_named,
	       "-p and -u choose tasks, so they need --by process or --by thread");
	refuse(!(BIT(view->by) & KINDS_TASK) && bw_report,
	       "--format bw-report lists tasks, so it needs --by process or --by thread");
	refuse(BIT(view->by) & KINDS_CONTROLLER && view->cgroup,
	       "--cgroup does not apply to sockets or channels");
	check_sort(view);
}

static void check_format(const struct options *options)
{
	const struct format *format = options->format;
	const struct view *view = &options->view;
	bool rows_table = format == &format_table && !options->command;

	refuse(view->no_dram && !view->pmem, "--no-dram leaves nothing to show without --pmem");
	refuse(view->no_dram && !rows_table && format != &format_bw_report,
	       "--no-dram needs --format bw-report, or table without -- COMMAND");
	refuse(view->accumulate && format != &format_table, "--accumulate needs --format table");
	refuse(options->socket_peak && !rows_table && !options->record && format != &format_json &&
	       format != &format_prometheus,
	       "--peak needs --record, --format json or prometheus, or table without -- COMMAND");
	refuse(options->replay && options->interval_ns && format == &format_prometheus,
	       "--format prometheus sums up a whole replay, so it does not go with -i");
}

static void choose_times(const struct parse *parse)
{
	struct options *options = parse->options;
	bool bw_report = options->format == &format_bw_report;
	bool interval_given = options->interval_ns;

	/* A consumer takes one exposition, not a stream of them. */
	if (options->format == &format_prometheus && !options->output && !options->replay &&
	    !options->record && !interval_given && !parse->duration_given)
		options->count = options->count ?: 1;
	if (bw_report && !parse->duration_given && !options->count && !options->replay)
		options->duration_ns = BW_REPORT_DURATION_NS;
	if (!options->interval_ns)
		options->interval_ns = bw_report ? BW_REPORT_INTERVAL_NS : NSEC_PER_SEC;
	/* On the screen, a replay's interval is only its pace. */
	if (options->replay && !options->batch)
		return;
	if (parse->duration_given && options->duration_ns &&
	    options->duration_ns < options->interval_ns)
		options->interval_ns = options->duration_ns;
	if (options->replay && interval_given)
		options->join_ns = options->interval_ns;
}

static void check_actions(const struct parse *parse)
{
	const struct options *options = parse->options;
	const struct view *view = &options->view;

	refuse(options->events + options->check + !!options->command + !!options->replay > 1,
	       "choose one of --events, --check, --replay and -- COMMAND");
	refuse(options->record && (options->one_off || options->replay),
	       "--record does not go with --events, --check, --replay or -- COMMAND");
	refuse(options->record && !strcmp(options->record, "-"),
	       "--record '-': expected a file; for a pipe, use --format json");
	refuse(options->replay && (options->load || options->source),
	       "--replay does not go with --load or --source");
	refuse((options->events || options->check) && options->format != &format_table,
	       "--events and --check have no other --format than table");
	if ((options->events || options->check) && (parse->row_option || parse->time_option))
		die(EXIT_BAD_INPUT, "%s does not go with '%s': it has no rows or times to choose",
		    options->check ? "--check" : "--events",
		    parse->row_option ?: parse->time_option);
	if (!options->command)
		return;
	refuse(!*options->command, "no command follows --");
	refuse(view->num_pids || view->uid != UID_UNKNOWN || view->cgroup || parse->all_pids ||
	       parse->threads || view->by == KIND_THREAD || view->by == KIND_CGROUP,
	       "-- COMMAND does not go with -p, -u, -H, --cgroup, --by thread or --by cgroup");
	refuse(view->sort && view->by == KIND_PROCESS,
	       "-- COMMAND is one row, so --sort needs --by socket or --by channel");
	refuse(parse->time_option || view->accumulate,
	       "-- COMMAND reports once, when it ends, so it does not go with -a, -i, -n or -t");
}

void options_reconcile(const struct parse *parse)
{
	struct options *options = parse->options;

	options->one_off = options->events || options->check || options->command;
	options->batch |= !isatty(STDOUT_FILENO) || !isatty(STDIN_FILENO) ||
			  (options->replay && !strcmp(options->replay, "-"));
	check_actions(parse);
	choose_view(parse);
	check_format(options);
	choose_times(parse);
}
