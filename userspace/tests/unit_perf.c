// SPDX-License-Identifier: GPL-2.0-or-later
/* The perf source, with pipes for the counters of one socket's two channels. */
#include <fcntl.h>
#include <unistd.h>

#include "sources/perf.h"
#include "unit.h"

#define CHANNELS	2
#define IMPOSSIBLE	1000000000000L
#define NEVER_RAN	(-1)
#define UNREADABLE	(-2)
#define UNKNOWN		(-1)

static struct ledger ledger;
static struct perf perf;
static struct pmu_channel pmus[CHANNELS];
static struct channel channels[CHANNELS];
static struct counter_value values[CHANNELS];
static int feeds[CHANNELS];

/* A second passes, in which each channel reads and writes so many bytes. */
static void pass(long first, long second)
{
	for (int i = 0; i < CHANNELS; i++) {
		long bytes = i ? second : first;
		struct counter_value *value = &values[i];

		value->enabled_ns += NSEC_PER_SEC;
		value->running_ns += bytes == NEVER_RAN ? 0 : NSEC_PER_SEC;
		value->count += bytes == UNREADABLE ? 1000 : bytes == NEVER_RAN ? 0 : bytes;
		for (int event = 0; event < 2 && bytes != UNREADABLE; event++)
			assert_int_equal(write(feeds[i], value, sizeof(*value)), sizeof(*value));
	}
	perf_read(&perf.source, &ledger, NULL);
}

static void ignore_note(const char *clean)
{
}

static int start(void **state)
{
	static const struct platform platform = { .bytes_per_count = 1 };

	perf = (struct perf){ .channels = channels, .count = CHANNELS, .machine.load_id = 1 };
	for (int i = 0; i < CHANNELS; i++) {
		int ends[2];

		if (pipe2(ends, O_NONBLOCK))
			return -1;
		pmus[i] = (struct pmu_channel){ &platform, .channel = i, .num_events = 2 };
		channels[i] = (struct channel){ &pmus[i], { ends[0], ends[0] } };
		values[i] = (struct counter_value){};
		feeds[i] = ends[1];
	}
	note_taker = ignore_note;
	pass(0, 0);
	return 0;
}

static int finish(void **state)
{
	for (int i = 0; i < CHANNELS; i++) {
		close(feeds[i]);
		close(channels[i].fds[0]);
	}
	note_taker = NULL;
	ledger_clear(&ledger);
	return 0;
}

static long reads_in(struct membw_bytes bytes)
{
	return bytes.valid & BIT(MEMBW_READ) ? (long)bytes.count[MEMBW_READ] : UNKNOWN;
}

static long reads_of(__u32 channel)
{
	enum kind kind = controller_kind(channel);
	struct row *row = ledger_find(&ledger, kind, controller_identity(0, channel, NULL).id);

	return reads_in(ledger_traffic(&ledger, kind, row).bytes);
}

#define assert_reads(first, second, total) do {				\
	long expected = (total);					\
									\
	assert_int_equal(reads_of(0), first);				\
	assert_int_equal(reads_of(1), second);				\
	assert_int_equal(reads_of(MEMBW_WHOLE_SOCKET), expected);	\
	assert_int_equal(reads_in(ledger.interval.system), expected);	\
} while (0)

static void an_impossible_reading_costs_one_interval(void **state)
{
	pass(10, 20);
	assert_reads(10, 20, 30);
	pass(10, IMPOSSIBLE);
	assert_reads(10, UNKNOWN, UNKNOWN);
	assert_true(has_word(ledger.interval.state, "total-partial"));
	pass(10, 40);
	assert_reads(10, 40, 50);
	assert_string_equal(ledger.interval.state, "ok");
}

static void a_phantom_is_no_loss_to_the_total(void **state)
{
	pass(10, IMPOSSIBLE);
	assert_reads(10, UNKNOWN, 10);
	pass(10, 0);
	pass(10, IMPOSSIBLE);
	assert_reads(10, UNKNOWN, 10);
	assert_string_equal(ledger.interval.state, "degraded: phantom-counts");
}

static void a_bad_first_reading_is_not_for_good(void **state)
{
	pass(10, IMPOSSIBLE);
	pass(10, 20);
	assert_reads(10, 20, 30);
}

static void a_busy_channel_costs_one_interval(void **state)
{
	pass(10, NEVER_RAN);
	assert_reads(10, UNKNOWN, UNKNOWN);
	pass(10, 20);
	assert_reads(10, 20, 30);
}

static void a_failed_read_gives_no_spike(void **state)
{
	pass(10, UNREADABLE);
	assert_reads(10, UNKNOWN, UNKNOWN);
	pass(10, 20);
	assert_reads(10, UNKNOWN, UNKNOWN);
	pass(10, 20);
	assert_reads(10, 20, 30);
}

#define perf_test(test) cmocka_unit_test_setup_teardown(test, start, finish)

int test_perf(void)
{
	const struct CMUnitTest tests[] = {
		perf_test(an_impossible_reading_costs_one_interval),
		perf_test(a_phantom_is_no_loss_to_the_total),
		perf_test(a_bad_first_reading_is_not_for_good),
		perf_test(a_busy_channel_costs_one_interval),
		perf_test(a_failed_read_gives_no_spike),
	};

	return cmocka_run_group_tests_name("perf", tests, NULL, NULL);
}
