// SPDX-License-Identifier: GPL-2.0-or-later
#include <limits.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "ledger.h"
#include "text.h"

const char *const kind_names[KINDS] = { "process", "thread", "cgroup", "socket", "channel" };
const char *const kind_plurals[KINDS] = {
	"processes", "threads", "cgroups", "sockets", "channels"
};

struct identity controller_identity(__u32 socket, __u32 channel, const char *state)
{
	return (struct identity){
		.id = (__u64)socket << 32 | channel,
		.name = state, .socket = socket, .channel = channel,
	};
}

enum kind controller_kind(__u32 channel)
{
	return channel == MEMBW_WHOLE_SOCKET ? KIND_SOCKET : KIND_CHANNEL;
}

void state_add(char *state, size_t size, const char *reason)
{
	size_t length;

	if (has_word(state, reason))
		return;
	if (!after_prefix(state, "degraded:"))
		snprintf(state, size, "degraded:");
	length = strlen(state);
	snprintf(state + length, size - length, " %s", reason);
}

/* A row starts with its id, so a bare id serves as a key. */
static int compare_ids(const void *left, const void *right)
{
	__u64 a = *(const __u64 *)left, b = *(const __u64 *)right;

	return (a > b) - (a < b);
}

struct row *ledger_find(const struct ledger *ledger, enum kind kind, __u64 id)
{
	struct row **node = tfind(&id, &ledger->tables[kind].rows, compare_ids);

	return node ? *node : NULL;
}

struct walk {
	void (*visit)(struct row *row, void *context);
	void *context;
};

static void visit_node(const void *node, VISIT order, void *context)
{
	const struct walk *walk = context;

	if (order == postorder || order == leaf)
		walk->visit(*(struct row *const *)node, walk->context);
}

void ledger_walk(const struct ledger *ledger, enum kind kind,
		 void (*visit)(struct row *row, void *context), void *context)
{
	struct walk walk = { visit, context };

	twalk_r(ledger->tables[kind].rows, visit_node, &walk);
}

static void free_row(void *node)
{
	struct row *row = node;

	free((char *)row->who.name);
	free((char *)row->who.cgroup);
	free(row->rated);
	free(row);
}

static void clear_table(struct table *table)
{
	tdestroy(table->rows, free_row);
	free(table->changes);
	*table = (struct table){};
}

void ledger_clear(struct ledger *ledger)
{
	for (int kind = 0; kind < KINDS; kind++)
		clear_table(&ledger->tables[kind]);
	*ledger = (struct ledger){};
}

static void retire_changes(struct table *table)
{
	for (size_t i = 0; i < table->num_changes; i++) {
		struct row *row = table->changes[i].row;

		row->change = 0;
		if (row->gone) {
			tdelete(row, &table->rows, compare_ids);
			free_row(row);
		}
	}
	table->num_changes = 0;
}

/* Start on the rows of the interval. Only the kinds in @kept go on from the last. */
static void turn_page(struct ledger *ledger, unsigned int kept)
{
	const struct interval *interval = &ledger->interval;

	ledger->generation++;
	for (int kind = 0; kind < KINDS; kind++) {
		struct table *table = &ledger->tables[kind];

		table->baseline = false;
		if (kept & BIT(kind)) {
			retire_changes(table);
			table->sum_ns += interval->span_ns;
		} else {
			clear_table(table);
			table->baseline = true;
		}
	}
	ledger->system_sum.valid |= interval->system.valid;
	bytes_add(ledger->system_sum.count, &interval->system);
}

static void measure_interval(struct interval *interval, const struct machine *before,
			     const struct machine *now)
{
	interval->measured_ns = now->measured_ns - before->measured_ns;
	interval->controllers_measured_ns = now->controllers_measured_ns -
					    before->controllers_measured_ns;
	if (interval->measured_ns)
		interval->tasks = bytes_between(&before->tasks, &now->tasks);
	if (interval->controllers_measured_ns)
		interval->system = bytes_between(&before->controllers, &now->controllers);

	/* The cause may have passed, and left the source's own state, by now. */
	if ((now->tasks.valid && interval->measured_ns < interval->span_ns) ||
	    (now->controllers.valid && interval->controllers_measured_ns < interval->span_ns))
		state_add(interval->state, sizeof(interval->state), "gap");
}

