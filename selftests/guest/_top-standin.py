#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0-only
"""POWER9 and AMD, against the stand-in PMUs. checks/top-standin.sh runs this."""

import sys

from _top import (COUNTS, check, check_channels, check_near, check_says, done,
                  measure_channels, run, shell)


def load(parameters):
    shell(f"rmmod standin_pmu 2>/dev/null; insmod {sys.argv[1]} {parameters}")


load("platform=amd")
check_channels(*measure_channels())
check_says(0, "amd_umc_7     1  writes  event=0x0a,rdwrmask=2   0x20a     64", "--events")

load("platform=power9")
check_channels(*measure_channels())
check_says(0, "nest_mba7_imc    1  writes  PM_MBA7_WRITE_BYTES   0x5a8     64", "--events")
table = run("--", "true")[2]
check(all(words in table for words in
          ["Run time: ", "CPI:  ", "TOTAL MB/s  READ GB  WRITE GB  TOTAL GB", "socket 1"]),
      "a command's report has the MEM group", table)

load("platform=power9 phantom=7")
measured, moved = measure_channels()
check_channels(measured, moved)
check([(row["socket"], row["channel"], row["read_bytes"]) for row in measured["rows"]
       if row["status"] == "phantom-counts"] == [(0, 7, None), (1, 7, None)]
      and measured["state"] == "degraded: phantom-counts", "a phantom is left out", measured)
check_says(0, "leaving out nest_mba7_imc on socket 1", "-n1")

load("platform=power9")
shell("xeon set cache=1")
check_says(0, "PASS", "--check")
load("platform=power9 bytes_per_count=128")
check_says(1, "FAIL", "--check")
shell("xeon set cache=0")

# One counter for two events: perf takes turns.
load("platform=amd counters=1")
measured, moved = measure_channels()
check(measured["state"] == "degraded: multiplexed", "multiplexing is marked", measured)
check_near([(measured["system"][count], sum(each[count] for each in moved.values()))
            for count in COUNTS], 15, "multiplexed counts are scaled")
done()
