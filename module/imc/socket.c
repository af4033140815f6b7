// SPDX-License-Identifier: GPL-2.0-only
/* Which socket a device or a CPU belongs to. A socket is a physical package, not a NUMA node. */
#include <linux/pci.h>
#include <linux/topology.h>

#include "../cpus.h"
#include "box.h"

#define NODE_ID_BITS	3
#define NODE_ID_MASK	GENMASK(NODE_ID_BITS - 1, 0)
#define NODE_MAP_FIELDS	8

/* By firmware's word on the device's NUMA node. Negative without it, or without a CPU there. */
int __init membw_socket_by_node(const struct pci_dev *device)
{
	int node = pcibus_to_node(device->bus);
	unsigned int cpu;

	if (node == NUMA_NO_NODE)
		return -ENODEV;
	cpu = cpumask_first(cpumask_of_node(node));
	return cpu < nr_cpu_ids ? topology_physical_package_id(cpu) : -ENODEV;
}

static int __init ask_ubox(const struct pci_dev *device, const struct membw_ubox *ubox)
{
	unsigned int socket;
	u32 node_id, map;

	if (pci_read_config_dword(device, ubox->node_id, &node_id) ||
	    pci_read_config_dword(device, ubox->node_map, &map))
		return -ENODEV;
	/* Unused fields are 0, so only the first match counts. */
	for (socket = 0; socket < NODE_MAP_FIELDS; socket++, map >>= NODE_ID_BITS)
		if ((map & NODE_ID_MASK) == (node_id & NODE_ID_MASK))
			return socket;
	return -ENODEV;
}

/* By the UBOX on the nearest bus of the same segment, which needs no NUMA tables. */
int __init membw_socket_by_ubox(const struct pci_dev *device, const struct membw_ubox *ubox)
{
	int nearest = INT_MAX, socket = -ENODEV;
	struct pci_dev *candidate = NULL;
	unsigned int uboxes = 0;

	while ((candidate = pci_get_device(PCI_VENDOR_ID_INTEL, ubox->device, candidate))) {
		int distance = candidate->bus->number - device->bus->number;

		uboxes++;
		if (ubox->is_first)
			distance = -distance;
		if (pci_domain_nr(candidate->bus) != pci_domain_nr(device->bus) ||
		    distance < 0 || distance >= nearest)
			continue;
		nearest = distance;
		socket = ask_ubox(candidate, ubox);
	}

	/* The map is too short for more than eight sockets, and counts dies, not packages. */
	if (socket < 0 || uboxes > min_t(unsigned int, NODE_MAP_FIELDS, topology_max_packages())) {
		int by_node = membw_socket_by_node(device);

		if (by_node >= 0)
			return by_node;
	}
	return socket;
}

/* A CPU of @socket that may be interrupted: this one if it will do. Under cpus_read_lock(). */
int membw_socket_cpu(unsigned int socket)
{
	unsigned int cpu;

	for_each_cpu_wrap(cpu, cpu_online_mask, raw_smp_processor_id())
		if (topology_physical_package_id(cpu) == socket && !membw_cpu_is_isolated(cpu))
			return cpu;
	return -ENODEV;
}