void ledger_begin(struct ledger *ledger, const struct machine *now, unsigned int kinds)
{
	const struct machine *before = &ledger->machine;
	struct interval *interval = &ledger->interval;
	unsigned int kept = interval->kinds & kinds;

	*interval = (struct interval){ .kinds = kinds };
	text_clean(interval->state, sizeof(interval->state), now->state, TEXT_ESCAPED);
	text_clean(interval->mode, sizeof(interval->mode), now->mode, TEXT_ESCAPED);
	if (ledger->generation)
		interval->span_ns = now->timestamp_ns - before->timestamp_ns;

	if (ledger->generation && now->load_id == before->load_id) {
		measure_interval(interval, before, now);
	} else {
		if (ledger->generation && now->load_id)
			state_add(interval->state, sizeof(interval->state), "reloaded");
		ledger->system_sum = (struct membw_bytes){};
		kept = 0;
	}
	ledger->machine = *now;
	turn_page(ledger, kept);
}

void ledger_begin_interval(struct ledger *ledger, const struct interval *interval)
{
	struct machine *machine = &ledger->machine;

	ledger->interval = *interval;
	turn_page(ledger, interval->kinds);

	machine->load_id = !has_word(interval->state, "module-unloaded");
	machine->timestamp_ns += interval->span_ns;
	machine->measured_ns += interval->measured_ns;
	machine->controllers_measured_ns += interval->controllers_measured_ns;
	machine->controllers = ledger->system_sum;
	machine->tasks.valid |= interval->tasks.valid;
	bytes_add(machine->tasks.count, &interval->tasks);
}

static const char *updated_text(const char *known, const char *text, enum text_origin origin)
{
	static char clean[TEXT_CLEAN_SIZE(PATH_MAX)];

	if (!text)
		return known;
	text_clean(clean, sizeof(clean), text, origin);
	if (known && !strcmp(known, clean))
		return known;
	free((char *)known);
	return allocated(strdup(clean));
}

static struct row *new_row(struct table *table, __u64 id)
{
	struct row *row = zalloc(sizeof(*row));

	row->who.id = id;
	allocated(tsearch(row, &table->rows, compare_ids));
	return row;
}

static void update_row(const struct ledger *ledger, struct row *row,
		       const struct observation *seen, enum text_origin origin)
{
	struct identity who = seen->who;

	who.name = updated_text(row->who.name, who.name, origin);
	if (seen->cgroup_row)
		who.cgroup = updated_text(row->who.cgroup, seen->cgroup_row->who.cgroup,
					  TEXT_ESCAPED);
	else
		who.cgroup = updated_text(row->who.cgroup, who.cgroup, origin);
	row->who = who;
	row->seen = ledger->generation;
	row->gone = seen->final;
}

static void enter_change(struct table *table, struct row *row, const struct membw_bytes *bytes,
			 __u64 span_ns)
{
	if (!row->change) {
		table->changes = grow(table->changes, table->num_changes, sizeof(*table->changes));
		table->changes[table->num_changes++] = (struct traffic){
			.row = row, .bytes.valid = bytes->valid, .span_ns = span_ns
		};
		row->change = table->num_changes;
	}
	bytes_add(table->changes[row->change - 1].bytes.count, bytes);
	bytes_add(row->sum, bytes);
	table->sum_valid |= bytes->valid;
}

/* Which of a row's @bytes the machine's own figures vouch for. */
static __u32 credible_counts(const struct interval *interval, enum kind kind,
			     const struct row *row, const struct membw_bytes *bytes, __u64 span_ns)
{
	if (!span_ns)
		return 0;
	if (BIT(kind) & KINDS_CONTROLLER) {
		bool sound = has_word(interval->state, "total-partial") &&
			     !has_word(interval->state, "disabled") &&
			     (!row->who.name || strcmp(row->who.name, "partial") != 0);

		return interval->controllers_measured_ns || sound ? COUNTS_ALL : 0;
	}
	/* A part cannot exceed the whole, unless its id has passed to another task. */
	if (span_ns == interval->span_ns && !row->timestamp_ns)
		return bytes_between(bytes, &interval->tasks).valid;
	return interval->tasks.valid;
}

/*
 * A process has the timestamp of its thread on an isolated CPU, while its other
 * threads add to its counts. Those bytes wait until there is a time to rate them over.
 */
static struct membw_bytes take_bytes(struct row *row, const struct membw_bytes *total, bool wait)
{
	struct membw_bytes before = *(row->rated ?: &row->total);

