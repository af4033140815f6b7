#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The packages are installed. Follow the manual, with systemd as init.
# systemd empties /tmp.
export TMPDIR="$PWD"
cd /media/packages/membw/selftests/checks/manual && exec ./play boot.txt
