#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0-only
# timeout: 600
"""Nothing that happens around membwtop gives a spike, or a zero for what was not measured."""

import json
import signal
import subprocess

from _top import TMP, Watch, check, check_says, done, run, shell, start

RATE = 20 << 20
KNOBS = "/sys/kernel/membw"


def rates(watch):
    return [row["read_bytes"] / row.get("interval_s", interval["interval_s"])
            for interval in watch.intervals for row in interval["rows"]
            if row["pid"] == steady.pid and row["read_bytes"] is not None]


def upset(watch, description, script):
    """Returns the intervals that it touched."""
    watch.intervals.clear()
    shell(f"{script}; sleep 3; kill {watch.process.pid}")
    intervals = watch.stop()
    seen = rates(watch)
    check(seen and max(seen) < 1.5 * RATE and seen[-1] > RATE / 2, f"{description}: no spike", seen)
    return intervals


steady = subprocess.Popen(["workload", "read", "--rate", str(RATE >> 20)])
shell("xeon set cache=1; sleep 1")

for source in ("device", "files"):
    watch = Watch("--source", source, "-p", steady.pid)
    pid = watch.process.pid
    seen = upset(watch, f"{source}: a stop and a clock step",
                 f"kill -STOP {pid}; sleep 4; date -s '-1 hour'; kill -CONT {pid}; "
                 "sleep 1; date -s '+1 hour'")
    check(max(each["interval_s"] for each in seen) > 3.5 and
          min(each["interval_s"] for each in seen) > 0.5, f"{source}: one long interval", seen)

    seen = upset(Watch("--source", source, "-p", steady.pid), f"{source}: a pause and a new mode",
                 f"echo 0 >{KNOBS}/enabled; sleep 3; echo 1 >{KNOBS}/enabled; "
                 f"echo numa >{KNOBS}/mode; sleep 1")
    paused = [each for each in seen if not each["measured_s"]]
    check(paused and all("degraded" in each["state"] and each["system"]["read_bytes"] is None and
                         each["sockets"][0]["read_bytes"] is None and
                         each["rows"][0]["read_bytes"] is None for each in paused),
          f"{source}: a pause is null", seen)
    check(seen[-1]["rows"][0].get("remote_read_bytes") is not None,
          f"{source}: the new mode's count appears", seen[-1])
    shell(f"echo default >{KNOBS}/mode")

exporter = start("--format=prometheus", "-o", "membw.prom")
seen = upset(Watch("--source=files", "-p", steady.pid), "a reload",
             f"until rmmod membw; do sleep 0.1; done; sleep 3; cp {TMP}/membw.prom {TMP}/down; "
             "modprobe membw; sleep 1")
check({"degraded: module-unloaded", "reloaded"} <=
      {word for each in seen for word in (each["state"], *each["state"].split())},
      "it is told in words", seen)
down, up = shell(f"cat {TMP}/down"), shell(f"cat {TMP}/membw.prom")
check("membw_up 0" in down and "_total" not in down and "membw_up 1" in up and
      'membw_cgroup_read_bytes_total{cgroup="/"}' in up, "the exporter lives through it", down + up)
exporter.terminate()
check(exporter.wait() == 0, "and ends cleanly")

watch = Watch("--source=files", "-i2")
pid = steady.pid
steady.send_signal(signal.SIGKILL)
steady.wait()
with open("/proc/sys/kernel/ns_last_pid", "w", encoding="ascii") as last_pid:
    last_pid.write(str(pid - 1))
steady = subprocess.Popen(["workload", "update", "--rate", str(RATE >> 20)])
upset(watch, "a reused PID", "sleep 2")
check(steady.pid == pid and watch.rows(pid=pid)[-1]["comm"] == "update", "it has the new name")
lives = {row.get("birth"): row["exited"] for row in watch.rows(pid=pid)}
check([lives[birth] for birth in sorted(lives)] == [True, False],
      "and a birth of its own, after an exit", lives)
steady.kill()
shell("xeon set cache=0")

brief = subprocess.Popen(["sleep", "2"])
follower = start("-p", brief.pid)
brief.wait()
check("(exited)" in follower.communicate()[0], "-p ends once its processes have")
lines = run("-t", "2", "-i", "0.5", "--format=json")[1].splitlines()
check(len(lines) == 4, "-t and -i give the count", lines)
check(json.loads(run("-t1", "-i9", "--format=json")[1])["interval_s"] < 2, "-t cuts -i short")
check(json.loads(run("-n1", "-i0.01", "--format=json")[1])["interval_s"] > 0.1,
      "an interval waits for the module's period")
check(shell("(membwtop -i2; echo status $? >&2) 2>&1 | head -1; true").startswith("membwtop - "),
      "a closed pipe ends it")
check_says(1, "echo pmem > /sys/kernel/membw/mode", "-pmem")

shell(f"mkdir {TMP}/small; mount -t tmpfs -o size=16k none {TMP}/small")
check_says(1, "No space left", "-i0.2", "--record", "small/full")
check_says(0, "cut short", "--replay", "small/full")
shell(f"cp {TMP}/small/full {TMP}; umount {TMP}/small; echo precious >{TMP}/other")
check_says(0, "dropped an unfinished last line", "-n1", "--record", "full")
check(run("--replay", "full")[::2] == (0, ""), "a recording goes on after a cut")
check_says(2, "is not a recording", "--record", "other")
done()
