// SPDX-License-Identifier: GPL-2.0-only
/*
 * Boxes in PCI config space, from Sandy Bridge to Cooper Lake. intel_uncore is
 * the driver of these functions, so we only hold references to them.
 */
#include <linux/pci.h>

#include "box.h"

#define CONTROLLER_CHANNELS	4
/* An address decoder has a register for each DIMM slot of its channel. */
#define DIMM_FIRST		0x80
#define DIMM_LAST		0x88
#define DIMM_PRESENT		BIT(14)
/* A carry takes seconds to come again, so more tries than this mean junk. */
#define TORN_TRIES		3

static int pci_box_read(const struct membw_box *box, u32 reg, u64 *value)
{
	u32 dword;

	if (pci_read_config_dword(box->device, reg, &dword) || dword == U32_MAX)
		return -EIO;
	*value = dword;
	return 0;
}

static void pci_box_write(const struct membw_box *box, u32 reg, u64 value)
{
	pci_write_config_dword(box->device, reg, value);
}

/*
 * A carry between the two halves would add 275 GB. The low half is good if the
 * high half is the same after it as before it, and the last poll's usually is.
 */
static int pci_box_read_counter(const struct membw_box *box, u32 reg, u64 *value)
{
	u32 low, high = upper_32_bits(*value), high_before;
	unsigned int tries = 0;

	do {
		high_before = high;
		if (pci_read_config_dword(box->device, reg, &low) ||
		    pci_read_config_dword(box->device, reg + 4, &high) || high == U32_MAX)
			return -EIO;
	} while (high != high_before && ++tries < TORN_TRIES);

	*value = (u64)high << 32 | low;
	return 0;
}

static void pci_box_release(const struct membw_box *box)
{
	pci_dev_put(box->device);
}

static const struct membw_box_ops pci_ops = {
	.read = pci_box_read,
	.write = pci_box_write,
	.read_counter = pci_box_read_counter,
	.release = pci_box_release,
};

static bool __init decoder_has_dimm(const struct pci_dev *decoder)
{
	u32 reg, value;

	for (reg = DIMM_FIRST; reg <= DIMM_LAST; reg += 4)
		if (!pci_read_config_dword(decoder, reg, &value) && value != U32_MAX &&
		    value & DIMM_PRESENT)
			return true;
	return false;
}

/* Returns how many of a controller's decoders show a DIMM, or -ENODEV if it has none. */
static int __init count_filled(const struct pci_dev *channel, u16 first_decoder)
{
	struct pci_dev *decoder = NULL;
	int filled = -ENODEV;
	unsigned int i;

	for (i = 0; first_decoder && i < CONTROLLER_CHANNELS; i++)
		while ((decoder = pci_get_device(PCI_VENDOR_ID_INTEL, first_decoder + i, decoder)))
			if (decoder->bus == channel->bus)
				filled = max(filled, 0) + decoder_has_dimm(decoder);
	return filled;
}

/*
 * A part with one controller still shows channels of a second, and they may
 * give believable counts. Only its decoders give it away: they are absent, or
 * show no DIMM. Firmware can hide all decoders, and then nothing can be said.
 */
static bool __init is_phantom(const struct membw_imc *imc, const struct pci_dev *device,
			      unsigned int channel)
{
	unsigned int controller = channel / CONTROLLER_CHANNELS;

	return count_filled(device, imc->decoders[controller]) <= 0 &&
	       count_filled(device, imc->decoders[!controller]) > 0;
}

static int __init add_channel(const struct membw_imc *imc, struct pci_dev *device,
			      unsigned int channel)
{
	struct membw_box box = { .ops = &pci_ops, .layout = imc->layout, .channel = channel };
	int socket = membw_socket_by_ubox(device, &imc->ubox);

	if (socket < 0)
		return 0;
	box.socket = socket;
	box.device = pci_dev_get(device);
	if (is_phantom(imc, device, channel))
		box.state = MEMBW_BOX_PHANTOM_NO_DIMM;
	return membw_box_add(&box);
}

/* Calls @add for each function in @imc's list of channels, until it returns an error. */
int __init membw_pci_for_each(const struct membw_imc *imc,
			      int (*add)(const struct membw_imc *, struct pci_dev *, unsigned int))
{
	const struct membw_pci_channel *channel;
	struct pci_dev *device = NULL;
	int err;

	for (channel = imc->channels; channel->device; channel++) {
		while ((device = pci_get_device(PCI_VENDOR_ID_INTEL, channel->device, device))) {
			if (channel->devfn && channel->devfn != device->devfn)
				continue;
			err = add(imc, device, channel->channel);
			if (err) {
				pci_dev_put(device);
				return err;
			}
		}
	}
	return 0;
}

int __init membw_imc_find_pci(const struct membw_imc *imc)
{
	return membw_pci_for_each(imc, add_channel);
}
