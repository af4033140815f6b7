#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The build names a missing kernel option, and goes by no version number.
# timeout: 600
# prepare: scripts/kernel 6.1
# shellcheck source=selftests/lib/tap.sh
. selftests/lib/tap.sh

headers=$(scripts/kernel 6.1)
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -r Kbuild VERSION module uapi "$copy"

# complaint VARIABLE=...: what a build says when those options are taken away.
complaint() {
	env -u MAKEFLAGS make -s -C "$headers" M="$copy" "$@" modules 2>&1 | grep -o 'membw needs.*'
}

check_equal "a missing option is named" "$(complaint CONFIG_PERF_EVENTS=)" \
	"membw needs a kernel built with CONFIG_PERF_EVENTS.  Stop."
check_equal "several are named at once" "$(complaint CONFIG_CGROUPS= CONFIG_TASK_IO_ACCOUNTING=)" \
	"membw needs a kernel built with CONFIG_CGROUPS CONFIG_TASK_IO_ACCOUNTING.  Stop."
check_equal "nothing in the module tests a version" \
	"$(grep -rIlE --exclude='.*' 'LINUX_VERSION|KERNEL_VERSION|RHEL_(RELEASE|MAJOR)|PATCHLEVEL' Kbuild module)" ''
tap_done
