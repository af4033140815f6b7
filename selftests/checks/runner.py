#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0-only
"""The runner must fail whatever is not a whole, clean run. It is tried on a mock checkout."""

import shutil
import subprocess
import tempfile
from pathlib import Path

# Stands in for the machine and the agent; a test that prints "crash" takes it down.
MOCK_VM = """#!/bin/bash
[[ $* == *--build-only* ]] && exit 0
echo "$*" >>boots
[[ $* == *broken* ]] && exit 1
while [ "$1" != -- ]; do shift; done; shift
while [ "$1" != -- ]; do shift; done; shift
for ((; $#; )); do
    echo '@@ begin'; "$2" | tee output; grep -q crash output && exit 1; echo '@@ end'; shift 2
done
[[ $(tail -n 1 boots) != *warns* ]]
"""
GOOD = "echo 1..1; echo ok 1"
checks = []


def check(description, got, want):
    checks.append(got == want)
    print(f"{'ok' if got == want else 'not ok'} {len(checks)} {description}")
    if got != want:
        print(f"# got {got!r}, want {want!r}")


def run(tests, *arguments):
    """Returns the exit status, the last line and the number of boots."""
    with tempfile.TemporaryDirectory() as directory:
        top = Path(directory)
        shutil.copytree("selftests/runner", top / "selftests/runner")
        shutil.copy("selftests/run", top / "selftests")
        scripts = {name: f"#!/bin/sh\n{body}\n" for name, body in tests.items()}
        for name, text in {**scripts, "vm": MOCK_VM}.items():
            path = top / "selftests" / name
            path.parent.mkdir(exist_ok=True)
            path.write_text(text)
            path.chmod(0o755)
        (top / "boots").touch()
        result = subprocess.run([top / "selftests/run", "-j1", *arguments],
                                capture_output=True, text=True)
        return (result.returncode, (result.stdout.splitlines() or [""])[-1],
                len((top / "boots").read_text().splitlines()))


for description, body, count in [
    ("a clean run passes", GOOD, "1 passed, 0 failed"),
    ("plans add up", f"{GOOD}; {GOOD}", "2 passed, 0 failed"),
    ("a failed check fails", "echo 1..2; echo ok 1; echo not ok 2", "1 passed, 1 failed"),
    ("a missing plan fails", "echo ok 1", "1 passed, 1 failed"),
    ("a short run fails", "echo 1..2; echo ok 1", "1 passed, 1 failed"),
    ("an empty plan fails", "echo 1..0", "0 passed, 1 failed"),
    ("silence fails", "true", "0 passed, 1 failed"),
    ("a skip fails", "echo 1..1; echo 'ok 1 # SKIP'", "0 passed, 1 failed"),
    ("bailing out fails", f"{GOOD}; echo 'Bail out!'", "1 passed, 1 failed"),
    ("a bad exit status fails", f"{GOOD}; exit 3", "1 passed, 1 failed"),
    ("a crash fails", f"{GOOD}; kill -KILL $$", "1 passed, 1 failed"),
    ("a time-out fails", f"# timeout: 5\n{GOOD}; exec sleep 600", "1 passed, 1 failed"),
]:
    check(description, run({"checks/a.sh": body}), (int(not count.endswith(" 0 failed")), count, 0))

BOTH = f"# machine: --kernel {{6.1,6.12}}\n{GOOD}"
SHARING = {"guest/a.sh": BOTH, "guest/b.sh": f"# machine: --kernel 6.1 --cpu skx\n{GOOD}",
           "guest/c.sh": GOOD, "guest/_d.sh": "echo not ok"}
LAST = f"# boot: last\n{GOOD}"
check("equal machines share a boot", run(SHARING), (0, "4 passed, 0 failed", 2))
check("one test runs by name", run(SHARING, "b"), (0, "1 passed, 0 failed", 1))
check("one machine runs by name", run(SHARING, "-m", "6.12"), (0, "1 passed, 0 failed", 1))
check("an unknown name is an error", run(SHARING, "e"), (2, "", 0))
check("nothing follows a test that spoils its boot",
      run({"guest/a.sh": LAST, "guest/b.sh": LAST, "guest/c.sh": GOOD}),
      (0, "3 passed, 0 failed", 2))
check("the tests after a crash get another boot",
      run({"guest/a.sh": "echo crash", "guest/b.sh": GOOD}), (1, "1 passed, 1 failed", 2))
check("a machine that does not boot fails its tests",
      run(SHARING, "--on", "--cpu broken"), (1, "0 passed, 3 failed", 1))
check("a kernel warning after the last test fails",
      run(SHARING, "c", "--on", "--fault warns"), (1, "1 passed, 1 failed", 1))
print(f"1..{len(checks)}")
