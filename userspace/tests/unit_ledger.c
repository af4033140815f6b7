// SPDX-License-Identifier: GPL-2.0-or-later
#include <math.h>
#include <string.h>

#include "unit.h"
#include "view.h"

#define SECOND	NSEC_PER_SEC
#define PLENTY	1000000

static struct ledger ledger;
static struct machine machine;

static struct membw_bytes dram(__u64 read, __u64 write)
{
	return (struct membw_bytes){ .valid = COUNTS_DRAM, .count = { read, write } };
}

static int start(void **state)
{
	machine = (struct machine){
		.load_id = 1, .timestamp_ns = 100 * SECOND, .state = "ok",
		.controllers = dram(0, 0), .tasks = dram(0, 0),
	};
	ledger_begin(&ledger, &machine, KINDS_ALL);
	return 0;
}

static int finish(void **state)
{
	ledger_clear(&ledger);
	return 0;
}

/* Let time pass, of which the counters ran for @measured_ns. */
static void pass(__u64 ns, __u64 measured_ns)
{
	struct membw_bytes traffic = dram(PLENTY, PLENTY);

	machine.timestamp_ns += ns;
	machine.measured_ns += measured_ns;
	machine.controllers_measured_ns += measured_ns;
	bytes_add(machine.tasks.count, &traffic);
	bytes_add(machine.controllers.count, &traffic);
	ledger_begin(&ledger, &machine, KINDS_ALL);
}

static struct observation task(__u32 pid, __u64 read)
{
	return (struct observation){
		.who = { .id = pid, .pid = pid, .tid = pid, .name = "task" },
		.bytes = dram(read, 0), .newborn = true,
	};
}

static void see(struct observation seen)
{
	ledger_observe(&ledger, KIND_PROCESS, &seen);
}

/* Bytes read a second, or -1 if unknown. */
static long rate_of(enum kind kind, __u64 id)
{
	struct row *row = ledger_find(&ledger, kind, id);
	struct traffic traffic;
	double rate;

	assert_non_null(row);
	traffic = ledger_traffic(&ledger, kind, row);
	rate = per_second(bytes_of(&traffic.bytes, BIT(MEMBW_READ)), traffic.span_ns);
	return isnan(rate) ? -1 : lround(rate);
}

static long rate(__u32 pid)
{
	return rate_of(KIND_PROCESS, pid);
}

static size_t shown(void)
{
	struct selection selection = view_select_kind(&ledger, KIND_PROCESS);
	size_t count = selection.count;

	selection_free(&selection);
	return count;
}

static void rates_follow_the_timestamps(void **state)
{
	see(task(1, 5000));
	assert_int_equal(rate(1), -1);
	pass(4 * SECOND, 4 * SECOND);
	see(task(1, 5400));
	assert_int_equal(rate(1), 100);
	assert_string_equal(ledger.interval.state, "ok");
}

static void a_row_left_out_is_idle_and_costs_nothing(void **state)
{
	see(task(1, 5000));
	pass(SECOND, SECOND);
	assert_int_equal(rate(1), 0);
	assert_int_equal(ledger.tables[KIND_PROCESS].num_changes, 0);
	pass(SECOND, SECOND);
	see(task(1, 5100));
	assert_int_equal(rate(1), 100);
}

static void unmeasured_time_is_unknown_not_zero(void **state)
{
	see(task(1, 5000));
	see(task(2, 5000));
	pass(SECOND, 0);
	see(task(1, 5000));
	assert_int_equal(rate(1), -1);
	assert_int_equal(rate(2), -1);
	assert_int_equal(ledger.interval.system.valid, 0);
	assert_int_equal(ledger.interval.tasks.valid, 0);
}

static void a_gap_that_has_passed_is_still_reported(void **state)
{
	pass(10 * SECOND, 9 * SECOND);
	assert_string_equal(ledger.interval.state, "degraded: gap");
}

