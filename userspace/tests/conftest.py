# SPDX-License-Identifier: GPL-2.0-or-later
"""Report in TAP, and give the tests what they share."""

import itertools

import pytest
from support import interval, save, unpacked

numbers = itertools.count(1)


def tell(passed, report):
    print(f"{'ok' if passed else 'not ok'} {next(numbers)} - {report.nodeid.replace('#', '')}")
    for line in report.longreprtext.splitlines():
        print("#", line)


@pytest.hookimpl(trylast=True)
def pytest_configure(config):
    config.pluginmanager.unregister(name="terminalreporter")


def pytest_runtest_logreport(report):
    if report.when == "call" or not report.passed:
        tell(report.passed, report)


def pytest_collectreport(report):
    if not report.passed:
        tell(False, report)


def pytest_sessionfinish():
    print(f"1..{next(numbers) - 1}")


@pytest.fixture
def recording(tmp_path):
    """Three intervals of two seconds, with round figures."""
    return save(tmp_path, [interval(n) for n in range(3)])


@pytest.fixture(scope="session")
def consumers():
    """The directory of promtool, the node exporter and influxd."""
    return unpacked("prometheus", "prometheus-node-exporter", "influxdb") / "usr/bin"
