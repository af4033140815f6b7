#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# DKMS builds the module from dkms.conf. It works in trees of its own, and installs nothing.
#
# needs: dkms
# timeout: 900
. selftests/lib/tap.sh

PATH=$PATH:/usr/sbin
version=$(<VERSION)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"/{dkms,modules,"src/membw-$version"}
cp -r dkms.conf Kbuild Makefile VERSION module uapi "$work/src/membw-$version"

# The linter builds for both kernels, so one will do here.
headers=$(scripts/kernel 6.1)
release=$(<"${headers%/*}/release")
dkms build "membw/$version" -k "$release" --kernelsourcedir "$headers" -j 1 \
	--sourcetree "$work/src" --dkmstree "$work/dkms" --installtree "$work/modules" >"$work/log" 2>&1
tap_report $? 'dkms build succeeds' "$(cat "$work/log" "$work/dkms/membw/$version/build/make.log" 2>&1)"

built=("$work/dkms/membw/$version/$release"/*/module/membw.ko*)
check_equal 'the module has the version' "$(modinfo -F version "${built[0]}")" "$version"
check_equal 'and is for that kernel' "$(modinfo -F vermagic "${built[0]}" | cut -d ' ' -f 1)" "$release"
tap_done
