#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The user's clone is built, and DKMS has its module. Start membw as that user, and uninstall it.
# shellcheck source=selftests/packages/guest/lib.sh
. ./lib.sh

as_operator() {
	runuser -u operator -- env -C /home/operator/membw "$@"
}

must "make start installs and loads membw" says "membw is counting" \
	with_traffic as_operator make start
check_equal "the module has the clone's version" "$(loaded_version)" "$(</home/operator/membw/VERSION)"
check "membwtop shows a workload" shows_workload
check_group_access

exec 3</dev/membw
check "make uninstall refuses while the device is open" \
	refuses "nothing was removed" as_operator sudo make uninstall
exec 3<&-
check "and membwtop is still there" membwtop -n 1
must "then it works" as_operator sudo make uninstall
check_removed
tap_done
