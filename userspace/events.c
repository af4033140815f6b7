// SPDX-License-Identifier: GPL-2.0-or-later
/* --events: what is counted on this machine, and how it becomes bytes. */
#include <stdlib.h>
#include <string.h>

#include "monitor.h"
#include "output.h"

static void print_module_events(FILE *out)
{
	FILE *file = fopen(EVENTS_PATH, "re");
	int byte;

	if (!file)
		die(EXIT_FAILURE, "cannot read %s: %m", EVENTS_PATH);
	while ((byte = getc(file)) != EOF)
		putc(byte, out);
	fclose(file);
}

int run_events(struct monitor *monitor)
{
	struct output output = output_open(monitor->options, stdout);

	if (!strcmp(monitor->source->name, "perf"))
		perf_print_events(output.stream, monitor->source);
	else
		print_module_events(output.stream);
	fputs("\nbandwidth [MB/s] = 1e-6 * bytes / seconds\n"
	      "data volume [GB] = 1e-9 * bytes\n"
	      "CPI              = cycles / instructions\n", output.stream);
	output_close(&output);
	return EXIT_SUCCESS;
}
