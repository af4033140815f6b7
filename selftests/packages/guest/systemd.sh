# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# For checks/manual/boot.txt: boot the root with systemd, as the init of a PID namespace.

# systemd starts its own.
udevadm control --exit
# It keeps the packages' scripts from starting and stopping services in the chroot.
rm /usr/sbin/policy-rc.d
systemctl mask getty.target ldconfig.service systemd-{hwdb-update,journal-catalog-update,logind}.service
# The module tries its events as it loads, which takes traffic. The rest is quicker without.
install -D -m 644 /dev/stdin /etc/systemd/system/systemd-modules-load.service.d/xeon.conf <<EOT
[Service]
ExecStartPre=$(command -v xeon) set cache=1
ExecStartPost=$(command -v xeon) set cache=0
EOT

there() {
	nsenter --target "$init" --mount --pid "$@"
}

start_systemd() {
	unshare --pid --fork --mount-proc sh -c \
		'mount -t tmpfs none /run && exec /lib/systemd/systemd --show-status=no' &>/dev/null &
	namespace=$!
	init=''
	until [[ $init && -S /proc/$init/root/run/systemd/private ]]; do
		sleep 2
		kill -0 $namespace || return
		read -r init <"/proc/$namespace/task/$namespace/children"
	done
	# Units for hardware that the guest lacks may fail.
	there systemctl start multi-user.target
}

stop_systemd() {
	there systemctl --no-block poweroff
	wait "$namespace" || true
}

# await FILE: print it once the exporter has written it, or else the exporter's log.
await() {
	for _ in {1..30}; do
		[[ ! -e $1 ]] || break
		sleep 2
	done
	cat "$1" || { there journalctl --unit membw-exporter && false; }
}
