// SPDX-License-Identifier: GPL-2.0-only
/*
 * Polling one box, and judging what it says. Only differences are used, and
 * one that cannot be vouched for is dropped and reported, never guessed.
 */
#include <linux/delay.h>
#include <linux/smp.h>
#include <linux/timekeeping.h>

#include "../xeon.h"
#include "box.h"

/* 256 GB/s: three times the fastest channel. More is a reset, or junk. */
#define MAX_COUNTS_PER_NS	4
/* A box that gives absurd counts this often, before it is trusted, is a phantom. */
#define ABSURD_POLLS		3
#define TRUSTED_POLLS		8
/* perf and pcm freeze a box for microseconds around their own work. */
#define CLOCK_TRIES		10
#define CLOCK_TRY_US		5
#define CLOCK_ENABLE		BIT(22)
/* No tool that is still running keeps a box frozen this long. */
#define THAW_AFTER_NS		(3 * NSEC_PER_SEC)

static void run_on_box(struct membw_box *box, smp_call_func_t function)
{
	unsigned int event;
	int cpu;

	if (!box->ops->on_socket) {
		function(box);
		return;
	}
	cpu = membw_socket_cpu(box->socket);
	if (cpu >= 0 && !smp_call_function_single(cpu, function, box, true))
		return;

	/* The socket may lose its registers, so start afresh when it is back. */
	for (event = 0; event < MEMBW_IMC_EVENTS; event++)
		box->counters[event].held = false;
	box->state = MEMBW_BOX_OFFLINE;
}

static bool clock_moves(const struct membw_box *box)
{
	u64 before = 0, after;
	unsigned int i;

	if (box->ops->read_counter(box, box->layout.clock, &before))
		return false;

	for (i = 0; i < CLOCK_TRIES; i++) {
		after = before;
		if (box->ops->read_counter(box, box->layout.clock, &after))
			return false;
		if (after != before)
			return true;
		udelay(CLOCK_TRY_US);
	}
	return false;
}

/* Tells an idle channel from a frozen one, as the freeze bits may not read back. */
static bool clock_ticks(const struct membw_box *box)
{
	u32 reg = box->layout.clock_control;
	u64 control;
	bool ticks;

	if (!reg || box->ops->read(box, reg, &control) || control & CLOCK_ENABLE)
		return clock_moves(box);

	/* Borrowed only for the moment: later we could not tell whether perf had started it. */
	box->ops->write(box, reg, CLOCK_ENABLE);
	ticks = clock_moves(box);
	box->ops->write(box, reg, control);
	return ticks;
}

static void worsen(struct membw_box *box, enum membw_box_state state)
{
	box->state = max(box->state, state);
}

/* Takes a slot for each wanted event that lacks one. The last gets the highest. */
static void take_slots(struct membw_box *box)
{
	int event, err;

	for (event = MEMBW_IMC_EVENTS - 1; event >= 0; event--) {
		if (!test_bit(event, &box->wanted) || box->counters[event].held)
			continue;
		err = membw_slot_take(box, event);
		if (err == -ENXIO && !box->has_ticked)
			worsen(box, MEMBW_BOX_PHANTOM_DEAD);
		else if (err)
			worsen(box, err == -EIO ? MEMBW_BOX_UNREADABLE : MEMBW_BOX_BUSY);
	}
}

static void weigh_trust(struct membw_box *box, bool absurd)
{
	if (box->good_polls >= TRUSTED_POLLS)
		return;
	if (absurd) {
		box->good_polls = 0;
		box->absurd_polls = min(box->absurd_polls + 1, ABSURD_POLLS);
	} else if (box->state == MEMBW_BOX_OK) {
		box->good_polls++;
	}
	if (box->absurd_polls == ABSURD_POLLS)
		worsen(box, MEMBW_BOX_PHANTOM_COUNTS);
}

