// SPDX-License-Identifier: GPL-2.0-or-later
#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "options.h"

#define BW_REPORT_INTERVAL_NS	(5 * NSEC_PER_SEC)
#define BW_REPORT_DURATION_NS	(1000 * NSEC_PER_SEC)

enum {
	OPT_OPERAND = 1,
	OPT_BY = 256, OPT_CGROUP, OPT_PMEM, OPT_DRAM, OPT_NO_DRAM, OPT_PEAK, OPT_FORMAT, OPT_RECORD,
	OPT_REPLAY, OPT_SOURCE, OPT_LOAD, OPT_EVENTS, OPT_CHECK,
};

/* Operands come back in order, and getopt prints nothing. */
static const char short_options[] = "-:AHVabd:hi:n:o:p:s:t:u:";

static const struct option long_options[] = {
	{ "accumulate",	no_argument,		NULL, 'a' },
	{ "all",	no_argument,		NULL, 'A' },
	{ "batch",	no_argument,		NULL, 'b' },
	{ "by",		required_argument,	NULL, OPT_BY },
	{ "cgroup",	required_argument,	NULL, OPT_CGROUP },
	{ "check",	no_argument,		NULL, OPT_CHECK },
	{ "count",	required_argument,	NULL, 'n' },
	{ "dram",	no_argument,		NULL, OPT_DRAM },
	{ "events",	no_argument,		NULL, OPT_EVENTS },
	{ "format",	required_argument,	NULL, OPT_FORMAT },
	{ "help",	no_argument,		NULL, 'h' },
	{ "interval",	required_argument,	NULL, 'i' },
	{ "load",	no_argument,		NULL, OPT_LOAD },
	{ "no-dram",	no_argument,		NULL, OPT_NO_DRAM },
	{ "output",	required_argument,	NULL, 'o' },
	{ "peak",	required_argument,	NULL, OPT_PEAK },
	{ "pid",	required_argument,	NULL, 'p' },
	{ "pmem",	no_argument,		NULL, OPT_PMEM },
	{ "record",	required_argument,	NULL, OPT_RECORD },
	{ "replay",	required_argument,	NULL, OPT_REPLAY },
	{ "sort",	required_argument,	NULL, 's' },
	{ "source",	required_argument,	NULL, OPT_SOURCE },
	{ "time",	required_argument,	NULL, 't' },
	{ "user",	required_argument,	NULL, 'u' },
	{ "version",	no_argument,		NULL, 'V' },
	{}
};

/* What only matters until the defaults are filled in. */
struct parse {
	struct options *options;
	bool duration_given, all_pids, threads;
};

static void check_value(const char *option, const char *fault)
{
	if (fault)
		die(EXIT_BAD_INPUT, "%s '%s': %s", option, optarg, fault);
}

static enum kind choose_kind(void)
{
	int kind = 0;

	while (strcasecmp(optarg, kind_names[kind]) && strcasecmp(optarg, kind_plurals[kind]))
		if (++kind == KINDS)
			check_value("--by", "expected process, thread, cgroup, socket or channel");
	return kind;
}

static const struct format *choose_format(void)
{
	static const struct format *const formats[] = {
		&format_table, &format_csv, &format_json, &format_prometheus, &format_influx,
		&format_bw_report,
	};
	size_t i = 0;

	while (strcasecmp(optarg, formats[i]->name) != 0)
		if (++i == ARRAY_SIZE(formats))
			check_value("--format",
				    "expected table, csv, json, prometheus, influx or bw-report");
	return formats[i];
}

static enum source_choice choose_source(void)
{
	static const char *const names[] = { "auto", "device", "files", "perf" };
	size_t i = 0;

	while (strcasecmp(optarg, names[i]) != 0)
		if (++i == ARRAY_SIZE(names))
			check_value("--source", "expected auto, device, files or perf");
	return i;
}