	free(row->rated);
	row->rated = NULL;
	if (wait) {
		row->rated = zalloc(sizeof(*row->rated));
		*row->rated = before;
	}
	row->total = *total;
	return bytes_between(&before, total);
}

void ledger_observe(struct ledger *ledger, enum kind kind, const struct observation *seen)
{
	const struct interval *interval = &ledger->interval;
	const __u64 now = ledger->machine.timestamp_ns;
	struct row *row = ledger_find(ledger, kind, seen->who.id);
	struct table *table = &ledger->tables[kind];
	__u64 start, end = seen->timestamp_ns ?: now, span_ns;
	bool fresh = !row || row->who.birth != seen->who.birth;
	struct membw_bytes bytes;
	bool just_exited;

	if (!row)
		row = new_row(table, seen->who.id);
	if (fresh) {
		const struct membw_bytes none = { .valid = seen->newborn ? COUNTS_ALL : 0 };

		take_bytes(row, &none, false);
		row->timestamp_ns = 0;
		memset(row->sum, 0, sizeof(row->sum));
	}
	just_exited = seen->who.exited && !row->who.exited;
	update_row(ledger, row, seen, TEXT_RAW);

	start = row->timestamp_ns ?: now - interval->span_ns;
	span_ns = end > start && !table->baseline ? end - start : 0;
	row->overdue = !span_ns && end < now;
	bytes = take_bytes(row, &seen->bytes, row->overdue && !fresh);
	row->timestamp_ns = end == now ? 0 : end;
	bytes.valid &= credible_counts(interval, kind, row, &bytes, span_ns);

	if (table->baseline && !seen->final)
		return;
	if (BIT(kind) & KINDS_CONTROLLER || bytes_any(&bytes) || just_exited || seen->final ||
	    bytes.valid != interval->tasks.valid || row->timestamp_ns)
		enter_change(table, row, &bytes, span_ns ?: interval->span_ns);
}

void ledger_add(struct ledger *ledger, enum kind kind, const struct observation *seen,
		__u64 span_ns)
{
	struct table *table = &ledger->tables[kind];
	struct row *row = ledger_find(ledger, kind, seen->who.id) ?: new_row(table, seen->who.id);

	update_row(ledger, row, seen, TEXT_ESCAPED);
	enter_change(table, row, &seen->bytes, span_ns);
	row->overdue = !seen->bytes.valid;
	row->total.valid |= seen->bytes.valid;
	bytes_add(row->total.count, &seen->bytes);
}

struct sweep {
	struct ledger *ledger;
	enum kind kind;
};

static void sweep_row(struct row *row, void *context)
{
	static const struct membw_bytes unknown;
	const struct sweep *sweep = context;
	struct ledger *ledger = sweep->ledger;

	if (row->seen == ledger->generation)
		return;
	row->who.exited = BIT(sweep->kind) & KINDS_TASK;
	row->gone = true;
	enter_change(&ledger->tables[sweep->kind], row, &unknown, ledger->interval.span_ns);
}

void ledger_sweep(struct ledger *ledger, enum kind kind)
{
	ledger_walk(ledger, kind, sweep_row, &(struct sweep){ ledger, kind });
}

struct traffic ledger_traffic(const struct ledger *ledger, enum kind kind, struct row *row)
{
	const struct table *table = &ledger->tables[kind];
	struct traffic idle = { .row = row, .span_ns = ledger->interval.span_ns };

	if (row->change)
		return table->changes[row->change - 1];
	/* It may be one of those that exited unreported. */
	if (BIT(kind) & KINDS_TASK && row->seen != ledger->generation &&
	    has_word(ledger->interval.state, "exits-lost"))
		return idle;
	if (BIT(kind) & KINDS_BILLED && !table->baseline && !row->timestamp_ns)
		idle.bytes.valid = ledger->interval.tasks.valid & row->total.valid;
	return idle;
}

struct traffic ledger_accumulated(const struct ledger *ledger, enum kind kind, struct row *row)
{
	const struct table *table = &ledger->tables[kind];
	struct traffic sum = { .row = row, .span_ns = table->sum_ns };

	sum.bytes.valid = table->sum_valid & row->total.valid;
	memcpy(sum.bytes.count, row->sum, sizeof(row->sum));
	return sum;
}
