// SPDX-License-Identifier: GPL-2.0-only
/* What can be measured is, the rest is left out, and the state names the difference. */
// machine: --cpu guest
// machine: --cpu {wsm,skx} --fault hidden-controllers
// machine: --cpu skx --fault unknown-model
// machine: --cpu gnr --kernel 6.1
#include <stdlib.h>
#include <string.h>

#include "lib/audit.h"
#include "workloads/mix.h"

static void check_word(const char *word, bool expected)
{
	tap_check(state_has(word) == expected, "the state %s %s: %s", expected ? "has" : "lacks",
		  word, knob_text("state"));
	if (expected)
		tap_equal(shell("membwtop -b -n 1 -d 0.5 | grep -q %s", word), 0, "membwtop too");
}

int main(void)
{
	const char *faults = getenv("MEMBW_FAULTS") ?: "";
	bool hidden = strstr(faults, "hidden"), unknown = strstr(faults, "unknown");
	bool controllers = cpu_is("gnr");
	struct mix mix;

	check_word("reads-from-llc-misses", !hidden);
	check_word("no-controllers", !controllers);
	if (controllers) {
		check_totals("a kernel that predates the CPU");
	} else {
		tap_equal(key_value(MACHINE_FILE, "read_bytes"), -ENODATA, "no total is made up");
		tap_equal(knob_number("write_bytes"), -ENOENT, "nor in sysfs");
	}

	mix_run(&mix, "read:16+write:16+update:16+hot:16", 1);
	mix_print(&mix);
	/* The last reads next to nothing, so a percentage of that would mean nothing. */
	for (int i = 0; i < mix.count - 1; i++)
		tap_near((double)mix.member[i].billed.read, (double)mix.member[i].truth.read, 2,
			 "%s: reads", mix.member[i].name);
	check_word("no-task-writes", unknown);
	if (unknown) {
		tap_equal(mix_member(&mix, "write")->billed.write, -ENODATA, "no event is guessed");
	} else {
		check_word("writes-from-cores", !controllers);
		tap_at_most(mix_misplaced(&mix), 5, "misplaced writes, in percent");
	}
	return tap_done();
}
