# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run sets root and first.
# For run: the commands of Documentation/fleet.md, as they are written there.

follow_manual() {
	local manual=/media/packages/membw/selftests/checks/manual

	fresh_root
	must "mokutil installs" apt_get install mokutil
	must "the rest downloads" install_debs old --download-only linux-headers-amd64 "linux-headers-$first"
	printf '%s\n' 'APT::Get::Assume-Yes "true";' 'Debug::NoLocking "true";' \
		>"$root/etc/apt/apt.conf.d/unattended"
	echo 'Defaults !secure_path, !env_reset' >"$root/etc/sudoers.d/ccache"
	must "the manual's commands install, build and sign" inside env RELEASE="$first" \
		PACKAGES=/media/packages/old $manual/play $manual/install.txt
	boot manual.sh
}
