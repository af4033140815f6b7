#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The older packages are installed. Use them, upgrade them under the loaded module, and purge them.
# shellcheck source=selftests/packages/guest/lib.sh
. ./lib.sh

old=$(dpkg-query -W -f '${Version}' membw-dkms)
new=$old.1

check "installing loads nothing, and membwtop says what to do" \
	refuses "is not loaded" membwtop --by process -n 1
must "membwtop --load loads what DKMS built" with_traffic membwtop --load -n 1
check_equal "the module has the package's version" "$(loaded_version)" "$old"
check "and so has membwtop" says "$old" membwtop --version
check "membwtop shows a workload" shows_workload
check_group_access

load_id=$(grep load_id /proc/membw)
exec 3</dev/membw
must "an upgrade works with the old module loaded and in use, and says that it stays" \
	says "membw $old stays loaded" dpkg -i /media/packages/new/membw{-dkms,top}_*.deb 3<&-
exec 3<&-
check_equal "DKMS has the new version alone" "$(dkms status membw)" \
	"membw/$new, $(uname -r), x86_64: installed"
check_equal "the old module has gone on counting" \
	"$(loaded_version) $(grep load_id /proc/membw)" "$old $load_id"
check "the new membwtop shows a workload with it" shows_workload
must "it is reloaded" with_traffic sh -c 'rmmod membw && modprobe membw'
check_equal "now the new module runs" "$(loaded_version)" "$new"
check "membwtop shows a workload with that" shows_workload

must "the packages are purged with the module loaded" dpkg --purge membw-dkms membwtop
check_removed
tap_done
