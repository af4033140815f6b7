// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A client of /dev/membw. Each period it prints the totals of the processes
 * that have run, and the final totals of those that have exited.
 *
 *	cc -I../uapi -o watch-processes watch-processes.c
 */
#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <membw.h>
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>

/* After ENOSPC the count is what is needed. More may come before the next try. */
static struct membw_task *make_room(struct membw_array *array, struct membw_task *rows)
{
	if (rows && array->count <= array->capacity)
		return rows;

	array->capacity = 2 * array->count + 16;
	rows = reallocarray(rows, array->capacity, sizeof(*rows));
	if (!rows)
		err(EXIT_FAILURE, "no memory for %u rows", array->capacity);
	array->address = (uintptr_t)rows;
	return rows;
}

static void print_count(const struct membw_bytes *bytes, const char *name, enum membw_count count)
{
	if (bytes->valid & 1U << count)
		printf(" %s=%llu", name, bytes->count[count]);
}

static void print_processes(const char *event, const struct membw_task *rows, unsigned int count)
{
	for (const struct membw_task *row = rows; row < rows + count; row++) {
		if (!(row->flags & MEMBW_TASK_PROCESS))
			continue;
		printf("%s pid=%u", event, row->pid);
		print_count(&row->bytes, "read_bytes", MEMBW_READ);
		print_count(&row->bytes, "write_bytes", MEMBW_WRITE);
		printf(" comm=");
		for (const char *byte = row->comm; *byte; byte++)
			putchar(isprint((unsigned char)*byte) ? *byte : '?');
		putchar('\n');
	}
}

int main(void)
{
	struct pollfd device = { .fd = open("/dev/membw", O_RDONLY), .events = POLLIN };
	struct membw_snapshot snapshot = { .flags = MEMBW_SNAPSHOT_CHANGES };
	struct membw_watch watch = { .capacity = 16384 };
	struct membw_task *processes = NULL, *exits = NULL;

	if (device.fd < 0 || ioctl(device.fd, MEMBW_WATCH_EXITS_IOCTL, &watch))
		err(EXIT_FAILURE, "/dev/membw");

	while (poll(&device, 1, -1) > 0) {
		processes = make_room(&snapshot.processes, processes);
		exits = make_room(&snapshot.exits, exits);
		if (ioctl(device.fd, MEMBW_GET_SNAPSHOT_IOCTL, &snapshot)) {
			if (errno == ENOSPC)
				continue;
			err(EXIT_FAILURE, "snapshot");
		}

		printf("period timestamp_ns=%llu exits_lost=%llu state=%s\n",
		       snapshot.machine.timestamp_ns, snapshot.exits_lost,
		       snapshot.machine.state_text);
		print_processes("ran", processes, snapshot.processes.count);
		print_processes("exited", exits, snapshot.exits.count);
		if (fflush(stdout))
			err(EXIT_FAILURE, "standard output");
	}
	err(EXIT_FAILURE, "poll");
}
