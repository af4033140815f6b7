// SPDX-License-Identifier: GPL-2.0-only
/* The end of a period: polling the controllers, billing the tasks, publishing both. */
#include <linux/seqlock.h>
#include <linux/timekeeping.h>

#include "billing.h"
#include "cpus.h"
#include "group.h"
#include "imc/imc.h"
#include "ledger.h"
#include "nap.h"
#include "period.h"
#include "pool.h"
#include "scan.h"
#include "sysfs.h"
#include "text.h"

#define MINIMUM_PERIOD_US	1000
/* Long enough for a script that looks once a second to see a passing fault. */
#define STATE_HOLD_NS		(2 * NSEC_PER_SEC)

/* Guards the ledger, the hardware and the settings. */
DEFINE_MUTEX(membw_lock);
DECLARE_WAIT_QUEUE_HEAD(membw_published);
struct membw_machine membw_machine;
struct membw_plan membw_plan;

/* Odd while published values change. The writer sleeps, so readers do too. */
static seqcount_t publishing = SEQCNT_ZERO(publishing);

static u32 standing_state;
static u64 held_until_ns[BITS_PER_TYPE(u32)];

/* Sets or clears flags that hold until they are changed again, from the next period on. */
void membw_period_set_state(u32 flags, bool set)
{
	lockdep_assert_held(&membw_lock);
	standing_state = set ? standing_state | flags : standing_state & ~flags;
}

/* Returns @passing, and the flags that were passed within the hold time. */
static u32 hold_state(unsigned long passing, u64 now)
{
	static unsigned long held;
	unsigned int bit;

	for_each_set_bit(bit, &passing, ARRAY_SIZE(held_until_ns))
		held_until_ns[bit] = now + STATE_HOLD_NS;
	held |= passing;
	for_each_set_bit(bit, &held, ARRAY_SIZE(held_until_ns))
		if (now >= held_until_ns[bit])
			__clear_bit(bit, &held);
	return held;
}

static u32 controllers_state(enum membw_imc_result result)
{
	u32 state = result == MEMBW_IMC_NONE ? MEMBW_STATE_NO_CONTROLLERS :
		    result == MEMBW_IMC_PARTIAL ? MEMBW_STATE_TOTAL_PARTIAL : 0;

	if (state && membw_plan.valid & BIT(MEMBW_WRITE) && membw_plan.mode != MEMBW_MODE_STORES)
		state |= MEMBW_STATE_WRITES_FROM_CORES;
	return state;
}

static void publish_machine(u32 passing, u64 now)
{
	struct membw_machine *machine = &membw_machine;
	u32 state = standing_state | membw_plan.state | hold_state(passing, now);

	if (state != machine->state || !machine->state_text[0])
		membw_text_state(machine->state_text, sizeof(machine->state_text), state);
	machine->state = state;
	machine->mode = membw_plan.mode;
	membw_bytes_set(&machine->tasks, membw_root_group->bytes, membw_plan.valid);
	WRITE_ONCE(machine->timestamp_ns, now);
}

/* Bounds the rate of periods, and gives each a timestamp of its own. */
void membw_period_await_minimum(void)
{
	if (ktime_get_ns() - membw_machine.timestamp_ns < MINIMUM_PERIOD_US * NSEC_PER_USEC)
		membw_nap(MINIMUM_PERIOD_US);
}

/* Ends the period. The caller has flushed the CPUs. */
void membw_period_publish(enum membw_coverage coverage)
{
	u64 counted[MEMBW_COUNTS] = {};
	struct membw_billing billing = {
		.plan = &membw_plan,
		.now = ktime_get_ns(),
		.counted_since = membw_machine.timestamp_ns,
		.tainted_slots = membw_cpus_take_tainted(),
		.written = counted,
	};
	u64 length = billing.now - membw_machine.timestamp_ns;
	enum membw_imc_result controllers;
	u32 passing;

	lockdep_assert_held(&membw_lock);
	billing.length_ms = DIV_ROUND_UP(length, NSEC_PER_MSEC);
	controllers = membw_imc_poll(counted);
	billing.checked = controllers != MEMBW_IMC_NONE && controllers != MEMBW_IMC_PARTIAL;
	passing = controllers_state(controllers);
	if (membw_scan_if_requested())
		passing |= MEMBW_STATE_RECORDS_SHORT;

	raw_write_seqcount_begin(&publishing);
	membw_ledger_post(&billing);
	if (billing.strays) {
		passing |= MEMBW_STATE_RECORDS_SHORT;
		/* An exec changes a thread's pid, which can hide it from one scan. */
		membw_scan_request();
	}
	if (coverage == MEMBW_LOST || billing.discarded)
		passing |= MEMBW_STATE_COUNTERS_LOST;
	else if (coverage == MEMBW_COVERED)
		membw_machine.measured_ns += length;
	if (controllers == MEMBW_IMC_WHOLE)
		membw_machine.controllers_measured_ns += length;
	membw_imc_publish(&membw_machine.controllers);
	publish_machine(passing, billing.now);
	raw_write_seqcount_end(&publishing);

	wake_up_all(&membw_published);
	membw_sysfs_refresh();
	membw_pools_fill();
}

/*
 * With membw_read_retry(), brackets a read of published values, as for a
 * seqcount. It holds nothing, so no reader can delay a period. May sleep, and
 * fails if the caller is killed.
 */
int membw_read_begin(unsigned int *seq)
{
	return wait_event_killable(membw_published, !((*seq = raw_read_seqcount(&publishing)) & 1));
}

bool membw_read_retry(unsigned int seq)
{
	return read_seqcount_retry(&publishing, seq);
}

/* Copies one published structure whole. */
int membw_read(void *copy, const void *published, size_t size)
{
	unsigned int seq;
	int err;

	do {
		err = membw_read_begin(&seq);
		if (err)
			return err;
		memcpy(copy, published, size);
	} while (membw_read_retry(seq));
	return 0;
}

void __init membw_period_init(void)
{
	membw_machine.load_id = ktime_get_ns();
	membw_machine.timestamp_ns = membw_machine.load_id;
}
