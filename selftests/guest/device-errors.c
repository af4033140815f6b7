// SPDX-License-Identifier: GPL-2.0-only
/*
 * A bad call on /dev/membw gets the right errno, and changes nothing.
 *
 * machine: --kernel {6.1,6.12}
 */
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/device.h"
#include "lib/tap.h"

#define ROWS		2048
#define UNMAPPED	((void *)8)
#define KERNEL_ADDRESS	0xffffffff81000000
#define UNTOUCHED	0x5a

static struct membw_channel channels[ROWS];
static struct membw_cgroup cgroups[ROWS];
static struct membw_task processes[ROWS], threads[ROWS], exits[ROWS];
static char paths[ROWS];
static int fd;

#define ARRAY_OF(rows) { (uintptr_t)(rows), ROWS }

static struct membw_snapshot good_request(void)
{
	return (struct membw_snapshot){
		.flags = MEMBW_SNAPSHOT_CHANGES,
		.channels = ARRAY_OF(channels),
		.cgroups = ARRAY_OF(cgroups),
		.paths = ARRAY_OF(paths),
		.processes = ARRAY_OF(processes),
		.threads = ARRAY_OF(threads),
		.exits = ARRAY_OF(exits),
	};
}

static void refused(unsigned long command, void *argument, int error, const char *what)
{
	tap_equal(or_errno(ioctl(fd, command, argument)), -error, "%s: %s", what,
		  strerrorname_np(error));
}

static void bad_snapshot(struct membw_snapshot *request, int error, const char *what)
{
	refused(MEMBW_GET_SNAPSHOT_IOCTL, request, error, what);
	*request = good_request();
}

static void bad_commands(void)
{
	struct membw_snapshot request = good_request();
	char byte;

	refused(_IO(MEMBW_IOCTL_TYPE, 0x7f), NULL, ENOTTY, "an unknown number");
	refused(TCGETS, &request, ENOTTY, "another driver's command");
	refused(MEMBW_GET_SNAPSHOT_IOCTL - (8 << _IOC_SIZESHIFT), &request, ENOTTY, "a wrong size");
	refused(MEMBW_END_PERIOD_IOCTL, &request, EINVAL, "end the period with an argument");
	refused(MEMBW_GET_INFO_IOCTL, UNMAPPED, EFAULT, "info into no memory");
	refused(MEMBW_GET_SNAPSHOT_IOCTL, UNMAPPED, EFAULT, "a request in no memory");
	refused(MEMBW_WATCH_EXITS_IOCTL, UNMAPPED, EFAULT, "a watch in no memory");
	tap_equal(or_errno(read(fd, &byte, 1)), -EINVAL, "read: EINVAL");
	bad_snapshot(&request, EINVAL, "exits without a watch");
}

static void bad_watches(void)
{
	struct membw_watch watch = {};

	refused(MEMBW_WATCH_EXITS_IOCTL, &watch, EINVAL, "a queue of 0");
	watch.capacity = MEMBW_EXITS_MAX + 1;
	refused(MEMBW_WATCH_EXITS_IOCTL, &watch, EINVAL, "a queue past the limit");
	for (size_t i = 0; i < ARRAY_SIZE(watch.padding); i++) {
		watch = (struct membw_watch){ .capacity = 1 };
		watch.padding[i] = 1;
		refused(MEMBW_WATCH_EXITS_IOCTL, &watch, EINVAL, format("watch padding %zu", i));
	}
	watch = (struct membw_watch){ .capacity = MEMBW_EXITS_MAX };
	tap_equal(or_errno(ioctl(fd, MEMBW_WATCH_EXITS_IOCTL, &watch)), 0, "the largest queue");
	refused(MEMBW_WATCH_EXITS_IOCTL, &watch, EBUSY, "a second queue");
}

static void bad_fields(void)
{
	struct membw_snapshot request = good_request(), *read_only = shared_memory(sizeof(request));
	int accepted = 0;

	for (int bit = 1; bit < 32; bit++) {
		request = good_request();
		request.flags |= 1U << bit;
		accepted += or_errno(ioctl(fd, MEMBW_GET_SNAPSHOT_IOCTL, &request)) != -EINVAL;
	}
	tap_equal(accepted, 0, "each unknown flag: EINVAL");

	request = good_request();
	for (size_t i = 0; i < ARRAY_SIZE(request.padding); i++) {
		request.padding[i] = 1ULL << 63;
		bad_snapshot(&request, EINVAL, format("snapshot padding %zu", i));
	}
	request.paths = (struct membw_array){};
	bad_snapshot(&request, EINVAL, "cgroups without paths");
	request.cgroups = (struct membw_array){};
	bad_snapshot(&request, EINVAL, "paths without cgroups");

	*read_only = request;
	must(mprotect(read_only, sizeof(request), PROT_READ));
	refused(MEMBW_GET_SNAPSHOT_IOCTL, read_only, EFAULT, "a read-only request");
}

