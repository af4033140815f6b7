// SPDX-License-Identifier: GPL-2.0-only
/*
 * bpf-peer OBJECT CONFIG CONFIG1 CONFIG CONFIG1 CONFIG CONFIG1 -- COMMAND...
 *
 * Runs COMMAND with hook.bpf.c attached, counting those three raw events.
 */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <err.h>
#include <linux/perf_event.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "hook.h"

#define FIRST_EVENT_ARGUMENT	2
#define COMMAND_ARGUMENT	(FIRST_EVENT_ARGUMENT + 2 * EVENTS + 1)

static void open_event(int map, int slot, char **configs)
{
	struct perf_event_attr event = {
		.size = sizeof(event),
		.type = PERF_TYPE_RAW,
		.config = strtoull(configs[0], NULL, 0),
		.config1 = strtoull(configs[1], NULL, 0),
		.pinned = 1,
	};
	int fd = (int)syscall(SYS_perf_event_open, &event, -1, slot / EVENTS, -1, 0);

	if (fd < 0 || bpf_map_update_elem(map, &slot, &fd, BPF_ANY))
		err(EXIT_FAILURE, "event %s on CPU %d", configs[0], slot / EVENTS);
}

int main(int argc, char **argv)
{
	int slots = (int)sysconf(_SC_NPROCESSORS_ONLN) * EVENTS, status;
	struct bpf_object *object;
	struct bpf_map *events;
	pid_t pid;

	if (argc <= COMMAND_ARGUMENT)
		errx(EXIT_FAILURE, "usage: bpf-peer OBJECT (CONFIG CONFIG1)x3 -- COMMAND...");
	object = bpf_object__open(argv[1]);
	if (!object)
		err(EXIT_FAILURE, "%s", argv[1]);
	events = bpf_object__find_map_by_name(object, "events");
	if (!events || bpf_map__set_max_entries(events, slots) || bpf_object__load(object))
		err(EXIT_FAILURE, "loading %s", argv[1]);
	for (int slot = 0; slot < slots; slot++)
		open_event(bpf_map__fd(events), slot,
			   argv + FIRST_EVENT_ARGUMENT + 2 * (slot % EVENTS));
	if (!bpf_program__attach(bpf_object__next_program(object, NULL)))
		err(EXIT_FAILURE, "attaching %s", argv[1]);

	argv += COMMAND_ARGUMENT;
	if (posix_spawnp(&pid, argv[0], NULL, NULL, argv, environ) || waitpid(pid, &status, 0) < 0)
		errx(EXIT_FAILURE, "cannot run %s", argv[0]);
	return status ? EXIT_FAILURE : EXIT_SUCCESS;
}
