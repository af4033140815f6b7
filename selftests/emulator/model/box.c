// SPDX-License-Identifier: GPL-2.0-only
/*
 * The memory controllers' counter boxes, however they are reached. Each channel has one, except
 * on Nehalem and Westmere, where one box in MSRs serves the whole socket.
 */
#include "model.h"

#define NHM_GLOBAL_CONTROL	0x391
#define NHM_FIXED_COUNTER	0x394
#define NHM_FIXED_CONTROL	0x395
#define NHM_COUNTER0		0x3b0
#define NHM_CONTROL0		0x3c0
#define NHM_ALL_ENABLED		(BIT(32) | 0xff)

#define NR_SLOTS		4
#define NHM_SLOTS		8
#define FIXED_SLOT		NHM_SLOTS
#define CONTROL_RESET		BIT(17)

#define HEADROOM		BIT(18)		/* counts before a provoked wrap or carry */
#define JUNK_COUNT		(0x803fULL << 32)
#define JUNK_INTERVAL_NS	1000000
#define PHANTOM_DISTANCE	4		/* from a phantom to the channel that it repeats */

struct slot {
	uint32_t control;
	uint64_t value;
	uint64_t mark;		/* input() when @value was right */
};

static struct box {
	struct slot slots[NHM_SLOTS + 1];
	uint64_t control;
	uint64_t junk_ns;
} boxes[MAX_SOCKETS][MAX_CHANNELS];

static bool socket_frozen[MAX_SOCKETS];

static bool in_msrs(void)
{
	return generation->uncore->method == BY_MSR;
}

/* DDR4-2400 */
static uint64_t dram_clock(void)
{
	return xeon_clock_ns() * 6 / 5;
}

/* What a counter reads after a reset. */
static uint64_t initial_value(void)
{
	if (settings.near_wrap)
		return BIT(48) - HEADROOM;
	return settings.torn_reads ? BIT(32) - HEADROOM : 0;
}

static bool wire_selected(const struct wire *wire, uint32_t control, unsigned int channel)
{
	uint8_t umask = wire->umask << (wire->umask_by_channel ? channel : 0);

	return wire->event == (uint8_t)control && (control >> 8 & umask) == umask;
}

static uint64_t channel_input(unsigned int socket, unsigned int channel, uint32_t control)
{
	const struct channel *source = &channels[socket][channel];
	uint64_t sum = 0;

	if (source->kind == CHANNEL_MIRROR)
		source -= PHANTOM_DISTANCE;
	for (const struct wire *wire = generation->uncore->wires; wire->signal; wire++)
		if (wire_selected(wire, control, channel))
			sum += wire->signal == DRAM_CLOCK ? dram_clock() :
							    source->signals[wire->signal];
	return sum;
}

static uint64_t input(unsigned int socket, unsigned int channel, unsigned int slot)
{
	uint32_t control = boxes[socket][channel].slots[slot].control;
	uint64_t sum = 0;

	if (slot == FIXED_SLOT)
		return dram_clock();
	if (!in_msrs())
		return channel_input(socket, channel, control);
	for (channel = 0; generation->uncore->channels >> channel; channel++)
		sum += channel_input(socket, channel, control);
	return sum;
}

static bool counting(unsigned int socket, const struct box *box, unsigned int slot)
{
	const struct uncore *uncore = generation->uncore;
	uint32_t control = box->slots[slot].control, freeze = uncore->freeze | uncore->arm_freeze;

	if (in_msrs() && slot == FIXED_SLOT)
		return (control & 1) && (box->control & BIT(32));
	if (in_msrs())
		return (control & COUNTER_ENABLE) && (box->control & BIT(slot));
	if (socket_frozen[socket] || (box->control & freeze) == freeze)
		return false;
	if (uncore->no_enable_bit && slot != FIXED_SLOT)
		return (uint8_t)control;
	return control & COUNTER_ENABLE;
}

