#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# selftests/vm, as its callers see it.
# timeout: 600
# shellcheck disable=SC2016 # the guest's shell expands these
. selftests/lib/tap.sh

errors=$(mktemp)
trap 'rm -f "$errors"' EXIT

vm() {
	selftests/vm --no-load "$@" 2>"$errors"
}

# refused MESSAGE OPTION...
refused() {
	vm "${@:2}" -- true </dev/null
	check_equal "${*:2} is refused" $? 2
	check "and the message names the cause" grep -F -- "$1" "$errors"
}

selftests/vm --build-only

output=$(vm -- sh -c 'printf "[%s]" "$@" "$PWD" "$(cat)"; echo wrong >/dev/stderr; exit 7' \
	- 'a  b' '' '"$x'\' $'new\nline' <<<input)
check_equal "the exit status is passed on" $? 7
check_equal "arguments, directory and input arrive as they are" "$output" \
	"[a  b][][\"\$x'][new"$'\n'"line][$(pwd -P)][input]"
check_equal "standard error is kept apart" "$(<"$errors")" wrong

output=$(vm -- sh -c 'touch /tmp/written; touch /run/written && head -c 300000 /dev/zero' </dev/null | wc -c)
check_equal "/run is writable, and long output arrives whole" "$output" 300000
check "the host's files are read-only" grep 'Read-only' "$errors"

output=$(script -qec "selftests/vm --no-load -- sh -c 'test -t 1 && read -r word && echo got \$word'" \
	/dev/null <<<key)
check "on a terminal, the command gets one" grep 'got key' <<<"$output"

vm -- sh -c 'echo "<4>WARNING: CPU: 0 PID: 1 at a test" >/dev/kmsg' </dev/null
check_equal "a kernel warning fails a command that succeeded" $? 125
check "and is shown" grep 'at a test' "$errors"

vm --timeout 1 -- sh -c 'while :; do :; done' </dev/null
check_equal "the time limit ends the machine" $? 124

refused "no CPU 'z80'" --cpu z80
refused "no such fault" --fault gremlins
refused "not a number" --fault dma=fast
refused "only ivb, hsx and bdx" --fault phantom-channels
refused "from 1 to 8" --sockets 0
refused "no test kernel" --kernel 2.6
tap_done
