// SPDX-License-Identifier: GPL-2.0-only
/* A core event that counts nothing is found at load, named in the state, and worked around. */
#include "lib/audit.h"
#include "workloads/mix.h"

static void load_with(const char *fault, const char *parameters)
{
	model_set("dead-offcore=0");
	model_set("dead-evictions=0");
	model_set("no-nt-count=0");
	if (fault)
		model_set(fault);
	module_reload(parameters);
}

/* The first member's writes cannot be seen. They must not go to the second. */
static void check_blind_spot(const char *word, const char *members)
{
	struct mix mix;

	tap_check(state_has(word), "the state says %s: %s", word, knob_text("state"));
	mix_run(&mix, members, 1);
	mix_print(&mix);
	tap_at_most(mix_read_error(&mix), 2, "%s: worst error in reads, in percent", word);
	tap_near((double)mix.member[1].billed.write, (double)mix.member[1].truth.write, 5,
		 "%s: a plain writer gets its own writes and no more", word);
}

int main(void)
{
	struct mix mix;

	load_with("no-nt-count", "");
	check_blind_spot("nt-stores-unseen", "nt:16+write:16");

	load_with("dead-evictions", "");
	check_blind_spot("updates-unseen", "update:16+write:16");

	load_with("dead-offcore", "");
	tap_check(state_has("reads-from-llc-misses"), "no offcore: %s", knob_text("state"));
	mix_run(&mix, "read:16+write:16", 1);
	tap_at_most(mix_read_error(&mix), 2, "worst error in reads from LLC misses, in percent");

	/* A supplier with no snoop bit matches nothing. */
	load_with(NULL, format("read_event=%#x,0x3c000001", cpu_is("skx") ? 0x1b7 : 0x12a));
	tap_check(state_has("reads-from-llc-misses"), "an override is proved like any event: %s",
		  knob_text("state"));

	load_with(NULL, "");
	tap_text(knob_text("state"), "ok", "healthy counters pass their proof");
	return tap_done();
}
