# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The cache of heavy things, shared by all of a user's checkouts. Delete it to start afresh.

shopt -s inherit_errexit
cache=${XDG_CACHE_HOME:-$HOME/.cache}/membw
PATH=/usr/bin:/usr/sbin:$PATH

# digest: a short name for standard input.
digest() {
	sha256sum | cut -c1-12
}

# cached NAME COMMAND...: print the directory NAME in the cache, which COMMAND fills on first use.
cached() {
	local directory=$cache/$1
	shift
	if [[ $cache == *[[:space:]]* ]]; then
		echo "Neither the kernel nor QEMU builds in '$cache': set XDG_CACHE_HOME to a path without spaces" >&2
		return 1
	fi
	if [[ ! -e $directory/done ]]; then
		mkdir -p "$cache"
		(
			if ! flock -n 9; then
				echo "Waiting for another build of $directory"
				flock 9
			fi
			[[ ! -e $directory/done ]] || exit 0
			rm -rf "$directory"
			mkdir "$directory"
			cd "$directory" || exit
			"$@"
			touch "$directory/done"
		) 9>"$directory.lock" </dev/null >&2
	fi
	echo "$directory"
}

# use_archive deb|deb-src SUITE...: set the array $archive to the options that make apt use fresh
# lists of these suites, kept in ./apt. That needs no root and leaves the host's apt alone.
use_archive() {
	local type=$1 mirror=${DEBIAN_MIRROR:-http://deb.debian.org/debian} suite
	shift
	mkdir -p apt/lists/partial apt/parts
	for suite; do
		if [[ $suite == *-security ]]; then
			echo "$type $mirror-security $suite main"
		else
			echo "$type $mirror $suite main"
		fi
	done >apt/sources.list
	archive=(-o "Dir::Etc::SourceList=$PWD/apt/sources.list" -o "Dir::Etc::SourceParts=$PWD/apt/parts"
		-o "Dir::State::Lists=$PWD/apt/lists" -o Dir::State::Status=/dev/null
		-o "Dir::Cache=$PWD/apt" -o APT::Sandbox::User=root -o Acquire::Languages=none)
	apt-get "${archive[@]}" -qq --error-on=any update
}
