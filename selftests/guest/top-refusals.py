#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0-only
# machine: --no-load --cpu {none,skx}
# boot: last
"""Each reason why the module cannot be loaded is told apart."""

import os

from _top import TMP, check_says, done, shell

if os.environ["MEMBW_CPU"] == "none":
    check_says(1, "cannot load the module: no PMU", "--load")
    check_says(1, "no PMU", "-n1")
else:
    shell("echo 1 >/sys/module/module/parameters/sig_enforce")
    check_says(1, "signature rejected", "--load")
    shell(f"sed s/GenuineIntel/AuthenticAMD/ /proc/cpuinfo >{TMP}/cpuinfo; "
          f"mount --bind {TMP}/cpuinfo /proc/cpuinfo")
    check_says(1, "unsupported CPU", "-H")
done()
