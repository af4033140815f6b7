// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdlib.h>
#include <string.h>

#include "rows.h"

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

void ledger_clear(struct ledger *ledger)
{
	for (int kind = 0; kind < KINDS; kind++)
		table_clear(&ledger->tables[kind]);
	*ledger = (struct ledger){};
}

void ledger_turn_page(struct ledger *ledger, unsigned int kept)
{
	const struct interval *interval = &ledger->interval;

	ledger->generation++;
	ledger->part_ns = interval->span_ns;
	for (int kind = 0; kind < KINDS; kind++) {
		struct table *table = &ledger->tables[kind];

		table->baseline = false;
		if (kept & BIT(kind)) {
			table_retire_changes(table);
			table->sum_ns += interval->span_ns;
		} else {
			table_clear(table);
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
	ledger_turn_page(ledger, kept);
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

/* The row has gone, and taken its last bytes with it. */
static void enter_loss(struct ledger *ledger, enum kind kind, struct row *row)
{
	static const struct membw_bytes unknown;

	row->who.exited = BIT(kind) & KINDS_TASK;
	row->gone = true;
	table_enter_change(&ledger->tables[kind], row, &unknown, 0);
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

	if (fresh && row) {
		enter_loss(ledger, kind, row);
		table_displace_row(table, row);
	}
	if (fresh) {
		row = table_add_row(table, seen->who.id);
		row->total.valid = seen->newborn ? COUNTS_ALL : 0;
	} else if (seen->stood_still) {
		row->total.valid = seen->bytes.valid;
	}
	just_exited = seen->who.exited && !row->who.exited;
	row_update(ledger, row, seen, TEXT_RAW);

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
		table_enter_change(table, row, &bytes, span_ns ? span_ns - interval->span_ns : 0);
}

struct sweep {
	struct ledger *ledger;
	enum kind kind;
};

static void sweep_row(struct row *row, void *context)
{
	const struct sweep *sweep = context;

	if (row->seen != sweep->ledger->generation)
		enter_loss(sweep->ledger, sweep->kind, row);
}

void ledger_sweep(struct ledger *ledger, enum kind kind)
{
	ledger_walk(ledger, kind, sweep_row, &(struct sweep){ ledger, kind });
}

struct traffic ledger_traffic(const struct ledger *ledger, enum kind kind, struct row *row)
{
	const struct table *table = &ledger->tables[kind];
	struct traffic idle = { .row = row, .span_ns = ledger->interval.span_ns };

	if (row->change) {
		const struct change *change = &table->changes[row->change - 1];
		__u64 unknown_ns = change->bytes.valid ? change->unknown_ns : 0;

		return (struct traffic){
			row, change->bytes, idle.span_ns + change->extra_ns - unknown_ns
		};
	}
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
