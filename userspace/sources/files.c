// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The module's files in /proc and /sys. They serve any user, and nothing is
 * held open between readings, so the module can be unloaded meanwhile.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "procfs.h"

/* Reading every channel can straddle the end of a period. */
#define CONSISTENT_TRIES	4

struct controller {
	__u32 socket, channel;
	struct membw_bytes bytes;
	char state[MEMBW_NAME_SIZE];
};

struct files {
	struct source source;
	struct controller *controllers;
	size_t num_controllers;
	__u64 last_scan_ticks;
};

static void read_controller(struct files *files, const struct machine *machine, __u32 socket,
			    __u32 channel)
{
	struct controller *controller;
	char path[96], text[32];
	int length;

	files->controllers = grow(files->controllers, files->num_controllers, sizeof(*controller));
	controller = &files->controllers[files->num_controllers++];
	*controller = (struct controller){ socket, channel };

	length = snprintf(path, sizeof(path), SYSFS_PATH "/socket%u", socket);
	if (channel != MEMBW_WHOLE_SOCKET)
		snprintf(path + length, sizeof(path) - length, "/channel%u", channel);
	read_text(controller->state, sizeof(controller->state), "%s/state", path);
	for (int i = 0; i < MEMBW_COUNTS; i++)
		if (BIT(i) & (COUNTS_DRAM | machine->controllers.valid) &&
		    read_text(text, sizeof(text), "%s/%s", path, count_keys[i]) &&
		    parse_u64(text, &controller->bytes.count[i]))
			controller->bytes.valid |= BIT(i);
}

static void read_channels(struct files *files, const struct machine *machine, __u32 socket)
{
	char path[64];
	DIR *dir;

	snprintf(path, sizeof(path), SYSFS_PATH "/socket%u", socket);
	dir = opendir(path);
	if (!dir)
		return;
	for (long channel; (channel = next_number(dir, "channel")) >= 0;)
		read_controller(files, machine, socket, channel);
	closedir(dir);
}

static void read_controllers(struct files *files, const struct machine *machine,
			     unsigned int kinds)
{
	DIR *dir = opendir(SYSFS_PATH);

	files->num_controllers = 0;
	if (!dir)
		return;
	for (long socket; (socket = next_number(dir, "socket")) >= 0;) {
		if (kinds & BIT(KIND_SOCKET))
			read_controller(files, machine, socket, MEMBW_WHOLE_SOCKET);
		if (kinds & BIT(KIND_CHANNEL))
			read_channels(files, machine, socket);
	}
	closedir(dir);
}

static struct machine read_machine(struct files *files)
{
	struct machine machine;
	__u64 period_ns;

	if (!machine_read(&machine, &period_ns))
		return (struct machine){
			.timestamp_ns = clock_ns(CLOCK_MONOTONIC),
			.state = "degraded: module-unloaded",
		};
	files->source.retry_ns = period_ns / 10;
	return machine;
}

/* Returns the machine as it was when the controllers were read. */
static struct machine read_in_one_period(struct files *files, struct machine machine,
					 unsigned int kinds)
{
	for (int tries = CONSISTENT_TRIES; tries && machine.load_id; tries--) {
		struct machine before = machine;

		read_controllers(files, &machine, kinds);
		machine = read_machine(files);
		if (machine.timestamp_ns == before.timestamp_ns)
			break;
	}
	return machine;
}

static void observe_controllers(const struct files *files, struct ledger *ledger)
{
	for (size_t i = 0; i < files->num_controllers; i++) {
		const struct controller *from = &files->controllers[i];
		struct observation seen = {
			.who = controller_identity(from->socket, from->channel, from->state),
			.bytes = from->bytes,
		};

		ledger_observe(ledger, controller_kind(from->channel), &seen);
	}
}

/* Undo the \ooo of /proc/mounts. */
static void unescape_path(char *path)
{
	const char *from = path;

	for (; *from; path++) {
		if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
			*path = (char)((from[1] & 7) << 6 | (from[2] & 7) << 3 | (from[3] & 7));
			from += 4;
		} else {
			*path = *from++;
		}
	}
	*path = '\0';
}

static void observe_cgroups(struct source *source, struct ledger *ledger)
{
	FILE *file = fopen(CGROUPS_PATH, "re");
	char *line = NULL;
	size_t size = 0;

	if (!file)
		return;
	while (getline(&line, &size, file) > 0) {
		char *pairs = strchr(line, ' ');
		struct observation seen;
		struct keyed keyed;

		source->cgroup_v1_only = *line == '#';
		if (*line != '/' || !pairs)
			continue;
		*pairs++ = '\0';
		*strchrnul(pairs, '\n') = '\0';
		keyed = keyed_parse(pairs, ' ', '=');
		unescape_path(line);
		seen = (struct observation){
			.who = { .id = keyed.id, .cgroup = line },
			.bytes = keyed.bytes,
			.timestamp_ns = keyed.timestamp_ns,
			.newborn = true,
		};
		ledger_observe(ledger, KIND_CGROUP, &seen);
	}
	free(line);
	fclose(file);
}

static enum reading files_read(struct source *source, struct ledger *ledger,
			       const struct request *request)
{
	__u64 ticks = clock_ns(CLOCK_BOOTTIME) / (NSEC_PER_SEC / sysconf(_SC_CLK_TCK));
	struct files *files = (struct files *)source;
	struct machine machine = read_machine(files);
	unsigned int kinds = request->kinds;

	if (ledger->generation && machine.timestamp_ns <= ledger->machine.timestamp_ns)
		return READING_NOT_YET;
	machine = read_in_one_period(files, machine, kinds);
	ledger_begin(ledger, &machine, kinds);
	if (!machine.load_id)
		return READING_TAKEN;

	observe_controllers(files, ledger);
	if (kinds & BIT(KIND_CGROUP))
		observe_cgroups(source, ledger);
	if (kinds & KINDS_TASK)
		files_observe_tasks(ledger, request, files->last_scan_ticks);
	for (int kind = 0; kind < KINDS; kind++)
		ledger_sweep(ledger, kind);
	files->last_scan_ticks = ticks;
	return READING_TAKEN;
}

static void files_close(struct source *source)
{
	free(((struct files *)source)->controllers);
	free(source);
}

struct source *files_open(void)
{
	struct files *files;

	if (access(MACHINE_PATH, R_OK))
		return NULL;
	files = zalloc(sizeof(*files));
	files->source = (struct source){
		.name = "files", .kinds = KINDS_CONTROLLER,
		.read = files_read, .close = files_close,
	};
	if (!access("/proc/self/membw", F_OK))
		files->source.kinds |= KINDS_TASK;
	if (!faccessat(AT_FDCWD, CGROUPS_PATH, R_OK, AT_EACCESS))
		files->source.kinds |= BIT(KIND_CGROUP);
	return &files->source;
}
