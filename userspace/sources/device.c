// SPDX-License-Identifier: GPL-2.0-or-later
/* /dev/membw: consistent snapshots of only what changed, with exited tasks. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "source.h"

/* Exits that may pile up between two readings. Beyond it, the state says so. */
#define EXITS_KEPT	16384
/* Larger buffers are freed after use: only a first, full snapshot needs them. */
#define BUFFER_KEPT	(128 << 10)

enum array { CHANNELS, CGROUPS, PATHS, PROCESSES, THREADS, EXITS, ARRAYS };

struct buffer {
	void *data;
	__u32 capacity;
};

struct device {
	struct source source;
	int fd;
	bool watching_exits;
	bool out_of_step;	/* the next snapshot must list everything */
	struct buffer buffers[ARRAYS];
	struct membw_snapshot snapshot;
};

static const struct {
	size_t offset, element_size;
	__u32 least;
	unsigned int kinds;
} arrays[ARRAYS] = {
#define ARRAY(member, type, least, kinds) \
	{ offsetof(struct membw_snapshot, member), sizeof(type), least, kinds }
	[CHANNELS]	= ARRAY(channels, struct membw_channel, 128, KINDS_CONTROLLER),
	[CGROUPS]	= ARRAY(cgroups, struct membw_cgroup, 256, BIT(KIND_CGROUP)),
	[PATHS]		= ARRAY(paths, char, 16384, BIT(KIND_CGROUP)),
	[PROCESSES]	= ARRAY(processes, struct membw_task, 512, BIT(KIND_PROCESS)),
	[THREADS]	= ARRAY(threads, struct membw_task, 512, BIT(KIND_THREAD)),
	[EXITS]		= ARRAY(exits, struct membw_task, 512, KINDS_TASK),
};

static struct membw_array *array_of(struct device *device, enum array array)
{
	return (void *)((char *)&device->snapshot + arrays[array].offset);
}

static void offer_buffer(struct device *device, enum array array, __u32 needed)
{
	struct buffer *buffer = &device->buffers[array];

	if (!buffer->data || needed > buffer->capacity) {
		free(buffer->data);
		buffer->capacity = needed + needed / 8 + arrays[array].least;
		buffer->data = zalloc(buffer->capacity * arrays[array].element_size);
	}
	*array_of(device, array) = (struct membw_array){
		.address = (uintptr_t)buffer->data, .capacity = buffer->capacity
	};
}

static void trim_buffer(struct device *device, enum array array)
{
	struct buffer *buffer = &device->buffers[array];

	if (buffer->capacity * arrays[array].element_size > BUFFER_KEPT) {
		free(buffer->data);
		*buffer = (struct buffer){};
	}
}

static void take_snapshot(struct device *device, unsigned int kinds, bool full)
{
	device->snapshot = (struct membw_snapshot){ .flags = full ? 0 : MEMBW_SNAPSHOT_CHANGES };
	for (;;) {
		for (int array = 0; array < ARRAYS; array++)
			if (arrays[array].kinds & kinds)
				offer_buffer(device, array, array_of(device, array)->count);
		if (!ioctl(device->fd, MEMBW_GET_SNAPSHOT_IOCTL, &device->snapshot))
			return;
		if (errno != ENOSPC && errno != EINTR)
			die(EXIT_FAILURE, "cannot read %s: %m", DEVICE_PATH);
	}
}

static void begin(struct ledger *ledger, const struct membw_snapshot *snapshot, unsigned int kinds)
{
	static const char *const modes[] = { "default", "numa", "pmem", "stores", "shared" };
	const struct membw_machine *from = &snapshot->machine;
	struct machine machine = {
		.load_id = from->load_id,
		.timestamp_ns = from->timestamp_ns,
		.measured_ns = from->measured_ns,
		.controllers_measured_ns = from->controllers_measured_ns,
		.controllers = from->controllers,
		.tasks = from->tasks,
	};

	memcpy(machine.state, from->state_text, sizeof(machine.state) - 1);
	if (snapshot->exits_lost)
		state_add(machine.state, sizeof(machine.state), "exits-lost");
	snprintf(machine.mode, sizeof(machine.mode), "%s",
		 from->mode < ARRAY_SIZE(modes) ? modes[from->mode] : "unknown");
	ledger_begin(ledger, &machine, kinds);
}

static void observe_channels(struct device *device, struct ledger *ledger)
{
	const struct membw_channel *channel = device->buffers[CHANNELS].data;

	for (__u32 left = device->snapshot.channels.count; left--; channel++) {
		enum kind kind = controller_kind(channel->channel);
		struct observation seen = {
			.who = controller_identity(channel->socket, channel->channel,
						   channel->state),
			.bytes = channel->bytes,
		};

		if (ledger->interval.kinds & BIT(kind))
			ledger_observe(ledger, kind, &seen);
	}
	ledger_sweep(ledger, KIND_SOCKET);
	ledger_sweep(ledger, KIND_CHANNEL);
}

