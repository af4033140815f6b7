# SPDX-License-Identifier: GPL-2.0-only
"""Find the tests, read what they declare, and group them into boots."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

KEYS = ("machine", "timeout", "needs", "prepare", "boot")
DECLARATION = re.compile(rf"^(?:#|//| \*) ({'|'.join(KEYS)}): (.*)$", re.MULTILINE)
BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
DEFAULT_OPTIONS = {"--cpu": "skx", "--kernel": "6.1"}
NEWEST = ("gnr", "srf")  # Linux 6.1 does not know these CPUs
DEFAULT_TIMEOUT = 120
DEBUG_SLOWDOWN = 4
PROGRAMS = Path("build")


@dataclass(frozen=True)
class Machine:
    """The options of selftests/vm, in a canonical order. The host has none."""

    options: tuple[tuple[str, ...], ...] = ()

    @staticmethod
    def parse(text: str) -> "Machine":
        options: list[list[str]] = []
        for word in shlex.split(text):
            if word.startswith("--") or not options:
                options.append([])
            options[-1].append(word)
        given = {option[0]: option[-1] for option in options}
        defaults = DEFAULT_OPTIONS | ({"--kernel": "6.12"} if given.get("--cpu") in NEWEST else {})
        options += [[name, value] for name, value in defaults.items() if name not in given]
        options.sort(key=lambda option: (option[0] not in DEFAULT_OPTIONS, option[0]))
        return Machine(tuple(map(tuple, options)))

    @property
    def arguments(self) -> list[str]:
        return [word for option in self.options for word in option]

    def values(self, name: str) -> str:
        return " ".join(option[-1] for option in self.options if option[0] == name)

    @property
    def kernel(self) -> str:
        return self.values("--kernel")

    @property
    def name(self) -> str:
        bare = (*DEFAULT_OPTIONS, "--fault")
        return " ".join(option[-1] if option[0] in bare else "=".join(option).lstrip("-")
                        for option in self.options) or "host"


HOST = Machine()


@dataclass
class Test:
    name: str
    program: Path
    machines: list[Machine]
    timeout: int
    needs: list[str]
    preparations: list[str]
    spoils_boot: bool

    def timeout_on(self, machine: Machine) -> int:
        return self.timeout * (DEBUG_SLOWDOWN if machine.kernel == "debug" else 1)


def expand_braces(text: str) -> list[str]:
    group = BRACES.search(text)
    if not group:
        return [text]
    return [expanded for choice in group[1].split(",")
            for expanded in expand_braces(text[:group.start()] + choice + text[group.end():])]


def read_test(source: Path, in_guest: bool) -> Test:
    declared: dict[str, list[str]] = {key: [] for key in KEYS}
    for key, value in DECLARATION.findall(source.read_text()):
        declared[key].append(value.strip())
    machines = [Machine.parse(text) for line in declared["machine"] or [""]
                for text in expand_braces(line)]
    return Test(name=source.stem,
                program=PROGRAMS / source.with_suffix("") if source.suffix == ".c" else source,
                machines=list(dict.fromkeys(machines)) if in_guest else [HOST],
                timeout=max(map(int, declared["timeout"]), default=DEFAULT_TIMEOUT),
                needs=" ".join(declared["needs"]).split(),
                preparations=declared["prepare"],
                spoils_boot="last" in declared["boot"])


def find_tests(*directories: str) -> list[Test]:
    """Paths are relative to the top of the checkout, which is the current directory."""
    return [read_test(source, in_guest=directory != "checks")
            for directory in directories
            for source in sorted(Path("selftests", directory).glob("*"))
            if source.is_file() and source.suffix in (".c", ".sh", ".py")]


def plan_jobs(tests: list[Test]) -> list[tuple[Machine, list[Test]]]:
    """A job is one boot, or one test on the host. Those that may take longest come first."""
    jobs = []
    for machine in dict.fromkeys(machine for test in tests for machine in test.machines):
        wanted = [test for test in tests if machine in test.machines]
        alone = [test for test in wanted if test.spoils_boot or machine == HOST]
        together = [test for test in wanted if test not in alone] + alone[:1]
        jobs += [(machine, together)] + [(machine, [test]) for test in alone[1:]]
    return sorted(jobs, key=lambda job: -sum(test.timeout_on(job[0]) for test in job[1]))