/* Call with @add before changing a box, and without it afterwards. */
static void settle(unsigned int socket, unsigned int channel, bool add)
{
	struct box *box = &boxes[socket][channel];
	uint64_t junk = 0;

	if (channels[socket][channel].kind == CHANNEL_JUNK &&
	    xeon_clock_ns() - box->junk_ns > JUNK_INTERVAL_NS) {
		box->junk_ns = xeon_clock_ns();
		junk = JUNK_COUNT;
	}
	for (unsigned int i = 0; i <= FIXED_SLOT; i++) {
		struct slot *slot = &box->slots[i];
		uint64_t now = input(socket, channel, i);

		if (add && counting(socket, box, i))
			slot->value = (slot->value + now - slot->mark + junk) & COUNTER_MASK;
		slot->mark = now;
	}
}

static void reset_box(struct box *box, bool controls, bool counters)
{
	for (unsigned int i = 0; i <= FIXED_SLOT; i++) {
		if (controls)
			box->slots[i].control = 0;
		if (counters)
			box->slots[i].value = initial_value();
	}
}

void boxes_reset(bool controls)
{
	for (unsigned int socket = 0; generation->uncore && socket < settings.sockets; socket++) {
		for (unsigned int channel = 0; channel < MAX_CHANNELS; channel++) {
			reset_box(&boxes[socket][channel], controls, true);
			if (controls)
				boxes[socket][channel].control = 0;
			settle(socket, channel, false);
		}
	}
}

static void settle_socket(unsigned int socket)
{
	for (unsigned int channel = 0; channel < MAX_CHANNELS; channel++)
		settle(socket, channel, true);
}

/* As a tool leaves them that freezes every box and then dies. */
void boxes_freeze(bool frozen)
{
	const struct uncore *uncore = generation->uncore;

	for (unsigned int socket = 0; uncore && socket < settings.sockets; socket++) {
		settle_socket(socket);
		if (uncore->global_msr)
			socket_frozen[socket] = frozen;
		else if (in_msrs())
			boxes[socket][0].control = frozen ? 0 : NHM_ALL_ENABLED;
		else
			for (unsigned int channel = 0; channel < MAX_CHANNELS; channel++)
				boxes[socket][channel].control =
					uncore->arm_freeze | (frozen ? uncore->freeze : 0);
	}
}

bool box_unreadable(unsigned int socket, unsigned int channel)
{
	return settings.unreadable_channel && socket == 0 && channel == 0;
}

/* The low half has just been read: a device's burst carries it over before the high half is. */
static void tear(unsigned int socket, unsigned int channel, unsigned int index)
{
	const struct box *box = &boxes[socket][channel];
	const struct slot *slot = &box->slots[index];
	uint64_t to_carry = BIT(32) - (uint32_t)slot->value;

	if (index == FIXED_SLOT || to_carry > HEADROOM || !counting(socket, box, index) ||
	    channels[socket][channel].kind != CHANNEL_POPULATED)
		return;
	for (const struct wire *wire = generation->uncore->wires; wire->signal; wire++) {
		if (wire->signal >= READS_0 && wire->signal <= WRITES_1 &&
		    wire_selected(wire, slot->control, channel)) {
			memory_device_transfer(&channels[socket][channel], wire->signal, to_carry);
			return;
		}
	}
}

static int counter_at(const struct box_layout *layout, uint32_t offset)
{
	if (offset - layout->counters < 8 * NR_SLOTS)
		return (int)(offset - layout->counters) / 8;
	return offset - layout->fixed_counter < 8 ? FIXED_SLOT : -1;
}

static int control_at(const struct box_layout *layout, uint32_t offset)
{
	if (offset - layout->controls < 4 * NR_SLOTS)
		return (int)(offset - layout->controls) / 4;
	return offset - layout->fixed_control < 4 ? FIXED_SLOT : -1;
}

uint64_t box_read(unsigned int socket, unsigned int channel, const struct box_layout *layout,
		  uint32_t offset, unsigned int size)
{
	int counter = counter_at(layout, offset), control = control_at(layout, offset);
	struct box *box = &boxes[socket][channel];

	if (box_unreadable(socket, channel))
		return register_part(UINT64_MAX, 0, size);
	if (counter >= 0) {
		settle(socket, channel, true);
		if (settings.torn_reads && size == 4 && offset % 8 == 0)
			tear(socket, channel, counter);
		return register_part(box->slots[counter].value, offset % 8, size);
	}
	if (control >= 0)
		return register_part(box->slots[control].control, offset % 4, size);
	return offset == layout->box_control ? register_part(box->control, 0, size) : 0;
}