static void observe_cgroups(struct device *device, struct ledger *ledger)
{
	const struct membw_cgroup *cgroup = device->buffers[CGROUPS].data;
	const char *paths = device->buffers[PATHS].data;

	for (__u32 left = device->snapshot.cgroups.count; left--; cgroup++) {
		struct observation seen = {
			.who = { .id = cgroup->id, .cgroup = paths + cgroup->path_offset },
			.bytes = cgroup->bytes,
			.newborn = true,
		};

		ledger_observe(ledger, KIND_CGROUP, &seen);
	}
	device->source.cgroup_v1_only = device->snapshot.result & MEMBW_RESULT_CGROUP_V1_ONLY;
	if (device->snapshot.result & MEMBW_RESULT_ALL_CGROUPS)
		ledger_sweep(ledger, KIND_CGROUP);
	trim_buffer(device, CGROUPS);
	trim_buffer(device, PATHS);
}

static void observe_tasks(struct device *device, struct ledger *ledger, enum array array,
			  bool with_cgroups)
{
	const struct membw_task *task = device->buffers[array].data;

	for (__u32 left = array_of(device, array)->count; left--; task++) {
		enum kind kind = task->flags & MEMBW_TASK_PROCESS ? KIND_PROCESS : KIND_THREAD;
		struct observation seen = {
			.who = {
				.id = task->id, .birth = task->id, .name = task->comm,
				.pid = task->pid, .tid = task->tid, .uid = task->uid,
				.exited = array == EXITS || task->flags & MEMBW_TASK_EXITED,
			},
			.bytes = task->bytes,
			.timestamp_ns = array == EXITS ? 0 : task->timestamp_ns,
			.newborn = true,
			.final = array == EXITS,
		};

		if (with_cgroups)
			seen.cgroup_row = ledger_find(ledger, KIND_CGROUP, task->cgroup_id);
		if (ledger->interval.kinds & BIT(kind))
			ledger_observe(ledger, kind, &seen);
	}
	trim_buffer(device, array);
}

static void watch_exits(struct device *device)
{
	struct membw_watch watch = { .capacity = EXITS_KEPT };

	if (ioctl(device->fd, MEMBW_WATCH_EXITS_IOCTL, &watch))
		die(EXIT_FAILURE, "cannot watch for exits on %s: %m", DEVICE_PATH);
	device->watching_exits = true;
}

static enum reading device_read(struct source *source, struct ledger *ledger,
				const struct request *request)
{
	unsigned int kinds = request->kinds | (request->task_cgroups ? BIT(KIND_CGROUP) : 0);
	struct device *device = (struct device *)source;
	struct pollfd published = { device->fd, POLLIN };
	bool full = device->out_of_step || kinds & ~ledger->interval.kinds;

	if (ledger->generation && poll(&published, 1, 0) < 1)
		return READING_NOT_YET;
	if (kinds & KINDS_TASK && !device->watching_exits)
		watch_exits(device);
	take_snapshot(device, kinds, full);
	source->retry_ns = device->snapshot.machine.period_ms * NSEC_PER_MSEC / 10;
	/* Idle rows are not sent again when other counts start or stop being measured. */
	device->out_of_step = device->snapshot.exits_lost ||
			      (!full && device->snapshot.machine.tasks.valid !=
					ledger->machine.tasks.valid);

	begin(ledger, &device->snapshot, kinds);
	if (kinds & KINDS_CONTROLLER)
		observe_channels(device, ledger);
	if (kinds & BIT(KIND_CGROUP))
		observe_cgroups(device, ledger);
	for (int array = PROCESSES; array <= EXITS; array++)
		if (arrays[array].kinds & kinds)
			observe_tasks(device, ledger, array, request->task_cgroups);
	if (full) {
		ledger_sweep(ledger, KIND_PROCESS);
		ledger_sweep(ledger, KIND_THREAD);
	}
	return READING_TAKEN;
}

static void device_close(struct source *source)
{
	struct device *device = (struct device *)source;

	for (int array = 0; array < ARRAYS; array++)
		free(device->buffers[array].data);
	close(device->fd);
	free(device);
}

struct source *device_open(void)
{
	int fd = open(DEVICE_PATH, O_RDONLY | O_CLOEXEC);
	struct device *device;

	if (fd < 0)
		return NULL;
	device = zalloc(sizeof(*device));
	device->fd = fd;
	device->source = (struct source){
		.name = "device", .kinds = KINDS_ALL, .cheap = true,
		.read = device_read, .close = device_close,
	};
	return &device->source;
}

bool device_end_period(void)
{
	int fd = open(DEVICE_PATH, O_RDONLY | O_CLOEXEC);
	bool ended;

	if (fd < 0)
		return false;
	ended = !ioctl(fd, MEMBW_END_PERIOD_IOCTL, 0);
	close(fd);
	return ended;
}
