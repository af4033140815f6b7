#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# timeout: 900
. selftests/lib/tap.sh

output=$(make --no-print-directory demo 2>&1)
check_equal 'make demo succeeds' $? 0
note "$output"
check 'it says that the machine is emulated' grep -q EMULATED <<<"$output"
check "it shows a process's file" grep -q '^write_bytes: [1-9]' <<<"$output"
check_equal 'membwtop ranks the workloads' \
	"$(sed -n '/^\$ membwtop/,$p' <<<"$output" | grep -owE 'triad|memcpy|chase' | tail -n 3 | xargs)" \
	'triad memcpy chase'
tap_done
