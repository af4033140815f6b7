// SPDX-License-Identifier: GPL-2.0-only
/* Boxes in MSRs: one for each socket, on Nehalem and Westmere. */
#include <linux/cpumask.h>
#include <linux/topology.h>
#include <asm/msr.h>

#include "box.h"

static int msr_box_read(const struct membw_box *box, u32 reg, u64 *value)
{
	return rdmsrq_safe(reg, value) ? -EIO : 0;
}

static void msr_box_write(const struct membw_box *box, u32 reg, u64 value)
{
	wrmsrq_safe(reg, value);
}

static void msr_box_release(const struct membw_box *box)
{
}

static const struct membw_box_ops msr_ops = {
	.read = msr_box_read,
	.write = msr_box_write,
	.read_counter = msr_box_read,
	.release = msr_box_release,
	.on_socket = true,
};

/* Offline CPUs count too: their sockets' memory is still in use. */
int __init membw_imc_find_msr(const struct membw_imc *imc)
{
	struct membw_box box = { .ops = &msr_ops, .layout = imc->layout };
	unsigned int cpu;
	int err;

	for_each_present_cpu(cpu) {
		int socket = topology_physical_package_id(cpu);

		if (socket < 0 || membw_socket_has_box(socket))
			continue;
		box.socket = socket;
		err = membw_box_add(&box);
		if (err)
			return err;
	}
	return 0;
}
