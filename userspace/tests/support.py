# SPDX-License-Identifier: GPL-2.0-or-later
"""Run the sanitized membwtop on made-up recordings."""

import json
import os
import subprocess
import time
from pathlib import Path

TESTS = Path(__file__).parent
BUILD = Path(os.environ["BUILD"])
MEMBWTOP = BUILD / "membwtop"
ENVIRONMENT = {**os.environ, "TZ": "UTC", "LC_ALL": "C.UTF-8",
               "ASAN_OPTIONS": "exitcode=99", "UBSAN_OPTIONS": "exitcode=99"}
FORMATS = ["table", "csv", "json", "prometheus", "influx", "bw-report"]
KINDS = ["process", "thread", "cgroup", "socket", "channel"]
START = 1798873200  # 07:00:00 UTC

# Each hostile name, and what it must become.
NAMES = {
    'say "hi", ok': 'say "hi", ok',
    "two\nlines\r": "two\\x0alines\\x0d",
    "\x1b[2J\x07\x9b": "\\x1b[2J\\x07\\xc2\\x9b",
    "=1+1": "=1+1",
    "half\udce6\udc95": "half\\xe6\\x95",
    "数据 é": "数据 é",
    "back\\": "back\\",
    "a\\ b=c}": "a\\ b=c}",
    "": "",
}


def megabytes(read, write, **rest):
    return {"read_bytes": read * 10**6, "write_bytes": write * 10**6, **rest}


def task(pid, comm, read, write, **rest):
    return megabytes(read, write, **{"pid": pid, "comm": comm, "uid": 0, **rest})


def interval(number=0, **changes):
    return {
        "version": 1, "time": START + 2 * number, "interval_s": 2, "state": "ok",
        "host": "n1", "source": "device", "mode": "default",
        "system": megabytes(8000, 2000), "tasks": megabytes(7000, 1500),
        "by": "process",
        "rows": [task(10, "web", 1000, 100, cgroup="/b", uid=54321),
                 task(20, "db", 6000, 1400, cgroup="/a/db"),
                 task(30, "job", 2, 0, cgroup="/a-b", exited=True)],
        "threads": [task(20, "db-io", 2000, 400, tid=21), task(20, "db", 4000, 1000, tid=20)],
        "cgroups": [megabytes(read, write, cgroup=path) for path, read, write in [
            ("/b", 1000, 100), ("/a/db", 6000, 1400), ("/", 7002, 1500), ("/a-b", 2, 0),
            ("/a", 6000, 1400)]],
        "sockets": [megabytes(5000, 1500, socket=0, status="ok"),
                    megabytes(3000, 500, socket=1, status="ok")],
        "channels": [megabytes(5000, 1500, socket=0, channel=0, status="ok"),
                     {"socket": 0, "channel": 1, "status": "phantom-no-dimm"},
                     megabytes(3000, 500, socket=1, channel=0, status="ok")],
        **changes,
    }


def hostile_interval():
    return interval(
        rows=[task(pid, name, 100 - pid, 1) for pid, name in enumerate(NAMES, 1)],
        cgroups=[megabytes(1, 1, cgroup="/g/" + name) for name in NAMES])


def save(directory, intervals):
    path = directory / "recording.jsonl"
    path.write_text("".join(json.dumps(each, ensure_ascii=False) + "\n" for each in intervals),
                    encoding="utf-8", errors="surrogateescape")
    return path


def run(*arguments, status=0, **options):
    result = subprocess.run([MEMBWTOP, *map(str, arguments)], env=ENVIRONMENT, timeout=120,
                            capture_output=True, check=False, **options)
    assert result.returncode == status, result.stderr
    return result


def replay(path, *arguments):
    return run("--replay", path, *arguments).stdout.decode()


def objects(path, *arguments):
    return [json.loads(line) for line in replay(path, "--format=json", *arguments).splitlines()]


def unpacked(*packages):
    native = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    return Path(subprocess.check_output([TESTS / "unpack", native, *packages], text=True).strip())


def eventually(attempt):
    """Repeat until it raises nothing; the time limit only ends a test that has failed."""
    deadline = time.monotonic() + 40
    while time.monotonic() < deadline:
        try:
            return attempt()
        except (AssertionError, OSError):
            time.sleep(0.05)
    return attempt()
