/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MEMBW_IMC_BOX_H
#define MEMBW_IMC_BOX_H

#include <linux/list.h>

#include "generations.h"

#define MEMBW_COUNTER_MASK	GENMASK_ULL(47, 0)
/* pcm's getHBMCASTransferSize(). */
#define MEMBW_HBM_BYTES		32

struct membw_box;
struct pci_dev;

/**
 * struct membw_box_ops - one way to reach a box's registers
 * @read: a control register; fails if the box does not answer
 * @write: a control register
 * @read_counter: all of a counter at one instant; *@value holds its last value
 * @release: frees what the access method holds
 * @on_socket: all but @release must run on a CPU of the box's socket, with IRQs off
 */
struct membw_box_ops {
	int (*read)(const struct membw_box *box, u32 reg, u64 *value);
	void (*write)(const struct membw_box *box, u32 reg, u64 value);
	int (*read_counter)(const struct membw_box *box, u32 reg, u64 *value);
	void (*release)(const struct membw_box *box);
	bool on_socket;
};

/* Why a box is not counted. Phantoms come last: they are no loss to the total. */
enum membw_box_state {
	MEMBW_BOX_OK,
	MEMBW_BOX_DISABLED,
	MEMBW_BOX_RESET,
	MEMBW_BOX_BUSY,
	MEMBW_BOX_FROZEN,
	MEMBW_BOX_OFFLINE,
	MEMBW_BOX_UNREADABLE,
	MEMBW_BOX_PHANTOM_COUNTS,
	MEMBW_BOX_PHANTOM_DEAD,
	MEMBW_BOX_PHANTOM_NO_DIMM,
};

/**
 * struct membw_box_counter - where one event is being counted
 * @held: it is, in @slot unless it is free-running
 * @ours: we programmed the slot, and did not just find our event in it
 * @contested: another tool may have programmed the same event over ours
 * @slot: see @held
 * @last: its value at the last poll
 */
struct membw_box_counter {
	bool held;
	bool ours;
	bool contested;
	u8 slot;
	u64 last;
};

/**
 * struct membw_box - the counters of one channel
 * @link: in the list of all boxes, by socket and channel
 * @ops: its access method
 * @device: for PCI access
 * @registers: for MMIO access
 * @address: for MMIO access: where @registers is mapped from
 * @layout: its registers
 * @socket: its physical package
 * @channel: its number in the socket
 * @hbm: it is an HBM channel
 * @unfreeze_msr: as in &struct membw_imc, or from the discovery table
 * @wanted: the events to count, as bits of their indexes
 * @counters: by event
 * @polled_ns: the time of the last poll
 * @fresh: bytes that the last poll counted, by &enum membw_count
 * @total: bytes that all polls counted
 * @state: as of the last poll
 * @still: neither a count nor the clock moved at the last poll
 * @has_ticked: one of them has moved, some time
 * @was_thawed: we have tried to unfreeze it
 * @frozen_ns: when it was first seen frozen, or last thawed; else 0
 * @good_polls: polls in a row that were believable, until enough to trust it
 * @absurd_polls: polls that were not, before it was trusted
 * @logged: it has been named as a phantom in the log
 */
struct membw_box {
	struct list_head link;
	const struct membw_box_ops *ops;
	struct pci_dev *device;
	void __iomem *registers;
	u64 address;
	struct membw_imc_layout layout;
	unsigned int socket;
	unsigned int channel;
	bool hbm;
	u32 unfreeze_msr;

	unsigned long wanted;
	struct membw_box_counter counters[MEMBW_IMC_EVENTS];
	u64 polled_ns;
	u64 fresh[MEMBW_COUNTS];
	u64 total[MEMBW_COUNTS];

	enum membw_box_state state;
	bool still;
	bool has_ticked;
	bool was_thawed;
	u64 frozen_ns;
	u8 good_polls;
	u8 absurd_polls;
	bool logged;
};

static inline bool membw_box_is_phantom(const struct membw_box *box)
{
	return box->state >= MEMBW_BOX_PHANTOM_COUNTS;
}

/* boxes.c */
extern struct list_head membw_boxes;
extern struct membw_imc_event membw_imc_events[MEMBW_IMC_EVENTS];
int membw_box_add(const struct membw_box *found);
bool membw_socket_has_box(unsigned int socket);
int membw_boxes_init(void);
void membw_boxes_exit(void);

/* slot.c */
int membw_slot_take(struct membw_box *box, unsigned int event);
int membw_slot_read(struct membw_box *box, unsigned int event, u64 *advance);
void membw_slot_release(struct membw_box *box, unsigned int event);
bool membw_slot_others_count(const struct membw_box *box);

/* box.c; both under cpus_read_lock() */
void membw_box_choose(struct membw_box *box, unsigned long events);
void membw_box_poll(struct membw_box *box);

/* pci.c */
int membw_pci_for_each(const struct membw_imc *imc,
		       int (*add)(const struct membw_imc *, struct pci_dev *, unsigned int));

/* mmio.c */
int membw_box_add_mmio(struct membw_box *found, u64 address, size_t size);

/* socket.c */
int membw_socket_by_node(const struct pci_dev *device);
int membw_socket_by_ubox(const struct pci_dev *device, const struct membw_ubox *ubox);
int membw_socket_cpu(unsigned int socket);

#endif
