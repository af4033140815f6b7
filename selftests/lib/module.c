// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "device.h"
#include "emulator/xeon.h"
#include "module.h"

/* Longer than the module waits for a task's late write-backs. */
#define SETTLE_MS	1500

bool module_loaded(void)
{
	return !access("/sys/module/membw/initstate", F_OK);
}

int module_load(const char *parameters)
{
	const char *path = getenv("MEMBW_MODULE");
	int fd, err;

	if (!path)
		bail_out("MEMBW_MODULE must be the path of membw.ko");
	fd = (int)must(open(path, O_RDONLY));
	err = (int)or_errno(syscall(SYS_finit_module, fd, parameters, 0));
	close(fd);
	return err;
}

int module_unload(void)
{
	return (int)or_errno(syscall(SYS_delete_module, "membw", O_NONBLOCK));
}

void module_reload(const char *parameters)
{
	if (module_loaded())
		must(module_unload());
	must(module_load(parameters));
}

long long text_value(const char *text, const char *key)
{
	size_t length = strlen(key);

	if (!text)
		return -errno;
	for (const char *at = strstr(text, key); at; at = strstr(at + 1, key))
		if ((at == text || at[-1] == '\n' || at[-1] == ' ') &&
		    (at[length] == ':' || at[length] == '='))
			return strtoll(at + length + 1, NULL, 10);
	return -ENODATA;
}

long long key_value(const char *path, const char *key)
{
	return text_value(file_read(path), key);
}

struct traffic text_traffic(const char *text)
{
	return (struct traffic){
		.read = text_value(text, "read_bytes"),
		.write = text_value(text, "write_bytes"),
		.remote_read = text_value(text, "remote_read_bytes"),
		.pmem_read = text_value(text, "pmem_read_bytes"),
		.pmem_write = text_value(text, "pmem_write_bytes"),
	};
}

struct traffic process_traffic(pid_t pid)
{
	return text_traffic(file_read(format("/proc/%d/membw", pid)));
}

struct traffic thread_traffic(pid_t pid, pid_t tid)
{
	return text_traffic(file_read(format("/proc/%d/task/%d/membw", pid, tid)));
}

const char *cgroup_line(const char *table, const char *path)
{
	size_t length = strlen(path);

	for (const char *line = table; line && *line;) {
		const char *end = strchrnul(line, '\n');

		if (!strncmp(line, path, length) && line[length] == ' ')
			return format("%.*s", (int)(end - line), line);
		line = end + !!*end;
	}
	if (table)
		errno = ENOENT;
	return NULL;
}

struct traffic cgroup_traffic(const char *path)
{
	return text_traffic(cgroup_line(file_read(CGROUPS_FILE), path));
}

static long long since(long long before, long long after)
{
	return after < 0 || before < 0 ? after : after - before;
}

struct traffic traffic_since(struct traffic before, struct traffic after)
{
	return (struct traffic){
		.read = since(before.read, after.read),
		.write = since(before.write, after.write),
		.remote_read = since(before.remote_read, after.remote_read),
		.pmem_read = since(before.pmem_read, after.pmem_read),
		.pmem_write = since(before.pmem_write, after.pmem_write),
	};
}

struct traffic tasks_traffic(void)
{
	const char *text = file_read(MACHINE_FILE);

	return (struct traffic){
		.read = text_value(text, "task_read_bytes"),
		.write = text_value(text, "task_write_bytes"),
		.remote_read = text_value(text, "task_remote_read_bytes"),
		.pmem_read = text_value(text, "task_pmem_read_bytes"),
		.pmem_write = text_value(text, "task_pmem_write_bytes"),
	};
}

bool traffic_equal(struct traffic a, struct traffic b)
{
	return a.read >= 0 && !memcmp(&a, &b, sizeof(a));
}

int knob_write(const char *name, const char *text)
{
	return file_write(format(SYSFS_DIR "/%s", name), text);
}

long long knob_number(const char *name)
{
	return file_number(format(SYSFS_DIR "/%s", name));
}

const char *knob_text(const char *name)
{
	return file_read(format(SYSFS_DIR "/%s", name));
}

bool state_has(const char *word)
{
	const char *state = knob_text("state");

	if (!state)
		bail_out("cannot read the module's state: %m");
	return strstr(format(" %s ", state), format(" %s ", word));
}

void end_period(void)
{
	int fd = device_open();

	must(ioctl(fd, MEMBW_END_PERIOD_IOCTL, 0));
	close(fd);
}

void freeze_period(void)
{
	must(knob_write("period_ms", "10000"));
	end_period();
}

void thaw_period(void)
{
	must(knob_write("period_ms", format("%d", DEFAULT_PERIOD_MS)));
	end_period();
}

void settle(void)
{
	if (xeon_present())
		xeon_flush();
	sleep_ms(SETTLE_MS);
	end_period();
}

int kernel_log_count(const char *text)
{
	int fd = (int)must(open("/dev/kmsg", O_RDONLY | O_NONBLOCK)), count = 0;
	char record[8 * KIB];
	ssize_t length;

	while ((length = read(fd, record, sizeof(record))) > 0)
		count += !!memmem(record, length, text, strlen(text));
	close(fd);
	return count;
}
