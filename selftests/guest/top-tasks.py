#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0-only
# timeout: 600
"""Rows of every kind match the emulator's truth, through the device and through the files."""

import json
import os
import subprocess

from _top import (COUNTS, NOBODY, TMP, Watch, check, check_channels, check_near, check_says, done,
                  measure_channels, report, run, shell, truth, with_traffic)

GROUP = "/sys/fs/cgroup/top"
# A name that is no UTF-8, and would end a line, clear the screen and start a formula.
HOSTILE, CLEAN = b'=a"\r\x1b[2J \xe6\x95', '=a"\\x0d\\x1b[2J \\xe6\\x95'


def worker(name, cgroup):
    """A workload that is ready to run, in a cgroup of its own."""
    path = os.fsencode(GROUP) + b"/" + cgroup
    os.makedirs(path)
    process = subprocess.Popen(["workload", name, "--rate", "40", "--ready", f"{TMP}/{name}"])
    with open(path + b"/cgroup.procs", "w", encoding="ascii") as procs:
        procs.write(str(process.pid))
    shell(f"until [ -e {TMP}/{name} ]; do sleep 0.2; done")
    return process


reader, writer = worker("read", b"plain"), worker("sparse", HOSTILE)
watches = {source: {kind: Watch("--source", source, "--by", kind, "-i0.5", "--cgroup=top")
                    for kind in ("process", "thread", "cgroup")} for source in ("device", "files")}
recorder = Watch("--record", f"{TMP}/recording")
shell(f"""xeon set cache=1; sleep 2
    sh -c 'echo $$ >{TMP}/brief; exec workload update --mib 16'; xeon set cache=0; sleep 3""")
brief = int(shell(f"cat {TMP}/brief"))
true = {process: truth("process", process.pid) for process in (reader, writer)}
true_group = truth("cgroup", GROUP)

for source, by in watches.items():
    for watch in by.values():
        watch.stop()
    for kind in ("process", "thread"):
        check_near([(by[kind].total("read_bytes", pid=process.pid), true[process]["read_bytes"])
                    for process in true], 2, f"{source}: reads by {kind}")
        check_near([(by[kind].total("write_bytes", pid=writer.pid), true[writer]["write_bytes"])],
                   5, f"{source}: writes by {kind}")
    check_near([(by["cgroup"].total(count, cgroup="/top"), true_group[count]) for count in COUNTS],
               5, f"{source}: a cgroup with those below it")
    check({row["cgroup"] for row in by["process"].rows()} == {"/top/plain", f"/top/{CLEAN}"}
          and by["cgroup"].rows(cgroup=f"/top/{CLEAN}"), f"{source}: --cgroup, and a hostile path",
          by["process"].rows())

recorder.stop()
check_near([(recorder.total("read_bytes", pid=brief), truth("process", brief)["read_bytes"])], 2,
           "a process that came and went")
check(recorder.rows(pid=brief, exited=True, comm="update"), "it is shown as exited",
      recorder.rows(pid=brief))
replayed = run("--replay", f"{TMP}/recording", "--format=json")[1].splitlines()
check([json.loads(line) for line in replayed] == recorder.intervals,
      "a replay gives what was seen live")
reader.kill()
writer.kill()

with open("/proc/self/comm", "wb") as own_name:
    own_name.write(HOSTILE)
for source in watches:
    watch = Watch("--source", source, "-n1", "-p", os.getpid(), 1)
    check(sorted((row["pid"], row["comm"]) for row in watch.rows())[1] == (os.getpid(), CLEAN),
          f"{source}: -p shows idle tasks, and a hostile name is escaped", watch.rows())

check({row["cgroup"] for row in Watch("--sort=cgroup", "-n1", "-p1").rows()} == {"/"},
      "--sort cgroup finds out the tasks' cgroups")

check_channels(*measure_channels())

# An orphan and a grandchild.
family = f"""echo $PPID >{TMP}/family; ({TMP}/workload read --mib 32 &) | cat
    sh -c '{TMP}/workload sparse --mib 32'; exit 7"""
for user in (NOBODY, None):
    shell(f"rm -f {TMP}/family; xeon set cache=1")
    command = report("--", "sh", "-c", family, user=user)["command"]
    shell("xeon set cache=0")
    tree, own = (truth(scope, shell(f"cat {TMP}/family").strip()) for scope in ("tree", "process"))
    check_near([(command[count], tree[count] - own[count]) for count in COUNTS], 5,
               f"a command with its descendants, as {'a user' if user else 'root'}")
check(command["exit_status"] == 7 and command["cpi"] > 0, "it has a status and a CPI", command)
check_says(7, "command*", "--", "sh", "-c", "exit 7")
check("command*" in run("-o-", "--", "true")[1], "-o - sends the report to standard output")
check_says(127, "cannot run /no/such", "--", "/no/such")
check_says(143, "Run time", "--", "sh", "-c", "kill $PPID; sleep 5")
survivor = report("--", *with_traffic(
    "(workload read --mib 32; exec sleep 9) >/dev/null 2>&1 & sleep 3"))["command"]
check(survivor["read_bytes"] > 32 << 20, "descendants that outlive it are counted", survivor)

mine = Watch("--all", "-n1", user=NOBODY)
check({row["uid"] for row in mine.rows()} == {NOBODY} and mine.intervals[0]["source"] == "files"
      and mine.intervals[0]["system"]["read_bytes"] is not None,
      "a user sees the totals, and only their own tasks", mine.intervals)
check_says(1, "not permitted", "-p1", user=NOBODY)
check_says(1, "not permitted", "--by=cgroup", user=NOBODY)
check_says(0, "read_bytes", "--events", user=NOBODY)
done()