static bool take_view_option(struct parse *parse, int option)
{
	struct view *view = &parse->options->view;

	switch (option) {
	case OPT_BY:
		view->by = choose_kind();
		parse->options->by_given = true;
		break;
	case 'H':
		parse->threads = true;
		break;
	case 'p':
		parse->all_pids |= parse_pids(optarg, view);
		break;
	case 'u':
		check_value("-u", parse_user(optarg, &view->uid));
		break;
	case OPT_CGROUP:
		check_value("--cgroup", *optarg ? NULL : "the path is empty");
		free(view->cgroup);
		view->cgroup = parse_cgroup(optarg);
		break;
	case 'A':
		view->idle = true;
		break;
	case 'a':
		view->accumulate = true;
		break;
	case 's':
		view->reverse = *optarg == '-';
		view->sort = column_find(optarg + (*optarg == '-' || *optarg == '+'));
		check_value("--sort", view->sort ? NULL : "no such column; --help lists them");
		break;
	case OPT_PMEM:
		view->pmem = true;
		break;
	case OPT_DRAM:
	case OPT_NO_DRAM:
		view->no_dram = option == OPT_NO_DRAM;
		break;
	default:
		return false;
	}
	return true;
}

static void take_option(struct parse *parse, int option)
{
	struct options *options = parse->options;

	switch (option) {
	case 'd':
	case 'i':
		check_value(option == 'd' ? "-d" : "-i",
			    parse_interval(optarg, &options->interval_ns));
		break;
	case 'n':
		check_value("-n", parse_count(optarg, &options->count));
		break;
	case 't':
		check_value("-t", parse_seconds(optarg, &options->duration_ns));
		parse->duration_given = true;
		break;
	case OPT_PEAK:
		check_value("--peak", parse_peak(optarg, &options->socket_peak));
		break;
	case 'b':
		options->batch = true;
		break;
	case OPT_FORMAT:
		options->format = choose_format();
		options->batch = true;
		break;
	case 'o':
		options->output = strcmp(optarg, "-") ? optarg : NULL;
		options->batch = true;
		break;
	case OPT_RECORD:
		options->record = optarg;
		break;
	case OPT_REPLAY:
		options->replay = optarg;
		break;
	case OPT_SOURCE:
		options->source = choose_source();
		break;
	case OPT_LOAD:
		options->load = true;
		break;
	case OPT_EVENTS:
		options->events = true;
		break;
	case OPT_CHECK:
		options->check = true;
		break;
	case 'h':
		print_usage(stdout);
		exit(EXIT_SUCCESS);
	case 'V':
		puts("membwtop " VERSION);
		exit(EXIT_SUCCESS);
	}
}

/* bw-report.py has three long options that take a single dash. */
static void respell(char **argument)
{
	static char *const spellings[] = { "--pmem", "--dram", "--no-dram" };

	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++)
		if (!strcmp(*argument, spellings[i] + 1))
			*argument = spellings[i];
}

static void read_arguments(struct parse *parse, int argc, char **argv)
{
	int option = 0;

	while (optind < argc) {
		const char *argument = argv[optind];

		if (option == 'p' && (*argument != '-' || isdigit((unsigned char)argument[1]))) {
			parse->all_pids |= parse_pids(argv[optind++], &parse->options->view);
			continue;
		}
		if (!strcmp(argument, "--")) {
			parse->options->command = &argv[optind + 1];
			return;
		}
		respell(&argv[optind]);
		option = getopt_long(argc, argv, short_options, long_options, NULL);
		if (option == OPT_OPERAND)
			die(EXIT_BAD_INPUT, "unexpected argument '%s'; a command goes after --",
			    argument);
		if (option == ':')
			die(EXIT_BAD_INPUT, "option '%s' needs a value", argument);
		if (option == '?')
			die(EXIT_BAD_INPUT, "unknown or ambiguous option '%s'; see membwtop --help",
			    argument);
		if (!take_view_option(parse, option))
			take_option(parse, option);
	}
}

static void refuse(bool condition, const char *message)
{
	if (condition)
		die(EXIT_BAD_INPUT, "%s", message);
}

