// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finding boxes by the PMON discovery tables, from Sapphire Rapids on. The
 * format is that of arch/x86/events/intel/uncore_discovery.h.
 */
#include <linux/bitfield.h>
#include <linux/io.h>
#include <linux/pci.h>
#include <linux/topology.h>

#include "box.h"

#define TABLE_DEVICE		0x09a7
#define DVSEC_ID		0x8
#define DVSEC_ID_PMON		1
#define DVSEC_BAR		0xc

#define ENTRY_ACCESS		GENMASK_ULL(63, 62)
#define ACCESS_MSR		0
#define ACCESS_MMIO		1
#define HEADER_STRIDE		GENMASK_ULL(15, 8)
#define HEADER_UNITS		GENMASK_ULL(25, 16)
#define UNIT_SLOTS		GENMASK_ULL(7, 0)
#define UNIT_CONTROL		GENMASK_ULL(15, 8)
#define UNIT_COUNTER		GENMASK_ULL(31, 24)
#define UNIT_TYPE		GENMASK_ULL(15, 0)
#define UNIT_ID			GENMASK_ULL(31, 16)
#define TYPE_IMC		6

#define SLOTS_MAX		8
/* Past the largest offset that a table can give, and its slots. */
#define BOX_SIZE		0x200
#define FIRST_HBM_CHANNEL	32

/* The header, and each unit. */
struct entry {
	u64 format;
	u64 control;
	u64 identity;
};

static bool __init read_entry(struct entry *entry, const void __iomem *address)
{
	memcpy_fromio(entry, address, sizeof(*entry));
	return entry->format && entry->control && entry->format != U64_MAX &&
	       entry->control != U64_MAX && entry->identity != U64_MAX;
}

static int __init add_unit(const struct membw_imc *imc, const struct entry *header,
			   const struct entry *unit, unsigned int socket)
{
	unsigned int type = FIELD_GET(UNIT_TYPE, unit->identity);
	struct membw_box box = {
		.layout = imc->layout,
		.socket = socket,
		.channel = FIELD_GET(UNIT_ID, unit->identity),
		.hbm = imc->hbm_type && type == imc->hbm_type,
	};

	box.layout.slots = min_t(u32, FIELD_GET(UNIT_SLOTS, unit->format), SLOTS_MAX);
	box.layout.control = FIELD_GET(UNIT_CONTROL, unit->format);
	box.layout.counter = FIELD_GET(UNIT_COUNTER, unit->format);
	if ((type != TYPE_IMC && !box.hbm) ||
	    FIELD_GET(ENTRY_ACCESS, unit->format) != ACCESS_MMIO ||
	    !box.layout.slots || !box.layout.control || !box.layout.counter)
		return 0;

	if (box.hbm)
		box.channel += FIRST_HBM_CHANNEL;
	if (!imc->unfreeze_msr && FIELD_GET(ENTRY_ACCESS, header->format) == ACCESS_MSR)
		box.unfreeze_msr = header->control;
	return membw_box_add_mmio(&box, unit->control, BOX_SIZE);
}

static int __init add_table(const struct membw_imc *imc, u64 address, unsigned int socket)
{
	size_t stride, units, i;
	struct entry header, unit;
	void __iomem *table;
	bool valid;
	int err = 0;

	table = ioremap(address, sizeof(header));
	if (!table)
		return -ENOMEM;
	valid = read_entry(&header, table);
	iounmap(table);

	stride = FIELD_GET(HEADER_STRIDE, header.format) * sizeof(u64);
	units = FIELD_GET(HEADER_UNITS, header.format);
	if (!valid || stride < sizeof(unit))
		return 0;

	table = ioremap(address, (1 + units) * stride);
	if (!table)
		return -ENOMEM;
	for (i = 1; i <= units && !err; i++)
		if (read_entry(&unit, table + i * stride))
			err = add_unit(imc, &header, &unit, socket);
	iounmap(table);
	return err;
}

/* Returns the address of the table that a capability points to, or 0. */
static u64 __init table_address(const struct pci_dev *device, int capability)
{
	u32 id, bar, low, high = 0;

	if (pci_read_config_dword(device, capability + DVSEC_ID, &id) ||
	    (u16)id != DVSEC_ID_PMON ||
	    pci_read_config_dword(device, capability + DVSEC_BAR, &bar) || bar >= PCI_STD_NUM_BARS)
		return 0;

	bar = PCI_BASE_ADDRESS_0 + 4 * bar;
	if (pci_read_config_dword(device, bar, &low) || low & PCI_BASE_ADDRESS_SPACE_IO)
		return 0;
	if (low & PCI_BASE_ADDRESS_MEM_TYPE_64 && pci_read_config_dword(device, bar + 4, &high))
		return 0;
	return (u64)high << 32 | (low & PCI_BASE_ADDRESS_MEM_MASK);
}

struct table_cursor {
	unsigned int device_id;
	struct pci_dev *device;
	int capability;
};

/* Returns the next table's address, or 0 at the end, when @cursor is as new again. */
static u64 __init next_table(struct table_cursor *cursor)
{
	u64 address = 0;

	while (!address) {
		if (!cursor->capability)
			cursor->device = pci_get_device(PCI_VENDOR_ID_INTEL, cursor->device_id,
							cursor->device);
		if (!cursor->device)
			break;
		cursor->capability = pci_find_next_ext_capability(cursor->device,
								  cursor->capability,
								  PCI_EXT_CAP_ID_DVSEC);
		if (cursor->capability)
			address = table_address(cursor->device, cursor->capability);
	}
	return address;
}

static u64 __init bus_of(const struct pci_dev *device)
{
	return (u64)pci_domain_nr(device->bus) << 8 | device->bus->number;
}

/* Counts the tables on buses below @bus. */
static unsigned int __init count_tables(unsigned int device_id, u64 bus)
{
	struct table_cursor cursor = { device_id };
	unsigned int count = 0;

	while (next_table(&cursor))
		count += bus_of(cursor.device) < bus;
	return count;
}

/* Without NUMA nodes to go by, each socket has as many tables, and its buses come in order. */
int __init membw_imc_find_discovered(const struct membw_imc *imc)
{
	/* As in intel_uncore: where that device has no table, any of Intel's may. */
	unsigned int device_id = count_tables(TABLE_DEVICE, U64_MAX) ? TABLE_DEVICE : PCI_ANY_ID;
	struct table_cursor cursor = { device_id };
	unsigned int tables = 0, per_socket;
	int socket, err = 0;
	bool by_node = true;
	u64 address;

	for (; next_table(&cursor); tables++)
		by_node &= membw_socket_by_node(cursor.device) >= 0;
	per_socket = DIV_ROUND_UP(tables, topology_max_packages()) ?: 1;

	while (!err && (address = next_table(&cursor))) {
		if (by_node)
			socket = membw_socket_by_node(cursor.device);
		else
			socket = count_tables(device_id, bus_of(cursor.device)) / per_socket;
		if (socket >= 0)
			err = add_table(imc, address, socket);
	}
	pci_dev_put(cursor.device);
	return err;
}
