// SPDX-License-Identifier: GPL-2.0-only
/* Boxes in memory space. intel_uncore maps them without claiming them, and so do we. */
#include <linux/io.h>

#include "../xeon.h"
#include "box.h"

static int mmio_box_read(const struct membw_box *box, u32 reg, u64 *value)
{
	*value = readl(box->registers + reg);
	return *value == U32_MAX ? -EIO : 0;
}

static void mmio_box_write(const struct membw_box *box, u32 reg, u64 value)
{
	writel(value, box->registers + reg);
}

static int mmio_box_read_counter(const struct membw_box *box, u32 reg, u64 *value)
{
	*value = readq(box->registers + reg);
	return *value == U64_MAX ? -EIO : 0;
}

static void mmio_box_release(const struct membw_box *box)
{
	iounmap(box->registers);
}

static const struct membw_box_ops mmio_ops = {
	.read = mmio_box_read,
	.write = mmio_box_write,
	.read_counter = mmio_box_read_counter,
	.release = mmio_box_release,
};

/* A socket's tables can list one box several times. It is added once. */
int __init membw_box_add_mmio(struct membw_box *found, u64 address, size_t size)
{
	const struct membw_box *box;
	u64 clock;

	list_for_each_entry(box, &membw_boxes, link)
		if (box->address == address)
			return 0;

	found->ops = &mmio_ops;
	found->address = address;
	found->registers = ioremap(address, size);
	if (!found->registers)
		return -ENOMEM;
	if (membw_xeon->imc->lacks_controllers &&
	    mmio_box_read_counter(found, found->layout.clock, &clock)) {
		mmio_box_release(found);
		return 0;
	}
	return membw_box_add(found);
}
