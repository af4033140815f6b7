# SPDX-License-Identifier: GPL-2.0-or-later
"""A replay tells apart the tasks that have had one PID."""

import pytest
from support import interval, objects, replay, save, task

ENDED = {"exited": True}
SETTLING = {"exited": True, "settling": True}


def totals(path, *arguments):
    """For each interval, the gigabytes that each name has read so far."""
    return [sorted((line.split()[6], float(line.split()[2])) for line in table.splitlines()
                   if " root " in line)
            for table in replay(path, "-a", *arguments).split("\n\n")]


def record(directory, *lines):
    return save(directory, [interval(n, rows=rows) for n, rows in enumerate(lines)])


def test_late_write_backs_add_to_the_total_of_an_exited_task(tmp_path):
    path = record(tmp_path, [task(5, "job", 6000, 0, **SETTLING)],
                  [task(5, "job", 1000, 0, **ENDED)], [task(5, "heir", 2000, 0)])
    assert totals(path) == [[("job", 6)], [("job", 7)], [("heir", 2)]]
    assert [each["rows"][0].get("settling") for each in objects(path)] == [True, None, None]


@pytest.mark.parametrize("order", [1, -1], ids=["old first", "new first"])
@pytest.mark.parametrize("old, new", [({}, {}), ({"birth": 7}, {"birth": 9})],
                         ids=["as 0.1.0 records", "with births"])
def test_two_tasks_share_a_pid_for_a_while(tmp_path, order, old, new):
    path = record(
        tmp_path, [task(5, "old", 6000, 0, **old)],
        [task(5, "old", 1000, 0, **old, **SETTLING), task(5, "new", 2000, 0, **new)][::order],
        [task(5, "old", 1000, 0, **old, **ENDED), task(5, "new", 2000, 0, **new)][::order],
        [task(5, "new", 1000, 0, **new)])
    assert totals(path) == [[("old", 6)], [("new", 2), ("old", 7)], [("new", 4), ("old", 8)],
                            [("new", 5)]]


def test_an_heir_takes_nothing_from_a_task_whose_exit_was_missed(tmp_path):
    path = record(tmp_path, [task(5, "job", 6000, 0, birth=7, cgroup="/a")],
                  [task(5, "job", 1000, 0, birth=9)])
    assert totals(path)[1] == [("job", 1)]
    assert [(row["birth"], row["cgroup"]) for row in objects(path)[1]["rows"]] == [(9, None)]


def test_an_exec_keeps_the_total(tmp_path):
    path = record(tmp_path, [task(5, "sh", 6000, 0)], [task(5, "job", 1000, 0)])
    assert totals(path)[1] == [("job", 7)]


def test_after_a_break_a_task_must_have_its_name_too(tmp_path):
    path = save(tmp_path, [interval(0, rows=[task(5, "old", 6000, 0), task(6, "db", 1000, 0)]),
                           interval(999, rows=[]),
                           interval(1000, rows=[task(5, "new", 1000, 0), task(6, "db", 1000, 0)])])
    assert totals(path)[2] == [("db", 2), ("new", 1)]


def test_prometheus_has_one_series_for_a_pid(tmp_path):
    path = record(tmp_path, [task(5, "job", 6000, 0, birth=7, **SETTLING),
                             task(5, "job", 1000, 0, birth=9)])
    assert [line for line in replay(path, "--format=prometheus", "-p5").splitlines()
            if line.startswith("membw_process_read")] == \
        ['membw_process_read_bytes_total{pid="5",comm="job"} 1000000000']
