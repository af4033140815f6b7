// SPDX-License-Identifier: GPL-2.0-only
/* The least that BPF must do at a switch to bill counters to tasks. It knows no cgroups. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#include "hook.h"

struct counts {
	__u64 count[EVENTS];
};

struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__type(key, int);
	__type(value, int);
} events SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, int);
	__type(value, struct counts);
} last_read SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, struct counts);
} bills SEC(".maps");

SEC("tp_btf/sched_switch")
int bill_outgoing_task(void **arguments)
{
	__u32 first_event = bpf_get_smp_processor_id() * EVENTS;
	struct counts *last, *bill;
	int zero = 0;

	last = bpf_map_lookup_elem(&last_read, &zero);
	bill = bpf_task_storage_get(&bills, arguments[1], 0, BPF_LOCAL_STORAGE_GET_F_CREATE);
	if (!last || !bill)
		return 0;

#pragma unroll
	for (int i = 0; i < EVENTS; i++) {
		__u64 now = bpf_perf_event_read(&events, first_event + i);

		bill->count[i] += now - last->count[i];
		last->count[i] = now;
	}
	return 0;
}

char program_license[] SEC("license") = "GPL";