static void a_reload_gives_no_spike(void **state)
{
	see(task(1, 10));
	machine.load_id++;
	pass(SECOND, SECOND);
	see(task(1, 9000));
	assert_int_equal(rate(1), -1);
	assert_int_equal(ledger.interval.system.valid, 0);
	assert_string_equal(ledger.interval.state, "degraded: reloaded");
	pass(SECOND, SECOND);
	see(task(1, 9007));
	assert_int_equal(rate(1), 7);
}

static void a_reused_pid_starts_from_zero(void **state)
{
	struct observation heir = task(1, 300);

	see(task(1, 100));
	pass(SECOND, SECOND);
	heir.who.birth = 1;
	see(heir);
	assert_int_equal(rate(1), 300);
	assert_int_equal(shown(), 2);	/* the heir, and the exit of the task before it */
	pass(SECOND, SECOND);
	assert_int_equal(shown(), 0);
}

static void a_task_that_was_hidden_gives_no_spike(void **state)
{
	struct observation old = task(1, 9000);

	pass(SECOND, SECOND);
	old.newborn = false;
	see(old);
	assert_int_equal(rate(1), -1);
}

static void impossible_counts_are_unknown(void **state)
{
	see(task(1, 5000));
	see(task(2, 0));
	pass(SECOND, SECOND);
	see(task(1, 4999));
	see(task(2, PLENTY + 1));
	assert_int_equal(rate(1), -1);
	assert_int_equal(rate(2), -1);
}

static void a_new_mode_gives_no_spike(void **state)
{
	machine.tasks.valid |= BIT(MEMBW_REMOTE_READ);
	machine.tasks.count[MEMBW_REMOTE_READ] = 77777;
	pass(SECOND, SECOND);
	assert_int_equal(ledger.interval.tasks.valid, COUNTS_DRAM);
	pass(SECOND, SECOND);
	assert_int_equal(ledger.interval.tasks.valid, COUNTS_DRAM | BIT(MEMBW_REMOTE_READ));
}

static void an_isolated_task_is_rated_over_its_own_time(void **state)
{
	struct observation stale = task(1, 0);

	stale.timestamp_ns = machine.timestamp_ns;
	see(stale);
	pass(SECOND, SECOND);
	see(stale);
	assert_int_equal(rate(1), -1);
	pass(8 * SECOND, 8 * SECOND);
	assert_int_equal(rate(1), -1);
	pass(SECOND, SECOND);
	see(task(1, 1000));
	assert_int_equal(rate(1), 100);
}

static void bytes_wait_for_a_timestamp_that_stands_still(void **state)
{
	struct observation stale = task(1, 0);

	stale.timestamp_ns = machine.timestamp_ns;
	see(stale);
	for (int second = 1; second < 10; second++) {
		pass(SECOND, SECOND);
		stale.bytes = dram(100ULL * second, 0);
		see(stale);
		assert_int_equal(rate(1), -1);
		assert_int_equal(shown(), 1);
	}
	pass(SECOND, SECOND);
	see(task(1, 1000));
	assert_int_equal(rate(1), 100);
	pass(SECOND, SECOND);
	see(task(1, 1007));
	assert_int_equal(rate(1), 7);
	pass(SECOND, SECOND);
	assert_int_equal(shown(), 0);
}

static void a_task_whose_exit_may_be_lost_is_not_idle(void **state)
{
	see(task(1, 5000));
	see(task(2, 5000));
	state_add(machine.state, sizeof(machine.state), "exits-lost");
	pass(SECOND, SECOND);
	see(task(2, 5000));
	assert_int_equal(rate(1), -1);
	assert_int_equal(rate(2), 0);
}

