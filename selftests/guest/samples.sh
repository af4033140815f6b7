#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The two programs in samples/.
#
# machine: --kernel {6.1,6.12}
# timeout: 300
. selftests/lib/tap.sh

groups=/sys/fs/cgroup
uid=0a1b2c3d-1111-2222-3333-44445555666

# start CGROUP WORKLOAD MIB_A_SECOND
start() {
	mkdir -p "$groups/$1"
	(
		echo 0 >"$groups/$1/cgroup.procs"
		exec workload "$2" --rate "$3" --ready "$TMPDIR/ready-$3"
	) &
	until [ -e "$TMPDIR/ready-$3" ]; do sleep 0.5; done
}

# within_a_tenth GOT WANT
within_a_tenth() {
	awk -v got="$1" -v want="$2" 'BEGIN { exit !(got > 0.9 * want && got < 1.1 * want) }'
}

start system.slice/db.service sparse 24
start "kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod${uid//-/_}1.slice/c.scope" read 32
start "kubepods/pod${uid}2/init.service" read 16
start user.slice/user@1000.service/app.slice/editor.service read 8
mkdir "$groups/system.slice/"$'idle\e[2J.service'
sleep 1
samples/rank-services 4 >"$TMPDIR/ranks"
note "$(<"$TMPDIR/ranks")"
check_equal 'services and pods are ranked, each once' \
	"$(awk 'NR > 1 { printf "%s %s, ", $3, $4 }' "$TMPDIR/ranks")" \
	"service db.service, pod ${uid}1, pod ${uid}2, service user@1000.service, service idle?[2J.service, "
read -r reads writes _ < <(sed -n 2p "$TMPDIR/ranks")
check 'reads are in MB/s' within_a_tenth "$reads" 25.2
check 'so are writes' within_a_tenth "$writes" 25.2
jobs -p | xargs kill
wait

check_equal 'a bad time is refused' "$(samples/rank-services soon 2>&1 || echo failed)" \
	"rank-services: SECONDS must be a whole number above 0, not 'soon'
failed"

watch-processes >"$TMPDIR/watched" &
watcher=$!
sleep 1
workload sparse --mib 32 --rate 32 &
wait $!
truth=$(xeon process $! read_bytes)
sleep 4
kill $watcher
check 'the client shows a process as it runs' grep "^ran pid=$! .* comm=sparse$" "$TMPDIR/watched"
check 'and its true reads when it exits' within_a_tenth \
	"$(sed -n "s/^exited pid=$! read_bytes=\([0-9]*\) .*/\1/p" "$TMPDIR/watched")" "$truth"
check_equal 'and an idle one just once' "$(grep -c ' comm=ksmd$' "$TMPDIR/watched")" 1

wait
rmmod membw
check_equal 'without the module the script says so' "$(samples/rank-services 2>&1)" \
	'rank-services: the membw module is not loaded'
tap_done
