#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0-only
# machine: --kernel 6.12
# timeout: 600
"""--check passes on a sound machine, and fails on one that miscounts."""

from _top import check, done, note, run, shell

shell("xeon set cache=1 dma=20")
status, text, _ = run("--check")
note(text)
check(status == 0 and text.endswith("PASS\n"), "it passes, beside a device's writes")
check("no second opinion" not in text, "perf gave a second opinion")

shell("xeon set dma=0 miscount=80")
status, text, _ = run("--check")
shell("xeon set miscount=0")
check(status == 1 and "\nFAIL" in text, "it fails when the cores count a fifth too little", text)

shell("echo 0 >/sys/kernel/membw/enabled; xeon set cache=0")
status, text, _ = run("--check")
check(status != 0 and "PASS" not in text, "it does not pass while nothing is counted", text)
done()