static void an_exited_task_appears_once(void **state)
{
	struct observation last = task(2, 64);

	see(task(1, 5000));
	pass(SECOND, SECOND);
	last.who.exited = true;
	last.final = true;
	see(last);
	ledger_sweep(&ledger, KIND_PROCESS);
	assert_int_equal(shown(), 2);
	assert_int_equal(rate(1), -1);
	assert_int_equal(rate(2), 64);
	pass(SECOND, SECOND);
	assert_null(ledger.tables[KIND_PROCESS].rows);
}

static void see_socket(__u32 socket, const char *status, __u64 read)
{
	struct observation seen = { controller_identity(socket, 0, status), dram(read, 0) };

	ledger_observe(&ledger, KIND_SOCKET, &seen);
}

static void only_whole_sockets_survive_a_partial_total(void **state)
{
	see_socket(0, "ok", 0);
	see_socket(1, "ok", 0);
	state_add(machine.state, sizeof(machine.state), "total-partial");
	pass(SECOND, 0);
	see_socket(0, "ok", 64);
	see_socket(1, "partial", 64);
	assert_int_equal(rate_of(KIND_SOCKET, controller_identity(0, 0, NULL).id), 64);
	assert_int_equal(rate_of(KIND_SOCKET, controller_identity(1, 0, NULL).id), -1);

	/* The module holds a reason for a while after counting has stopped. */
	state_add(machine.state, sizeof(machine.state), "disabled");
	pass(SECOND, 0);
	see_socket(0, "ok", 64);
	assert_int_equal(rate_of(KIND_SOCKET, controller_identity(0, 0, NULL).id), -1);
}

/* Whatever runs, is listed or exits, the intervals add up to the counts. */
static void no_byte_is_lost_or_made(void **state)
{
	__u64 totals[200] = {}, spent = 0, reported = 0;

	for (int round = 0; round < 300; round++) {
		__u64 ns = 1 + random_below(3 * SECOND);
		struct selection selection;

		pass(ns, ns);
		for (int left = (int)random_below(60); left; left--) {
			__u32 slot = random_below(ARRAY_SIZE(totals));
			const struct row *row = ledger_find(&ledger, KIND_PROCESS, slot);
			__u64 more = random_below(3) * random_below(1000);
			struct observation seen = task(slot, totals[slot] + more);

			if (row && row->gone)
				continue;
			seen.final = !random_below(10);
			seen.who.exited = seen.final;
			totals[slot] = seen.final ? 0 : totals[slot] + more;
			spent += more;
			see(seen);
		}
		selection = view_select_kind(&ledger, KIND_PROCESS);
		for (size_t i = 0; i < selection.count; i++)
			reported += selection.entries[i].traffic.bytes.count[MEMBW_READ];
		selection_free(&selection);
		assert_int_equal(reported, spent);
	}
	assert_true(spent > 0);
}

#define ledger_test(test) cmocka_unit_test_setup_teardown(test, start, finish)

int test_ledger(void)
{
	const struct CMUnitTest tests[] = {
		ledger_test(rates_follow_the_timestamps),
		ledger_test(a_row_left_out_is_idle_and_costs_nothing),
		ledger_test(unmeasured_time_is_unknown_not_zero),
		ledger_test(a_gap_that_has_passed_is_still_reported),
		ledger_test(a_reload_gives_no_spike),
		ledger_test(a_reused_pid_starts_from_zero),
		ledger_test(a_task_that_was_hidden_gives_no_spike),
		ledger_test(impossible_counts_are_unknown),
		ledger_test(a_new_mode_gives_no_spike),
		ledger_test(an_isolated_task_is_rated_over_its_own_time),
		ledger_test(bytes_wait_for_a_timestamp_that_stands_still),
		ledger_test(a_task_whose_exit_may_be_lost_is_not_idle),
		ledger_test(an_exited_task_appears_once),
		ledger_test(only_whole_sockets_survive_a_partial_total),
		ledger_test(no_byte_is_lost_or_made),
	};

	return cmocka_run_group_tests_name("ledger", tests, NULL, NULL);
}
