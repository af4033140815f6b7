# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# Bash completion for membwtop. Options and columns come from its --help.

_membwtop_words() {
	case $2 in
	--by) echo process thread cgroup socket channel ;;
	--format) echo table csv json prometheus influx bw-report ;;
	--source) echo auto device files perf ;;
	-s | --sort) "$1" --help | sed -n '/^Columns:/,/^$/s/^  \([a-z_]*\) .*/\1/p' ;;
	-p | --pid) compgen -G '/proc/[0-9]*' | cut -d / -f 3 ;;
	-u | --user) compgen -u ;;
	-[dint] | --interval | --count | --time | --peak) ;;
	*) "$1" --help | grep -o -e '--[a-z][a-z-]*' ;;
	esac
}

_membwtop() {
	local word=$2 previous=$3 i

	for ((i = 1; i < COMP_CWORD; i++)); do
		if [ "${COMP_WORDS[i]}" = -- ]; then
			_command_offset $((i + 1))
			return
		fi
	done
	# Bash splits --option=value into three words.
	[ "$previous" != = ] || previous=${COMP_WORDS[COMP_CWORD - 2]}

	case $previous in
	-o | --output | --record | --replay)
		compopt -o filenames 2>/dev/null
		mapfile -t COMPREPLY < <(compgen -f -- "$word")
		;;
	--cgroup)
		compopt -o filenames -o nospace 2>/dev/null
		mapfile -t COMPREPLY < <(compgen -d -- "/sys/fs/cgroup/${word#/}" | cut -c 15-)
		;;
	*)
		mapfile -t COMPREPLY < <(compgen -W "$(_membwtop_words "$1" "$previous")" -- "$word")
		;;
	esac
}

complete -F _membwtop membwtop
