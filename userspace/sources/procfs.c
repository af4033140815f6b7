// SPDX-License-Identifier: GPL-2.0-or-later
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "procfs.h"

static bool set_count(struct membw_bytes *bytes, const char *key, const char *value)
{
	for (int i = 0; key && i < MEMBW_COUNTS; i++) {
		if (*key != *count_keys[i] || strcmp(key, count_keys[i]) != 0)
			continue;
		if (parse_u64(value, &bytes->count[i]))
			bytes->valid |= BIT(i);
		return true;
	}
	return false;
}

static void set_key(struct keyed *keyed, const char *key, const char *value)
{
	if (!strcmp(key, "timestamp_ns"))
		parse_u64(value, &keyed->timestamp_ns);
	else if (!strcmp(key, "load_id"))
		parse_u64(value, &keyed->load_id);
	else if (!strcmp(key, "measured_ns"))
		parse_u64(value, &keyed->measured_ns);
	else if (set_count(&keyed->bytes, key, value) ||
		 set_count(&keyed->children, after_prefix(key, "children_"), value) ||
		 set_count(&keyed->tasks, after_prefix(key, "task_"), value))
		return;
	else if (!strcmp(key, "id"))
		parse_u64(value, &keyed->id);
	else if (!strcmp(key, "controllers_measured_ns"))
		parse_u64(value, &keyed->controllers_measured_ns);
	else if (!strcmp(key, "period_ms"))
		parse_u64(value, &keyed->period_ms);
	else if (!strcmp(key, "state"))
		keyed->state = value;
	else if (!strcmp(key, "mode"))
		keyed->mode = value;
}

struct keyed keyed_parse(char *text, char between_pairs, char after_key)
{
	struct keyed keyed = { .state = "", .mode = "" };

	while (*text) {
		char *key = text, *value;

		text = strchrnul(text, between_pairs);
		if (*text)
			*text++ = '\0';
		value = strchr(key, after_key);
		if (!value)
			continue;
		*value++ = '\0';
		set_key(&keyed, key, value + (*value == ' '));
	}
	return keyed;
}

bool machine_read(struct machine *machine, __u64 *period_ns)
{
	char text[KEYED_SIZE];
	struct keyed keyed;

	if (!read_text_at(AT_FDCWD, MACHINE_PATH, text, sizeof(text)))
		return false;
	keyed = keyed_parse(text, '\n', ':');
	*machine = (struct machine){
		.load_id = keyed.load_id,
		.timestamp_ns = keyed.timestamp_ns,
		.measured_ns = keyed.measured_ns,
		.controllers_measured_ns = keyed.controllers_measured_ns,
		.controllers = keyed.bytes,
		.tasks = keyed.tasks,
	};
	snprintf(machine->state, sizeof(machine->state), "%s", keyed.state);
	snprintf(machine->mode, sizeof(machine->mode), "%s", keyed.mode);
	*period_ns = keyed.period_ms * NSEC_PER_MSEC;
	return true;
}

bool task_counts_read(int dir, const char *path, struct keyed *keyed)
{
	static char text[KEYED_SIZE];

	if (!read_text_at(dir, path, text, sizeof(text)))
		return false;
	*keyed = keyed_parse(text, '\n', ':');
	return true;
}

bool task_stat_read(int dir, const char *path, struct task_stat *stat)
{
	const int fields_from_parent_to_start = 18;
	char text[1024], *name, *field;

	if (!read_text_at(dir, path, text, sizeof(text)))
		return false;
	/* The name can hold anything, brackets included. */
	name = strchr(text, '(');
	field = strrchr(text, ')');
	if (!name || !field || strlen(field) < sizeof(") S 0"))
		return false;
	*field = '\0';
	*(char *)mempcpy(stat->comm, name + 1, strnlen(name + 1, sizeof(stat->comm) - 1)) = '\0';
	stat->state = field[2];
	field += 4;
	stat->parent = strtoul(field, NULL, 10);
	for (int left = fields_from_parent_to_start; *field && left; field++)
		left -= *field == ' ';
	stat->start_ticks = strtoull(field, NULL, 10);
	return true;
}

long next_number(DIR *dir, const char *prefix)
{
	for (const struct dirent *entry; (entry = readdir(dir));) {
		const char *digits = after_prefix(entry->d_name, prefix);
		__u64 number;

		if (digits && parse_u64(digits, &number))
			return (long)number;
	}
	return -1;
}

bool module_is_loaded(void)
{
	return !access(MACHINE_PATH, F_OK);
}

void module_catch_up(void)
{
	struct machine first, now;
	__u64 period_ns;

	if (device_end_period() || !machine_read(&first, &period_ns))
		return;
	do {
		sleep_ns(period_ns / 20);
	} while (machine_read(&now, &period_ns) && now.timestamp_ns == first.timestamp_ns);
}
