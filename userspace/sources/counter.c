// SPDX-License-Identifier: GPL-2.0-or-later
#include <math.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "counter.h"

int counter_open(struct perf_event_attr *attr, pid_t pid, int cpu)
{
	attr->size = sizeof(*attr);
	attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	return (int)syscall(SYS_perf_event_open, attr, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

bool counter_read(int fd, struct counter_value *value)
{
	return read(fd, value, sizeof(*value)) == sizeof(*value);
}

double counter_between(const struct counter_value *before, const struct counter_value *now)
{
	__u64 running_ns = now->running_ns - before->running_ns;

	if (!running_ns)
		return NAN;
	return (double)(now->count - before->count) *
	       ((double)(now->enabled_ns - before->enabled_ns) / (double)running_ns);
}
