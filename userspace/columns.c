// SPDX-License-Identifier: GPL-2.0-or-later
/* The one table of columns, behind every format, sorting and --help. */
#include <math.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "text.h"
#include "view.h"

static struct cell integer(__u64 value)
{
	return (struct cell){ CELL_INTEGER, .integer = value };
}

static struct cell real(double value)
{
	return (struct cell){ isfinite(value) ? CELL_REAL : CELL_UNKNOWN, .real = value };
}

static struct cell text(const char *value)
{
	return (struct cell){ value ? CELL_TEXT : CELL_UNKNOWN, .text = value };
}

/* Name services can be slow, and a few users own most tasks. */
static const char *user_name(__u32 uid)
{
	static struct {
		__u32 uid;
		char name[40];
	} cache[251];
	__typeof__(*cache) *slot = &cache[uid % ARRAY_SIZE(cache)];

	if (uid == UID_UNKNOWN)
		return NULL;
	if (!slot->name[0] || slot->uid != uid) {
		const struct passwd *user = getpwuid(uid);

		slot->uid = uid;
		if (user)
			text_clean(slot->name, sizeof(slot->name), user->pw_name, TEXT_RAW);
		else
			snprintf(slot->name, sizeof(slot->name), "%u", uid);
	}
	return slot->name;
}

static struct cell count_sum(const struct membw_bytes *bytes, __u32 counts)
{
	__u64 sum = 0;

	if (counts & ~bytes->valid)
		return text(NULL);
	for (int i = 0; i < MEMBW_COUNTS; i++)
		if (counts & BIT(i))
			sum += bytes->count[i];
	return integer(sum);
}

static double share_of_system(const struct selection *selection, const struct traffic *traffic)
{
	const struct ledger *ledger = selection->ledger;
	double own = bytes_of(&traffic->bytes, COUNTS_DRAM);

	if (selection->view->accumulate)
		return per_second(own, traffic->span_ns) /
		       per_second(bytes_of(&ledger->system_sum, COUNTS_DRAM),
				  ledger->tables[KIND_SOCKET].sum_ns);
	return per_second(own, traffic->span_ns) /
	       per_second(bytes_of(&ledger->interval.system, COUNTS_DRAM),
			  ledger->interval.span_ns);
}

static double share_of_peak(const struct selection *selection, const struct traffic *traffic)
{
	return per_second(bytes_of(&traffic->bytes, COUNTS_DRAM), traffic->span_ns) /
	       selection->ledger->interval.socket_peak;
}

struct cell column_cell(const struct column *column, const struct selection *selection,
			const struct traffic *traffic)
{
	const struct identity *who = &traffic->row->who;

	switch (column->content) {
	case CONTENT_PID:
		return integer(who->pid);
	case CONTENT_TID:
		return integer(who->tid);
	case CONTENT_UID:
		return who->uid == UID_UNKNOWN ? text(NULL) : integer(who->uid);
	case CONTENT_USER:
		return text(user_name(who->uid));
	case CONTENT_SOCKET:
		return integer(who->socket);
	case CONTENT_CHANNEL:
		return integer(who->channel);
	case CONTENT_NAME:
		return text(who->name);
	case CONTENT_CGROUP:
		return text(who->cgroup);
	case CONTENT_EXITED:
		return (struct cell){ CELL_BOOLEAN, .integer = who->exited };
	case CONTENT_RUNTIME:
		return real((double)traffic->span_ns / GIGA);
	case CONTENT_BYTES:
		return count_sum(&traffic->bytes, column->counts);
	case CONTENT_SHARE:
		return real(100 * share_of_system(selection, traffic));
	case CONTENT_PEAK:
		return real(100 * share_of_peak(selection, traffic));
	}
	return text(NULL);
}

#define BYTES(key, title, kinds, count, help) \
	{ key, title, 12, kinds, kinds, BIT(count), CONTENT_BYTES, help }

