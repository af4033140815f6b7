#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# timeout: 600
# Build the stand-in PMUs, and test membwtop against them in a guest.
set -euo pipefail
# shellcheck source=scripts/cache.sh
. scripts/cache.sh

headers=$(scripts/kernel 6.1)
sources=("$PWD"/selftests/fixtures/standin_pmu/* "$PWD"/selftests/emulator/call.h)

build() {
	cp "${sources[@]}" .
	make -s -C "$headers" M="$PWD" CONFIG_DEBUG_INFO_BTF_MODULES= modules
}

built=$(cached "standin-$(cat - "${sources[@]}" <<<"$headers" | digest)" build)
exec selftests/vm --kernel 6.1 --no-load --no-uncore -- \
	selftests/guest/_top-standin.py "$built/standin_pmu.ko" </dev/null
