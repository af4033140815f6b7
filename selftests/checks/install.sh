#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# "make install" and "make uninstall" below a DESTDIR. selftests/packages/run tests the rest.
# needs: gcc libjson-c-dev libkmod-dev libncurses-dev libsmartcols-dev pkgconf
# timeout: 600
# shellcheck source=selftests/lib/tap.sh
. selftests/lib/tap.sh

version=$(<VERSION)
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
source=$root/usr/src/membw-$version

in_root() {
	env -u MAKEFLAGS make -s DESTDIR="$root" "$@"
}

dkms_setting() {
	(cd / && bash -c '. "$0" && echo "${!1}"' "$source/dkms.conf" "$1")
}

mkdir -p "$root"/opt/bin "$root"/usr/src
touch "$root/opt/bin/other"
before=$(find "$root" | sort)

check "make install works" in_root install PREFIX=/opt
check_equal "membwtop has the version" "$("$root/opt/bin/membwtop" --version)" "membwtop $version"
check_equal "so has dkms.conf" "$(dkms_setting PACKAGE_VERSION)" "$version"
check_equal "dkms.conf skips just the kernels that Kbuild would refuse" \
	"$(dkms_setting BUILD_EXCLUSIVE_CONFIG | sed s/CONFIG_//g)" \
	"$(sed -n '/^membw-options/,/[^\]$/p' module/compat/Kbuild.include | grep -oE '[A-Z][A-Z0-9_]+' | xargs)"
check "the changelog has a section for it" grep -qxF "## $version" CHANGELOG.md
check "DKMS gets the module's source whole" diff -r -x '.*' -x '*.o' -x probed.h \
	module "$source/module"
check_equal "all may read every file, and only the owner write" \
	"$(find "$root"/*/* -type f ! -name other \( ! -perm -444 -o -perm /022 \))" ''

check "installing again elsewhere works" in_root install PREFIX=/usr
check "that takes the first copy away" test ! -e "$root/opt/bin/membwtop" -a -x "$root/usr/bin/membwtop"
check "make uninstall works" in_root uninstall
check_equal "it leaves just what was there before" "$(find "$root" | sort)" "$before"
check "a second one does no harm" in_root uninstall
tap_done
