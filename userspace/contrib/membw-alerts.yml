# SPDX-License-Identifier: GPL-2.0-or-later
#
# Example Prometheus rules for membw-exporter.service. Tune the thresholds.
groups:
  - name: membw
    rules:
      - record: socket:membw_bytes:rate2m
        expr: rate(membw_socket_read_bytes_total[2m]) + rate(membw_socket_write_bytes_total[2m])
      - record: cgroup:membw_bytes:rate2m
        expr: rate(membw_cgroup_read_bytes_total[2m]) + rate(membw_cgroup_write_bytes_total[2m])

      # DRAM latency climbs steeply well before the theoretical peak.
      - alert: MemoryBandwidthSaturated
        expr: >
          socket:membw_bytes:rate2m
          / ignoring (socket) group_left membw_socket_peak_bytes_per_second > 0.7
        for: 10m
        annotations:
          summary: "Socket {{ $labels.socket }} is at {{ $value | humanizePercentage }} of its peak"

      # A cgroup includes those below it, so pick one level: here, services and scopes.
      - alert: MemoryBandwidthHog
        expr: cgroup:membw_bytes:rate2m{cgroup=~"/[^/]+/[^/]+"} > 50e9
        for: 10m
        annotations:
          summary: "{{ $labels.cgroup }} moves {{ $value | humanize }}B/s"

      # The reasons left out are permanent on some machines and in some modes.
      - alert: MembwDegraded
        expr: membw_degraded{reason=~"counters-lost|total-partial|disabled|records-short|gap"}
        for: 15m
        annotations:
          summary: "Memory bandwidth figures are too low: {{ $labels.reason }}"

      - alert: MembwDown
        expr: membw_up == 0 or time() - node_textfile_mtime_seconds{file=~".*membw.prom"} > 300
        for: 5m
        annotations:
          summary: "The membw module is unloaded, or its exporter has stalled"
