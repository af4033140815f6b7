// SPDX-License-Identifier: GPL-2.0-or-later
/* Which source serves the options, and what to say where it cannot. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "loader.h"
#include "monitor.h"

/* An open device keeps the module from being unloaded, so hold it only where it pays. */
static bool device_pays(const struct options *options)
{
	if (options->one_off || options->format == &format_prometheus)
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
	if (options->by_given && BIT(options->view.by) & KINDS_BILLED && !options->one_off) {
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

/* Unless the user chose the rows, show what the source has. */
static void settle_kind(struct monitor *monitor)
{
	struct options *options = monitor->options;
	const char *lack = monitor_lack(monitor, options->view.by);

	if (!lack || options->one_off)
		return;
	if (options->by_given)
		die(options->replay ? EXIT_BAD_INPUT : EXIT_FAILURE, "%s", lack);
	options->view.by = __builtin_ctz(monitor->source->kinds);
	check_sort(&options->view);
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

void choose_source(struct monitor *monitor)
{
	struct options *options = monitor->options;

	if (options->replay) {
		monitor->source = replay_open(options->replay, options->join_ns);
		return;
	}
	check_targets_exist(&options->view);
	if (options->load)
		module_load();
	monitor->source = open_live(options);
	if (!monitor->source->cheap)
		check_targets_readable(&options->view);
	settle_kind(monitor);
}

void check_first_reading(struct monitor *monitor)
{
	settle_kind(monitor);
	if (monitor->options->view.pmem)
		check_pmem(monitor);
}
