#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0-only
# machine: --cpu clx
# timeout: 400
"""Remote and PMem traffic, in the modes that count them."""

import subprocess

from _top import Watch, check, check_near, done, report, run, shell, truth

shell("echo numa >/sys/kernel/membw/mode; xeon set cache=1")
command = report("--", *"workload read --mib 64 --cpu 0 --node 1".split())["command"]
check_near([(command.get("remote_read_bytes"), truth("tree", command["pid"])["remote_read_bytes"])],
           2, "a command's remote reads")
check("REMOTE READ MB/s" in run("--", "true")[2], "they have a column")

shell("echo pmem >/sys/kernel/membw/mode")
with subprocess.Popen("workload update --rate 20 --cpu 0 --node 2".split()) as worker:
    shell("sleep 2")
    status, text, errors = run("--format=bw-report", "-p", worker.pid, "-t4", "-i2", "-pmem",
                               "-no-dram")
    row = Watch("-n1", "-i2", "-p", worker.pid).rows()[0]
    worker.kill()
header, *lines = [line.split() for line in text.splitlines()]
check(status == 0 and header[1] == "PmemReadBW" and len(lines) == 2, "bw-report.py's command line",
      text + errors)
check_near([(float(lines[-1][column]), 20) for column in (1, 3, 7, 10)], 15,
           "the machine's and the task's PMem MiB/s")
check(row["pmem_read_bytes"] > 10 * row["read_bytes"], "PMem is not counted as DRAM", row)
done()
