# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # run sets top, here, packages and first.
# A disposable Debian root, for run: commands in a chroot of it, and booting it.

# shellcheck source=selftests/packages/checks.sh
. "$here/checks.sh"

# The guest then compares a header's size and time, and need not read it.
ccache_settings='cache_dir = /media/ccache
umask = 000
max_size = 1G
hash_dir = false
sloppiness = file_stat_matches, file_stat_matches_ctime, include_file_ctime, include_file_mtime, time_macros'

# Every mount is made in a namespace that ends with this script.
enter_sandbox() {
	if ((EUID)); then
		echo "These tests make a chroot, which takes root: run 'sudo make test-packages'." >&2
		exit 2
	fi
	[[ ${MEMBW_SANDBOX-} ]] || MEMBW_SANDBOX=1 exec unshare --mount "$0" "$@"
	unset MAKEFLAGS MAKELEVEL
	"$top/scripts/need" ccache git mmdebstrap python3
	work=$(mktemp -d -p /var/tmp)
	root=$work/root
	mkdir -p "$root" "$cache"/packages/{apt/partial,ccache}
	trap 'drop_root && rm -rf --one-file-system "$work"' EXIT
}

release_of() {
	cat "$(dirname "$("$top/scripts/kernel" "$1")")/release"
}

with_ccache() {
	PATH=/usr/lib/ccache:$PATH CCACHE_DIR=$cache/packages/ccache CCACHE_NOHASHDIR=1 "$@"
}

drop_root() {
	! mountpoint -q "$root" || umount --recursive "$root"
	rm -rf "$work"/{upper,overlay}
}

share() {
	mount --mkdir --bind "$1" "$root$2"
}

fresh_root() {
	local base node

	base=$("$here/root" "$first")
	drop_root
	mkdir "$work"/{upper,overlay}
	ln -sfn "$base" "$work/base"
	mount -t overlay -o "lowerdir=$work/base,upperdir=$work/upper,workdir=$work/overlay" none "$root"
	share "$packages" /media/packages
	share "$cache/packages/ccache" /media/ccache
	share "$cache/packages/apt" /var/cache/apt/archives
	for node in null urandom zero; do
		touch "$root/dev/$node"
		mount --bind "/dev/$node" "$root/dev/$node"
	done
	chmod a+rwx "$root/media/ccache"
	cp /etc/resolv.conf /etc/hosts "$root/etc"
	echo "$ccache_settings" >"$root/etc/ccache.conf"
	echo 'DPkg::Path "/usr/lib/ccache:/usr/sbin:/usr/bin";' >"$root/etc/apt/apt.conf.d/ccache"
	printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$root/usr/sbin/policy-rc.d"
	inside apt-get -qq update
}

# inside COMMAND...: the chroot has no /sys, so nothing in it sees a module of the host's.
inside() {
	env -i PATH=/usr/lib/ccache:/usr/local/bin:/usr/sbin:/usr/bin HOME=/root INITRD=No \
		DEBIAN_FRONTEND=noninteractive unshare --fork --pid --kill-child \
		--mount-proc --root "$root" "$@" </dev/null
}

# All runs share the downloads. apt's own lock would be held through every build, and not wait.
apt_get() {
	local apt=(inside apt-get -qy -o Dpkg::Use-Pty=0 -o Debug::NoLocking=1)

	{ flock 9 && "${apt[@]}" --download-only "$@" >/dev/null; } 9>"$cache/packages/apt.lock" &&
		"${apt[@]}" "$@"
}

# install_debs old|new [PACKAGE]...
install_debs() {
	local files=("$packages/$1"/membw{-dkms,top}_*.deb)

	apt_get install "${files[@]/#"$packages"//media/packages}" "${@:2}"
}

# All but logs, caches, users' homes, and the key that DKMS makes once for all its modules.
list_files() {
	(cd "$root" && find . -xdev \( -path ./home -o -path ./root -o -path ./var/cache -o \
		-path ./var/log -o -path './var/lib/dkms/mok.*' \) -prune -o -print | sort && cat etc/group)
}

remember_files() {
	list_files >"$work/files"
}

check_nothing_left() {
	check "no file, directory or group is left, and none is missing" diff "$work/files" <(list_files)
	check_equal "depmod has forgotten the module" "$(grep -l membw "$root"/lib/modules/*/modules.dep)" ''
}

# boot SCRIPT [VM OPTION]...: runs guest/SCRIPT with the root as /. Its changes are not kept.
boot() {
	local line log=$work/guest.log status=0

	note "booting the root on the emulated Xeon, for $1"
	"$top/selftests/vm" --no-module --timeout 7200 "${@:2}" -- "$here/guest/enter" "$root" "$1" \
		</dev/null 2>&1 | tee "$log" | sed -u 's/^/#   /' || status=$?
	while IFS= read -r line; do
		[[ ! $line =~ ^(not )?ok\ [0-9]+\ (.*) ]] ||
			tap_report "${#BASH_REMATCH[1]}" "guest: ${BASH_REMATCH[2]}" "see above"
	done <"$log"
	check_equal "the guest ran every check, and its kernel did not warn" \
		"$status $(grep -c '^1\.\.[1-9]' "$log")" "0 1"
}
