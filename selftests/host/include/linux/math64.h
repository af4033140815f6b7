/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef HOST_LINUX_MATH64_H
#define HOST_LINUX_MATH64_H

#include <assert.h>
#include <stdint.h>
#include <linux/types.h>

/* The kernel's is one DIV instruction, which faults where this asserts. */
static inline u64 mul_u64_u64_div_u64(u64 a, u64 b, u64 divisor)
{
	unsigned __int128 product = (unsigned __int128)a * b;

	assert(divisor && product / divisor <= UINT64_MAX);
	return product / divisor;
}

#endif
