# SPDX-License-Identifier: GPL-2.0-or-later
"""In batch mode, -i joins a recording's intervals into longer ones."""

import pytest
from support import KINDS, START, TESTS, interval, megabytes, objects, run, save, task


def spans(path, *arguments):
    return [each["interval_s"] for each in objects(path, *arguments)]


def rows(joined):
    """Each row's name, the megabytes that it read, and its seconds."""
    return [(row["comm"], row["read_bytes"] and row["read_bytes"] / 1e6,
             row.get("interval_s", joined["interval_s"])) for row in joined["rows"]]


@pytest.mark.parametrize("arguments, expected", [
    ("-i4", [4, 4, 2]), ("-i4.9", [4, 4, 2]), ("-i5.1", [6, 4]), ("-i1h", [10]), ("-i2", [2] * 5),
    ("-i4 -n2", [4, 4]), ("-i4 -t8", [4, 4]), ("-i1h -t6", [6]),
])
def test_intervals_come_nearest_to_what_is_asked(tmp_path, arguments, expected):
    assert spans(save(tmp_path, map(interval, range(5))), *arguments.split()) == expected


@pytest.mark.parametrize("kind", KINDS)
def test_no_byte_is_lost_or_made(kind):
    path = TESTS / "data/version-1.jsonl"
    parts, (whole,) = objects(path, "--by", kind), objects(path, "--by", kind, "-i1m")
    assert whole["time"] == parts[-1]["time"]
    assert whole["interval_s"] == whole["measured_s"] == \
        pytest.approx(sum(part["interval_s"] for part in parts))
    for count in ("read_bytes", "write_bytes"):
        for scope in ("system", "tasks"):
            assert whole[scope][count] == sum(part[scope][count] for part in parts)
        assert sum(row[count] for row in whole["rows"]) == \
            sum(row[count] for part in parts for row in part["rows"])
    assert not any("interval_s" in row for row in whole["rows"])


def test_each_task_has_one_row(tmp_path):
    lines = [[task(5, "old", 9, 0, exited=True), task(6, "db", 20, 0)],
             [task(5, "brief", 5, 0, exited=True)],
             [task(5, "new", 1, 0), task(6, "db", 20, 0)]]
    path = save(tmp_path, [interval(n, rows=line) for n, line in enumerate(lines)])
    assert rows(objects(path, "-i6")[0]) == [("db", 40, 6), ("old", 9, 6), ("brief", 5, 6),
                                             ("new", 1, 6)]


def test_a_row_is_rated_over_the_time_for_which_it_is_known(tmp_path):
    silent = {"pid": 5, "comm": "isolated"}
    lines = [silent] * 3 + [task(5, "isolated", 80, 0, interval_s=8), task(5, "isolated", 20, 0),
                            silent]
    path = save(tmp_path, [interval(n, rows=[row]) for n, row in enumerate(lines)])
    assert [rows(each) for each in objects(path, "-i4")] == \
        [[("isolated", None, 4)], [("isolated", 80, 8)], [("isolated", 20, 2)]]


def test_a_count_that_is_unknown_in_one_part_is_unknown(tmp_path):
    path = save(tmp_path, [interval(0, rows=[task(5, "db", 1, 1)]),
                           interval(1, rows=[task(5, "db", 1, 1, write_bytes=None)])])
    row, = objects(path, "-i4")[0]["rows"]
    assert (row["read_bytes"], row["write_bytes"]) == (2 * 10**6, None)


@pytest.mark.parametrize("change", [
    {"state": "degraded: gap"}, {"mode": "numa"}, {"source": "files"}, {"host": "n2"},
    {"system": {}}, {"tasks": megabytes(1, 1, remote_read_bytes=1)}, {"threads": None},
    {"time": START + 3600},
], ids=repr)
def test_unlike_intervals_stay_apart(tmp_path, change):
    path = save(tmp_path, [interval(n, **(change if n == 2 else {})) for n in range(5)])
    assert spans(path, "-i1m") == [4, 2, 4]


def test_a_cut_ends_the_last_one(recording):
    result = run("--replay", "-", "-i1m", input=recording.read_bytes()[:-50])
    assert b"interval 4.000 s" in result.stdout and b":3: the recording is cut" in result.stderr


def test_intervals_cannot_be_split(recording):
    assert run("--replay", recording, "-i0.5").stderr.count(b"cannot be split") == 1
    assert not run("--replay", recording, "-i2").stderr
