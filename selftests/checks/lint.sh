#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# timeout: 1500
# needs: perl xz-utils clang-tidy shellcheck flake8 sparse
. selftests/lib/tap.sh

export LINT_JOBS=1
for linter in checkpatch clang-tidy shellcheck python module; do
	check "$linter finds nothing" scripts/lint "$linter"
done
tap_done
