// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finding Ice Lake's free-running counters, as snr_uncore_mmio_map() does.
 * They sum the channels of a controller, so a controller stands for a channel.
 */
#include <linux/pci.h>
#include <linux/sizes.h>

#include "box.h"

#define SOCKET_BASE		0xd0
#define SOCKET_BASE_MASK	GENMASK(28, 0)
#define SOCKET_BASE_SHIFT	23
#define CONTROLLER_OFFSET(n)	(0xd8 + 4 * (n))
#define CONTROLLER_OFFSET_MASK	GENMASK(10, 0)
#define CONTROLLER_OFFSET_SHIFT	12
#define CONTROLLERS		4

static int __init add_controllers(const struct membw_imc *imc, struct pci_dev *device,
				  unsigned int unused)
{
	int socket = membw_socket_by_ubox(device, &imc->ubox);
	struct membw_box box = { .layout = imc->layout, .socket = socket };
	u32 base, offset;
	u64 address;
	int err = 0;

	if (socket < 0 || pci_read_config_dword(device, SOCKET_BASE, &base) || base == U32_MAX ||
	    !(base & SOCKET_BASE_MASK))
		return 0;
	address = (u64)(base & SOCKET_BASE_MASK) << SOCKET_BASE_SHIFT;

	for (box.channel = 0; box.channel < CONTROLLERS && !err; box.channel++) {
		if (pci_read_config_dword(device, CONTROLLER_OFFSET(box.channel), &offset) ||
		    offset == U32_MAX)
			continue;
		offset &= CONTROLLER_OFFSET_MASK;
		/* Only the first controller can lie at the very base. */
		if (offset || !box.channel)
			err = membw_box_add_mmio(&box, address | offset << CONTROLLER_OFFSET_SHIFT,
						 SZ_16K);
	}
	return err;
}

int __init membw_imc_find_free_running(const struct membw_imc *imc)
{
	return membw_pci_for_each(imc, add_controllers);
}
