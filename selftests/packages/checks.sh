# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Checks that the host's side and the guest's share. They build on lib/tap.sh.

# must DESCRIPTION COMMAND...: a check without which the rest mean nothing.
must() {
	check "$@"
	# shellcheck disable=SC2154 # check sets it.
	((tap_status == 0)) || tap_done
}

# says TEXT COMMAND...: the command succeeds, and its output holds TEXT.
says() {
	local output status=0

	output=$("${@:2}" 2>&1) || status=$?
	echo "$output"
	[[ $status == 0 && $output == *"$1"* ]]
}

# refuses TEXT COMMAND...: the command fails, and its output holds TEXT.
refuses() {
	local output status=0

	output=$("${@:2}" 2>&1) || status=$?
	echo "$output"
	[[ $status != 0 && $output == *"$1"* ]]
}
