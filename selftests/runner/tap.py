# SPDX-License-Identifier: GPL-2.0-only
"""Judge the TAP output of one test. Only a whole, clean run passes."""

import re
from dataclasses import dataclass, field

PLAN = re.compile(r"1\.\.(\d+)")
RESULT = re.compile(r"(not )?ok\b")
NOT_RUN = re.compile(r"#\s*(skip|todo|xfail)", re.IGNORECASE)


@dataclass
class Verdict:
    passed: int = 0
    failures: list[str] = field(default_factory=list)


def judge(lines: list[str], ending: str) -> Verdict:
    """`ending` says how the test ended badly, and is empty after exit status 0."""
    verdict = Verdict()
    plans = []
    results = 0
    for line in lines:
        if plan := PLAN.match(line):
            plans.append(int(plan[1]))
            if not plans[-1]:
                verdict.failures.append(f"nothing was checked: {line}")
        elif result := RESULT.match(line):
            results += 1
            if result[1] or NOT_RUN.search(line):
                verdict.failures.append(line)
            else:
                verdict.passed += 1
        elif line.startswith("Bail out!"):
            verdict.failures.append(line)

    if verdict.failures and ending == "exit status 1":
        return verdict
    if ending:
        verdict.failures.append(ending)
    elif not plans:
        verdict.failures.append("no plan")
    elif sum(plans) != results:
        verdict.failures.append(f"{sum(plans)} checks planned, {results} made")
    return verdict
