// SPDX-License-Identifier: GPL-2.0-only
/*
 * /sys/kernel/membw: who may read and write it, and what a bad write gets.
 *
 * machine: --kernel {6.1,6.12}
 */
#include <ftw.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/module.h"
#include "lib/tap.h"

static const struct write {
	const char *knob;
	const char *text;
	int error;
	const char *shown;
} writes[] = {
	{ "period_ms", "10", 0, "10" },
	{ "period_ms", "10000\n", 0, "10000" },
	{ "period_ms", "0100", 0, "100" },
	{ "period_ms", "9", ERANGE },
	{ "period_ms", "10001", ERANGE },
	{ "period_ms", "0", ERANGE },
	{ "period_ms", "4294967496", ERANGE },
	{ "period_ms", "99999999999999999999999", ERANGE },
	{ "period_ms", "-200", EINVAL },
	{ "period_ms", "200ms", EINVAL },
	{ "period_ms", "0.5", EINVAL },
	{ "period_ms", "200 300", EINVAL },
	{ "period_ms", "\n", EINVAL },
	{ "period_ms", "200", 0, "200" },
	{ "enabled", "0\n", 0, "0" },
	{ "enabled", "2", EINVAL },
	{ "enabled", "1", 0, "1" },
	{ "enabled", "1\n", 0, "1" },
	{ "enabled", "maybe", EINVAL },
	{ "enabled", "\n", EINVAL },
	{ "mode", "numa\n", 0, "numa" },
	{ "mode", "pmem", EOPNOTSUPP },
	{ "mode", "def", EINVAL },
	{ "mode", "defaults", EINVAL },
	{ "mode", "default stores", EINVAL },
	{ "mode", "0", EINVAL },
	{ "mode", "\n", EINVAL },
	{ "mode", "default", 0, "default" },
	{ "read_bytes", "0", EACCES },
	{ "state", "ok", EACCES },
	{ "socket0/channel0/write_bytes", "0", EACCES },
};

static const char *settings(void)
{
	return format("%s %s %s", knob_text("period_ms"), knob_text("enabled"), knob_text("mode"));
}

static void try_write(const struct write *write)
{
	const char *what = format("%s = '%.*s'", write->knob,
				  (int)strcspn(write->text, "\n"), write->text);
	const char *before = settings();
	int err = knob_write(write->knob, write->text);

	tap_equal(err, -write->error, "%s: %s", what, err ? strerrorname_np(-err) : "accepted");
	if (write->error)
		tap_text(settings(), before, "and nothing changes");
	else
		tap_text(knob_text(write->knob), write->shown, "and is shown");
}

static int files, unreadable, writable;

static int inspect(const char *path, const struct stat *status, int type)
{
	const char *text;

	if (type != FTW_F)
		return 0;
	text = file_read(path);
	files++;
	unreadable += !text || !*text || strchr(text, '\n');
	writable += !access(path, W_OK);
	return 0;
}

static void as_ordinary_user(void)
{
	become_user(ORDINARY_USER);
	must(ftw(SYSFS_DIR, inspect, 8));
	tap_check(files >= 8 + 2 * (2 + 6 * 3), "there are %d files", files);
	tap_equal(unreadable, 0, "anybody can read each, and it is one line");
	tap_equal(writable, 0, "a user can write none");
}

static void totals(void)
{
	static const char *const keys[] = {
		"read_bytes", "write_bytes", "task_read_bytes", "task_write_bytes"
	};

	freeze_period();
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		tap_equal(must(knob_number(keys[i])), key_value(MACHINE_FILE, keys[i]),
			  "%s is as in " MACHINE_FILE, keys[i]);
	tap_equal(knob_number("socket0/pmem_read_bytes"), -ENOENT,
		  "what is not counted has no file");
	tap_text(knob_text("socket1/channel5/state"), "ok", "a channel's state");
}

int main(void)
{
	tap_equal(knob_number("period_ms"), DEFAULT_PERIOD_MS, "the default period");
	tap_in_child(as_ordinary_user);
	for (size_t i = 0; i < ARRAY_SIZE(writes); i++)
		try_write(&writes[i]);
	totals();
	return tap_done();
}
