#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0-only
"""The troubleshooting page has every state word, channel state and log line of the module."""

import re
from pathlib import Path

PAGE = Path("Documentation/troubleshooting.md").read_text()
SOURCE = "".join(path.read_text() for path in Path("module").rglob("*.c"))


def table(name):
    strings = re.findall(r'"([^"]+)"', re.search(rf"\b{name}\[\] = {{(.*?)}};", SOURCE, re.S)[1])
    return [f"| `{string}` |" for string in strings]


def log_lines():
    """A line is known by the first words of its longest fixed part."""
    formats = re.findall(r'\bpr_(?:err|warn|notice|info)\w*\("([^"]+)\\n"', SOURCE)
    parts = [max(re.split(r"(?:: error )?%#?l*\w", text), key=len) for text in formats]
    return [" ".join(part.split()[:5]) for part in parts]


KINDS = {"state word": table("state_words"), "channel state": table("state_names"),
         "log line": log_lines()}
print(f"1..{len(KINDS)}")
for number, (kind, texts) in enumerate(KINDS.items(), 1):
    missing = [text for text in texts if text not in PAGE]
    print("ok" if texts and not missing else "not ok", number, f"every {kind} is explained")
    for text in missing:
        print("# missing:", text)
