#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The kernel trusts the key that DKMS signs with. The steps are those of Documentation/fleet.md.
# shellcheck source=selftests/packages/guest/lib.sh
. ./lib.sh

mok_signing_key=/var/lib/dkms/mok.key mok_certificate=/var/lib/dkms/mok.pub
# shellcheck source=/dev/null
. /etc/dkms/framework.conf
examples=/usr/share/doc/membw-dkms/examples
module=$(modinfo -n membw)
sign_file=/lib/modules/$(uname -r)/build/scripts/sign-file

# Stripping drops the signature.
remove_signature() {
	strip --strip-debug "$module"
}

check_refused() {
	check "$1" refuses "signature rejected" membwtop --load -n 1
}

check_equal "DKMS has signed this kernel's build" \
	"subject=CN = $(modinfo -F signer membw), $(modinfo -F vermagic membw | cut -d ' ' -f 1)" \
	"$(openssl x509 -inform DER -in $mok_certificate -noout -subject), $(uname -r)"
cp "$module" /run/as-built
# From here on the module is a plain file, whatever DKMS made it.
if [[ $module == *.xz ]]; then
	unxz "$module"
	depmod
fi
built=$module
module=${module%.xz}

remove_signature
must "the kernel is locked down" sh -c 'echo integrity >/sys/kernel/security/lockdown'
check_refused "lockdown refuses an unsigned module, and membwtop says why"
must "signatures are enforced" sh -c 'echo 1 >/sys/module/module/parameters/sig_enforce'
check_refused "that refuses it too, and membwtop says why"

openssl req -new -x509 -nodes -subj /CN=other -newkey ec -pkeyopt ec_paramgen_curve:secp384r1 \
	-keyout /run/other.key -outform DER -out /run/other.der 2>/dev/null
must "sign-file signs with another key" "$sign_file" sha256 /run/other.key /run/other.der "$module"
check_refused "a key that is not enrolled is refused, and membwtop says why"

remove_signature
"$sign_file" sha256 $mok_signing_key $mok_certificate "$module"
check "a module signed by hand with the enrolled key loads" \
	with_traffic sh -c 'modprobe membw && rmmod membw'

rm "$module"
cp /run/as-built "$built"
depmod
cp $examples/modules-load.conf /etc/modules-load.d/membw.conf
install -D -m 644 $examples/modprobe.conf /etc/modprobe.d/membw.conf
with_traffic /lib/systemd/systemd-modules-load
must "the modules-load.d example loads DKMS's own build" test -e /sys/module/membw
check_equal "the modprobe.d example applies" "$(</sys/kernel/membw/period_ms)" 1000
check_equal "the kernel counts it as out of tree, and signed" "$(</sys/module/membw/taint)" O
check_equal "under lockdown nothing is degraded" "$(</sys/kernel/membw/state)" ok
check "/proc/<pid>/membw is there" says read_bytes cat /proc/self/membw
check "membwtop shows a workload under lockdown" shows_workload

rmmod membw
must "lockdown is tightened" sh -c 'echo confidentiality >/sys/kernel/security/lockdown'
must "the module loads there too" with_traffic modprobe membw
note "state: $(</sys/kernel/membw/state)"
check "and membwtop shows a workload" shows_workload
tap_done
