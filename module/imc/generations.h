/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MEMBW_IMC_GENERATIONS_H
#define MEMBW_IMC_GENERATIONS_H

#include <linux/types.h>

#include "../../uapi/membw.h"

/* No box needs more counters at once. */
#define MEMBW_IMC_EVENTS	4

/* Events with the same @count are summed. A free-running counter's @config is its offset. */
struct membw_imc_event {
	const char *name;
	u32 config;
	enum membw_count count;
};

/**
 * struct membw_imc_layout - the registers of a box, as offsets or MSR numbers
 * @slots: its programmable counters; 0 if all are free-running
 * @control: the first slot's control
 * @control_step: from one control to the next
 * @counter: the first slot's counter
 * @counter_step: from one counter to the next
 * @enable: the bit that starts a slot; 0 if any event does
 * @gate: a register whose bit n must also be set for slot n to count, or 0
 * @box_control: the box's own control
 * @freeze: the bit in it that stops every counter
 * @clock_control: the control of its fixed clock counter, or 0 if that always runs
 * @clock: that counter, or 0
 */
struct membw_imc_layout {
	u32 slots;
	u32 control;
	u32 control_step;
	u32 counter;
	u32 counter_step;
	u32 enable;
	u32 gate;
	u32 box_control;
	u32 freeze;
	u32 clock_control;
	u32 clock;
};

/**
 * struct membw_ubox - the device that tells which socket a PCI bus belongs to
 * @device: its id
 * @node_id: the offset of its own node id
 * @node_map: the offset of the map from packages to node ids
 * @is_first: it is on its socket's lowest bus, not its highest
 */
struct membw_ubox {
	u16 device;
	u8 node_id;
	u8 node_map;
	bool is_first;
};

/* A channel's PCI function. A @devfn of 0 matches any. */
struct membw_pci_channel {
	u16 device;
	u8 devfn;
	u8 channel;
};

/**
 * struct membw_imc - the memory controllers of one CPU generation
 * @find: adds its boxes, by one of the access methods
 * @layout: of each box; a discovery table overrides part of it
 * @events: what to count, in the slots that pcm uses where all four are needed
 * @unfreeze_msr: undoes a freeze of the whole socket, or 0
 * @unfreeze_value: when this is written to it
 * @ubox: PCI and free-running access: how to find a device's socket
 * @channels: PCI access: ends with a device of 0
 * @decoders: PCI access: the id of the first of four address decoders, for each
 * controller of four channels. They tell whether it has a DIMM
 * @lacks_controllers: free-running access: one that does not answer at load is
 * absent, not a loss
 * @hbm_type: discovery: the box type of HBM channels, or 0
 */
struct membw_imc {
	int (*find)(const struct membw_imc *imc);
	struct membw_imc_layout layout;
	struct membw_imc_event events[MEMBW_IMC_EVENTS];
	u32 unfreeze_msr;
	u64 unfreeze_value;
	struct membw_ubox ubox;
	struct membw_pci_channel channels[9];
	u16 decoders[2];
	bool lacks_controllers;
	u16 hbm_type;
};

int membw_imc_find_msr(const struct membw_imc *imc);
int membw_imc_find_pci(const struct membw_imc *imc);
int membw_imc_find_free_running(const struct membw_imc *imc);
int membw_imc_find_discovered(const struct membw_imc *imc);

extern const struct membw_imc membw_imc_nhm, membw_imc_snb, membw_imc_ivb, membw_imc_hsx,
	membw_imc_bdx, membw_imc_skx, membw_imc_icx, membw_imc_icx_d, membw_imc_spr,
	membw_imc_gnr;

#endif
