// SPDX-License-Identifier: GPL-2.0-or-later
/* The values of options and prompts, as people type and paste them. */
#include <limits.h>
#include <math.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "options.h"
#include "text.h"

#define BLANKS		" \t\r\n"
#define DIGITS		"0123456789"
#define YEAR_S		(365 * 86400)
#define PID_LIMIT	(4 << 20)

struct unit {
	const char *name;
	double factor;
};

static char *trim(char *copy, size_t size, const char *text)
{
	size_t length;

	snprintf(copy, size, "%s", text + strspn(text, BLANKS));
	for (length = strlen(copy); length && strchr(BLANKS, copy[length - 1]);)
		copy[--length] = '\0';
	return copy;
}

/* A plain decimal number, then one of @units, which end with a NULL name. */
static const char *parse_amount(const char *text, const struct unit *units, double *amount,
				const char *expected)
{
	char copy[64], *end;

	trim(copy, sizeof(copy), text);
	if (strchr(copy, ','))
		return "a comma is ambiguous; write 0.5 or 1000";
	if (*copy == '-')
		return "it cannot be negative";
	*amount = strtod(copy, &end);
	if (end == copy || strspn(copy, "+.eE-" DIGITS) < (size_t)(end - copy))
		return expected;
	for (end += strspn(end, BLANKS); units->name; units++) {
		if (!strcasecmp(end, units->name)) {
			*amount *= units->factor;
			return NULL;
		}
	}
	return expected;
}

const char *parse_seconds(const char *text, __u64 *ns)
{
	static const struct unit units[] = {
		{ "", 1 }, { "s", 1 }, { "ms", 0.001 },
		{ "m", 60 }, { "min", 60 }, { "h", 3600 }, {}
	};
	const char *fault;
	double seconds;

	fault = parse_amount(text, units, &seconds, "expected seconds, such as 5, 0.5 or 10m");
	if (fault)
		return fault;
	if (seconds > YEAR_S)
		return "the most is a year";
	if (seconds && seconds < 0.01)
		return "the least is 0.01 seconds";
	*ns = (__u64)round(seconds * GIGA);
	return NULL;
}

const char *parse_interval(const char *text, __u64 *ns)
{
	__u64 value;
	const char *fault = parse_seconds(text, &value);

	if (fault)
		return fault;
	if (!value)
		return "the least is 0.01 seconds";
	*ns = value;
	return NULL;
}

const char *parse_count(const char *text, __u64 *count)
{
	char copy[64];

	if (!parse_u64(trim(copy, sizeof(copy), text), count) || !*count)
		return "expected a whole number from 1 up";
	return NULL;
}

const char *parse_peak(const char *text, double *bytes_per_second)
{
	static const struct unit units[] = { { "", GIGA }, { "GB/s", GIGA }, { "MB/s", MEGA }, {} };
	const char *fault = parse_amount(text, units, bytes_per_second,
					 "expected GB/s for one socket, such as 128");

	if (!fault && (*bytes_per_second < MEGA || *bytes_per_second > 1e4 * GIGA))
		return "expected 0.001 to 10000 GB/s";
	return fault;
}

const char *parse_user(const char *text, __u32 *uid)
{
	char name[LOGIN_NAME_MAX];
	const struct passwd *user = getpwnam(trim(name, sizeof(name), text));
	__u64 number;

	if (user)
		*uid = user->pw_uid;
	else if (parse_u64(name, &number) && number < UID_UNKNOWN)
		*uid = number;
	else
		return "no such user";
	return NULL;
}

bool parse_pids(const char *text, struct view *view)
{
	char *copy = allocated(strdup(text)), *rest;
	const char *word = strtok_r(copy, "," BLANKS, &rest);
	bool all = false;

	if (!word)
		die(EXIT_BAD_INPUT, "-p '%s': the list of PIDs is empty", text);
	for (; word; word = strtok_r(NULL, "," BLANKS, &rest)) {
		__u64 pid;

		if (!strcmp(word, "-1")) {
			all = true;
			continue;
		}
		if (!parse_u64(word, &pid) || !pid || pid > PID_LIMIT)
			die(EXIT_BAD_INPUT, "-p: '%s' is not a PID", word);
		view->pids = grow(view->pids, view->num_pids, sizeof(*view->pids));
		view->pids[view->num_pids++] = pid;
	}
	free(copy);
	return all;
}

const char *const cgroup_mounts[] = { "/sys/fs/cgroup/unified", "/sys/fs/cgroup", NULL };

char *parse_cgroup(const char *text)
{
	char *copy = allocated(strdup(after_prefix(text, "0::") ?: text)), *start = copy;
	char *path = zalloc(strlen(copy) + 2), *end = path;

	for (const char *const *mount = cgroup_mounts; *mount && start == copy; mount++)
		if (cgroup_within(copy, *mount))
			start += strlen(*mount);
	*path = '/';
	for (const char *part; (part = strsep(&start, "/"));) {
		if (!strcmp(part, ".."))
			die(EXIT_BAD_INPUT, "--cgroup '%s': write the path without '..'", text);
		if (*part && strcmp(part, ".") != 0)
			end = stpcpy(stpcpy(end, "/"), part);
	}
	free(copy);
	return path;
}
