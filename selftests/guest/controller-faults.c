// SPDX-License-Identifier: GPL-2.0-only
/* Controllers that wrap, tear, reset, freeze or vanish: one CPU for each way of reaching them. */
// machine: --cpu {nhm,snb,bdx,skx,icx,gnr}
// machine: --cpu spr --kernel 6.12
#include "lib/audit.h"

/* The model's counters then stand 16 MiB below 2^48. */
#define HEADROOM_MIB	16

static void reload_near_wrap(void)
{
	must(module_unload());
	model_set("near-wrap");
	model_set("reset");
	must(module_load(""));
}

static void leave_wrap(void)
{
	must(module_unload());
	model_set("near-wrap=0");
	must(module_load(""));
}

static void check_wrap(void)
{
	struct audit audit;

	reload_near_wrap();
	audit_start(&audit);
	model_set("dma=1000");
	for (int i = 0; i < 4; i++) {
		model_set("cache=1");
		sleep_ms(2L * HEADROOM_MIB * CHANNELS_MAX / 3);
		audit_step(&audit);
	}
	model_set("dma=0");
	model_set("cache=1");
	stir_memory(HEADROOM_MIB * 13L);
	audit_finish(&audit, "a wrap");
	tap_equal(audit.degraded, 0, "a wrap loses nothing");
	leave_wrap();
}

/* A burst carries each counter over between the reads of its halves. */
static void check_torn_reads(void)
{
	long long bursts = true_traffic(XEON_DEVICES, 0).read;
	struct audit audit;

	reload_near_wrap();
	audit_start(&audit);
	model_set("torn-reads");
	audit_finish(&audit, "torn reads");
	model_set("torn-reads=0");
	tap_check(true_traffic(XEON_DEVICES, 0).read > bursts, "reads were torn");
	tap_equal(audit.degraded, 0, "torn reads lose nothing");
	leave_wrap();
}

static void check_reset(const char *fault, const char *what)
{
	struct audit audit;

	audit_start(&audit);
	model_set("cache=1");
	stir_memory(1);
	model_set(fault);
	audit_finish(&audit, what);
}

static void check_frozen(void)
{
	struct audit audit;

	audit_start(&audit);
	model_set("frozen");
	for (int i = 0; i < 3; i++)
		audit_step(&audit);
	model_set("frozen=0");
	audit_finish(&audit, "a freeze");

	audit_start(&audit);
	model_set("frozen");
	audit_finish(&audit, "a freeze that nobody ends");

	must(module_unload());
	model_set("frozen");
	must(module_load(""));
	check_totals("loaded while frozen");
	model_set("frozen=0");
}

static void check_unreadable(void)
{
	struct audit audit;

	audit_start(&audit);
	model_set("unreadable-channel");
	for (int i = 0; i < 8; i++)
		audit_step(&audit);
	tap_text(knob_text("socket0/channel0/state"), "unreadable", "the channel says why");
	tap_equal(knob_number("socket0/channel0/read_bytes"), -ENOENT, "it has no figure");
	tap_text(knob_text("socket0/state"), "partial", "its socket is partial");
	tap_text(knob_text("socket1/state"), "ok", "the other is not");
	tap_check(state_has("total-partial"), "the machine's total is partial");
	model_set("unreadable-channel=0");
	audit_finish(&audit, "an unreadable channel");

	must(module_unload());
	model_set("unreadable-channel");
	must(module_load(""));
	tap_check(eventually(state_has("total-partial"), 1000),
		  "a channel that is unreadable at load makes the total partial too");
	model_set("unreadable-channel=0");
}

int main(void)
{
	check_wrap();
	if (cpu_is("snb bdx skx"))
		check_torn_reads();
	check_frozen();
	check_reset("reset=1", "a reset of the boxes");
	check_reset("reset=2", "a reset of the counters alone");
	/* A reset looks like pcm's arrival, so there the module leaves its events in the slots. */
	if (cpu_is("gnr")) {
		module_reload("");
		check_frozen();
	}
	check_unreadable();
	module_reload("");
	return tap_done();
}
