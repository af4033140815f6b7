#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0-only
"""The screen on live sources. userspace/tests/test_screen.py has its keys and layout."""

import os
import pty
import re
import subprocess

from _top import NOBODY, TMP, check, done, run, shell

REDRAW = b"\x0c"


def check_screen(user, steps):
    run("--version", user=NOBODY)
    terminal, line = pty.openpty()
    process = subprocess.Popen([f"{TMP}/membwtop", "-i0.5"], stdin=line, stdout=line, user=user,
                               group=user, env={"TERM": "vt100"})
    for keys, words in steps:
        os.write(terminal, keys)
        shell("sleep 2")
        os.read(terminal, 1 << 16)
        os.write(terminal, REDRAW)
        shell("sleep 0.3")
        shown = re.sub(rb"\x1b\[[0-9;]*m|\x0f", b"", os.read(terminal, 1 << 16))
        check(words in shown, f"user {user}: {keys} shows {words}", shown)
    os.write(terminal, b"q")
    check(process.wait() == 0, f"user {user}: q quits")


check_screen(0, [(b"i/init\n", b"init"), (b"3", b"cgroups 1-"), (b"5", b"channels 1-12 of 12")])
check_screen(NOBODY, [(b"i", b"processes 1-1 of 1"), (b"H", b"threads 1-1 of 1"),
                      (b"3", b"not permitted")])
done()