static void bad_buffers(void)
{
	static const char *const names[] = {
		"channels", "cgroups", "paths", "processes", "threads", "exits"
	};
	struct membw_snapshot request = good_request();
	struct membw_array *const arrays[] = {
		&request.channels, &request.cgroups, &request.paths,
		&request.processes, &request.threads, &request.exits,
	};

	for (size_t i = 0; i < ARRAY_SIZE(arrays); i++) {
		arrays[i]->address = 0;
		bad_snapshot(&request, EINVAL, format("%s: room without an address", names[i]));
		arrays[i]->address = (uintptr_t)UNMAPPED;
		bad_snapshot(&request, EFAULT, format("%s: no memory", names[i]));
		arrays[i]->address = KERNEL_ADDRESS;
		bad_snapshot(&request, EFAULT, format("%s: a kernel address", names[i]));
		arrays[i]->capacity = 1;
		bad_snapshot(&request, ENOSPC, format("%s: room for one", names[i]));
	}
}

/* So far no snapshot has succeeded, so all changes and exit records must still be due. */
static void nothing_was_consumed(pid_t gone)
{
	struct membw_snapshot small = good_request(), request = good_request();
	struct view view = { .exits = exits, .threads = threads };

	memset(threads, UNTOUCHED, sizeof(threads));
	small.threads.capacity = 1;
	refused(MEMBW_GET_SNAPSHOT_IOCTL, &small, ENOSPC, "too little room");
	tap_check(threads[1].id == threads[2].id && threads[1].comm[0] == UNTOUCHED,
		  "nothing is stored past the capacity");

	request.threads.capacity = small.threads.count;
	request.processes.capacity = UINT32_MAX;
	tap_equal(or_errno(ioctl(fd, MEMBW_GET_SNAPSHOT_IOCTL, &request)), 0,
		  "the room that it asked for is enough, and a huge capacity is harmless");
	tap_check(small.threads.count == request.threads.count &&
		  small.exits.count == request.exits.count &&
			  small.paths.count == request.paths.count,
		  "ENOSPC had set every count");
	view.request = request;
	tap_check(view_thread(&view, 1) && view_thread(&view, 2) && request.cgroups.count >= 2,
		  "the failed calls consumed no change");
	tap_check(view_exit(&view, gone, 0), "nor any exit record");
}

static void as_ordinary_user(void)
{
	struct membw_snapshot totals = {};
	long long stamp = key_value(MACHINE_FILE, "timestamp_ns");

	become_user(ORDINARY_USER);
	tap_equal(or_errno(open(DEVICE_PATH, O_RDONLY)), -EACCES, "a user opens it: EACCES");
	tap_equal(or_errno(ioctl(fd, MEMBW_GET_SNAPSHOT_IOCTL, &totals)), 0,
		  "a user who has it open may look");
	refused(MEMBW_END_PERIOD_IOCTL, NULL, EPERM, "but not end the period");
	tap_equal(key_value(MACHINE_FILE, "timestamp_ns"), stamp, "and the period goes on");
}

static void too_many_opens(void)
{
	int last = -1;

	for (int open_now = 1; open_now < MEMBW_OPENS_MAX; open_now++)
		last = device_open();
	tap_equal(or_errno(open(DEVICE_PATH, O_RDONLY)), -EBUSY, "one open too many: EBUSY");
	close(last);
	tap_check(open(DEVICE_PATH, O_RDONLY) >= 0, "a close makes room");
}

int main(void)
{
	pid_t gone = spawn_sleeper();

	fd = device_open();
	bad_commands();
	bad_watches();
	cgroup_make("/job");
	reap(gone);
	settle();
	settle();
	freeze_period();
	bad_fields();
	bad_buffers();
	nothing_was_consumed(gone);
	tap_in_child(as_ordinary_user);
	too_many_opens();
	return tap_done();
}
