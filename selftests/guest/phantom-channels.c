// SPDX-License-Identifier: GPL-2.0-only
/*
 * Channels 4 and 5 do not exist. On socket 0 they repeat real channels' counts, and on socket 1
 * they read about 141008100000000. That no total includes them is checked by "generation".
 */
// machine: --cpu bdx --fault phantom-channels
#include <string.h>

#include "lib/audit.h"

int main(void)
{
	int logged = kernel_log_count("phantom");
	struct audit audit;

	module_reload("");
	for (int socket = 0; socket < 2; socket++) {
		for (int channel = 4; channel < 6; channel++) {
			const char *name = format("socket%d/channel%d", socket, channel);
			const char *state = knob_text(format("%s/state", name)) ?: "absent";

			tap_check(strstr(state, "phantom") == state, "%s is %s", name, state);
			tap_equal(knob_number(format("%s/read_bytes", name)), -ENOENT, "no figure");
		}
	}
	tap_text(knob_text("state"), "ok", "the total is whole without them");
	tap_check(kernel_log_count("phantom") > logged, "loading logs them");

	logged = kernel_log_count("phantom");
	audit_start(&audit);
	for (int i = 0; i < 10; i++)
		audit_step(&audit);
	audit_finish(&audit, "beside phantoms");
	tap_equal(kernel_log_count("phantom"), logged, "they are not logged again");
	return tap_done();
}
