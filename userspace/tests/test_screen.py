# SPDX-License-Identifier: GPL-2.0-or-later
"""The interactive view, in tmux."""

import re
import shlex
import subprocess

import pytest
from support import (ENVIRONMENT, MEMBWTOP, eventually, hostile_interval, interval, megabytes,
                     save, task)


class Terminal:
    def __init__(self, directory):
        self.directory = directory

    def tmux(self, *arguments):
        return subprocess.check_output(
            ["tmux", "-u", "-f", "/dev/null", "-S", self.directory / "tmux", *arguments],
            env=ENVIRONMENT, text=True)

    def start(self, intervals, environment="NO_COLOR="):
        command = shlex.join(map(str, [MEMBWTOP, "--replay", save(self.directory, intervals),
                                       "-i1h"]))
        self.tmux("new-session", "-d", "-x80", "-y24", "sh", "-c", f"""
            trap : INT; echo before; settings=$(stty -g)
            {environment} {command}; status=$?
            [ "$(stty -g)" = "$settings" ] && echo restored $status; sleep 600""")
        return self.shows("membwtop replay #1 .*q quit")

    def shows(self, pattern):
        def look():
            screen = self.tmux("capture-pane", "-p")
            assert re.search(pattern, screen, re.S), screen
            return screen

        return eventually(look)

    def press(self, keys, pattern):
        self.tmux("send-keys", *keys.split())
        return self.shows(pattern)


@pytest.fixture
def terminal(tmp_path):
    made = Terminal(tmp_path)
    yield made
    made.tmux("kill-server")


def crowd():
    return interval(rows=[task(n, f"task{n}", 1000 - n, 0) for n in range(1, 101)])


def test_eight_degraded_sockets_fit(terminal):
    reasons = "counters-lost total-partial writes-from-cores reads-from-llc-misses nt-stores-unseen"
    screen = terminal.start([{
        **crowd(), "state": f"degraded: {reasons}", "socket_peak_bytes_per_s": 6e11,
        "system": megabytes(4800000, 2400000),
        "sockets": [megabytes(600000, 300000, socket=n) for n in range(8)]}])
    assert len(re.findall(r"S\d +\[\|{13}#{7} +\] R  300000.0 W  150000.0  75% +▆\n", screen)) == 8
    assert "total 3600000.0 MB/s  75% peak" in screen
    assert all(word in screen.split() for word in [*reasons.split(), "Unattributed", "task8"])


def test_views_are_one_key_apart(terminal):
    assert "job (exited)" in terminal.start([interval()])
    terminal.press("H", r"TID.*21 root +1000\.0 .* db-io")
    terminal.press("3", r" /\n.* ├─a\n.* │ └─db\n.* ├─b\n.* └─a-b\n")
    terminal.press("4", r"SOCKET RUNTIME.*sockets 1-2 of 2")
    terminal.press("Tab", "phantom-no-dimm")
    terminal.press("1", r"\*WRITE.*processes 1-3 of 3  \* estimated")
    terminal.press("?", "any key returns.*unattributed")
    terminal.press("q", "processes 1-3")


def test_sort_and_filter(terminal):
    terminal.start([interval()])
    terminal.press("R", "job.*web.*db")
    terminal.press("R < < < <", "web.*db.*job")
    assert "db" not in terminal.press("o W x BSpace e Enter", "1-1 of 1  filter: We")
    terminal.press("= u r o o t Enter", "db.*job.*1-2 of 2")
    terminal.press("u x y z z y Enter", "'xyzzy': no such user")
    terminal.press("d 0 , 5 Enter", "'0,5': a comma")


def test_scroll_and_search(terminal):
    terminal.start([crowd()])
    terminal.press("Down Down Up", "processes 2-17 of 100")
    terminal.press("NPage", "processes 18-33 of 100")
    terminal.press("End", "task100\nprocesses 85-100")
    terminal.press("Home / k 5 Enter", "processes 5-20")
    terminal.press("n", "processes 50-65")
    terminal.press("L z Enter", "'z': not found")
    terminal.press("/ 9 9 Enter", "processes 85-100")
    terminal.press("/ k 9 Enter" + " n" * 11, "processes 9-24")


def test_stepping_through_time(terminal):
    terminal.start([interval(n, system=megabytes(2 * n, 0)) for n in range(100)])
    terminal.press("Right Right", r"#3 2027-01-02 07:00:04 paused.*read +2\.0 ")
    terminal.press("a", r"18\.000 +4\.200.*totals over 6 s")
    terminal.press("Left", r"#2 .*read +1\.0 .*12\.000 +2\.800.*totals over 4 s")
    terminal.press("]", r"#62 .*read +61\.0 ")
    terminal.press("G", r"#100 .*read +99\.0 ")
    terminal.press("Right", "#100 .*end of the recording")
    terminal.press("[", "#40 ")
    terminal.press("g Left", "#1 ")
    terminal.press("d . 0 1 Enter Z", "#100 .*paused")


def test_resizing(terminal):
    terminal.start([hostile_interval()])
    for width, height in [(1, 1), (20, 4), (200, 60), (2, 30)]:
        terminal.tmux("resize-window", f"-x{width}", f"-y{height}")
        terminal.tmux("send-keys", "3", "h", "h", "1")
    terminal.tmux("resize-window", "-x28", "-y12")
    terminal.shows(r"Controllers   read    \+{5}\n")
    terminal.tmux("resize-window", "-x120", "-y40")
    screen = terminal.shows(r"two\\x0alines\\x0d\n.*数据 é\n.*1-9 of 9")
    assert screen.splitlines()[39].startswith("processes")


@pytest.mark.parametrize("environment, coloured", [("NO_COLOR=", True), ("NO_COLOR=1", False)])
def test_no_color(terminal, environment, coloured):
    terminal.start([interval()], environment)
    assert bool(re.search(r"[\[;]3[0-7]m", terminal.tmux("capture-pane", "-pe"))) == coloured


def test_a_plain_locale_gets_ascii(terminal):
    terminal.start([hostile_interval()], "LC_ALL=C")
    assert terminal.press("3", "cgroups").isascii()


@pytest.mark.parametrize("key", ["q", "C-c"])
def test_the_terminal_is_restored(terminal, key):
    terminal.start([interval()])
    terminal.press(key, "^before\nrestored 0\n")


def test_an_error_outlives_the_screen(terminal):
    terminal.start([interval(), interval(version=9)])
    terminal.press("Right", "^before\nmembwtop: .*\nrestored 2\n")
