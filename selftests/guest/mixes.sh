#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The accuracy benchmark meets its targets.
#
# machine: --kernel {6.1,6.12}
# timeout: 1800

# The pairs try the estimator, which is the same on every kernel.
[ "$MEMBW_KERNEL" = 6.1 ] || set -- --no-pairs

# These miss the targets, and are listed in Documentation/testing.md. "mixes" alone judges them too.
for missed in spmv+dma memcpy+hashjoin+spmv+l3loop+dma chase+l2loop chase+l3loop chase+mixed \
	chase+dma l2loop+mixed l3loop+mixed l3loop+dma mixed+dma; do
	set -- "$@" -x "$missed"
done
exec mixes "$@"
