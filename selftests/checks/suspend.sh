#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The host's files do not survive a suspend, so this test has a boot of its own, and runs from /run.
# timeout: 600
set -e

for cpu in skx gnr; do
	selftests/vm --cpu $cpu --timeout 250 -- \
		sh -c 'cp build/selftests/guest/_suspend /run && exec /run/_suspend' </dev/null
done