static void write_control(struct slot *slot, uint32_t value)
{
	slot->control = value & ~CONTROL_RESET;
	if (value & CONTROL_RESET)
		slot->value = initial_value();
}

void box_write(unsigned int socket, unsigned int channel, const struct box_layout *layout,
	       uint32_t offset, unsigned int size, uint64_t value)
{
	int counter = counter_at(layout, offset), control = control_at(layout, offset);
	const struct uncore *uncore = generation->uncore;
	struct box *box = &boxes[socket][channel];

	if (box_unreadable(socket, channel))
		return;
	settle(socket, channel, true);
	if (counter >= 0) {
		uint64_t *count = &box->slots[counter].value;
		unsigned int shift = offset % 8 * 8;

		*count &= ~(register_part(UINT64_MAX, 0, size) << shift);
		*count = (*count | value << shift) & COUNTER_MASK;
	} else if (control >= 0) {
		write_control(&box->slots[control], value);
	} else if (offset == layout->box_control) {
		reset_box(box, value & uncore->reset_controls, value & uncore->reset_counters);
		box->control = value & ~(uint64_t)(uncore->reset_controls | uncore->reset_counters);
	}
	settle(socket, channel, false);
}

static enum xeon_msr_result nhm_msr(unsigned int socket, uint32_t msr, uint64_t *value, bool write)
{
	struct box *box = &boxes[socket][0];
	struct slot *controlled = NULL;
	uint64_t *reg = NULL;

	if (msr - NHM_CONTROL0 < NHM_SLOTS || msr == NHM_FIXED_CONTROL)
		controlled = &box->slots[MIN(msr - NHM_CONTROL0, FIXED_SLOT)];
	else if (msr - NHM_COUNTER0 < NHM_SLOTS || msr == NHM_FIXED_COUNTER)
		reg = &box->slots[MIN(msr - NHM_COUNTER0, FIXED_SLOT)].value;
	else if (msr == NHM_GLOBAL_CONTROL)
		reg = &box->control;
	else
		return XEON_MSR_UNKNOWN;

	if (box_unreadable(socket, 0))
		return XEON_MSR_FAULT;
	settle(socket, 0, true);
	if (!write)
		*value = reg ? *reg : controlled->control;
	else if (reg)
		*reg = *value & COUNTER_MASK;
	else
		write_control(controlled, *value);
	settle(socket, 0, false);
	return XEON_MSR_DONE;
}

enum xeon_msr_result box_msr(unsigned int socket, uint32_t msr, uint64_t *value, bool write)
{
	const struct uncore *uncore = generation->uncore;

	if (!uncore || settings.hidden_controllers)
		return XEON_MSR_UNKNOWN;
	if (in_msrs())
		return nhm_msr(socket, msr, value, write);
	if (!uncore->global_msr || msr != uncore->global_msr)
		return XEON_MSR_UNKNOWN;

	settle_socket(socket);
	if (!write)	/* separate freeze and unfreeze bits do not read back */
		*value = !uncore->global_unfreeze && socket_frozen[socket];
	else if (*value & uncore->global_freeze)
		socket_frozen[socket] = true;
	else if (!uncore->global_unfreeze || (*value & uncore->global_unfreeze))
		socket_frozen[socket] = false;
	return XEON_MSR_DONE;
}

/* A counter that nothing stops or resets, over some channels of a socket. */
uint64_t box_free_running(unsigned int socket, uint32_t channel_mask, uint32_t signal_mask)
{
	uint64_t sum = initial_value();

	if (signal_mask == BIT(DRAM_CLOCK))
		return (sum + dram_clock()) & COUNTER_MASK;
	for (unsigned int channel = 0; channel < MAX_CHANNELS; channel++)
		for (unsigned int signal = 0; signal < NR_CHANNEL_SIGNALS; signal++)
			if ((channel_mask & BIT(channel)) && (signal_mask & BIT(signal)))
				sum += channels[socket][channel].signals[signal];
	return sum & COUNTER_MASK;
}
