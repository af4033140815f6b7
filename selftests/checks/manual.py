#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0-only
"""Each command that the manual shows is in a transcript, or else manual/elsewhere says why not.

The transcripts are in manual/, and play there describes them.
"""

import fnmatch
import os
import re
from pathlib import Path

HERE = Path("selftests/checks/manual")
# In running text, a command has an option, or starts with one of these.
PROGRAMS = ("apt-get cat cc chgrp chmod cp dkms dmesg dnf echo grep insmod make membwtop mixes "
            "modinfo modprobe mokutil perf rmmod sudo systemctl workload xeon zcat").split()
WORDS = re.compile(r"[a-z./][\w./-]*( |$)")


def is_command(text):
    first, *rest = text.split()
    if "/" in first and not first.startswith("/"):
        return os.path.isfile(first) and os.access(first, os.X_OK)
    return WORDS.match(text) and rest and (first in PROGRAMS or re.match(r"--?[a-zA-Z]", rest[0]))


def in_markdown(text):
    text = re.sub(r"^```.*?^```", "", text, flags=re.M | re.S)
    # After a prompt, the rest of the block is output.
    text = re.sub(r"^    \$ (.*\n)(?:(?:    .*)?\n)*", r"    \1\n", text, flags=re.M)
    for paragraph in text.split("\n\n"):
        if paragraph.startswith("    "):
            for line in re.sub(r"\|\n +", "| ", paragraph).splitlines():
                if WORDS.match(line.strip()):
                    yield re.sub(r"  .*| # .*", "", line.strip())
        else:
            spans = re.findall(r"`([^`]+)`", paragraph.replace("\\|", "|"))
            yield from filter(is_command, (" ".join(span.split()) for span in spans))


def in_files(pattern, *globs):
    return [text.replace("\\-", "-") for glob in globs for path in Path().glob(glob)
            for text in re.findall(pattern, path.read_text(), re.M)]


def without_sudo(commands):
    return {command.removeprefix("sudo ") for command in commands}


shown = without_sudo([
    *(command for page in [Path("README.md"), *Path("Documentation").glob("*.md")]
      for command in in_markdown(page.read_text())),
    *filter(is_command, in_files(r"^\.B (.+)", "userspace/man/*")),
    *filter(is_command, in_files(r"^Users:\s+(.+)", "Documentation/ABI/*/*")),
    *filter(is_command, in_files(r'"([^"\n]+)"', "Documentation/ABI/*/*", "packaging/examples/*")),
    *in_files(r"^(?: \*\t|# Usage: )(.+)", "samples/*"),
])
played = without_sudo(in_files(r"^[$!&>] (.+)", f"{HERE}/*.txt"))
excused = in_files(r"^([^#\s].*)", f"{HERE}/elsewhere")
rest = [command for command in shown - played
        if not any(fnmatch.fnmatchcase(command, pattern) for pattern in excused)]

FAULTS = {
    f"each of {len(shown)} commands is in a transcript, as {len(played)} are, or is excused": rest,
    "each command of a transcript is still in the manual": played - shown,
}
print(f"1..{len(FAULTS)}")
for number, (description, commands) in enumerate(FAULTS.items(), 1):
    print("not ok" if commands else "ok", number, description)
    for command in sorted(commands):
        print("#", command)
