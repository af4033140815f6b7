// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each task is billed its own traffic, and nobody a device's.
 *
 * machine: --kernel {6.1,6.12}
 * machine: --cpu clx --kernel {6.1,6.12}
 */
#include "lib/truth.h"
#include "workloads/mix.h"

#define SIX_TASKS	"read+write+nt+update+hot+sleep"

static void run(struct mix *mix, const char *spec)
{
	mix_run(mix, spec, 1);
	mix_print(mix);
}

static void six_tasks(void)
{
	struct mix mix;

	run(&mix, SIX_TASKS);
	tap_text(knob_text("state"), "ok", "the state is ok");
	tap_at_most(mix_read_error(&mix), 2, "six tasks: worst read error in percent");
	tap_at_most(mix_misplaced(&mix), 5, "six tasks: percent of writes misplaced");
}

static void small_writer_beside_device(const char *writer)
{
	struct mix mix;

	run(&mix, format("%s:4+dma:400+2000ms", writer));
	tap_check(mix.dma_written >= 95 * mix.member[0].truth.write,
		  "the device writes about 100 times as much as %s", writer);
	tap_at_most((double)mix.member[0].billed.write / (double)mix.member[0].truth.write, 2,
		    "%s beside it: billed writes over true ones", writer);
}

static void device_alone(void)
{
	struct traffic machine, tasks, device;

	settle();
	machine = text_traffic(file_read(MACHINE_FILE));
	tasks = tasks_traffic();
	device = true_traffic(XEON_DEVICES, 0);
	model_set("dma=200");
	sleep_ms(1000);
	model_set("dma=0");
	settle();
	machine = traffic_since(machine, text_traffic(file_read(MACHINE_FILE)));
	tasks = traffic_since(tasks, tasks_traffic());
	device = traffic_since(device, true_traffic(XEON_DEVICES, 0));

	tap_near((double)(machine.write - tasks.write), (double)device.write, 1,
		 "a device's writes are in the total, and billed to no task");
}

/* Intel does not say whether Skylake counts non-temporal stores. */
static void blind_to_nt_stores(void)
{
	struct mix mix;
	struct mix_member *nt = &mix.member[2];

	model_set("no-nt-count");
	module_reload("");
	run(&mix, SIX_TASKS);
	tap_check(state_has("nt-stores-unseen"), "blind: the state says so");
	tap_at_most(100.0 * (double)nt->billed.write / (double)nt->truth.write, 2,
		    "blind: percent of its writes that the non-temporal writer is billed");
	tap_at_most(mix_read_error(&mix), 2, "blind: worst read error in percent");
	nt->truth.write = 0;
	nt->billed.write = 0;
	tap_at_most(mix_misplaced(&mix), 5, "blind: percent of the others' writes misplaced");

	model_set("no-nt-count=0");
	module_reload("");
}

int main(void)
{
	six_tasks();
	small_writer_beside_device("write");
	small_writer_beside_device("update");
	device_alone();
	blind_to_nt_stores();
	return tap_done();
}
