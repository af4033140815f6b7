# SPDX-License-Identifier: GPL-2.0-or-later
"""The command line, and the files that describe it."""

import os
import re
import subprocess

import pytest
from support import ENVIRONMENT, MEMBWTOP, TESTS, interval, objects, run, save, task


@pytest.mark.parametrize("arguments, named", [
    ("--frobnicate", "--frobnicate"), ("-bz", "-bz"), ("-n", "-n"), ("ls", "ls"),
    ("-n 0", "'0'"), ("-n 1.5", "1.5"), ("-i 0", "'0'"), ("-d 0,5", "0,5"), ("-t -3", "-3"),
    ("-i nan", "nan"), ("-p 12x", "12x"), ("-p 1 two", "two"), ("-p -2", "-2"), ("-p ,", "','"),
    ("-p 99999999999", "99999999999"), ("-p 4194304", "4194304"), ("-u no-one", "no-one"),
    ("--by node", "node"), ("--format xml", "xml"), ("--source msr", "msr"),
    ("--sort colour", "colour"), ("--sort tid", "tid"), ("--peak 0", "'0'"),
    ("--cgroup /no/such", "/no/such"), ("--cgroup a/../b", "a/../b"),
    ("--by socket -p 1", "-p"), ("-H --by cgroup", "-H"), ("-no-dram", "--pmem"),
    ("--check --events", "--check"), ("--", "command"), ("-n 1 -- true", "-n"),
    ("-a --format json", "--accumulate"), ("--replay /no/such", "/no/such"), ("--replay /", "/"),
    ("-a -- true", "with -a"), ("--record -", "--record '-'"),
    ("--source perf -H", "need the membw module"), ("--by \x1b[2J", "\\x1b[2J"),
])
def test_bad_input_is_named(arguments, named):
    result = run(*arguments.split(" "), status=2)
    assert named in result.stderr.decode()
    assert not result.stdout


@pytest.mark.parametrize("action", ["--check", "--events"])
@pytest.mark.parametrize("option", [
    "--by=socket", "-H", "-p1", "-p-1", "-uroot", "--cgroup=/", "-A", "-a", "-spid", "--pmem",
    "--dram", "--no-dram", "--peak=9", "-i2", "-d2", "-n2", "-t0",
])
def test_check_and_events_take_no_rows_or_times(action, option):
    name = option.split("=")[0] if option.startswith("--") else option[:2]
    error = run(action, option, status=2).stderr.decode()
    assert re.search(f"{action} does not go with .*{name}", error)


@pytest.mark.parametrize("arguments, named", [
    ("-p -1 -- true", "-p"), ("-t0 -- true", "-t"), ("--sort read -- true", "--sort"),
    ("--peak 9 -- true", "--peak"), ("--pmem --no-dram -- true", "--no-dram"),
    ("--by socket -p -1", "-p"), ("-u 0 -u 1", "-u"), ("--cgroup / --cgroup /", "--cgroup"),
    ("--record /no/a --record /no/b", "twice"), ("--replay FILE --replay FILE", "--replay"),
    ("--replay FILE --format prometheus -i 4", "-i"), ("--replay SOCKETS --sort pid", "--sort"),
    *((f"--replay FILE --format {form} --peak 9", "--peak")
      for form in ("csv", "influx", "bw-report")),
    *((f"--replay FILE --format {form} --pmem --no-dram", "--no-dram")
      for form in ("csv", "json", "prometheus", "influx")),
])
def test_no_option_is_ignored(recording, tmp_path, arguments, named):
    files = {"FILE": recording, "SOCKETS": tmp_path / "sockets"}
    objects(recording, "--by=socket", "-o", files["SOCKETS"])
    result = run(*(files.get(word, word) for word in arguments.split()), status=2)
    assert named in result.stderr.decode()


@pytest.mark.parametrize("arguments, pids", [
    (["-p", "10", "20"], [20, 10]), (["-p", "10,20"], [20, 10]), (["-p", " 10, 20\n"], [20, 10]),
    (["-p10", "-p20"], [20, 10]), (["--pid=10,", "20", "-dram"], [20, 10]),
    (["-p", "-1"], [20, 10, 30]), (["-p", "10", "-1"], [20, 10, 30]), (["-u", "54321"], [10]),
    (["-u", "root"], [20, 30]), (["--cgroup", "/sys/fs/cgroup/a/"], [20]),
    (["--sort", "pid"], [10, 20, 30]), (["--sort", "-read"], [30, 10, 20]),
    (["-s", "COMMAND"], [20, 30, 10]),
], ids=repr)
def test_rows_are_chosen(recording, arguments, pids):
    assert [row["pid"] for row in objects(recording, *arguments)[0]["rows"]] == pids


def test_idle_rows_are_shown_only_on_request(tmp_path):
    path = save(tmp_path, [interval(), interval(1, rows=[task(10, "web", 1, 1)])])
    for arguments, reads in [([], [10**6]), (["--all"], [10**6, 0]), (["-p20"], [0])]:
        assert [row["read_bytes"] for row in objects(path, *arguments)[1]["rows"]] == reads


@pytest.mark.parametrize("limit, count", [("-n2", 2), ("-t2", 1), ("-t4", 2), ("-t0", 3)])
def test_count_and_time_end_it(recording, limit, count):
    assert len(objects(recording, limit)) == count


def test_a_closed_pipe_ends_it_quietly(recording):
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([MEMBWTOP, "--replay", recording], stdout=writer, env=ENVIRONMENT,
                            stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (result.returncode, result.stderr) == (0, b"")


def test_a_full_disk_is_an_error(recording):
    assert b"No space" in run("--replay", recording, "-o", "/dev/full", status=1).stderr


def test_output_cannot_overwrite_the_recording(recording):
    before = recording.read_bytes()
    run("--replay", recording, "-o", recording, status=2)
    assert recording.read_bytes() == before


def test_the_manual_has_every_option_and_column():
    usage = run("--help").stdout.decode()
    manual = (TESTS / "../man/membwtop.8").read_text().replace("\\-", "-")
    options = re.findall(r'\{ "([a-z-]+)",\s+\w+_argument', (TESTS / "../options.c").read_text())
    columns = re.findall(r"^  ([a-z_]+) ", usage.split("Columns:")[1], re.M)
    assert options and columns
    assert [name for name in options if f"--{name}" not in usage or f"--{name}" not in manual] == []
    assert [name for name in columns if name not in manual] == []


@pytest.mark.parametrize("page", ["membwtop.8", "membw.4"])
def test_man_pages_are_well_formed(page):
    subprocess.run(["mandoc", "-Tlint", "-Wwarning", TESTS / "../man" / page], check=True)


@pytest.mark.parametrize("previous, word, offered", [
    ("-b", "--re", ["--record", "--replay"]), ("--by", "c", ["cgroup", "channel"]),
    ("--sort", "pmem", ["pmem_read_bytes", "pmem_write_bytes"]), ("-n", "", []),
])
def test_bash_completion(previous, word, offered):
    script = """. "$0"; COMP_WORDS=("$@"); COMP_CWORD=2
        _membwtop "$1" "$3" "$2"; echo "${COMPREPLY[@]}" """
    answer = subprocess.check_output(
        ["bash", "-c", script, TESTS / "../contrib/membwtop.bash", MEMBWTOP, previous, word])
    assert sorted(answer.decode().split()) == offered