static void read_box(void *data)
{
	struct membw_box *box = data;
	u64 now = ktime_get_ns(), advance, moved = 0;
	u64 limit = (now - box->polled_ns + NSEC_PER_MSEC) * MAX_COUNTS_PER_NS;
	bool absurd = false;
	unsigned int event;

	box->polled_ns = now;
	for_each_set_bit(event, &box->wanted, MEMBW_IMC_EVENTS) {
		if (!box->counters[event].held || membw_slot_read(box, event, &advance)) {
			worsen(box, MEMBW_BOX_RESET);
		} else if (advance > limit) {
			worsen(box, MEMBW_BOX_RESET);
			absurd = true;
			/* Where we use every slot, pcm programs the same events over ours. */
			if (hweight_long(box->wanted) == box->layout.slots)
				box->counters[event].contested = true;
		} else {
			box->fresh[membw_imc_events[event].count] +=
				advance * (box->hbm ? MEMBW_HBM_BYTES : MEMBW_LINE_BYTES);
			moved |= advance;
		}
	}
	take_slots(box);
	weigh_trust(box, absurd);

	if (box->state != MEMBW_BOX_OK)
		return;
	box->still = !moved && box->layout.clock && !clock_ticks(box);
	box->has_ticked |= !box->still;
}

/* Undoes a freeze that a tool left behind, as LIKWID does when it exits. */
static void thaw(struct membw_box *box)
{
	const struct membw_imc_layout *layout = &box->layout;
	int cpu = membw_socket_cpu(box->socket);
	u64 control;

	if (membw_slot_others_count(box))
		return;
	box->was_thawed = true;
	if (layout->freeze && !box->ops->read(box, layout->box_control, &control))
		box->ops->write(box, layout->box_control, control & ~(u64)layout->freeze);
	if (box->unfreeze_msr && cpu >= 0)
		wrmsrq_safe_on_cpu(cpu, box->unfreeze_msr, membw_xeon->imc->unfreeze_value);
}

/* A channel without a DIMM may have no clock. Only a sibling's shows that it is not a freeze. */
static bool is_empty(const struct membw_box *box)
{
	const struct membw_box *other;

	if (box->has_ticked || !box->was_thawed)
		return false;
	list_for_each_entry(other, &membw_boxes, link)
		if (other->socket == box->socket && other->has_ticked)
			return true;
	return false;
}

static bool holds_junk(const struct membw_box *box)
{
	unsigned int event;

	for_each_set_bit(event, &box->wanted, MEMBW_IMC_EVENTS)
		if (box->counters[event].last)
			return true;
	return false;
}

static void judge_stillness(struct membw_box *box)
{
	if (!box->still) {
		/* It was frozen for part of this period. */
		if (box->frozen_ns)
			worsen(box, MEMBW_BOX_RESET);
		box->frozen_ns = 0;
		return;
	}
	if (is_empty(box)) {
		box->frozen_ns = 0;
		if (holds_junk(box))
			worsen(box, MEMBW_BOX_PHANTOM_DEAD);
		return;
	}

	worsen(box, MEMBW_BOX_FROZEN);
	if (!box->frozen_ns)
		box->frozen_ns = box->polled_ns;
	/* A box that has never run was frozen before we came. */
	if (box->polled_ns - box->frozen_ns >= THAW_AFTER_NS ||
	    (!box->has_ticked && !box->was_thawed)) {
		thaw(box);
		box->frozen_ns = box->polled_ns;
	}
}

/* Sets the box's state, and the bytes that it has counted since the last poll. */
void membw_box_poll(struct membw_box *box)
{
	memset(box->fresh, 0, sizeof(box->fresh));
	if (box->state == MEMBW_BOX_PHANTOM_NO_DIMM || !box->wanted)
		return;

	box->state = MEMBW_BOX_OK;
	box->still = false;
	run_on_box(box, read_box);
	judge_stillness(box);
	if (membw_box_is_phantom(box))
		memset(box->fresh, 0, sizeof(box->fresh));
}

static void match_wanted(void *data)
{
	struct membw_box *box = data;
	unsigned int event;

	for (event = 0; event < MEMBW_IMC_EVENTS; event++)
		if (!test_bit(event, &box->wanted))
			membw_slot_release(box, event);
	take_slots(box);
}

/* Counts just @events from now on, as bits of their indexes. */
void membw_box_choose(struct membw_box *box, unsigned long events)
{
	if (box->state == MEMBW_BOX_PHANTOM_NO_DIMM)
		return;
	if (!box->wanted)
		box->polled_ns = ktime_get_ns();
	box->wanted = events;
	run_on_box(box, match_wanted);
	if (!events && !membw_box_is_phantom(box))
		box->state = MEMBW_BOX_DISABLED;
}
