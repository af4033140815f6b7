/* SPDX-License-Identifier: GPL-2.0-only */
/* The calling convention from the guest, kernel or user, to the model. */
#ifndef XEON_CALL_H
#define XEON_CALL_H

#define XEON_CALL_LEAF		0x4d420000UL
/* Wider than anything that a real CPUID returns. */
#define XEON_HELLO_REPLY	0x58656f6e4d6f646cUL

/* Descriptors of the QEMU process. */
#define XEON_STATUS_FD		3

#define XEON_IO_SIZE		16384
#define XEON_IO_END		(-1L)

enum xeon_call_number {
	XEON_CALL_HELLO,
	XEON_CALL_COUNT,	/* scope, id, counter */
	XEON_CALL_SET,		/* text, length */
	XEON_CALL_FLUSH,
	/* For the probe module. */
	XEON_CALL_LAYOUT,	/* struct xeon_layout * */
	XEON_CALL_WATCH,	/* CPU, address of its current-task pointer */
	/* For init. These two return a length, or XEON_IO_END. */
	XEON_CALL_READ,		/* buffer, size; from the host's standard input, without waiting */
	XEON_CALL_WRITE,	/* buffer, size, host descriptor 1 or 2 */
	XEON_CALL_WINDOW_SIZE,	/* returns rows << 16 | columns */
	XEON_CALL_EXIT,		/* status */
};

/* Offsets in the guest kernel's structures. */
struct xeon_layout {
	unsigned long task_pid;
	unsigned long task_start_time;
	unsigned long task_group_leader;
	unsigned long task_real_parent;
	unsigned long task_cgroups;
	unsigned long css_set_cgroup;
	unsigned long cgroup_parent;
	unsigned long cgroup_node;
	unsigned long node_id;
};

static inline unsigned long xeon_call(unsigned long number, unsigned long first,
				      unsigned long second, unsigned long third)
{
	unsigned long result = XEON_CALL_LEAF;

	__asm__ volatile("cpuid"
			 : "+a"(result), "+c"(number), "+d"(third)
			 : "D"(first), "S"(second)
			 : "rbx", "memory");
	return result;
}

#endif
