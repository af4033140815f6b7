// SPDX-License-Identifier: GPL-2.0-or-later
#include "options.h"

static const char usage[] =
"Usage: membwtop [OPTION]... [-- COMMAND...]\n"
"Show memory bandwidth by process, thread, cgroup, socket or channel.\n"
"\n"
"Rows:\n"
"      --by KIND          process (the default), thread, cgroup, socket or channel\n"
"  -H                     the same as --by thread\n"
"  -p, --pid PID...       only these, split by spaces or commas; -1 for all\n"
"  -u, --user USER        only this user's tasks\n"
"      --cgroup PATH      only what is in this cgroup or below it\n"
"  -A, --all              also rows with no traffic\n"
"  -a, --accumulate       totals since the start, instead of rates\n"
"  -s, --sort COLUMN      order by COLUMN; -COLUMN reverses\n"
"      --pmem             require the PMem columns\n"
"      --dram, --no-dram  show or hide the DRAM columns\n"
"      --peak GB/S        a socket's peak bandwidth, if firmware does not tell\n"
"Time:\n"
"  -i, -d, --interval SECONDS  between updates; 1 by default\n"
"                         a batch replay joins intervals to this length\n"
"  -n, --count COUNT      stop after COUNT updates\n"
"  -t, --time SECONDS     stop after SECONDS; 0 for never\n"
"Output:\n"
"  -b, --batch            plain text, even on a terminal\n"
"      --format FORMAT    table, csv, json, prometheus, influx or bw-report\n"
"  -o, --output FILE      write there; prometheus replaces FILE atomically\n"
"      --record FILE      also append every kind of row to FILE\n"
"Input:\n"
"      --replay FILE      read a recording; - for standard input\n"
"      --source SOURCE    auto, device, files or perf\n"
"      --load             load the membw module first\n"
"Other:\n"
"  -- COMMAND...          run COMMAND, and report it with all its descendants\n"
"      --events           print the events and formulas in use\n"
"      --check            test the figures against workloads of known traffic\n"
"  -h, --help             print this text\n"
"  -V, --version          print the version\n"
"\n"
"Columns:\n";

void print_usage(FILE *out)
{
	fputs(usage, out);
	for (const struct column *column = columns; column->key; column++)
		fprintf(out, "  %-22s %s\n", column->key, column->help);
	fputs("\nSee membwtop(8).\n", out);
}
