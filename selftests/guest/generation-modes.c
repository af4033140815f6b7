// SPDX-License-Identifier: GPL-2.0-only
/* The numa and pmem modes, wherever the hardware has their events; and HBM, which is DRAM. */
// machine: --cpu {nhm,wsm,snb,ivb,hsx,bdx,skx,clx,icx,gnr,srf}
// machine: --cpu {spr,emr} --kernel 6.12
// machine: --cpu spr --snc --smt
// machine: --cpu icx --tier pmem
// machine: --cpu gnr --tier cxl
// machine: --cpu spr --kernel 6.12 --tier hbm
#include <stdlib.h>
#include <string.h>

#include "lib/audit.h"
#include "workloads/mix.h"

static bool machine_has(const char *option)
{
	return strstr(getenv("MEMBW_MACHINE") ?: "", option);
}

static void check_member(const struct mix *mix, int index, const char *where)
{
	const struct mix_member *member = &mix->member[index];

	tap_near((double)member->billed.read, (double)member->truth.read, 2, "reads of %s", where);
}

/* Under sub-NUMA clustering, node 1 is the other half of socket 0. */
static void check_numa(void)
{
	bool snc = machine_has("--snc");
	struct mix mix;

	if (cpu_is("nhm")) {
		tap_equal(knob_write("mode", "numa"), -EOPNOTSUPP, "numa needs two registers");
		return;
	}
	tap_equal(knob_write("mode", "numa"), 0, "numa mode is there");
	mix_run(&mix, snc ? "read:16@0/2+read:16@0/1" : "read:16@0/1+read:16@0/0", 1);
	check_member(&mix, 0, "the other socket");
	check_member(&mix, 1, "the own socket");
	tap_near((double)mix.member[0].billed.remote_read, (double)mix.member[0].truth.remote_read,
		 2, "the first are remote");
	tap_at_most((double)mix.member[1].billed.remote_read, 0.02 * 16 * MIB, "the second not");
}

static void check_home_agent(void)
{
	long long reads, writes;

	stand_still();
	reads = must(knob_number("socket1/remote_read_bytes")) -
		(long long)xeon_count(XEON_SOCKET, 1, XEON_REMOTE_READ_BYTES);
	writes = must(knob_number("socket1/remote_write_bytes")) -
		 (long long)xeon_count(XEON_SOCKET, 1, XEON_REMOTE_WRITE_BYTES);
	pin_to_cpu(0);
	model_set("cache=1");
	stir_memory(8);
	pin_to_cpu(-1);
	stand_still();
	tap_equal(knob_number("socket1/remote_read_bytes") - reads,
		  (long long)xeon_count(XEON_SOCKET, 1, XEON_REMOTE_READ_BYTES),
		  "a socket's remote reads are exact");
	tap_equal(knob_number("socket1/remote_write_bytes") - writes,
		  (long long)xeon_count(XEON_SOCKET, 1, XEON_REMOTE_WRITE_BYTES),
		  "a socket's remote writes are exact");
	model_set("cache=1");
}

/* Nodes 2 and 3 are the other tier of sockets 0 and 1. */
static void check_pmem(void)
{
	struct mix mix;

	tap_equal(knob_write("mode", "pmem"), 0, "pmem mode is there");
	mix_run(&mix, "read:16@0/2+read:16@0/3+read:16@1/1+write:16@1/3", 1);
	for (int i = 0; i < 2; i++)
		tap_near((double)mix.member[i].billed.pmem_read,
			 (double)mix.member[i].truth.pmem_read, 2, "reads of node %d", 2 + i);
	check_member(&mix, 2, "DRAM");
	tap_at_most((double)mix.member[2].billed.pmem_read, 0.02 * 16 * MIB, "are not PMem's");
	if (machine_has("cxl"))
		tap_equal(mix.member[3].billed.pmem_write, -ENODATA,
			  "no controller sees writes to CXL memory, so they are left out");
	else
		tap_near((double)mix.member[3].billed.pmem_write,
			 (double)mix.member[3].truth.pmem_write, 5, "writes to PMem");
}

static void check_hbm(void)
{
	struct traffic billed, truth;
	struct mix mix;

	stand_still();
	billed = text_traffic(file_read(MACHINE_FILE));
	truth = true_traffic(XEON_MACHINE, 0);
	mix_run(&mix, "read:16@0/2+write:16@1/3+read:16@1/1", 1);
	stand_still();
	billed = traffic_since(billed, text_traffic(file_read(MACHINE_FILE)));
	truth = traffic_since(truth, true_traffic(XEON_MACHINE, 0));
	model_set("cache=1");

	tap_equal(billed.read, truth.read, "the controllers' reads include HBM's");
	tap_equal(billed.write, truth.write, "and so do their writes");
	tap_at_most(mix_read_error(&mix), 2, "worst error in reads of HBM, in percent");
	tap_at_most(mix_misplaced(&mix), 5, "misplaced writes to HBM, in percent");
}

int main(void)
{
	if (machine_has("hbm"))
		check_hbm();
	else if (machine_has("--tier") || cpu_is("clx"))
		check_pmem();
	else if (cpu_is("nhm wsm snb ivb hsx bdx skx srf"))
		tap_equal(knob_write("mode", "pmem"), -EOPNOTSUPP, "there is no pmem mode");
	check_numa();
	if (cpu_is("nhm wsm"))
		check_home_agent();
	return tap_done();
}
