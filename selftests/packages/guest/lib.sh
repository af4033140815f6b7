# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# For the scripts that run in the booted root. "enter" has put them all in one directory.

# shellcheck source=selftests/lib/tap.sh
. ./tap.sh
# shellcheck source=selftests/packages/checks.sh
. ./checks.sh

readonly RATE_MIB=20

loaded_version() {
	cat /sys/module/membw/version
}

# with_traffic COMMAND...: the guest is quicker without, but the module tests its events as it loads.
with_traffic() {
	local status=0

	xeon set cache=1
	"$@" || status=$?
	xeon set cache=0
	return $status
}

# shows_workload [COMMAND...]: membwtop, run through COMMAND, ranks a reader first, at its rate.
shows_workload() {
	local table

	xeon set cache=1
	rm -f /run/ready
	workload read --rate $RATE_MIB --ready /run/ready &
	until [[ -e /run/ready ]]; do sleep 0.2; done
	sleep 1
	table=$("$@" membwtop --format csv -n 1 -i 2)
	kill $!
	xeon set cache=0
	echo "$table"
	awk -F, -v want=$((RATE_MIB << 20)) '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
		NR == 2 { name = $at["comm"]; rate = $at["read_bytes"] / $at["interval_s"] }
		END { exit !(name == "\"read\"" && rate > 0.9 * want && rate < 1.1 * want) }' <<<"$table"
}

check_group_access() {
	local member=(setpriv --reuid nobody --regid nogroup --groups membw)
	local other=(setpriv --reuid nobody --regid nogroup --clear-groups)

	udevadm settle
	check_equal "udev gives the device and the cgroup table to the group" \
		"$(stat -c '%a %U:%G' /dev/membw /proc/membw_cgroups | xargs)" "640 root:membw 440 root:membw"
	check "a member sees root's workload in membwtop" shows_workload "${member[@]}"
	check "a member reads the cgroup table" says read_bytes= "${member[@]}" cat /proc/membw_cgroups
	check "others cannot" refuses "Permission denied" "${other[@]}" cat /proc/membw_cgroups
	check "nor open the device" refuses "Permission denied" "${other[@]}" cat /dev/membw
}

check_removed() {
	local left

	shopt -s nullglob
	left=(/{dev,proc,sys/kernel,sys/module,usr/bin,usr/local/bin,usr/src,var/lib,var/lib/dkms}/membw*)
	left+=(/lib/modules/*/updates/dkms/membw* /usr{,/local}/lib/udev/rules.d/*membw*)
	check_equal "the module is unloaded, and its files and group are gone" \
		"${left[*]}$(getent group membw)" ''
	check "modprobe no longer finds it" refuses "not found" modprobe membw
}
