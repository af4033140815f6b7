#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0-only
# machine: --no-load
# timeout: 400
"""What works without the module, and what membwtop says about the rest."""

import os

from _top import NOBODY, TMP, check, check_says, done, report, run, shell, with_traffic

check_says(0, "membwtop --load", "-n1")
check_says(0, "SOCKET RUNTIME s", "-n1")
for option in ("-H", "-p1", "--by=cgroup", "--format=bw-report"):
    check_says(1, "need the membw module: the membw module is not loaded", option)
check_says(0, "uncore_imc_5    1  writes  cas_count_write   0xc04     64", "--events")
for form, words in [("csv", ",channel,,,,1,5,"), ("json", '"socket": 1, "channel": 5'),
                    ("prometheus", 'membw_channel_read_bytes_total{socket="1",channel="5"}'),
                    ("influx", "type=socket,type-id=1,stype=channel,stype-id=5")]:
    check_says(0, words, "-n1", "--by=channel", "--format", form)
run("-n2", "--record", f"{TMP}/perf.jsonl")
check_says(0, "CHANNEL", "--replay", f"{TMP}/perf.jsonl", "--by=channel")
check_says(1, "CAP_PERFMON, or kernel.perf_event_paranoid", "-n1", user=NOBODY)

command = report("--", *with_traffic("workload read --mib 8"))["command"]
check(command["read_bytes"] is None and command["cpi"] > 0,
      "a command has a CPI, but no bytes of its own", command)
check(not os.path.exists("/proc/membw"), "looking did not load the module")

check_says(1, "not permitted: loading", "--load", user=NOBODY)
shell("mount -t tmpfs none /lib/modules")
check_says(1, "not installed for this kernel", "--load")
check_says(1, "not installed for this kernel", "-H")
shell("umount /lib/modules; xeon set cache=1")  # the module tries its counters as it loads
check_says(0, '"source": "device"', "--load", "-n1", "--format=json")
check_says(0, '"source": "perf"', "--load", "-n1", "--format=json", "--source=perf")
done()
