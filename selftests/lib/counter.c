// SPDX-License-Identifier: GPL-2.0-only
#include <sys/syscall.h>
#include <unistd.h>

#include "counter.h"

int counter_open(struct perf_event_attr event, int cpu)
{
	event.size = sizeof(event);
	return (int)or_errno(syscall(SYS_perf_event_open, &event, cpu < 0 ? 0 : -1, cpu, -1,
				     PERF_FLAG_FD_CLOEXEC));
}

long long counter_read(int fd)
{
	long long count;

	return must(read(fd, &count, sizeof(count))) ? count : -ENODATA;
}
