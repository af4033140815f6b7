// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sharing a box's counters with tools that know nothing of us.
 *
 * perf takes slots from the lowest up, without looking, so we take them from
 * the highest down. We never write a counter or a reset bit, and never write
 * over another event: when ours is gone we move, read a slot in which another
 * tool counts the same, or wait.
 */
#include <linux/bits.h>
#include <linux/errno.h>

#include "box.h"

/* Event, unit mask, edge, enable, invert and threshold. LIKWID sets others too. */
#define CONTROL_MEANING	(GENMASK(15, 0) | BIT(18) | GENMASK(31, 22))

static u32 control_of(const struct membw_box *box, unsigned int slot)
{
	return box->layout.control + slot * box->layout.control_step;
}

static u32 counter_of(const struct membw_box *box, unsigned int event)
{
	if (!box->layout.slots)
		return membw_imc_events[event].config;
	return box->layout.counter + box->counters[event].slot * box->layout.counter_step;
}

static bool is_free(const struct membw_box *box, u64 control)
{
	return !(control & (box->layout.enable ?: CONTROL_MEANING));
}

static bool counts_event(const struct membw_box *box, u64 control, unsigned int event)
{
	return (control & CONTROL_MEANING) == (membw_imc_events[event].config | box->layout.enable);
}

static int set_gate(const struct membw_box *box, unsigned int slot, bool open)
{
	u64 gate;
	int err;

	if (!box->layout.gate)
		return 0;
	err = box->ops->read(box, box->layout.gate, &gate);
	if (!err)
		box->ops->write(box, box->layout.gate,
				open ? gate | BIT_ULL(slot) : gate & ~BIT_ULL(slot));
	return err;
}

/* Returns 0 if the slot still counts @event, -ESTALE if not, or -EIO. */
static int verify(const struct membw_box *box, unsigned int event)
{
	unsigned int slot = box->counters[event].slot;
	u64 control, gate = U64_MAX;

	if (!box->layout.slots)
		return 0;
	if (box->ops->read(box, control_of(box, slot), &control) ||
	    (box->layout.gate && box->ops->read(box, box->layout.gate, &gate)))
		return -EIO;
	return counts_event(box, control, event) && gate & BIT_ULL(slot) ? 0 : -ESTALE;
}

static int program(struct membw_box *box, unsigned int event, unsigned int slot)
{
	u32 control = control_of(box, slot);
	int err;

	/* In two steps, as pcm does on these boxes. */
	if (box->layout.enable)
		box->ops->write(box, control, box->layout.enable);
	box->ops->write(box, control, membw_imc_events[event].config | box->layout.enable);

	box->counters[event].slot = slot;
	box->counters[event].ours = true;
	box->counters[event].contested = false;
	err = set_gate(box, slot, true) ?: verify(box, event);
	return err == -ESTALE ? -ENXIO : err;
}

static int find_slot(struct membw_box *box, unsigned int event)
{
	struct membw_box_counter *counter = &box->counters[event];
	int slot, shared = -1;
	u64 control;

	for (slot = box->layout.slots - 1; slot >= 0; slot--) {
		if (box->ops->read(box, control_of(box, slot), &control))
			return -EIO;
		/* Our own, which was out of reach or gated for a while. */
		if (counter->ours && counter->slot == slot && counts_event(box, control, event))
			return set_gate(box, slot, true);
		if (is_free(box, control))
			return program(box, event, slot);
		if (counts_event(box, control, event))
			shared = slot;
	}

	counter->ours = false;
	if (shared < 0)
		return -EBUSY;
	counter->slot = shared;
	return verify(box, event) == -ESTALE ? -EBUSY : 0;
}

/**
 * membw_slot_take() - start to count an event
 * @box: where
 * @event: its index
 *
 * Return: 0; -EBUSY if others use every slot; -ENXIO if the box does not keep
 * what is written to it; -EIO if it does not answer.
 */
int membw_slot_take(struct membw_box *box, unsigned int event)
{
	struct membw_box_counter *counter = &box->counters[event];
	int err = box->layout.slots ? find_slot(box, event) : 0;

	err = err ?: box->ops->read_counter(box, counter_of(box, event), &counter->last);
	counter->held = !err;
	return err;
}

/* Gives the counter's advance since the last call, or lets go of it and says why. */
int membw_slot_read(struct membw_box *box, unsigned int event, u64 *advance)
{
	struct membw_box_counter *counter = &box->counters[event];
	u64 value = counter->last;
	int err;

	/* The control last, so that it vouches for the value. */
	err = box->ops->read_counter(box, counter_of(box, event), &value) ?: verify(box, event);
	if (err) {
		counter->held = false;
		return err;
	}
	*advance = (value - counter->last) & MEMBW_COUNTER_MASK;
	counter->last = value;
	return 0;
}

void membw_slot_release(struct membw_box *box, unsigned int event)
{
	struct membw_box_counter *counter = &box->counters[event];
	u32 reg = control_of(box, counter->slot);
	u64 control;

	if (counter->ours && !counter->contested && !box->ops->read(box, reg, &control) &&
	    counts_event(box, control, event)) {
		box->ops->write(box, reg, 0);
		set_gate(box, counter->slot, false);
	}
	*counter = (struct membw_box_counter){};
}

/* Whether any slot is running that we do not read. */
bool membw_slot_others_count(const struct membw_box *box)
{
	unsigned long ours = 0;
	unsigned int i;
	u64 control;

	for (i = 0; i < MEMBW_IMC_EVENTS; i++)
		if (box->counters[i].held)
			ours |= BIT(box->counters[i].slot);

	for (i = 0; i < box->layout.slots; i++)
		if (!(ours & BIT(i)) && !box->ops->read(box, control_of(box, i), &control) &&
		    !is_free(box, control))
			return true;
	return false;
}
