# SPDX-License-Identifier: GPL-2.0-only
"""Run tests on the host, or in a guest through agent.c, and collect what they print."""

import contextlib
import os
import selectors
import shlex
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from .catalog import HOST, Machine, Test

# How long a guest may take beyond its tests' own limits: to boot, tidy up or power off.
GRACE_SECONDS = 300
BEGIN = "@@ begin"
END = "@@ end"

Echo = Callable[[str], None]
interrupted = threading.Event()


@dataclass
class Outcome:
    name: str
    lines: list[str]
    ending: str
    seconds: float


class Child:
    """A process group, whose output is read by lines until a deadline that can be moved."""

    def __init__(self, command: list[str], seconds: float) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                        stderr=subprocess.STDOUT, start_new_session=True)
        self.timed_out = False
        self.allow(seconds)

    def allow(self, seconds: float) -> None:
        self.deadline = time.monotonic() + seconds

    def lines(self) -> Iterator[str]:
        assert self.process.stdout
        rest = b""
        with self.process.stdout as output, selectors.DefaultSelector() as selector:
            selector.register(output, selectors.EVENT_READ)
            while not (interrupted.is_set() or self.timed_out):
                if selector.select(1):
                    if not (chunk := os.read(output.fileno(), 65536)):
                        break
                    *whole, rest = (rest + chunk).split(b"\n")
                    yield from (line.decode(errors="replace").rstrip("\r") for line in whole)
                self.timed_out = time.monotonic() > self.deadline
        if rest:
            yield rest.decode(errors="replace")

    def finish(self) -> str:
        """Ends what is left of the group. Says how it ended badly, if it did."""
        for stop in (0, signal.SIGTERM, signal.SIGKILL):
            with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(self.process.pid, stop)
                self.process.wait(0 if interrupted.is_set() and not stop else 5)
        status = self.process.wait()
        if self.timed_out:
            return "timed out"
        if status < 0:
            return f"killed by signal {-status}"
        return f"exit status {status}" if status else ""


def stop_on_signals() -> None:
    """Children are in sessions of their own, so Ctrl-C does not reach them by itself."""
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, lambda *_: interrupted.set())


def preparations(tests: list[Test]) -> Iterator[tuple[str, list[str]]]:
    """The long first builds, each with its kernel. They run under no time limit."""
    if packages := sorted({package for test in tests for package in test.needs}):
        yield HOST.kernel, ["scripts/need", *packages]
    kernels = {machine.kernel for test in tests for machine in test.machines}
    for kernel in sorted(kernels - {HOST.kernel}):
        yield kernel, ["selftests/vm", "--kernel", kernel, "--build-only"]
    for kernel, line in dict.fromkeys((machine.kernel, line) for test in tests
                                      for machine in test.machines for line in test.preparations):
        yield kernel, shlex.split(line.replace("KERNEL", kernel))


def run_on_host(test: Test, echo: Echo) -> Outcome:
    start = time.monotonic()
    try:
        child = Child([str(test.program)], test.timeout)
    except OSError as error:
        return Outcome(test.name, [], str(error), 0)
    lines = []
    for line in child.lines():
        echo(line)
        lines.append(line)
    return Outcome(test.name, lines, child.finish(), time.monotonic() - start)


def host_limit(machine: Machine, test: Test) -> int:
    """The agent times a test by the guest's clock, which a loaded host slows down."""
    return 3 * test.timeout_on(machine) + GRACE_SECONDS


def boot_command(machine: Machine, tests: list[Test]) -> list[str]:
    passed_on = [f"{name}={value}" for name, value in os.environ.items()
                 if name.startswith("MEMBW_BENCH_")]
    return ["selftests/vm", "--timeout", "0", *machine.arguments, "--",
            "build/selftests/agent", *passed_on,
            f"MEMBW_MACHINE={' '.join(machine.arguments)}",
            f"MEMBW_CPU={machine.values('--cpu')}",
            f"MEMBW_KERNEL={machine.kernel}",
            f"MEMBW_FAULTS={machine.values('--fault')}", "--",
            *(word for test in tests
              for word in (str(test.timeout_on(machine)), str(test.program)))]


def run_boot(machine: Machine, waiting: list[Test], echo: Echo) -> Iterator[Outcome]:
    """Takes from `waiting` at least one test, and all that one boot gets through."""
    child = Child(boot_command(machine, waiting), GRACE_SECONDS)
    running = None
    started = False
    lines: list[str] = []
    start = time.monotonic()
    for line in child.lines():
        if line == BEGIN:
            running, started, lines, start = waiting.pop(0), True, [], time.monotonic()
            child.allow(host_limit(machine, running))
        elif line.startswith(END) and running:
            yield Outcome(running.name, lines, line[len(END):].strip(), time.monotonic() - start)
            running, lines = None, []
            child.allow(GRACE_SECONDS)
        elif line:
            echo(line)
            lines.append(line)

    ending = child.finish()
    seconds = time.monotonic() - start
    if running:
        yield Outcome(running.name, lines, f"the machine stopped: {ending}", seconds)
    elif not started:
        while waiting:
            yield Outcome(waiting.pop(0).name, lines, f"the machine did not boot: {ending}", 0)
    elif ending:
        yield Outcome("vm", lines, ending, 0)


def run_job(machine: Machine, tests: list[Test], echo: Echo) -> Iterator[Outcome]:
    """A test that takes its machine down costs the others only another boot."""
    waiting = list(tests)
    while waiting and not interrupted.is_set():
        if machine == HOST:
            yield run_on_host(waiting.pop(0), echo)
        else:
            yield from run_boot(machine, waiting, echo)
