# SPDX-License-Identifier: GPL-2.0-or-later
"""Each format, judged by a program that really consumes it."""

import contextlib
import csv
import io
import json
import os
import re
import socket
import subprocess
import urllib.parse
import urllib.request

import pytest
from support import (FORMATS, KINDS, NAMES, START, TESTS, eventually, hostile_interval, interval,
                     megabytes, objects, replay, save, task)


def words(text):
    return [line.split() for line in text.splitlines()]


def csv_rows(path, *arguments):
    text = replay(path, "--format=csv", *arguments)
    assert text.count("\n") == text.count("\r\n")
    return list(csv.DictReader(io.StringIO(text, newline=""), strict=True))


def loopback():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"127.0.0.1:{probe.getsockname()[1]}"


@contextlib.contextmanager
def serving(*command):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            yield
        finally:
            server.kill()


def fetch(url, data=None):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(url, data) as response:
        return response.read().decode()


def test_table(recording):
    assert words(replay(recording, "-n1")) == words("""\
        membwtop - 07:00:00 interval 2.000 s state ok
        Controllers read 4000.0 write 1000.0 total 5000.0 MB/s
        Tasks read 3500.0 *write 750.0 *total 4250.0 MB/s
        Unattributed read 500.0 *write 250.0 *total 750.0 MB/s
        PID USER READ MB/s *WRITE MB/s *TOTAL MB/s %BW COMMAND
        20 root 3000.0 700.0 3700.0 74.0 db
        10 54321 500.0 50.0 550.0 11.0 web
        30 root 1.0 0.0 1.0 0.0 job (exited)""")


def test_channel_table(recording):
    assert words(replay(recording, "-n1", "--by=channel"))[4:7] == words("""\
        SOCKET CHANNEL RUNTIME s READ MB/s WRITE MB/s TOTAL MB/s STATUS
        0 0 2.000 2500.0 750.0 3250.0 ok
        0 1 2.000 - - - phantom-no-dimm""")


def test_share_of_peak(recording):
    lines = words(replay(recording, "-n1", "--by=socket", "--peak=10"))
    assert lines[1][-2:] == ["25%", "peak"]
    assert [line[-2] for line in lines[4:]] == ["%PEAK", "32.5", "17.5"]


def test_accumulated_totals(recording):
    assert words(replay(recording, "-a", "-p20"))[-1] == \
        "20 root 18.000 4.200 22.200 74.0 db".split()


def test_estimated_reads_are_marked(tmp_path):
    assert "*READ" in replay(save(tmp_path, [interval(state="degraded: reads-from-llc-misses")]))


def test_cgroups_are_in_tree_order(tmp_path):
    ordered = {"/": 20, "/a": 9, "/a/y": 3, "/a/x": 1, "/b": 6, "/a-b": 5}
    groups = [megabytes(read, 0, cgroup=path) for path, read in sorted(ordered.items())]
    rows = objects(save(tmp_path, [interval(cgroups=groups)]), "--by=cgroup")[0]["rows"]
    assert [row["cgroup"] for row in rows] == list(ordered)


def test_bw_report(tmp_path):
    def mebi(*rates):
        keys = ["read_bytes", "write_bytes", "pmem_read_bytes", "pmem_write_bytes"]
        return {key: rate * 2**21 for key, rate in zip(keys, rates)}

    path = save(tmp_path, [interval(
        system=mebi(10000, 400, 200, 80),
        threads=[{"pid": 7, "tid": 8, "comm": "db", **mebi(5000, 100, 20, 4)},
                 {"pid": 9, "tid": 9, "comm": "under 0.05%", **mebi(4, 0, 0, 0)}])])
    assert replay(path, "--format=bw-report") == (
        "    Time      DramReadBW     DramWriteBW TaskPID             TaskName TaskDramReadBW"
        " DramReadBW% *TaskDramWriteBW *DramWriteBW%\n"
        "06:59:58   10000.0 MiB/s     400.0 MiB/s       8                   db   5000.0 MiB/s"
        "       50.0%      100.0 MiB/s         25.0%\n")
    assert words(replay(path, "--format=bw-report", "-pmem", "-no-dram")) == words("""\
        Time PmemReadBW PmemWriteBW TaskPID TaskName TaskPmemReadBW PmemReadBW% \
            *TaskPmemWriteBW *PmemWriteBW%
        06:59:58 200.0 MiB/s 80.0 MiB/s 8 db 20.0 MiB/s 10.0% 4.0 MiB/s 5.0%""")


def test_jq_reads_the_json(recording):
    query = "[.time, .interval_s, .state, .system.read_bytes, (.rows[0] | .pid, .write_bytes)]"
    answer = subprocess.check_output(["jq", "-c", query], text=True,
                                     input=replay(recording, "--format=json", "-n1"))
    assert json.loads(answer) == [START, 2, "ok", 8 * 10**9, 20, 14 * 10**8]


def test_csv_columns_never_shift(recording):
    for kind in KINDS:
        rows = csv_rows(recording, "--by", kind)
        assert ",".join(rows[0]) == (
            "time,interval_s,state,system_read_bytes,system_write_bytes,cpi,kind,pid,tid,uid,"
            "socket,channel,read_bytes,write_bytes,remote_read_bytes,remote_write_bytes,"
            "pmem_read_bytes,pmem_write_bytes,comm,cgroup,status,exited")
        assert all(row["kind"] == kind and None not in (*row, *row.values()) for row in rows)
    assert [(row["tid"], row["read_bytes"]) for row in csv_rows(recording, "-H", "-n1")] == \
        [("20", "4000000000"), ("21", "2000000000")]


