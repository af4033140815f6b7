# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2154 # selftests/vm sets top, build, kernel, release, products and with_membw.
# What selftests/vm builds in the checkout. $products holds all that depends on the kernel:
#   membw/, probe/        copies of the modules' sources, built in place
#   lib/modules/RELEASE   what modprobe sees in the guest

# quietly COMMAND...: show only what it says on standard error.
quietly() {
	env -u MAKEFLAGS -u MFLAGS -u MAKELEVEL "$@" </dev/null >/dev/null
}

# stale NAME DIRECTORY PATH...: have these files changed since the stamp NAME was made fresh?
stale() {
	sources=$(cd "$2" && find "${@:3}" -type f -print0 | sort -z | xargs -0 sha256sum | digest)
	sources+=" $kernel $top"
	[[ ! -e $products/$1.stamp || $(<"$products/$1.stamp") != "$sources" ]]
}

# kbuild DIRECTORY: it cannot take a path with a space or the like, so it gets a link to it.
kbuild() {
	local directory=$1
	if [[ $directory == *[^[:alnum:]/._+-]* ]]; then
		mkdir -p "$cache/links"
		directory=$cache/links/$(digest <<<"$1")
		ln -sfn "$1" "$directory"
	fi
	quietly make -C "$kernel/headers" -j "$(nproc)" M="$directory" CONFIG_DEBUG_INFO_BTF_MODULES= modules
}

index_modules() {
	local tree=$products/lib/modules/$release
	rm -rf "$tree"
	mkdir -p "$tree/extra"
	cp -rs "$kernel/modules/." "$tree"
	ln -s "$kernel/headers" "$tree/build"
	[[ ! -e $products/membw/membw.ko ]] ||
		strip --strip-debug -o "$tree/extra/membw.ko" "$products/membw/membw.ko"
	depmod -b "$products" "$release"
}

build_probe() {
	stale probe "$top/selftests/emulator" probe call.h || return 0
	cp -a "$top"/selftests/emulator/{probe,call.h} "$products"
	kbuild "$products/probe"
	strip --strip-debug "$products/probe/xeon_probe.ko"
	index_modules
	echo "$sources" >"$products/probe.stamp"
}

build_membw() {
	local paths=(Kbuild VERSION module uapi)
	stale membw "$top" "${paths[@]}" || return 0
	echo "Building membw.ko for $release" >&2
	mkdir -p "$products/membw"
	(cd "$top" && cp -a "${paths[@]}" "$products/membw")
	kbuild "$products/membw"
	index_modules
	echo "$sources" >"$products/membw.stamp"
}

build_products() {
	local directory
	mkdir -p "$products"
	(
		flock 9
		for directory in selftests/emulator userspace selftests; do
			[[ ! -e $top/$directory/Makefile ]] ||
				quietly make -C "$top/$directory" -j "$(nproc)"
		done
		build_probe
		((!with_membw)) || build_membw
	) 9>"$build/vm.lock"
}