/* CSV has the stored columns in this order, for good: add new ones at the end. */
const struct column columns[] = {
	{ "pid", "PID", 7, KINDS_TASK, KINDS_TASK, 0, CONTENT_PID, "process id" },
	{ "tid", "TID", 7, BIT(KIND_THREAD), BIT(KIND_THREAD), 0, CONTENT_TID, "thread id" },
	{ "uid", NULL, 0, KINDS_TASK, 0, 0, CONTENT_UID, "effective user id" },
	{ "user", "USER", -8, 0, KINDS_TASK, 0, CONTENT_USER, "effective user" },
	{ "socket", "SOCKET", 6, KINDS_CONTROLLER, KINDS_CONTROLLER, 0, CONTENT_SOCKET,
	  "physical package" },
	{ "channel", "CHANNEL", 7, BIT(KIND_CHANNEL), BIT(KIND_CHANNEL), 0, CONTENT_CHANNEL,
	  "memory channel in the socket" },
	{ "runtime", "RUNTIME s", 9, 0, KINDS_CONTROLLER, 0, CONTENT_RUNTIME,
	  "seconds that the row covers" },
	BYTES("read_bytes", "READ", KINDS_ALL, MEMBW_READ, "read from DRAM"),
	BYTES("write_bytes", "WRITE", KINDS_ALL, MEMBW_WRITE,
	      "written to DRAM; estimated for tasks and cgroups"),
	{ "total", "TOTAL", 11, 0, KINDS_ALL, COUNTS_DRAM, CONTENT_BYTES, "read and written" },
	BYTES("remote_read_bytes", "REM-RD", KINDS_ALL, MEMBW_REMOTE_READ,
	      "the reads that crossed sockets"),
	BYTES("remote_write_bytes", "REM-WR", KINDS_CONTROLLER, MEMBW_REMOTE_WRITE,
	      "the writes that crossed sockets"),
	BYTES("pmem_read_bytes", "PM-RD", KINDS_ALL, MEMBW_PMEM_READ,
	      "read from PMem or CXL memory"),
	BYTES("pmem_write_bytes", "PM-WR", KINDS_ALL, MEMBW_PMEM_WRITE,
	      "written to PMem; estimated for tasks and cgroups"),
	{ "share", "%BW", 5, 0, KINDS_BILLED | BIT(KIND_SOCKET), 0, CONTENT_SHARE,
	  "share of the controllers' DRAM traffic" },
	{ "peak", "%PEAK", 5, 0, BIT(KIND_SOCKET), 0, CONTENT_PEAK,
	  "share of the socket's peak bandwidth" },
	{ "comm", "COMMAND", 0, KINDS_TASK, KINDS_TASK, 0, CONTENT_NAME, "task name" },
	{ "cgroup", "CGROUP", 0, KINDS_BILLED, BIT(KIND_CGROUP), 0, CONTENT_CGROUP,
	  "cgroup v2 path" },
	{ "status", "STATUS", 0, KINDS_CONTROLLER, KINDS_CONTROLLER, 0, CONTENT_NAME,
	  "ok, or why a socket or channel is not fully counted" },
	{ "exited", NULL, 0, KINDS_TASK, 0, 0, CONTENT_EXITED, "the task has exited" },
	{}
};

_Static_assert(ARRAY_SIZE(columns) <= LAYOUT_MAX, "a layout must hold every column");

const struct column *column_find(const char *key)
{
	for (const struct column *column = columns; column->key; column++) {
		size_t length = strlen(key);

		if (column->title && !strcasecmp(key, column->title))
			return column;
		if (!strncasecmp(key, column->key, length) &&
		    (!column->key[length] || !strcmp(column->key + length, "_bytes")))
			return column;
	}
	return NULL;
}

void cell_print_number(FILE *out, struct cell cell)
{
	if (cell.type == CELL_BOOLEAN)
		fputs(cell.integer ? "true" : "false", out);
	else if (cell.type == CELL_REAL)
		fprintf(out, "%.6f", cell.real);
	else
		fprintf(out, "%llu", cell.integer);
}

bool column_is_counted(const struct column *column, const struct selection *selection)
{
	const struct interval *interval = &selection->ledger->interval;
	bool billed = BIT(selection->view->by) & KINDS_BILLED;
	__u32 counted = COUNTS_DRAM | (billed ? interval->tasks.valid : interval->system.valid);

	if (selection->view->pmem)
		counted |= COUNTS_PMEM;
	return !(column->counts & ~counted);
}

bool column_is_shown(const struct column *column, const struct selection *selection)
{
	const struct view *view = selection->view;
	bool dram = column->counts & ~COUNTS_PMEM || column->content == CONTENT_SHARE;

	if (column->content == CONTENT_PEAK && !selection->ledger->interval.socket_peak)
		return false;
	/* Only whole sockets know which of their traffic was remote. */
	if (view->by == KIND_CHANNEL && column->counts & ~(COUNTS_DRAM | COUNTS_PMEM))
		return false;
	return column->shown & BIT(view->by) && !(dram && view->no_dram) &&
	       column_is_counted(column, selection);
}
