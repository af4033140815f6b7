// SPDX-License-Identifier: GPL-2.0-or-later
/* membwtop: top for memory bandwidth. Data flows from sources/ to the ledger to the views. */
#include <locale.h>

#include "monitor.h"

static int run(struct monitor *monitor)
{
	const struct options *options = monitor->options;

	if (options->events)
		return run_events(monitor);
	if (options->check)
		return run_check(monitor);
	if (options->command)
		return run_command(monitor);
	return options->batch ? run_batch(monitor) : run_screen(monitor);
}

int main(int argc, char **argv)
{
	static struct options options;
	static struct monitor monitor;
	int status;

	/* Characters follow the locale. Numbers must not, as machines read them. */
	setlocale(LC_CTYPE, "");
	tzset();
	options_parse(&options, argc, argv);
	monitor_open(&monitor, &options);
	status = run(&monitor);
	monitor_close(&monitor);
	options_free(&options);
	return status;
}
