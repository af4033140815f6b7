#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0-only
# machine: --cpu skx --cores 2 --append 'nohz_full=2 isolcpus=2 irqaffinity=0'
"""A task on an isolated CPU reports rarely. That must not read as idleness and then a spike."""

import subprocess

from _top import Watch, check, done, shell

CASES = [(source, kind) for source in ("device", "files") for kind in ("thread", "process")]

shell("xeon set cache=1")
with subprocess.Popen("workload chase --cpu 2".split()) as worker:
    shell("sleep 1")
    watches = {f"{source}, by {kind}": Watch("--source", source, "--by", kind, "-i0.5",
                                             "-p", worker.pid) for source, kind in CASES}
    shell(f"sleep 1; kill -STOP {worker.pid}; sleep 2")
    worker.kill()
for case, watch in watches.items():
    watch.stop()
    machine = max(each["system"]["read_bytes"] / each["interval_s"] for each in watch.intervals)
    rates = [None if row["read_bytes"] is None else
             row["read_bytes"] / row.get("interval_s", each["interval_s"])
             for each in watch.intervals for row in each["rows"]]
    known = [rate for rate in rates if rate is not None]
    check(rates[0] is None and machine / 2 < max(known) < machine * 1.2,
          f"{case}: unknown, then rated over its own time", (machine, rates))
done()
