#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The module builds without a word of warning on every kernel. "make test-full" runs this.
# timeout: 7200
# shellcheck source=selftests/lib/tap.sh
. selftests/lib/tap.sh

copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -r Kbuild VERSION module uapi "$copy"

# One directory serves all, as a change of kernel must run the probes again.
for kernel in 5.10 7.x 6.1 6.12 6.12-rt debug; do
	headers=$(scripts/kernel "$kernel") || exit
	check_equal "$kernel: no warning" "$(env -u MAKEFLAGS make -s -j2 -C "$headers" M="$copy" \
		CONFIG_DEBUG_INFO_BTF_MODULES= modules 2>&1 || echo failed)" ''
done
tap_done
