# SPDX-License-Identifier: GPL-2.0-only
"""Run the jobs of some tests side by side, and report on them."""

import argparse
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import catalog, execute, tap

LOGS = Path("build/logs")
LINES_SHOWN = 30


class Report:
    def __init__(self, verbose: bool) -> None:
        self.verbose = verbose
        self.passed = 0
        self.failures: list[str] = []
        self.lock = threading.Lock()

    def echo(self, line: str) -> None:
        if self.verbose:
            print(f"    {line}")

    def add(self, machine: catalog.Machine, outcome: execute.Outcome) -> None:
        verdict = tap.judge(outcome.lines, outcome.ending)
        title = f"{outcome.name} [{machine.name}]"
        log = LOGS / re.sub(r"[^\w.=-]+", "_", f"{outcome.name} {machine.name}.log")
        log.write_text("".join(f"{line}\n" for line in outcome.lines))
        with self.lock:
            self.passed += verdict.passed
            self.failures += [f"{title}: {failure}" for failure in verdict.failures]
            print(f"{'FAIL' if verdict.failures else 'pass'}  {title}: "
                  f"{verdict.passed} ok, {outcome.seconds:.0f} s")
            if verdict.failures and not self.verbose:
                evidence = [line for line in outcome.lines if not line.startswith("ok ")]
                for line in [*evidence[-LINES_SHOWN:], f"(all of it: {log})"]:
                    print(f"      | {line}")

    def finish(self) -> int:
        for failure in self.failures:
            print(f"failed: {failure}")
        print(f"{self.passed} passed, {len(self.failures)} failed")
        return 1 if self.failures else 0


def parse_arguments(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """Adds those that run() takes."""
    parser.add_argument("tests", nargs="*", metavar="TEST", help="a name or a glob; default: all")
    parser.add_argument("-j", "--jobs", type=int, default=2, help="jobs at a time; default: 2")
    parser.add_argument("-v", "--verbose", action="store_true", help="show what tests print")
    parser.add_argument("-l", "--list", action="store_true", help="show the jobs, and run none")
    args = parser.parse_args()
    if args.jobs < 1:
        parser.error("--jobs must be at least 1")
    sys.stdout.reconfigure(line_buffering=True)
    return args


def prepare(tests: list[catalog.Test], report: Report) -> set[str]:
    """Returns the kernels that cannot be used. The host's is ""."""
    broken = set()
    for kernel, command in execute.preparations(tests):
        if kernel not in broken and (status := subprocess.run(command, check=False).returncode):
            report.failures.append(f"{' '.join(command)}: exit status {status}")
            broken.add(kernel)
    return broken


def run(tests: list[catalog.Test], args: argparse.Namespace) -> int:
    jobs = catalog.plan_jobs(tests)
    if args.list:
        for machine, members in jobs:
            print(f"{machine.name}: {' '.join(test.name for test in members)}")
        return 0

    report = Report(args.verbose)
    broken = prepare(tests, report)

    def run_job(job: tuple[catalog.Machine, list[catalog.Test]]) -> None:
        for outcome in execute.run_job(*job, report.echo):
            report.add(job[0], outcome)

    LOGS.mkdir(parents=True, exist_ok=True)
    execute.stop_on_signals()
    with ThreadPoolExecutor(args.jobs) as pool:
        list(pool.map(run_job, [job for job in jobs if job[0].kernel not in broken]))
    if execute.interrupted.is_set():
        report.failures.append("interrupted")
    return report.finish()
