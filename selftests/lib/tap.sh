# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Checks that print TAP, for sh and bash. Call them from the main shell, not in a pipeline.

tap_checks=0
tap_failures=0

note() {
	printf '%s\n' "$*" | sed 's/^/# /'
}

# tap_report STATUS DESCRIPTION EVIDENCE: the evidence is shown on failure.
tap_report() {
	tap_checks=$((tap_checks + 1))
	if [ "$1" -eq 0 ]; then
		printf 'ok %d %s\n' "$tap_checks" "$2"
	else
		tap_failures=$((tap_failures + 1))
		printf 'not ok %d %s\n' "$tap_checks" "$2"
		note "$3"
	fi
}

# check DESCRIPTION COMMAND...: passes if the command, which runs in a subshell, succeeds.
check() {
	tap_description=$1
	shift
	tap_output=$("$@" 2>&1) && tap_status=0 || tap_status=$?
	tap_report "$tap_status" "$tap_description" "$* ended with status $tap_status
$tap_output"
}

# check_equal DESCRIPTION GOT WANT
check_equal() {
	[ "$2" = "$3" ] && tap_status=0 || tap_status=1
	tap_report "$tap_status" "$1" "got '$2', want '$3'"
}

tap_done() {
	echo "1..$tap_checks"
	exit $((tap_failures > 0))
}
