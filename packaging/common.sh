# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034 # The scripts beside this use its variables.
# What the packaging scripts share. They work in the top of the checkout.

set -euo pipefail
shopt -s inherit_errexit nullglob
cd "$(dirname "$(readlink -f "$0")")/.." || exit
umask 022
PATH+=:/usr/sbin:/sbin

version=$(<VERSION)
destdir=${DESTDIR-}
# Every file that "make install" has written, and every directory that it has made.
manifest=/var/lib/membw/installed

refuse() {
	echo "membw: $*" >&2
	exit 1
}

# need PACKAGE...: on other distributions the names differ, and the user installs them.
need() {
	[[ ! -e /etc/debian_version ]] || scripts/need "$@"
}

need_membwtop_libraries() {
	need gcc libc6-dev libjson-c-dev libkmod-dev libncurses-dev libsmartcols-dev pkgconf "$@"
}

# Two owners of the same files would remove each other's.
require_own_system() {
	((EUID == 0)) || refuse "this takes root: run 'sudo make ${0##*/}'"
	if [[ $(dpkg-query -W -f '${db:Status-Status}' membw-dkms 2>/dev/null) == installed ]] ||
		{ [[ ! -e /etc/debian_version ]] && rpm -q membw-dkms &>/dev/null; }; then
		refuse "the package membw-dkms is installed: upgrade or remove that instead"
	fi
}

# The versions that DKMS knows.
dkms_versions() {
	local link
	for link in /var/lib/dkms/membw/*/source; do
		link=${link%/source}
		echo "${link##*/}"
	done
}

# remove_paths: those on standard input, but no directory that holds anything else.
remove_paths() {
	local path files=() directories=()
	while IFS= read -r path; do
		if [[ -d $destdir$path ]]; then
			directories+=("$destdir$path")
		else
			files+=("$destdir$path")
		fi
	done < <(LC_ALL=C sort -r)
	rm -f -- "${files[@]}"
	((!${#directories[@]})) || rmdir --ignore-fail-on-non-empty -- "${directories[@]}"
}

udev_is_running() {
	[[ -S /run/udev/control ]]
}
