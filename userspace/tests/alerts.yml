# SPDX-License-Identifier: GPL-2.0-or-later
#
# For "promtool test rules".
rule_files: [../contrib/membw-alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'membw_socket_read_bytes_total{socket="0"}', values: 0+3000e9x30}
      - {series: 'membw_socket_write_bytes_total{socket="0"}', values: 0+1800e9x30}
      - {series: 'membw_socket_read_bytes_total{socket="1"}', values: 0+3000e9x30}
      - {series: 'membw_socket_write_bytes_total{socket="1"}', values: 0+0x30}
      - {series: membw_socket_peak_bytes_per_second, values: 100e9+0x30}
      - {series: 'membw_cgroup_read_bytes_total{cgroup="/a"}', values: 0+3600e9x30}
      - {series: 'membw_cgroup_write_bytes_total{cgroup="/a"}', values: 0+0x30}
      - {series: 'membw_cgroup_read_bytes_total{cgroup="/a/b"}', values: 0+3600e9x30}
      - {series: 'membw_cgroup_write_bytes_total{cgroup="/a/b"}', values: 0+0x30}
      - {series: 'membw_degraded{reason="nt-stores-unseen"}', values: 1+0x30}
      - {series: 'membw_degraded{reason="counters-lost"}', values: 1+0x30}
      - {series: membw_up, values: 0+0x30}
    alert_rule_test:
      - eval_time: 25m
        alertname: MemoryBandwidthSaturated
        exp_alerts:
          - exp_labels: {socket: "0"}
            exp_annotations: {summary: Socket 0 is at 80% of its peak}
      - eval_time: 25m
        alertname: MemoryBandwidthHog
        exp_alerts:
          - exp_labels: {cgroup: /a/b}
            exp_annotations: {summary: /a/b moves 60GB/s}
      - eval_time: 25m
        alertname: MembwDegraded
        exp_alerts:
          - exp_labels: {reason: counters-lost}
            exp_annotations: {summary: "Memory bandwidth figures are too low: counters-lost"}
      - eval_time: 25m
        alertname: MembwDown
        exp_alerts:
          - exp_annotations: {summary: "The membw module is unloaded, or its exporter has stalled"}