static void choose_view(const struct parse *parse)
{
	struct options *options = parse->options;
	struct view *view = &options->view;
	bool bw_report = options->format == &format_bw_report;
	bool tasks_named = view->num_pids || view->uid != UID_UNKNOWN;

	if (parse->all_pids)
		view->num_pids = 0;
	if (options->by_given) {
		refuse(parse->threads && view->by != KIND_THREAD, "-H contradicts --by");
	} else if (parse->threads || (bw_report && !view->num_pids && !options->command)) {
		view->by = KIND_THREAD;
	} else if (!tasks_named && !parse->all_pids && !options->command &&
		   (options->format == &format_prometheus || options->format == &format_influx)) {
		/* A series for each process would swamp a database, so it must be asked for. */
		view->by = view->cgroup ? KIND_CGROUP : KIND_SOCKET;
	}
	options->by_given |= parse->threads || parse->all_pids || tasks_named || view->cgroup ||
			     bw_report;

	refuse(!(BIT(view->by) & KINDS_TASK) && tasks_named,
	       "-p and -u choose tasks, so they need --by process or --by thread");
	refuse(!(BIT(view->by) & KINDS_TASK) && bw_report,
	       "--format bw-report lists tasks, so it needs --by process or --by thread");
	refuse(BIT(view->by) & KINDS_CONTROLLER && view->cgroup,
	       "--cgroup does not apply to sockets or channels");
	refuse(view->no_dram && !view->pmem, "--no-dram leaves nothing to show without --pmem");
	refuse(view->accumulate && options->format != &format_table,
	       "--accumulate needs --format table");
	if (view->sort && !((view->sort->shown | view->sort->stored) & BIT(view->by)))
		die(EXIT_BAD_INPUT, "--sort '%s': %s have no such column", view->sort->key,
		    kind_plurals[view->by]);
}

static void choose_times(const struct parse *parse)
{
	struct options *options = parse->options;
	bool bw_report = options->format == &format_bw_report;

	/* A consumer takes one exposition, not a stream of them. */
	if (options->format == &format_prometheus && !options->output && !options->replay &&
	    !options->record && !options->interval_ns && !parse->duration_given)
		options->count = options->count ?: 1;
	if (bw_report && !parse->duration_given && !options->count && !options->replay)
		options->duration_ns = BW_REPORT_DURATION_NS;
	if (options->interval_ns)
		return;
	options->interval_ns = bw_report ? BW_REPORT_INTERVAL_NS : NSEC_PER_SEC;
	if (options->duration_ns && options->duration_ns < options->interval_ns)
		options->interval_ns = options->duration_ns;
}

static void check_actions(const struct parse *parse)
{
	const struct options *options = parse->options;
	const struct view *view = &options->view;
	bool one_off = options->events || options->check || options->command;

	refuse(options->events + options->check + !!options->command + !!options->replay > 1,
	       "choose one of --events, --check, --replay and -- COMMAND");
	refuse(options->record && (one_off || options->replay),
	       "--record does not go with --events, --check, --replay or -- COMMAND");
	refuse(options->record && !strcmp(options->record, "-"),
	       "--record '-': expected a file; for a pipe, use --format json");
	refuse(options->replay && (options->load || options->source),
	       "--replay does not go with --load or --source");
	refuse((options->events || options->check) && options->format != &format_table,
	       "--events and --check have no other --format than table");
	if (!options->command)
		return;
	refuse(!*options->command, "no command follows --");
	refuse(view->num_pids || view->uid != UID_UNKNOWN || view->cgroup || parse->threads ||
	       view->by == KIND_THREAD || view->by == KIND_CGROUP,
	       "-- COMMAND does not go with -p, -u, -H, --cgroup, --by thread or --by cgroup");
	refuse(options->count || options->duration_ns || options->interval_ns || view->accumulate,
	       "-- COMMAND reports once, when it ends, so it does not go with -a, -i, -n or -t");
}

void options_parse(struct options *options, int argc, char **argv)
{
	struct parse parse = { options };

	*options = (struct options){ .view.uid = UID_UNKNOWN, .format = &format_table };
	read_arguments(&parse, argc, argv);
	check_actions(&parse);
	choose_view(&parse);
	choose_times(&parse);
	options->batch |= !isatty(STDOUT_FILENO) || !isatty(STDIN_FILENO) ||
			  (options->replay && !strcmp(options->replay, "-"));
}

void options_free(struct options *options)
{
	free(options->view.pids);
	free(options->view.cgroup);
}
