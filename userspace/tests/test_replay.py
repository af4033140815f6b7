# SPDX-License-Identifier: GPL-2.0-or-later
"""Recordings: old, edited, damaged and cut short."""

import gzip
import json
import subprocess

import pytest
from support import (BUILD, FORMATS, KINDS, TESTS, hostile_interval, interval, objects, replay,
                     run, save)

# Made by membwtop 0.1.0 on the emulated Xeon. Every later version must read it.
VERSION_1 = TESTS / "data/version-1.jsonl"


@pytest.mark.parametrize("kind, key", zip(KINDS, ["rows", "threads", "cgroups", "sockets",
                                                  "channels"]))
def test_version_1_replays_as_recorded(kind, key):
    recorded = [json.loads(line) for line in VERSION_1.read_text().splitlines()]
    for before, after in zip(recorded, objects(VERSION_1, "--by", kind), strict=True):
        assert after["rows"] and after["rows"] == before[key]
        assert all(after[name] == before[name] for name in ["time", "interval_s", "system"])


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_replays(form):
    assert replay(VERSION_1, "--format", form)


def test_json_output_is_a_recording(recording, tmp_path):
    threads = tmp_path / "threads.jsonl"
    replay(recording, "-H", "--format=json", "-o", threads)
    assert replay(threads) == replay(recording, "-H")
    assert b"holds no cgroups" in run("--replay", threads, "--by=cgroup", status=2).stderr


def test_a_task_that_has_yet_to_report_is_listed(tmp_path):
    path = save(tmp_path, [interval(rows=[{"pid": 5, "comm": "isolated"}])])
    assert [(row["pid"], row["read_bytes"]) for row in objects(path)[0]["rows"]] == [(5, None)]


def test_it_replays_up_to_any_cut(tmp_path):
    path = save(tmp_path, [interval(), hostile_interval()])
    whole, first = path.read_bytes(), replay(path, "-n1").encode()
    for cut in range(whole.index(b"\n") + 2, len(whole) - 1, 41):
        result = run("--replay", "-", input=whole[:cut] + b"\0" * (cut % 2 * 4096))
        assert result.stdout == first
        assert b":2: the recording is cut short" in result.stderr


@pytest.mark.parametrize("edit", [
    lambda data: data.replace(b"\n", b"\r\n"),
    lambda data: b"\xef\xbb\xbf" + data,
    lambda data: b"\n" + data.replace(b"\n", b" \n\n"),
    lambda data: data.rstrip(),
    lambda data: data.replace(b"8000000000", b"8e9"),
    lambda data: data.replace(b'"state"', b'"added later": [1], "state"'),
    lambda data: subprocess.check_output(["jq", "-cS", "."], input=data),
], ids=["crlf", "bom", "blank lines", "no last newline", "exponent", "new key", "jq"])
def test_harmless_edits_change_nothing(recording, edit):
    assert run("--replay", "-", input=edit(recording.read_bytes())).stdout.decode() == \
        replay(recording)


@pytest.mark.parametrize("edit, message", [
    (lambda data: b"", "holds no interval"),
    (lambda data: b"time,pid\n", ":1: not a membwtop recording"),
    (lambda data: b"{}\n", ":1: not a membwtop recording"),
    (lambda data: b"// night\n" + data, ":1: not a membwtop recording"),
    (lambda data: data[:50] + b"\n" + data, ":1: it is cut short"),
    (lambda data: data + data[:50] + b"\n" + data, ":4: it is cut short"),
    (lambda data: data.replace(b"\n", b"", 1), "its own line"),
    (lambda data: data.replace(b'"version": 1', b'"version": 2'), "version 2"),
    (lambda data: data.replace(b"8000000000", b"-1"), '"read_bytes" is out of range'),
    (lambda data: data.replace(b"8000000000", b'"8"'), '"read_bytes" is not a number'),
    (lambda data: data.replace(b"8000000000", b"NaN"), '"read_bytes" is out of range'),
    (lambda data: data.replace(b'"interval_s": 2', b'"interval_s": 0'), '"interval_s"'),
    (lambda data: data.replace(b'"pid": 10, ', b""), '"pid" is missing'),
    (lambda data: data.decode().encode("utf-16"), "UTF-16"),
    (gzip.compress, "zcat"),
    (lambda data: b" " * (65 << 20), "longer than 64 MiB"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_damage_is_named(recording, edit, message):
    recording.write_bytes(edit(recording.read_bytes()))
    error = run("--replay", recording, status=2).stderr.decode()
    assert message in error and str(recording) in error


@pytest.mark.parametrize("option, value", [("-p", "99"), ("--cgroup", "/typo")])
def test_a_target_that_never_appears_is_named(recording, option, value):
    assert value in run("--replay", recording, option, value, status=2).stderr.decode()


def test_fuzzing_finds_nothing(tmp_path):
    save(tmp_path, [hostile_interval(), interval()])
    subprocess.run([BUILD / "userspace/fuzz_replay", "-seed=1", "-runs=10000", "-max_len=4096",
                    f"-artifact_prefix={BUILD}/", tmp_path], check=True)