def test_unknown_is_never_zero(tmp_path):
    row = {**task(5, "a", 2, 0), "write_bytes": None}
    path = save(tmp_path, [interval(system={}, rows=[row], sockets=[], channels=[])])
    assert objects(path)[0]["system"] == {"read_bytes": None, "write_bytes": None}
    assert objects(path)[0]["rows"][0]["write_bytes"] is None
    assert csv_rows(path)[0]["write_bytes"] == ""
    assert words(replay(path))[-1] == ["5", "root", "1.0", "-", "-", "-", "a"]
    assert not re.search("system_|process_write", replay(path, "--format=prometheus", "-p5"))
    assert [line.split(",")[0] for line in replay(path, "--format=influx", "-p5").splitlines()] \
        == ["mem_read_bw"]


@pytest.mark.parametrize("form", FORMATS)
def test_no_name_gives_a_control_byte(tmp_path, form):
    text = replay(save(tmp_path, [hostile_interval()]), "--by=process", "--format", form)
    assert "two\\" in text
    assert all(line.isprintable() for line in text.replace("\r\n", "\n").split("\n"))


def test_one_record_for_each_name(tmp_path):
    path = save(tmp_path, [hostile_interval()])
    assert [row["comm"] for row in objects(path)[0]["rows"]] == list(NAMES.values())
    assert [row["comm"] for row in csv_rows(path)] == \
        [re.sub("^=", "'=", name) for name in NAMES.values()]
    assert len(replay(path).splitlines()) == 5 + len(NAMES)
    assert len(replay(path, "--format=bw-report", "--by=process").splitlines()) == 1 + len(NAMES)


@pytest.mark.parametrize("kind", KINDS)
def test_promtool_accepts(tmp_path, consumers, kind):
    path = save(tmp_path, [hostile_interval(), {**hostile_interval(), "state": "degraded: a b a"}])
    text = replay(path, "--format=prometheus", "--peak=100", "--by", kind)
    assert f"membw_{kind}_read_bytes_total" in text
    subprocess.run([consumers / "promtool", "check", "metrics"], input=text.encode(), check=True)


def test_processes_are_exported_only_on_request(recording):
    assert "pid=" not in replay(recording, "--format=prometheus")
    assert 'membw_process_read_bytes_total{pid="20",comm="db"} 18000000000\n' in \
        replay(recording, "--format=prometheus", "--by=process")


def test_the_textfile_is_replaced_not_rewritten(recording, tmp_path):
    target = tmp_path / "membw.prom"
    target.write_text("old")
    target.chmod(0o640)
    with target.open() as reader:
        replay(recording, "--format=prometheus", "-o", target)
        assert reader.read() == "old"
    assert "membw_up 1\n" in target.read_text()
    assert target.stat().st_mode & 0o777 == 0o640
    assert sorted(os.listdir(tmp_path)) == ["membw.prom", recording.name]


def test_node_exporter_serves_the_textfile(tmp_path, consumers):
    replay(save(tmp_path, [hostile_interval()]), "--format=prometheus", "--by=process",
           "-o", tmp_path / "membw.prom")
    address = loopback()
    with serving(consumers / "prometheus-node-exporter", f"--web.listen-address={address}",
                 "--collector.disable-defaults", "--collector.textfile",
                 f"--collector.textfile.directory={tmp_path}"):
        page = eventually(lambda: fetch(f"http://{address}/metrics"))
    assert "node_textfile_scrape_error 0\n" in page
    assert 'membw_socket_read_bytes_total{socket="1"} 3e+09\n' in page
    assert page.count("\nmembw_cgroup_read_bytes_total{") == len(NAMES)


def test_alert_rules(consumers, tmp_path):
    subprocess.run([consumers / "promtool", "test", "rules", TESTS / "alerts.yml"], check=True)
    rules = (TESTS / "../contrib/membw-alerts.yml").read_text()
    exported = replay(save(tmp_path, [interval(state="degraded: gap")]), "--format=prometheus",
                      "--peak=1")
    assert set(re.findall(r"(?<!:)\bmembw_\w+", rules)) <= set(re.findall(r"membw_\w+", exported))


def test_line_protocol_has_mem_bw(recording):
    lines = replay(recording, "--format=influx", "-n1").splitlines()
    assert [line for line in lines if line.startswith("mem_bw,")] == [
        f"mem_bw,hostname=n1,{scope},unit=GBytes/s value={value:.9f} {START}000000000"
        for scope, value in [("type=node", 5), ("type=socket,type-id=0", 3.25),
                             ("type=socket,type-id=1", 1.75)]]


def test_influxdb_takes_every_name(tmp_path, consumers):
    address, config = loopback(), tmp_path / "influxdb.conf"
    config.write_text(f"""
        reporting-disabled = true
        reporting-enabled = false
        bind-address = "{loopback()}"
        [meta]
        dir = "{tmp_path}/meta"
        [data]
        dir = "{tmp_path}/data"
        wal-dir = "{tmp_path}/wal"
        [http]
        bind-address = "{address}"
        """)

    def query(text):
        data = urllib.parse.urlencode({"q": text}).encode()
        return json.loads(fetch(f"http://{address}/query?db=test", data))["results"][0]

    lines = replay(save(tmp_path, [hostile_interval()]), "--format=influx", "--by=process")
    with serving(consumers / "influxd", "-config", config):
        eventually(lambda: query("CREATE DATABASE test"))
        fetch(f"http://{address}/write?db=test", lines.encode())
        answer = query("SELECT comm, value FROM mem_bw WHERE stype = 'process'")
    rows = sorted(answer["series"][0]["values"], key=lambda row: -row[2])
    assert [name or "" for _, name, _ in rows] == \
        [re.sub(r"\\(?!x)", r"\\x5c", name) for name in NAMES.values()]
