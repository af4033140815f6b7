#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0-only
"""Every live file, key, mode and ioctl has its entry in Documentation/ABI."""
# machine: --cpu clx
# timeout: 600

import os
import re
from pathlib import Path

from _top import check, done

ENTRY = re.compile(r"((?:^What:.*\n)+)((?:(?!What:).*\n)+)", re.M)
SYSFS = Path("/sys/kernel/membw")
# Each file's keys: the first word of a line, or the words before "=".
KEY_PATTERNS = {
    "/proc/membw": r"^\w+",
    "/proc/membw_events": r"^\w+",
    "/proc/membw_cgroups": r" (\w+)=",
    "/proc/1/membw": r"^\w+",
    "/proc/1/task/1/membw": r"^\w+",
}


def read_entries():
    """Maps each What to the terms that its description defines, on lines of their own."""
    entries = {}
    for page in Path("Documentation/ABI/testing").iterdir():
        for whats, text in ENTRY.findall(page.read_text()):
            terms = re.findall(r"\w+", " ".join(re.findall(r"^\t\t(\w+(?:, \w+)*)$", text, re.M)))
            for what in whats.split()[1::2]:
                entries[re.sub(r"<\w+>", "#", what)] = set(terms)
    return entries


def general(path):
    return re.sub(r"\d+", "#", str(path))


def live_files():
    paths = [SYSFS, *SYSFS.rglob("*"), *Path("/sys/module/membw/parameters").iterdir()]
    for directory in ("/dev", "/proc", "/proc/1", "/proc/1/task/1", "/sys/class/misc"):
        paths += [f"{directory}/{name}" for name in os.listdir(directory) if "membw" in name]
    return set(map(general, paths))


def check_defined(names, path, description):
    missing = set(names) - ENTRIES[general(path)]
    check(names and not missing, description, missing)


ENTRIES = read_entries()
modes = re.search(r"^modes: (.*)", Path("/proc/membw_events").read_text(), re.M)[1].split()
check_defined(modes, SYSFS / "mode", "every mode is documented")
check_defined(re.findall(r"#define (\w+_IOCTL)\b", Path("uapi/membw.h").read_text()), "/dev/membw",
              "every ioctl is documented")

seen = set()
for mode in [*modes, "default"]:
    (SYSFS / "mode").write_text(mode)
    files = live_files()
    seen |= files
    check(files <= ENTRIES.keys(), f"{mode}: every file has an entry", files - ENTRIES.keys())
    for path, pattern in KEY_PATTERNS.items():
        check_defined(re.findall(pattern, Path(path).read_text(), re.M), path,
                      f"{mode}: every key of {path} is documented")

# Only Nehalem's and Westmere's controllers count remote traffic.
unseen = {what for what in ENTRIES.keys() - seen if not re.search(r"/remote_\w+_bytes$", what)}
check(not unseen, "every entry has a file", unseen)
done()
