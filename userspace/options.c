// SPDX-License-Identifier: GPL-2.0-or-later
#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "options.h"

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

static void check_value(const char *option, const char *fault)
{
	if (fault)
		die(EXIT_BAD_INPUT, "%s '%s': %s", option, optarg, fault);
}

/* For options where a second would seem to add to the first. */
static void check_once(const char *option, bool given)
{
	check_value(option, given ? "this option cannot be given twice" : NULL);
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
	size_t i = 0;

	while (strcasecmp(optarg, formats[i]->name) != 0)
		if (!formats[++i])
			check_value("--format",
				    "expected table, csv, json, prometheus, influx or bw-report");
	return formats[i];
}

static enum source_choice choose_source_name(void)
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
		check_once("-u", view->uid != UID_UNKNOWN);
		check_value("-u", parse_user(optarg, &view->uid));
		break;
	case OPT_CGROUP:
		check_once("--cgroup", view->cgroup);
		check_value("--cgroup", *optarg ? NULL : "the path is empty");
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
	case OPT_PEAK:
		check_value("--peak", parse_peak(optarg, &parse->options->socket_peak));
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

static bool take_time_option(struct parse *parse, int option)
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
	default:
		return false;
	}
	return true;
}

static void take_option(struct options *options, int option)
{
	switch (option) {
	case 'b':
		options->batch = true;
		break;
	case OPT_FORMAT:
		options->format = choose_format();
		options->batch = true;
		break;
	case 'o':
		options->to_stdout = !strcmp(optarg, "-");
		options->output = options->to_stdout ? NULL : optarg;
		options->batch = true;
		break;
	case OPT_RECORD:
		check_once("--record", options->record);
		options->record = optarg;
		break;
	case OPT_REPLAY:
		check_once("--replay", options->replay);
		options->replay = optarg;
		break;
	case OPT_SOURCE:
		options->source = choose_source_name();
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
		if (take_view_option(parse, option))
			parse->row_option = argument;
		else if (take_time_option(parse, option))
			parse->time_option = argument;
		else
			take_option(parse->options, option);
	}
}

void options_parse(struct options *options, int argc, char **argv)
{
	struct parse parse = { options };

	*options = (struct options){ .view.uid = UID_UNKNOWN, .format = &format_table };
	read_arguments(&parse, argc, argv);
	options_reconcile(&parse);
}

void options_free(struct options *options)
{
	free(options->view.pids);
	free(options->view.cgroup);
}
